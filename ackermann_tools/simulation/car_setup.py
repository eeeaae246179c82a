"""Builds one car of a simulation for each new start, and keeps what is slow to build."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.gps.simulated import Reception
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.driver import finite_number
from ackermann_tools.simulation.centre_line import CentreLine
from ackermann_tools.simulation.plant import Plant, PlantCar
from ackermann_tools.simulation.simulated_car import SimulatedCar
from ackermann_tools.simulation.single_track import SingleTrack
from ackermann_tools.simulation.supervised_car import SupervisedCar
from ackermann_tools.simulation.true_car import TrueCar, as_simulated

# MuJoCo and Numba are only in pip, and all else in this package must import without them.
if TYPE_CHECKING:
    from ackermann_tools.simulation.mujoco_car import MujocoCar
    from ackermann_tools.simulation.walls import Walls

_OF_THE_GPS = tuple(Reception.declared())


class Shared(NamedTuple):
    """What all cars of a simulation share."""

    walls: "Walls | None"
    track: CentreLine | None
    plant: type[Plant] | type[SingleTrack] | None


class CarSetup:
    def __init__(self, vehicle: Vehicle, shared: Shared, visuals: bool = False) -> None:
        if not isinstance(vehicle, Vehicle):
            raise AckermannError(f"vehicle is {vehicle!r}; give what load_vehicle() returns")
        self._filed, self._shared, self._visuals = vehicle, shared, visuals
        self._stated: TrueCar | None = None
        self.mujoco: MujocoCar | None = None

    def start(
        self,
        place: tuple[float, float, float],
        speed: float,
        truth: TrueCar,
        seed: int,
        log: bool,
        odometry: bool,
    ) -> SupervisedCar:
        """A car at `place`, rolling straight at `speed`. `seed` replaces that of `truth`."""
        pose, speed = checked_pose("start", place), finite_number("speed", speed)
        if abs(speed) > (most := self._filed.limits.top_speed(speed)):
            raise AckermannError(f"the car cannot start at {speed:g} m/s; its limit is {most:g}")
        if truth != self._stated:
            self._check_gps(truth)
            own = self._shared.plant not in (None, SingleTrack)
            self._vehicle, self._truth = as_simulated(self._filed, truth, is_plant=own)
            self._stated, self.mujoco = truth, None
        vehicle, truth = self._vehicle, self._truth
        truth = truth if seed == truth.seed else replace(truth, seed=seed)
        in_map = None
        if walls := self._shared.walls:
            from ackermann_tools.simulation.car_in_map import CarInMap

            if not walls.clearance(vehicle.footprint, pose, walls.grid.resolution):
                walls.grid.check_start(vehicle, pose, "try start=({x}, {y}, 0)")
            in_map = CarInMap(vehicle, truth, walls, pose)
        physics = self._physics(vehicle, truth, pose)
        if speed:
            physics.set_rolling(speed)
        return SupervisedCar(vehicle, truth, physics, in_map, self._shared.track, log, odometry)

    def _physics(self, vehicle: Vehicle, truth: TrueCar, pose: Pose) -> SimulatedCar:
        if (plant := self._shared.plant) is SingleTrack:
            return SingleTrack(vehicle, truth, pose)
        if plant:
            return PlantCar(cast(type[Plant], plant), vehicle, truth, pose)
        from ackermann_tools.simulation.mujoco_car import MujocoCar

        if self.mujoco:
            self.mujoco.restart(truth, pose)
        else:
            self.mujoco = MujocoCar(vehicle, truth, pose, self._visuals)
        return self.mujoco

    def _check_gps(self, truth: TrueCar) -> None:
        for key in () if self._filed.gps.enabled else _OF_THE_GPS:
            if getattr(truth, key) != getattr(Reception, key):
                raise AckermannError(
                    f"{key}: this car has no GPS; set gps.enabled, or follow with --pose gps"
                )


def checked_pose(name: str, pose: tuple[float, float, float]) -> Pose:
    if np.shape(pose) != (3,):
        raise AckermannError(f"{name} must be (x, y, yaw), not {pose!r}")
    return Pose(*(finite_number(f"each of {name}'s x, y and yaw", value) for value in pose))
