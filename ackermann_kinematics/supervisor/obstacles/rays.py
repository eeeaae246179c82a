"""Where a lidar's rays point, seen from above the car."""

import cmath
import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.scan import Mount, Scan
from ackermann_kinematics.supervisor.obstacles.plane import Box, Lengths, Points

_TINY = 1e-30
_FLOOR = 0.3  # of the lidar's height; a return from below this is the floor


class Rays:
    """For any mounting: turned, tilted or upside down."""

    def __init__(self, mount: Mount, first: float, increment: float, count: int) -> None:
        self.origin = complex(mount.x, mount.y)
        self.spacing = abs(increment)
        self._first, self._sense = first, math.copysign(1, increment)
        # The lidar's own x and y axes, turned by roll, then pitch, then yaw.
        sin_roll, cos_roll = math.sin(mount.roll), math.cos(mount.roll)
        sin_pitch, cos_pitch = math.sin(mount.pitch), math.cos(mount.pitch)
        self._x_axis = cmath.rect(cos_pitch, mount.yaw)
        self._y_axis = cmath.rect(1, mount.yaw) * complex(sin_roll * sin_pitch, cos_roll)
        self._upright = math.copysign(1, cos_roll * cos_pitch)

        angles = first + increment * np.arange(count)
        cos, sin = np.cos(angles), np.sin(angles)
        self.directions: Points = self._x_axis * cos + self._y_axis * sin
        # Never exactly zero, which would make NaN of an infinite range.
        self._aheads, self._lefts = self.directions.real + _TINY, self.directions.imag + _TINY
        descent = sin_pitch * cos - sin_roll * cos_pitch * sin
        drop = (1 - _FLOOR) * mount.z if mount.z > 0 else math.inf
        self.floor: Lengths = np.divide(
            drop, descent, out=np.full(count, math.inf), where=descent > 0
        )
        """The range beyond which each ray's return is the floor."""

    def any_end_in(self, box: Box, ranges: NDArray[np.floating]) -> bool:
        """A quick look at a raw scan."""
        y = ranges * self._lefts
        between = (y >= box.right - self.origin.imag) & (y <= box.left - self.origin.imag)
        x = ranges[between] * self._aheads[between] + self.origin.real
        return bool(np.count_nonzero((x >= box.back) & (x <= box.front)))

    def towards(self, points: Points) -> NDArray[np.intp]:
        """The index of the ray nearest to each point. One past the last means a blind sector."""
        offsets = (points - self.origin) * self._upright
        sin = (offsets * self._x_axis.conjugate()).imag
        cos = -(offsets * self._y_axis.conjugate()).imag
        swept = (np.arctan2(sin, cos) - self._first) * self._sense + self.spacing / 2
        indices = (swept % math.tau / self.spacing).astype(np.intp)
        return np.minimum(indices, len(self.directions))


_cached_rays = lru_cache(maxsize=8)(Rays)


def rays_of(scan: Scan) -> Rays:
    return _cached_rays(scan.mount, scan.angle_min, scan.angle_increment, len(scan.ranges))
