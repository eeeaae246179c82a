"""Flattens a 3D lidar's point cloud into a planar scan of the obstacles that the car could hit."""

import math

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.body import Footprint
from ackermann_kinematics.lidar import Lidar3d
from ackermann_kinematics.scan import Mount, Scan

FLOOR_SLOPE = 0.01
"""The angle by which a level floor may seem to rise, as when the car pitches, in rad."""
_ONE_FACE = 0.1  # m; points this far behind the nearest one count for that obstacle's height


def flatten(
    time: float,
    points: NDArray[np.floating],
    frame: Mount,
    lidar: Lidar3d,
    footprint: Footprint,
    grade: float = 0.0,
) -> Scan:
    """The scan of `lidar.flattened`: for each ray, the nearest obstacle and its height.

    `points` has one row of x, y and z for each point, in `frame`. Points within `footprint` are on
    the car itself. Ground that rises by up to `grade` per metre counts as floor.

    A ray is `inf` if it shows only the floor or the ceiling. It is NaN if it has no points,
    although it should at least hit the floor.
    """
    (tail, nose, side), count = footprint, lidar.samples
    increment = 2 * lidar.half_view / (count - 1)
    points = points[np.isfinite(points).all(axis=1) & points.any(axis=1)]
    x, y, z = frame.rotation @ points.T + np.array([[frame.x], [frame.y], [frame.z]])
    distance = np.hypot(x - lidar.x, y - lidar.y)
    # The bins begin half a step before the first ray, so that each ray is in the middle of its bin.
    first = lidar.yaw - lidar.half_view - increment / 2
    rays = ((np.arctan2(y - lidar.y, x - lidar.x) - first) % math.tau // increment).astype(int)
    seen = ~((tail < x) & (x < nose) & (abs(y) < side)) & (rays < count)
    if grade:
        beyond = np.hypot(x - np.clip(x, tail, nose), y - np.clip(y, -side, side))
        ground = _highest_ground(rays[seen], distance[seen], z[seen], grade)
        z[seen] -= np.minimum(ground, grade * beyond[seen])
    high = lidar.min_height + FLOOR_SLOPE * distance < z
    hit = seen & high & (z < lidar.z + lidar.headroom)

    ranges, heights = np.full(count, math.inf), np.zeros(count)
    np.minimum.at(ranges, rays[hit], distance[hit])
    # On slopes, the memory can clear only obstacles known to be tall, so the full height counts.
    face = (seen & high) if grade else hit
    face[face] = abs(distance[face] - ranges[rays[face]]) < _ONE_FACE
    np.maximum.at(heights, rays[face], z[face])
    if grade:
        heights = _with_neighbours(heights, ranges)
    downwards = -lidar.lowest_angle if math.cos(lidar.roll) > 0 else lidar.highest_angle
    if lidar.range * math.sin(downwards - abs(lidar.pitch)) > lidar.z or not seen.any():
        ranges[np.bincount(rays[seen], minlength=count) == 0] = math.nan
    if lidar.half_view >= math.pi:
        ranges[-1], heights[-1] = ranges[0], heights[0]  # They are the same ray.
    mount = lidar.flattened.mount
    return Scan(
        time, ranges, -lidar.half_view, increment, lidar.min_range, lidar.range, mount, 0.0, heights
    )


def _highest_ground(
    rays: NDArray[np.intp], distances: NDArray[np.float64], z: NDArray[np.float64], grade: float
) -> NDArray[np.float64]:
    """The maximum possible height of the ground under each point.

    The ground is under every point, and is no steeper than `grade`. Its height is therefore at most
    the minimum of z + grade × distance, over all points of the same ray.
    """
    # The rays are laid end to end on one line, so far apart that none affects the next.
    apart = distances.max(initial=0.0) + 2 * np.abs(z).max(initial=0.0) / grade + 1
    climbs = grade * (rays * apart + distances)
    order = np.argsort(climbs)
    climbs, z, ground = climbs[order], z[order], np.empty(len(z))
    from_nearer = np.minimum.accumulate(z - climbs) + climbs
    from_farther = np.minimum.accumulate((z + climbs)[::-1])[::-1] - climbs
    ground[order] = np.minimum(from_nearer, from_farther)
    return ground


def _with_neighbours(
    heights: NDArray[np.float64], ranges: NDArray[np.float64]
) -> NDArray[np.float64]:
    """For each ray, the greatest height among the neighbouring rays that hit the same face.

    To a tilted car, upright objects seem to lean, so a ray at an edge hits only a part of them.
    """
    with np.errstate(invalid="ignore"):
        beside = [
            np.roll(heights, side) * (abs(np.roll(ranges, side) - ranges) < _ONE_FACE)
            for side in (-2, -1, 0, 1, 2)
        ]
    return np.asarray(np.max(beside, axis=0))
