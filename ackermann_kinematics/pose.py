"""Poses and motions in the plane."""

import math
from typing import NamedTuple


class Twist(NamedTuple):
    """A velocity in the body's frame, in m/s and rad/s. It can also be one step, in m and rad."""

    forward: float = 0.0
    left: float = 0.0
    turn: float = 0.0


class Pose(NamedTuple):
    """A position in m and a heading in rad. `yaw` is continuous: it does not wrap at ±π."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def advanced(self, forward: float, left: float, turn: float) -> "Pose":
        """The pose after one step along an exact arc. The chord's direction is half the turn."""
        half = turn / 2
        chord = math.sin(half) / half if half else 1.0
        cos, sin = chord * math.cos(self.yaw + half), chord * math.sin(self.yaw + half)
        return Pose(
            self.x + forward * cos - left * sin,
            self.y + forward * sin + left * cos,
            self.yaw + turn,
        )

    def moved(self, twist: Twist, duration: float) -> "Pose":
        """The pose after moving at a constant velocity for `duration` seconds."""
        return self.advanced(twist.forward * duration, twist.left * duration, twist.turn * duration)

    def seen_from(self, origin: "Pose") -> "Pose":
        """This pose in the frame of `origin`."""
        cos, sin = math.cos(origin.yaw), math.sin(origin.yaw)
        dx, dy = self.x - origin.x, self.y - origin.y
        return Pose(cos * dx + sin * dy, cos * dy - sin * dx, self.yaw - origin.yaw)


def wrapped(angle: float) -> float:
    """The same direction, within ±π."""
    return math.remainder(angle, math.tau)


def yaw_of(x: float, y: float, z: float, w: float) -> float:
    """The heading of a quaternion, in rad. This runs in every tick, where SciPy's is too slow."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)
