"""A 3D lidar's point cloud, flattened into a planar scan of what the car could hit."""

import math

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.body import Footprint
from ackermann_kinematics.lidar import Lidar3d
from ackermann_kinematics.scan import Mount, Scan

FLOOR_SLOPE = 0.01
"""By how much the floor may seem to rise, as when the car pitches, in rad."""
_ONE_FACE = 0.1  # m behind the nearest point, within which points show how high that thing is


def flatten(
    time: float,
    points: NDArray[np.floating],
    frame: Mount,
    lidar: Lidar3d,
    footprint: Footprint,
) -> Scan:
    """The scan of `lidar.flattened`: for each ray, the nearest obstacle, and its height.

    `points` has a row of x, y and z for each, in `frame`. Within `footprint` they are the car.
    A ray is `inf` if it shows only floor or ceiling, and NaN if not even the floor that it should.
    """
    (tail, nose, side), count = footprint, lidar.samples
    increment = 2 * lidar.half_view / (count - 1)
    points = points[np.isfinite(points).all(axis=1) & points.any(axis=1)]
    x, y, z = frame.rotation @ points.T + np.array([[frame.x], [frame.y], [frame.z]])
    distance = np.hypot(x - lidar.x, y - lidar.y)
    # From half a step before the first ray, so that each ray gets the points around it.
    first = lidar.yaw - lidar.half_view - increment / 2
    rays = ((np.arctan2(y - lidar.y, x - lidar.x) - first) % math.tau // increment).astype(int)
    seen = ~((tail < x) & (x < nose) & (abs(y) < side)) & (rays < count)
    high = lidar.min_height + FLOOR_SLOPE * distance < z
    hit = seen & high & (z < lidar.z + lidar.headroom)

    ranges, heights = np.full(count, math.inf), np.zeros(count)
    np.minimum.at(ranges, rays[hit], distance[hit])
    hit[hit] = distance[hit] < ranges[rays[hit]] + _ONE_FACE
    np.maximum.at(heights, rays[hit], z[hit])
    downwards = -lidar.lowest_angle if math.cos(lidar.roll) > 0 else lidar.highest_angle
    if lidar.range * math.sin(downwards - abs(lidar.pitch)) > lidar.z or not seen.any():
        ranges[np.bincount(rays[seen], minlength=count) == 0] = math.nan
    if lidar.half_view >= math.pi:
        ranges[-1], heights[-1] = ranges[0], heights[0]  # They are the same ray.
    mount = lidar.flattened.mount
    return Scan(
        time, ranges, -lidar.half_view, increment, lidar.min_range, lidar.range, mount, 0.0, heights
    )
