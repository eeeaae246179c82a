"""The directions of a lidar's rays, seen from above the car."""

import math
from functools import lru_cache

import numpy as np

from ackermann_kinematics.scan import Mount, Scan
from ackermann_kinematics.supervisor.obstacles.plane import Indices, Lengths, Mask, Points

_FLOOR = 0.3  # of the lidar's height; a return from below this is the floor
OVERHEAD = 2.0
"""In lidar heights. A higher ray may pass over an obstacle, so it does not show free space."""


class Rays:
    """The ray geometry of a lidar with any mounting: turned, tilted or upside down.

    Ranges are measured along the rays, not along the floor.
    """

    def __init__(self, mount: Mount, first: float, increment: float, count: int) -> None:
        self.origin = complex(mount.x, mount.y)
        self.spacing = abs(increment)
        self._first, self._sense = first, math.copysign(1, increment)
        x_axis, y_axis, z_axis = mount.rotation.T.tolist()
        self._x_axis, self._y_axis = complex(*x_axis[:2]), complex(*y_axis[:2])
        self._upright = z_axis[2]

        self._angles = first + increment * np.arange(count)
        cos, sin = np.cos(self._angles), np.sin(self._angles)
        self.directions: Points = self._x_axis * cos + self._y_axis * sin
        rise = x_axis[2] * cos + y_axis[2] * sin
        self.floor = _range_to_cover((1 - _FLOOR) * mount.z, -rise)
        """For each ray, the range beyond which a hit is on the floor."""
        self.reach = np.minimum(self.floor, _range_to_cover((OVERHEAD - 1) * mount.z, rise))
        """For each ray, the range up to which it is at the height of obstacles."""

    def towards(self, points: Points) -> tuple[Indices, Lengths]:
        """For each point, the index of the nearest ray, and the point's range.

        A point outside the field of view gets the index after the last ray.
        """
        offsets = (points - self.origin) * (1 / self._upright)
        sin = (offsets * self._x_axis.conjugate()).imag
        cos = -(offsets * self._y_axis.conjugate()).imag
        swept = (np.arctan2(sin, cos) - self._first) * self._sense + self.spacing / 2
        swept -= math.tau * np.floor(swept / math.tau)  # `%` takes several times as long.
        indices = (swept / self.spacing).astype(np.intp)
        return np.minimum(indices, len(self.directions)), np.sqrt(sin * sin + cos * cos)

    def within(self, sectors: tuple[tuple[float, float], ...]) -> Mask:
        """Whether each ray is in one of these sectors. A sector is a first angle and a width."""
        inside = np.zeros(len(self._angles), bool)
        for first, width in sectors:
            inside |= (self._angles - first) % math.tau <= width
        return inside


def _range_to_cover(height: float, slopes: Lengths) -> Lengths:
    """The range at which each ray has moved vertically by `height`.

    A height of zero means that the mount's height is not known, and gives no limit.
    """
    never = np.full(len(slopes), math.inf)
    return np.asarray(np.divide(height or math.inf, slopes, out=never, where=slopes > 1e-9))


_cached_rays = lru_cache(maxsize=64)(Rays)


def rays_of(scan: Scan) -> Rays:
    return _cached_rays(scan.mount, scan.angle_min, scan.angle_increment, len(scan.ranges))
