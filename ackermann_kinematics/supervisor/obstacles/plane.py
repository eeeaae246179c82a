"""Points in the plane as complex numbers, and boxes round them."""

import cmath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.pose import Pose

Points = NDArray[np.complex128]
Lengths = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

NO_POINTS: Points = np.empty(0, complex)


def seen_from(origin: Pose, points: Points) -> Points:
    """The points in the frame of `origin`."""
    return (points - complex(origin.x, origin.y)) * cmath.rect(1, -origin.yaw)


class Box(NamedTuple):
    """A rectangle in the car's frame, by the coordinates of its sides."""

    back: float
    front: float
    right: float
    left: float

    def holds(self, points: Points) -> Mask:
        x, y = points.real, points.imag
        return (x >= self.back) & (x <= self.front) & (y >= self.right) & (y <= self.left)

    def grown(self, by: float) -> "Box":
        return Box(self.back - by, self.front + by, self.right - by, self.left + by)

    def distance_to(self, points: Points) -> float:
        """To the nearest of them."""
        x, y = points.real, points.imag
        ahead = x - np.minimum(np.maximum(x, self.back), self.front)
        aside = y - np.minimum(np.maximum(y, self.right), self.left)
        return float(np.hypot(ahead, aside).min())

    def exit_distance(self, origin: complex, directions: Points) -> Lengths:
        """How far each ray from `origin` goes until it leaves. From outside, that may be zero."""
        x, y = directions.real, directions.imag
        with np.errstate(divide="ignore", invalid="ignore"):
            along = np.where(x > 0, self.front - origin.real, origin.real - self.back) / abs(x)
            across = np.where(y > 0, self.left - origin.imag, origin.imag - self.right) / abs(y)
        return np.asarray(np.fmax(np.fmin(along, across), 0.0))
