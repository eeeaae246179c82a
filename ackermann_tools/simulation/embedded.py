"""A run on the embedded simulator: command, supervisor, physics and odometry, tick by tick."""

import math
from array import array
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from numbers import Real
from pathlib import Path

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.gps.localiser import GpsLocaliser
from ackermann_kinematics.gps.simulated import Reception
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Decision, Supervisor
from ackermann_tools.drivers.driver import Driver, Observation
from ackermann_tools.logs.gps_log import GpsLog
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.output import write_files
from ackermann_tools.logs.run_log import Row, RunLog, logged_angles
from ackermann_tools.report.blocks import Block
from ackermann_tools.report.origin import Origin
from ackermann_tools.report.page import render_page
from ackermann_tools.report.run import run_blocks
from ackermann_tools.simulation.car_with_gps import CarWithGps
from ackermann_tools.simulation.incidents import Incidents
from ackermann_tools.simulation.plant import Plant, PlantCar
from ackermann_tools.simulation.simulated_car import JointState, SimulatedCar
from ackermann_tools.simulation.true_car import TrueCar, as_simulated

LONGEST_RUN = 7200.0  # s of commands
_LONGEST_STOP = 300.0  # s more, for the car to come to rest
_LONGEST_SLIDE = 60.0  # s for which a car that is told to stand is watched
RESTING_SPEED = 1e-3  # m/s


