"""The embedded simulator's GPS: a receiver on the true car, and the localiser that reads it."""

import math

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.gps.fix import RTK_NOISE, Fix
from ackermann_kinematics.gps.localiser import GpsLocaliser
from ackermann_kinematics.gps.settings import Gps
from ackermann_kinematics.gps.simulated import SimulatedReceiver
from ackermann_kinematics.odometry.odometry import Odometry
from ackermann_kinematics.pose import Pose
from ackermann_tools.logs.gps_log import GpsLog, GpsRow
from ackermann_tools.simulation.simulated_car import SimulatedCar
from ackermann_tools.simulation.true_car import TrueCar

_ROUNDING = 1e-9  # s


def with_gps(vehicle: Vehicle) -> Vehicle:
    """A car whose file says nothing of a GPS is given an RTK receiver."""
    if vehicle.gps.enabled:
        return vehicle
    noise = RTK_NOISE if vehicle.gps.noise == Gps.noise else vehicle.gps.noise
    return vehicle.changed({"gps.enabled": True, "gps.noise": noise})


class CarWithGps:
    def __init__(self, vehicle: Vehicle, truth: TrueCar) -> None:
        self.localiser, self.log = GpsLocaliser(vehicle, vehicle.gps), GpsLog()
        self._receiver = SimulatedReceiver(vehicle.gps, truth, truth.seed)
        self._gps, self._due = vehicle.gps, 0.0

    def update(self, now: float, car: SimulatedCar, odometry: Odometry) -> None:
        gps = self._gps
        if now + _ROUNDING >= self._due:
            self._due += 1 / gps.rate
            self._receiver.measure(now, *car.seen_from_above(gps.mount))
        if tilt := car.known_tilt:
            self.localiser.on_tilt(*tilt)
        self.localiser.on_odometry(odometry.stamp, odometry.pose, odometry.gyro_weight)
        for fix in self._receiver.arrived(now):
            self._record(now, fix, self.localiser.on_fix(fix, now), car.pose)

    def _record(self, now: float, fix: Fix, used: bool, true: Pose) -> None:
        pose, uncertainty = Pose(math.nan, math.nan, math.nan), math.nan
        if (estimate := self.localiser.estimate) and self.localiser.heading_found:
            pose, uncertainty = estimate.pose, estimate.uncertainty.position
        noise = self.localiser.fix_noise if fix.has_position else math.nan
        error = math.dist(pose[:2], true[:2])
        row = GpsRow(now, fix.x, fix.y, fix.status, noise, used, *pose, uncertainty, error)
        self.log.rows.append(row)
