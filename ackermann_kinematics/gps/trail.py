"""Where the antenna has lately been by dead reckoning, so that a late fix can be compared."""

import bisect
import cmath
from collections import deque
from typing import NamedTuple

from ackermann_kinematics.pose import Pose, Twist

_MEMORY = 3.0  # s
_VELOCITY_TIME = 0.1  # s over which a velocity is measured


class Antenna(NamedTuple):
    """The antenna at some time, in the car's present frame, as forward + i·left."""

    position: complex
    velocity: complex
    yaw: float


class _Point(NamedTuple):
    stamp: float
    antenna: complex
    yaw: float


class Trail:
    """In a frame of its own, which never jumps."""

    def __init__(self) -> None:
        self.pose = Pose()
        self._points: deque[_Point] = deque()

    def add(self, stamp: float, step: Twist, lever: complex) -> None:
        """`lever` is where the antenna stands over the ground, from the base frame."""
        self.pose = x, y, yaw = self.pose.advanced(*step)
        self._points.append(_Point(stamp, complex(x, y) + lever * cmath.rect(1, yaw), yaw))
        while self._points[0].stamp < stamp - _MEMORY:
            self._points.popleft()

    def at(self, stamp: float) -> _Point:
        """Interpolated. It is held before the first point, and carried on after the last."""
        first, last = self._points[0], self._points[-1]
        if stamp <= first.stamp or first is last:
            return first
        if stamp > last.stamp:
            before, after = self.at(last.stamp - _VELOCITY_TIME), last
        else:
            index = bisect.bisect_left(self._points, stamp, key=lambda point: point.stamp)
            before, after = self._points[index - 1], self._points[index]
        share = (stamp - before.stamp) / (after.stamp - before.stamp)
        antenna = before.antenna + share * (after.antenna - before.antenna)
        return _Point(stamp, antenna, before.yaw + share * (after.yaw - before.yaw))

    def seen_from_car(self, stamp: float) -> Antenna:
        (x, y, yaw), then = self.pose, self.at(stamp)
        before, after = (self.at(stamp + side * _VELOCITY_TIME / 2).antenna for side in (-1, 1))
        to_car = cmath.rect(1, -yaw)
        velocity = (after - before) / _VELOCITY_TIME
        return Antenna((then.antenna - complex(x, y)) * to_car, velocity * to_car, then.yaw - yaw)
