"""How far a car has come along a closed track."""

import cmath
import math

import numpy as np
from numpy.typing import ArrayLike

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.pose import Pose

_POINTS = 2000  # evenly spaced. Few enough that a car passes only some in a tick.


class CentreLine:
    """A closed line, in the direction of its points."""

    def __init__(self, points: ArrayLike) -> None:
        given = np.asarray(points, dtype=float)
        if given.ndim != 2 or given.shape[1] != 2 or len(given) < 3 or not np.isfinite(given).all():
            raise AckermannError("a track must be at least three rows of x and y")
        loop = np.append(given @ [1, 1j], complex(*given[0]))
        stations = np.r_[0, np.abs(np.diff(loop)).cumsum()]
        self.length = float(stations[-1])
        if not self.length:
            raise AckermannError("the points of the track are all at one place")
        self._step = self.length / _POINTS
        self._array = np.interp(np.arange(_POINTS) * self._step, stations, loop)
        self._points: list[complex] = self._array.tolist()

    def pose_at(self, station: float) -> Pose:
        """The pose on the line, this many metres from its first point."""
        index = round(station / self._step) % _POINTS
        here = self._points[index]
        return Pose(here.real, here.imag, cmath.phase(self._ahead(index)))

    def station_of(self, pose: Pose, near: float = math.nan) -> float:
        """The distance along the line to the nearest point. From `near`, it counts laps."""
        place, points = complex(pose.x, pose.y), self._points
        if math.isnan(near):
            index = int(np.abs(self._array - place).argmin())
        else:
            index = round(near / self._step)
        gap = abs(points[index % _POINTS] - place)
        for way in (1, -1):
            while (next_gap := abs(points[(index + way) % _POINTS] - place)) < gap:
                index, gap = index + way, next_gap
        beyond = (place - points[index % _POINTS]) / self._ahead(index % _POINTS)
        return (index + clamp(beyond.real, 0.5)) * self._step

    def _ahead(self, index: int) -> complex:
        """The vector of one step along the line."""
        return (self._points[(index + 1) % _POINTS] - self._points[index - 1]) / 2 or self._step
