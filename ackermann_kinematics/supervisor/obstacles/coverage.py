"""Which space around the car the lidars have seen."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.plane import Box, Mask, Points
from ackermann_kinematics.supervisor.obstacles.view import View

_LATEST = 3  # scans; together they fill each other's dropouts
_EARLIER = 8  # scans
_EARLIER_EVERY = 0.25  # of the car's length, or of the lidar's blind radius if that is more


class Coverage:
    """The space that one lidar has seen: its latest scans, and a few from earlier places."""

    def __init__(self, size: float) -> None:
        self.latest: deque[View] = deque(maxlen=_LATEST)
        self.earlier: deque[View] = deque(maxlen=_EARLIER)
        self._spacing = _EARLIER_EVERY * size

    def add(self, view: View) -> None:
        self.latest.appendleft(view)
        if not self.earlier or math.dist(view.pose[:2], self.earlier[0].pose[:2]) > self._spacing:
            self.earlier.appendleft(view)

    def surrounds(self, body: Box, pose: Pose, radius: float) -> bool:
        """Whether the latest scan covers everything from the body to `radius` around `pose`."""
        if not self.latest:
            return False
        view = self.latest[0]
        (nearest, farthest), origin = view.ring, view.readings.rays.origin
        back, front, right, left = body.grown(-nearest)
        inside = back <= origin.real <= front and right <= origin.imag <= left
        return inside and abs(origin) + math.dist(view.pose[:2], pose[:2]) + radius < farthest


def unseen(points: Points, leading: Mask, lidars: Sequence[Coverage]) -> Mask:
    """Whether each point is in space that no lidar covers.

    The `leading` points must be in a lidar's field of view now. For the others, such as those that
    the car's side will pass, it is enough that a lidar saw them earlier.
    """
    unwatched, unseen = leading.copy(), np.ones(points.shape, bool)
    for view in (view for lidar in lidars for view in lidar.latest):
        in_sight, seen = view.covers(points)
        unwatched &= ~in_sight
        unseen &= ~seen
        if not (unseen.any() or unwatched.any()):
            break
    for view in (view for lidar in lidars for view in lidar.earlier):
        if not unseen.any():
            break
        unseen &= ~view.covers(points)[1]
    return unwatched | unseen
