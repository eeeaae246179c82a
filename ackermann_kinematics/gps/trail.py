"""The antenna's recent positions by dead reckoning, for comparison with a fix that is late."""

import bisect
import cmath
from collections import deque
from typing import NamedTuple

from ackermann_kinematics.pose import Pose, Twist

_MEMORY = 3.0  # s
_VELOCITY_TIME = 0.1  # s over which a velocity is measured


class Antenna(NamedTuple):
    """The antenna's state at some time, in the car's present frame, as forward + i · left."""

    position: complex
    velocity: complex
    yaw: float


class _Point(NamedTuple):
    stamp: float
    antenna: complex
    yaw: float


class Trail:
    """The antenna's path over the last seconds, in a frame of its own that never jumps."""

    def __init__(self) -> None:
        self.pose = Pose()
        self._points: deque[_Point] = deque()

    def add(self, stamp: float, step: Twist, lever: complex) -> None:
        """Advance by one step. `lever` is the antenna's horizontal offset from the base frame."""
        self.pose = x, y, yaw = self.pose.advanced(*step)
        self._points.append(_Point(stamp, complex(x, y) + lever * cmath.rect(1, yaw), yaw))
        while self._points[0].stamp < stamp - _MEMORY:
            self._points.popleft()

    def at(self, stamp: float) -> _Point:
        """The interpolated point. It is held before the first, and extrapolated after the last."""
        first, last = self._points[0], self._points[-1]
        if stamp <= first.stamp or first is last:
            return first
        if stamp > last.stamp:
            before, after = self.at(last.stamp - _VELOCITY_TIME), last
        else:
            index = bisect.bisect_left(self._points, stamp, key=lambda point: point.stamp)
            before, after = self._points[index - 1], self._points[index]
        fraction = (stamp - before.stamp) / (after.stamp - before.stamp)
        antenna = before.antenna + fraction * (after.antenna - before.antenna)
        return _Point(stamp, antenna, before.yaw + fraction * (after.yaw - before.yaw))

    def seen_from_car(self, stamp: float) -> Antenna:
        (x, y, yaw), then = self.pose, self.at(stamp)
        before, after = (self.at(stamp + side * _VELOCITY_TIME / 2).antenna for side in (-1, 1))
        to_car = cmath.rect(1, -yaw)
        velocity = (after - before) / _VELOCITY_TIME
        return Antenna((then.antenna - complex(x, y)) * to_car, velocity * to_car, then.yaw - yaw)