class Simulation:
    """One car, at rest at `start`. Each `step` is one tick of its supervisor.

    `map` is a Nav2 map, or the path of its YAML file. Without one, the floor is empty.
    `plant` is a class with the car's physics. Without one, they are MuJoCo's.
    """

    def __init__(
        self,
        vehicle: Vehicle,
        map: str | Path | OccupancyMap | None = None,
        *,
        start: tuple[float, float, float] = Pose(),
        truth: TrueCar = TrueCar(),
        view: bool = False,
        plant: type[Plant] | None = None,
    ) -> None:
        if not isinstance(vehicle, Vehicle):
            raise AckermannError(f"vehicle is {vehicle!r}; give what load_vehicle() returns")
        if plant and view:
            raise AckermannError("only MuJoCo has a viewer; for a plant, report.html has a replay")
        for key in () if vehicle.gps.enabled else Reception.declared():
            if getattr(truth, key) != getattr(Reception, key):
                raise AckermannError(
                    f"{key}: this car has no GPS; set gps.enabled, or follow with --pose gps"
                )
        self._true_car = truth.differences
        vehicle, truth = as_simulated(vehicle, truth, is_plant=bool(plant))
        start = checked_pose("start", start)
        grid = map if map is None or isinstance(map, OccupancyMap) else read_map(map)
        self._in_map = None
        # MuJoCo and Numba are only in pip, and all else in this package must import without them.
        if grid:
            from ackermann_tools.simulation.car_in_map import CarInMap

            grid.check_start(vehicle, start, "try start=({x}, {y}, 0)")
            self._in_map = CarInMap(vehicle, truth, grid, start)
        self.vehicle, self.incidents = vehicle, Incidents()
        self._supervisor = Supervisor(vehicle, require_lidars=bool(grid))
        self._odometry, self._source = Odometry(vehicle), ""
        self._odometry.reset(start)
        self._gps = CarWithGps(vehicle, truth) if vehicle.gps.enabled else None
        self._rows, self._ticks = array("d"), 0
        self._window = ExitStack()
        self._show: Callable[[], None] = lambda: None
        if plant:
            self._car: SimulatedCar = PlantCar(plant, vehicle, truth, start)
        else:
            from ackermann_tools.simulation.mujoco_car import MujocoCar

            self._car = car = MujocoCar(vehicle, truth, start, visuals=view)
            if view:
                from ackermann_tools.simulation.viewer import open_window

                self._show = open_window(car, vehicle, grid, self._window)
        self.observation = self._observe(Motion(), "")
        """What the last step returned; at first, the car at its start."""

    def step(
        self, speed: float, steering: float | None = None, *, yaw_rate: float | None = None
    ) -> Observation:
        """Ask for a speed in m/s, with a steering angle in rad or a yaw rate in rad/s."""
        if steering is not None and yaw_rate is not None:
            raise AckermannError("step takes steering or yaw_rate, not both")
        if yaw_rate is None:
            angle = 0.0 if steering is None else _number("steering", steering)
            self._tick(Command(_number("speed", speed), steering=angle))
        else:
            self._tick(Command(_number("speed", speed), _number("yaw_rate", yaw_rate)))
        return self.observation

    def run(self, driver: Driver, reached: Callable[[float], None] = lambda _: None) -> RunLog:
        """Step until the driver has finished and the car rests, or until it touches a wall.

        `reached` is told the time at each tick.
        """
        with self._window:
            deadline = LONGEST_RUN + _LONGEST_STOP
            while (now := self.observation.time) < deadline:
                reached(now)
                resting = abs(self._car.speed) < RESTING_SPEED
                decision = self._tick(driver.command(self.observation))
                idle = resting and not decision.source and not decision.sent.speed
                if self.incidents.touch or (idle and driver.finished):
                    break
                if driver.finished and not decision.sent.speed:
                    deadline = min(deadline, now + _LONGEST_SLIDE)
        return self.log

    @property
    def log(self) -> RunLog:
        """The columns of `run.csv`, so far."""
        return RunLog(np.array(self._rows))

    @property
    def map_log(self) -> MapLog | None:
        """What a report shows of the map, if there is one."""
        return self._in_map.map_log if self._in_map else None

    @property
    def gps_log(self) -> GpsLog | None:
        """The columns of `gps.csv` so far, if the car has a GPS."""
        return self._gps.log if self._gps else None

    @property
    def localiser(self) -> GpsLocaliser | None:
        """The GPS localiser, with what it has learnt, if the car has a GPS."""
        return self._gps.localiser if self._gps else None

    def save(self, folder: str | Path, more: Sequence[Block] = ()) -> None:
        """Write `run.csv` and `report.html`. A file that we did not write is never replaced."""
        if not self._ticks:
            raise AckermannError("there is nothing to save before the first step")
        folder, log = Path(folder).expanduser(), self.log
        files, notes = {"run.csv": log.csv()}, [*self.incidents.notes(), *more]
        if self.gps_log:
            files["gps.csv"] = self.gps_log.csv()
        blocks = run_blocks(self.vehicle, log, None, self.map_log, notes, self.gps_log)
        origin = Origin(self.vehicle, true_car=self._true_car)
        page = render_page(folder.resolve().name, origin, blocks)
        write_files(folder, files | {"report.html": page})

    def _tick(self, command: Command | None) -> Decision:
        if self.incidents.touch:
            raise AckermannError(
                f"the run has ended: {self.incidents.touch}; stop once observation.touched is true"
            )
        now, car, supervisor = self.observation.time, self._car, self._supervisor
        joints = car.joint_states()
        supervisor.on_joint_states(now, now, joints)
        for name in self.vehicle.e_stops:
            supervisor.on_e_stop(False, now, name)  # the heartbeat, if the file asks for one
        if command:
            source = "cmd_vel" if command.steering is None else "drive"
            if source != self._source:
                supervisor.forget_commands()  # Both are one caller, whose last word counts.
            supervisor.on_command(source, command, now)
            self._source = source
        decision = supervisor.tick(now)
        self.incidents.add_decision(decision, now, self.vehicle.tick)
        self._record(decision, joints)

        car.step(decision)
        self._ticks += 1
        self.observation = self._observe(decision.sent, decision.stopping)
        if self.observation.touched:
            self.incidents.add_touch(self.observation.time, car.pose, car.speed)
            self._record(decision, car.joint_states())
        self._show()
        return decision

    def _record(self, decision: Decision, joints: list[JointState]) -> None:
        """Update odometry, and add a row to the log."""
        now, car, odometry = self.observation.time, self._car, self._odometry
        if self.vehicle.imu.enabled:
            odometry.imu(now, *car.imu())
        if self.vehicle.odometry.steers_by_command:
            odometry.steering_sent(now, decision.actuators.steering)
        odometry.joint_states(now, joints)
        if self._gps:
            self._gps.update(now, car, odometry)
        left, right, rear_left, rear_right = logged_angles(car.wheel_angles)
        spins = [joint.velocity for joint in joints[len(car.wheel_angles) :]]
        steering = self.vehicle.geometry.steering_of(*car.wheel_angles)
        row = Row(
            now,
            *car.pose,
            *decision.sent,
            left,
            right,
            *odometry.pose,
            *decision.asked,
            car.speed,
            car.yaw_rate,
            decision.actuators.steering,
            *self.vehicle.driven.as_fixed_pair(spins, steering),
            odometry.slipping,
            rear_left,
            rear_right,
        )
        self._rows.extend(row)
        if self._in_map:
            self._in_map.map_log.clearances.append(self._in_map.clearance)

    def _observe(self, sent: Motion, stopping: str) -> Observation:
        car, tick, in_map = self._car, self.vehicle.tick, self._in_map
        now = self._ticks * tick
        for lidar, scan in in_map.move(now, car.pose).items() if in_map else ():
            self._supervisor.on_scan(scan, now, lidar)
        # Odometry was updated a tick ago, since it may need that tick's steering command.
        odometry = self._odometry.pose.moved(self._odometry.twist, tick)
        latest, clearance = (in_map.scan, in_map.clearance) if in_map else (None, math.inf)
        gps = self._gps.localiser.estimate if self._gps else None
        return Observation(
            now, car.located(), sent, car.speed, odometry, latest, clearance, stopping, gps
        )


def simulate(
    vehicle: Vehicle,
    driver: Driver,
    truth: TrueCar = TrueCar(),
    start: Pose = Pose(),
    plant: type[Plant] | None = None,
) -> RunLog:
    """The log of one whole run on an empty floor."""
    return Simulation(vehicle, start=start, truth=truth, plant=plant).run(driver)


def check_duration(seconds: float, what: str) -> None:
    """Refuse a run that is known to be too long, before it starts."""
    if not seconds <= LONGEST_RUN:
        raise AckermannError(f"{what} would take {seconds:.0f} s; the limit is {LONGEST_RUN:.0f} s")


def _number(name: str, value: object) -> float:
    # `float` comes first because the test for `Real` is slow.
    if not isinstance(value, float | Real) or not math.isfinite(value):
        raise AckermannError(f"{name} must be one finite number, not {value!r}")
    return float(value)


def checked_pose(name: str, pose: tuple[float, float, float]) -> Pose:
    if np.shape(pose) != (3,):
        raise AckermannError(f"{name} must be (x, y, yaw), not {pose!r}")
    return Pose(*(_number(f"each of {name}'s x, y and yaw", value) for value in pose))
