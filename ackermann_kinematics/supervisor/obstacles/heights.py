"""The known height of an obstacle, and whether a lidar can see an obstacle of that height."""

import math

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.cloud import FLOOR_SLOPE
from ackermann_kinematics.lidar import Lidar, Lidar3d
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.obstacles.braking import longest_stop
from ackermann_kinematics.supervisor.obstacles.plane import Indices, Lengths, Mask
from ackermann_kinematics.supervisor.obstacles.rays import OVERHEAD, Rays

_SLACK = 0.02  # m by which a ray may be higher or lower than estimated
_LEVEL = 1e-3  # rad


def heights_of(scan: Scan, lidar: Lidar) -> Lengths:
    """For each ray, the minimum height of the obstacle that it hit.

    Every obstacle is assumed to reach down to the floor.
    """
    if not isinstance(lidar, Lidar3d):
        return np.full(len(scan.ranges), lidar.z)
    seen = np.zeros(len(scan.ranges)) if scan.heights is None else scan.heights
    return np.asarray(np.fmax(seen, lidar.min_height), float)


def would_see(
    lidar: Lidar, rays: Rays, ray: Indices, ranges: Lengths, heights: Lengths, sloped: bool = False
) -> Mask:
    """Whether the lidar would hit obstacles of these heights, on these rays at these ranges."""
    if not isinstance(lidar, Lidar3d):
        return heights > lidar.z - _SLACK
    normal = lidar.mount.rotation[:, 2]
    directions = np.append(rays.directions, 0)[ray]
    tilt = -np.arctan((normal[0] * directions.real + normal[1] * directions.imag) / normal[2])
    layers = np.sort(np.sign(normal[2]) * np.array(lidar.elevations))
    if sloped:
        # One layer's hit could be on a ramp. If the obstacle's foot is hidden, two are needed.
        hidden = lidar.z + ranges * np.tan(layers[0] + tilt)
        face = lidar.min_height + ranges * (FLOOR_SLOPE + layers[1] - layers[0])
        heights = np.where((hidden > 0) & (heights < hidden + face), -math.inf, heights)
    foot = np.arctan2(-lidar.z, ranges) - tilt
    top = np.arctan2(heights - _SLACK - lidar.z, ranges) - tilt
    return np.asarray(np.searchsorted(layers, top) > np.searchsorted(layers, foot))


def lowest_obstacle(car: Car, lidar: Lidar) -> float:
    """The minimum height of an obstacle ahead that this lidar sees in time, in m."""
    if not isinstance(lidar, Lidar3d):
        level = abs(math.sin(lidar.roll)) + abs(lidar.pitch) < _LEVEL
        return lidar.z if level else OVERHEAD * lidar.z
    distance = min(car.footprint.nose - lidar.x + longest_stop(car), lidar.range)
    # At that distance, an obstacle can hide between two layers, or under the lowest one.
    gap = distance * (lidar.elevations[1] - lidar.elevations[0])
    floor = lidar.min_height + FLOOR_SLOPE * distance
    lowest_layer = lidar.z + distance * _lowest_slope(lidar)
    if car.terrain.max_slope:  # The lowest hit on the obstacle may be mistaken for a ramp.
        return floor + gap + max(gap, lowest_layer)
    return max(floor + gap, lowest_layer)


def blind_radius(car: Car, lidar: Lidar) -> float:
    """The distance within which even the lowest layer passes over the `lowest_obstacle`, in m."""
    if not isinstance(lidar, Lidar3d) or (slope := _lowest_slope(lidar)) >= 0:
        return 0.0
    return max(0.0, (lowest_obstacle(car, lidar) - lidar.z) / slope)


def _lowest_slope(lidar: Lidar3d) -> float:
    """The rise per metre of the lidar's lowest ray that points ahead."""
    forward, _, up = lidar.mount.rotation[:, 2]
    lowest = lidar.lowest_angle if up > 0 else -lidar.highest_angle
    return math.tan(lowest - math.atan(forward / up))
