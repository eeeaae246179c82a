"""A 3D lidar's point cloud, flattened into a planar scan of what the car could hit."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.scan import Mount

_FLOOR_SLOPE = 0.01  # rad by which the floor may seem to rise, as when the car pitches


@dataclass(frozen=True)
class Flattener:
    """The scan is level, at the lidar's place and with its yaw. Heights are above the ground."""

    mount: Mount
    outline: tuple[float, float, float]
    """The car's tail, nose and half width, within which the lidar sees only the car."""
    min_height: float
    max_height: float
    half_view: float
    samples: int

    @cached_property
    def angle_increment(self) -> float:
        return 2 * self.half_view / (self.samples - 1)

    def ranges(self, points: NDArray[np.floating]) -> NDArray[np.float64]:
        """For each ray, the distance to the nearest obstacle, or `inf`.

        `points` has a row of x, y and z for each, in the lidar's own frame.
        """
        mount, (tail, nose, side) = self.mount, self.outline
        ahead, left, up = mount.rotation @ points[np.isfinite(points).all(axis=1)].T
        distance, x, y, z = np.hypot(ahead, left), ahead + mount.x, left + mount.y, up + mount.z
        on_the_car = (tail < x) & (x < nose) & (abs(y) < side)
        in_the_way = (self.min_height + _FLOOR_SLOPE * distance < z) & (z < self.max_height)
        # From half a step before the first ray, so that each ray gets the points around it.
        first = mount.yaw - self.half_view - self.angle_increment / 2
        rays = ((np.arctan2(left, ahead) - first) % math.tau // self.angle_increment).astype(int)
        kept = in_the_way & ~on_the_car & (rays < self.samples)
        ranges = np.full(self.samples, math.inf)
        np.minimum.at(ranges, rays[kept], distance[kept])
        if self.half_view >= math.pi:
            ranges[0] = ranges[-1] = min(ranges[0], ranges[-1])  # They are the same ray.
        return ranges
