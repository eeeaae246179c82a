"""Where a lidar's rays point, seen from above the car."""

import cmath
import math
from functools import lru_cache

import numpy as np

from ackermann_kinematics.scan import Mount, Scan
from ackermann_kinematics.supervisor.obstacles.plane import Indices, Lengths, Mask, Points

_FLOOR = 0.3  # of the lidar's height; a return from below this is the floor
OVERHEAD = 2.0
"""Times the lidar's height. A ray above that may pass over an obstacle, so it shows no way free."""


class Rays:
    """For any mounting: turned, tilted or upside down. Ranges are measured along the rays."""

    def __init__(self, mount: Mount, first: float, increment: float, count: int) -> None:
        self.origin = complex(mount.x, mount.y)
        self.spacing = abs(increment)
        self._first, self._sense = first, math.copysign(1, increment)
        # The lidar's own x and y axes, turned by roll, then pitch, then yaw.
        sin_roll, cos_roll = math.sin(mount.roll), math.cos(mount.roll)
        sin_pitch, cos_pitch = math.sin(mount.pitch), math.cos(mount.pitch)
        self._x_axis = cmath.rect(cos_pitch, mount.yaw)
        self._y_axis = cmath.rect(1, mount.yaw) * complex(sin_roll * sin_pitch, cos_roll)
        self._upright = cos_roll * cos_pitch

        self._angles = first + increment * np.arange(count)
        cos, sin = np.cos(self._angles), np.sin(self._angles)
        self.directions: Points = self._x_axis * cos + self._y_axis * sin
        rise = sin_roll * cos_pitch * sin - sin_pitch * cos
        self.floor = _range_to_cover((1 - _FLOOR) * mount.z, -rise)
        """The range beyond which each ray's return is the floor."""
        self.reach = np.minimum(self.floor, _range_to_cover((OVERHEAD - 1) * mount.z, rise))
        """The range up to which each ray is at the height of obstacles."""

    def towards(self, points: Points) -> tuple[Indices, Lengths]:
        """The ray nearest to each point, and the point's range. One past the last ray is none."""
        offsets = (points - self.origin) * (1 / self._upright)
        sin = (offsets * self._x_axis.conjugate()).imag
        cos = -(offsets * self._y_axis.conjugate()).imag
        swept = (np.arctan2(sin, cos) - self._first) * self._sense + self.spacing / 2
        swept -= math.tau * np.floor(swept / math.tau)  # `%` takes several times as long.
        indices = (swept / self.spacing).astype(np.intp)
        return np.minimum(indices, len(self.directions)), np.sqrt(sin * sin + cos * cos)

    def within(self, sectors: tuple[tuple[float, float], ...]) -> Mask:
        """Whether each ray is in one of these sectors, each a first angle and a width."""
        inside = np.zeros(len(self._angles), bool)
        for first, width in sectors:
            inside |= (self._angles - first) % math.tau <= width
        return inside


def _range_to_cover(height: float, slopes: Lengths) -> Lengths:
    """A mount without a height limits nothing."""
    never = np.full(len(slopes), math.inf)
    return np.asarray(np.divide(height or math.inf, slopes, out=never, where=slopes > 1e-9))


_cached_rays = lru_cache(maxsize=64)(Rays)


def rays_of(scan: Scan) -> Rays:
    return _cached_rays(scan.mount, scan.angle_min, scan.angle_increment, len(scan.ranges))
