"""One car of a simulation, from its start on: its supervisor, physics, odometry, lidars and log."""

import math
from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Decision, Supervisor
from ackermann_tools.drivers.driver import Observation
from ackermann_tools.logs.run_log import Row, RunLog, logged_angles
from ackermann_tools.simulation.car_with_gps import CarWithGps
from ackermann_tools.simulation.centre_line import CentreLine
from ackermann_tools.simulation.incidents import Incidents
from ackermann_tools.simulation.simulated_car import JointState, SimulatedCar
from ackermann_tools.simulation.true_car import TrueCar

if TYPE_CHECKING:  # They need Numba.
    from ackermann_tools.simulation.bodies import Shape
    from ackermann_tools.simulation.car_in_map import CarInMap

_NO_POSE = Pose(math.nan, math.nan, math.nan)


class SupervisedCar:
    """Each tick, call `drive`. When all else has moved too, call `observe`."""

    observation: Observation

    def __init__(
        self,
        vehicle: Vehicle,
        truth: TrueCar,
        physics: SimulatedCar,
        in_map: "CarInMap | None",
        track: CentreLine | None,
        log: bool,
        odometry: bool,
    ) -> None:
        self.vehicle, self.physics, self.in_map = vehicle, physics, in_map
        self.incidents, self.ticks = Incidents(), 0
        self.gps = CarWithGps(vehicle, truth) if vehicle.gps.enabled else None
        self._supervisor = Supervisor(vehicle, require_lidars=bool(in_map))
        if not vehicle.obstacles.stop:
            self._supervisor.obstacle_stop.lidars.clear()  # No setting changes in a simulation.
        self._supervisor.start_from(0.0, physics.speed)
        self._heartbeats = [name for name, stop in vehicle.e_stops.items() if stop.heartbeat]
        self.has_odometry = odometry
        self._odometry = Odometry(vehicle) if log or odometry or self.gps else None
        if self._odometry:
            self._odometry.reset(physics.pose)
        self._rows = array("d") if log else None
        self._track, self._source = track, ""
        self._station = self._first_station = track.station_of(physics.pose) if track else math.nan
        self._decision: Decision | None = None

    @property
    def log(self) -> RunLog | None:
        return None if self._rows is None else RunLog(np.array(self._rows))

    def drive(self, command: Command | None) -> Decision:
        now, supervisor, vehicle = self.observation.time, self._supervisor, self.vehicle
        if vehicle.feedback.monitor:
            supervisor.on_joint_states(now, now, self._joints)
        for name in self._heartbeats:
            supervisor.on_e_stop(False, now, name)
        if command:
            source = "cmd_vel" if command.steering is None else "drive"
            if source != self._source:
                supervisor.forget_commands()  # Both are one caller, whose last command counts.
            supervisor.on_command(source, command, now)
            self._source = source
        self._decision = decision = supervisor.tick(now)
        self.incidents.add_decision(decision, now, vehicle.tick)
        self._record(decision)
        self.physics.step(decision)
        self.ticks += 1
        return decision

    def observe(self, others: Sequence["Shape"]) -> None:
        """Read the sensors. `others` is all else that moves."""
        car, vehicle, in_map, decision = self.physics, self.vehicle, self.in_map, self._decision
        now, odometry = self.ticks * vehicle.tick, self._odometry
        for lidar, scan in in_map.move(now, car.pose, others).items() if in_map else ():
            if vehicle.obstacles.stop:
                self._supervisor.on_scan(scan, now, lidar)
        if self._track:
            self._station = self._track.station_of(car.pose, self._station)
        angles = car.steering_readings()
        if odometry or vehicle.feedback.monitor:
            self._joints = car.joint_states(angles)
        steering = vehicle.steering_from(angles)
        by_wheels = not vehicle.imu.enabled
        self.observation = Observation(
            now,
            car.located(),
            decision.sent if decision else Motion(car.speed),
            car.speed,
            # Odometry was updated a tick ago, since it may need that tick's steering command.
            odometry.pose.moved(odometry.twist, vehicle.tick) if odometry else _NO_POSE,
            in_map.scan if in_map else None,
            in_map.clearance if in_map else math.inf,
            decision.stopping if decision else "",
            self.gps.localiser.estimate if self.gps else None,
            car.speed * vehicle.geometry.curvature(steering) if by_wheels else car.gyro(),
            steering,
            self._station - self._first_station if self._track else None,
        )
        if in_map and not in_map.clearance:
            self.incidents.add_touch(now, car.pose, car.speed, in_map.nearest)
            if decision:
                self._record(decision)

    def _record(self, decision: Decision) -> None:
        """Update odometry, and add a row to the log."""
        if not (odometry := self._odometry):
            return
        now, car, vehicle = self.observation.time, self.physics, self.vehicle
        if vehicle.imu.enabled:
            odometry.on_imu(now, self.observation.yaw_rate, *car.accelerometer())
        if vehicle.odometry.steers_by_command:
            odometry.on_steering_sent(now, decision.actuators.steering)
        odometry.on_joint_states(now, self._joints)
        if self.gps:
            self.gps.update(now, car, odometry)
        if self._rows is not None:
            self._rows.extend(_row(now, vehicle, car, decision, odometry, self._joints))
            if self.in_map:
                self.in_map.record()


def _row(
    now: float,
    vehicle: Vehicle,
    car: SimulatedCar,
    decision: Decision,
    odometry: Odometry,
    joints: list[JointState],
) -> Row:
    left, right, rear_left, rear_right = logged_angles(car.wheel_angles)
    spins = [joint.velocity for joint in joints[len(car.wheel_angles) :]]
    steering = vehicle.geometry.steering_of(*car.wheel_angles)
    return Row(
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
        *vehicle.driven.as_fixed_pair(spins, steering),
        odometry.slipping,
        rear_left,
        rear_right,
    )
