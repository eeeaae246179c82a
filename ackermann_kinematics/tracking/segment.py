"""A segment is a part of a path that is driven in one direction, from rest to rest."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.tracking import polyline
from ackermann_kinematics.tracking.polyline import Array
from ackermann_kinematics.tracking.speeds import from_rest, speed_limits

_FASTER_THAN_ANY_CAR = 1000.0  # m/s


class Place(NamedTuple):
    """A pose in the Frenet frame of a segment. Errors are positive to the left."""

    station: float
    """The distance along the segment, in m."""
    offset: float
    heading_error: float


class Segment:
    """The points are evenly spaced, so a look-up costs the same on a segment of any length.

    Headings and curvatures are for the direction of travel, also in reverse. Beyond its ends, a
    segment continues along its first and last arcs.
    """

    def __init__(self, points: Array, direction: int, car: Car, speed: Array | float) -> None:
        self.points, self._car = points, car
        self.direction = direction
        """1 forward, -1 in reverse."""
        self.length = float(polyline.chords(points).sum())
        self.step = self.length / (len(points) - 1)
        self.headings = polyline.headings(points)
        self.curvatures = polyline.curvatures(points)
        top_speeds = np.minimum(speed, car.limits.top_speed(direction))
        limits = speed_limits(self.curvatures, self.step, car, top_speeds)
        self.speeds = from_rest(self.curvatures, limits, self.step, car)
        # Python's own floats are several times quicker than NumPy's, one at a time.
        self._poses = list(map(Pose, *points.T.tolist(), self.headings.tolist()))
        self._curvatures: list[float] = self.curvatures.tolist()
        self._squared_speeds: list[float] = (limits**2).tolist()

    @property
    def duration(self) -> float:
        return float(np.sum(2 * self.step / (self.speeds[:-1] + self.speeds[1:])))

    def leading(self, pose: Pose) -> Pose:
        """A car's pose turned to face the direction of travel. A second call turns it back."""
        return pose if self.direction > 0 else Pose(pose.x, pose.y, pose.yaw + math.pi)

    def poses_from(self, station: float) -> Array:
        """The car's x, y and yaw at each point from this station on."""
        yaws = self.headings + (self.direction < 0) * math.pi
        return np.column_stack([self.points, yaws])[self._index(station) :]

    def pose_at(self, station: float) -> Pose:
        index = self._index(station)
        beyond = station - index * self.step
        return self._poses[index].advanced(beyond, 0.0, beyond * self._curvatures[index])

    def curvature_at(self, station: float) -> float:
        return self._between(self._curvatures, station)

    def speed_at(self, station: float) -> float:
        """The maximum speed at this station. The supervisor limits the acceleration to it."""
        return math.sqrt(self._between(self._squared_speeds, station))

    def cornering_speed_at(self, station: float) -> float:
        """The maximum speed that the curves ahead allow, without any top speed."""
        return math.sqrt(self._between(self._squared_cornering_speeds, station))

    @cached_property
    def _squared_cornering_speeds(self) -> list[float]:
        limits = speed_limits(self.curvatures, self.step, self._car, _FASTER_THAN_ANY_CAR)
        return [*(limits**2).tolist()]

    def locate(self, pose: Pose, near: float) -> Place:
        """The place of a `leading` pose. The search starts at `near`, to pass crossings safely."""
        index, left_behind = self._index(near), -1
        while True:
            ahead, left, turned = pose.seen_from(self._poses[index])
            curvature = self._curvatures[index]
            inward = 1 - curvature * left
            # The foot of the perpendicular on this point's arc.
            arc_angle = math.atan2(curvature * ahead, inward)
            along = arc_angle / curvature if curvature else ahead
            onward = index + (1 if along > 0 else -1)
            if abs(along) <= self.step or onward in (left_behind, -1, len(self._poses)):
                break
            index, left_behind = onward, index
        offset = (left * (1 + inward) - curvature * ahead**2) / (
            1 + math.hypot(curvature * ahead, inward)
        )
        return Place(index * self.step + along, offset, wrapped(turned - arc_angle))

    def _index(self, station: float) -> int:
        return min(max(0, round(station / self.step)), len(self._poses) - 1)

    def _between(self, values: list[float], station: float) -> float:
        position = station / self.step
        if not 0 < position < len(values) - 1:
            return values[0 if position <= 0 else -1]
        index = int(position)
        return values[index] + (position - index) * (values[index + 1] - values[index])
