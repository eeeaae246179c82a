"""A car with round numbers, and scans that are written ray by ray."""

import cmath
import math

import numpy as np
import pytest

from ackermann_kinematics.body import Body
from ackermann_kinematics.car import Car
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.lidar import Lidar
from ackermann_kinematics.limits import Limits, Steering
from ackermann_kinematics.odometry.settings import OdometryModel
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.obstacles.coverage import Coverage
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.readings import ScanReader
from ackermann_kinematics.supervisor.obstacles.view import View
from ackermann_kinematics.supervisor.settings import Obstacles
from ackermann_kinematics.tyres import Tyres

LIDAR = Lidar(x=0.5, z=0.2, min_range=0.125, range=12, noise=0)
CAR = Car(
    geometry=Geometry(wheelbase=0.5, front_track=0.4, rear_track=0.4, wheel_radius=0.125),
    body=Body(front_overhang=0.5, rear_overhang=0.25, width=0.5),
    steering=Steering(max_angle=0.5, max_rate=2, lag=0),
    limits=Limits(2, 1.5, max_accel=0.5, max_decel=2, max_lateral_accel=2, emergency_decel=4),
    tyres=Tyres(friction=2),
    obstacles=Obstacles(margin=0.2, reaction_time=0.08, creep_speed=0.4),
    odometry=OdometryModel(steering_error=0),
    lidar=LIDAR,
)
"""Its body reaches from -0.25 to 1 m, and 0.25 m to each side. With the margin that is 1.2 m ahead
and 0.4 m aside, and with the padding 1.08 m and 0.33 m. A stop takes v · (0.1 + v / 4)."""
FOOTPRINT = PaddedFootprint(CAR)

DEGREE = math.radians(1)
BEHIND, RIGHT, AHEAD, LEFT = 0, 90, 180, 270  # rays


def close_to(expected):
    """Within 0.1 mm, for the code takes a straight to be a very wide arc."""
    return pytest.approx(expected, abs=1e-4)


def scan(spans={}, rest=math.inf, count=360, time=0.0, lidar=LIDAR, **fields):
    """A ray for each degree. `spans` has the ranges of single rays, or of (first, last)."""
    ranges = np.full(count, float(rest))
    for span, value in spans.items():
        first, last = span if isinstance(span, tuple) else (span, span)
        ranges[first : last + 1] = value
    return Scan(time, ranges, -math.pi, DEGREE, mount=lidar.mount)._replace(**fields)


def wall(distance, **fields):
    """Straight across the way, so far ahead of the lidar, and 10° to each side."""
    return scan({(170, 190): distance / np.cos(DEGREE * np.arange(-10, 11))}, **fields)


def on_ray(ray, distance, lidar=LIDAR):
    return complex(lidar.x, lidar.y) + cmath.rect(distance, (ray - AHEAD) * DEGREE)


def read(scan, lidar=LIDAR):
    return ScanReader(lidar).read(scan, FOOTPRINT, 0.0)


def view(scan, pose=Pose(), lidar=LIDAR, speed=0.0, blind_radius=0.0):
    return View(read(scan, lidar), pose, pose, speed, blind_radius)


def coverage(*views):
    covered = Coverage(FOOTPRINT.length)
    for each in views:
        covered.add(each)
    return covered


def which(mask):
    return np.flatnonzero(mask).tolist()
