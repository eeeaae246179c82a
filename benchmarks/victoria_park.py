"""The GPS localiser on the Victoria Park log: a real car among trees, with a plain receiver.

VICTORIA_PARK is a folder with aa3_dr.mat and aa3_gpsx.mat, of the Australian Centre for Field
Robotics. The log has no ground truth, so the measure is the distance from the estimate to a fix
that the localiser has not received yet.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.io import loadmat

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.gps.fix import Fix
from ackermann_kinematics.gps.localiser import GpsLocaliser
from ackermann_kinematics.pose import Pose

WHEELBASE, ENCODER = 2.83, 0.76  # m; the speed is that of the rear left wheel
LONG_GAP = 10.0  # s
SETTINGS = {
    "geometry.wheelbase": WHEELBASE,
    "geometry.rear_track": 2 * ENCODER,
    "geometry.wheel_radius": 0.35,
    "limits.max_speed": 10,
    "gps.x": 3.78,
    "gps.y": 0.5,
    "gps.noise": 1.5,
}


class Replayed(NamedTuple):
    """Arrays have one value for each fix that came while the heading was known."""

    distances: np.ndarray
    """From the estimated antenna to the fix."""
    gaps: np.ndarray
    """The time since the fix before."""
    uncertainties: np.ndarray
    headings_lost: int
    localiser: GpsLocaliser


def replay(folder, settings=()):
    car = Vehicle.from_settings(SETTINGS | dict(settings))
    wheels, gps = loadmat(folder / "aa3_dr.mat"), loadmat(folder / "aa3_gpsx.mat")
    readings = np.column_stack([wheels["time"] / 1000, wheels["speed"], wheels["steering"]])
    fixes = np.column_stack([gps["timeGps"] / 1000, gps["Lo_m"], gps["La_m"]])
    fixes = [Fix(*row) for row in fixes[::-1].tolist()]
    localiser, odometry, rows = GpsLocaliser(car, car.gps), Pose(), []
    before, last_fix, headings_lost = readings[0, 0], -math.inf, 0
    for time, speed, steering in readings.tolist():
        curvature = math.tan(steering) / WHEELBASE
        distance = speed / (1 - curvature * ENCODER) * (time - before)
        odometry, before = odometry.advanced(distance, 0.0, distance * curvature), time
        localiser.on_odometry(time, odometry, gyro_weight=0.0)
        while fixes and fixes[-1].stamp <= time:
            fix, found = fixes.pop(), localiser.heading_found
            if found:
                estimate = localiser.estimate
                antenna = estimate.pose.advanced(car.gps.x, car.gps.y, 0.0)
                error = math.dist(antenna[:2], (fix.x, fix.y))
                rows.append((error, fix.stamp - last_fix, estimate.uncertainty.position))
            localiser.on_fix(fix, time)
            last_fix, headings_lost = fix.stamp, headings_lost + (found > localiser.heading_found)
    return Replayed(*np.transpose(rows), headings_lost, localiser)
