"""Points in the plane, and boxes round them."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.pose import Pose

Points = NDArray[np.complex128]
Lengths = NDArray[np.float64]
Mask = NDArray[np.bool_]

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

    def grown(self, along: float, across: float) -> "Box":
        return Box(self.back - along, self.front + along, self.right - across, self.left + across)

    def encloses(self, other: "Box", pose: Pose) -> bool:
        """Whether a box in the frame of `pose` surely lies within this one."""
        back, front, right, left = other
        swing = abs(pose.yaw) * math.hypot(max(front, -back), max(left, -right))
        along = self.back + swing <= back + pose.x and front + pose.x <= self.front - swing
        return along and self.right + swing <= right + pose.y and left + pose.y <= self.left - swing

    def distance_to(self, points: Points) -> float:
        """To the nearest of them."""
        x, y = points.real, points.imag
        ahead = x - np.minimum(np.maximum(x, self.back), self.front)
        aside = y - np.minimum(np.maximum(y, self.right), self.left)
        return float(np.hypot(ahead, aside).min())
