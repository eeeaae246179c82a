"""How far a car may deviate to each side of its arc, because its tyres slip."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.plane import Lengths, Points


class Fan(NamedTuple):
    """The band around an arc in which the car stays. It widens with the distance travelled.

    For each of the `travels`, `rightmost` and `leftmost` are the minimum and the maximum offset to
    the left of the arc, in m. The offset of a point p is Im p - κ |p|² / 2. Near the arc, that is
    the point's distance from the arc.
    """

    curvature: float
    travels: list[float]
    rightmost: list[float]
    leftmost: list[float]
    length: float
    """The car's length. No offset is reached in less, because a car does not move sideways."""

    @property
    def width(self) -> float:
        """The largest offset to either side, in m."""
        return max(-min(self.rightmost), max(self.leftmost))

    def edges(self, distances: Lengths) -> tuple[Lengths, Lengths]:
        """The curvatures of the arcs that meet the right and the left edge at these distances."""
        per_offset = 2 / np.maximum(distances, self.length) ** 2
        return (
            self.curvature + per_offset * np.interp(distances, self.travels, self.rightmost),
            self.curvature + per_offset * np.interp(distances, self.travels, self.leftmost),
        )

    def nearest_arcs(self, points: Points) -> Lengths:
        """For each point, the curvature of the arc within the fan that comes nearest to it."""
        distances = np.abs(points)
        right, left = self.edges(distances)
        return np.asarray(np.minimum(np.maximum(2 * points.imag / distances**2, right), left))


def offsets(poses: Iterable[Pose], leading: float, curvature: float) -> list[float]:
    """The offsets from the arc of the base frame and of the `leading` end, at each pose.

    They are relative to those of a car that is exactly on the arc.
    """
    found = []
    for x, y, yaw in poses:
        axle = y - curvature * (x * x + y * y) / 2
        askew = math.sin(yaw) * (1 - curvature * y) - math.cos(yaw) * curvature * x
        found += [axle, axle + leading * askew]
    return found
