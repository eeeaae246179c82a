"""Points in the plane as complex numbers, and rectangles around them."""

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
MIN_CURVATURE = 1e-6  # 1/m; a straight line counts as this arc, so that one formula covers both


def seen_from(origin: Pose, points: Points) -> Points:
    """The points in the frame of `origin`."""
    return (points - complex(origin.x, origin.y)) * cmath.rect(1, -origin.yaw)


def placed_at(origin: Pose, points: Points) -> Points:
    """The inverse of `seen_from`."""
    return complex(origin.x, origin.y) + cmath.rect(1, origin.yaw) * points


class Box(NamedTuple):
    """A rectangle in the car's frame, given by the coordinates of its sides."""

    back: float
    front: float
    right: float
    left: float

    def contains(self, points: Points) -> Mask:
        x, y = points.real, points.imag
        return (x >= self.back) & (x <= self.front) & (y >= self.right) & (y <= self.left)

    def grown(self, by: float) -> "Box":
        return Box(self.back - by, self.front + by, self.right - by, self.left + by)

    def distance_to(self, points: Points) -> float:
        """The distance from the box to the nearest of these points."""
        x, y = points.real, points.imag
        ahead = x - np.minimum(np.maximum(x, self.back), self.front)
        aside = y - np.minimum(np.maximum(y, self.right), self.left)
        return float(np.hypot(ahead, aside).min())

    def exit_distance(self, origin: complex, directions: Points) -> Lengths:
        """The distance along each ray from `origin` to where it leaves the box.

        If `origin` is outside the box, the distance may be zero.
        """
        x, y = directions.real, directions.imag
        with np.errstate(divide="ignore", invalid="ignore"):
            along = np.where(x > 0, self.front - origin.real, origin.real - self.back) / abs(x)
            across = np.where(y > 0, self.left - origin.imag, origin.imag - self.right) / abs(y)
        return np.asarray(np.fmax(np.fmin(along, across), 0.0))
