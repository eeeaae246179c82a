"""The command that a source sends to the car, and the motion that the car is allowed."""

import math
from typing import NamedTuple


class Command(NamedTuple):
    """A speed in m/s with a yaw rate in rad/s (a twist), or with a steering angle in rad."""

    speed: float
    yaw_rate: float = 0.0
    steering: float | None = None
    """If given, it replaces `yaw_rate`. Unlike a yaw rate, it can steer a car at rest."""
    sideways: float = 0.0
    """A twist's `linear.y`, which a car cannot obey."""
    acceleration: float = 0.0
    """An extra limit on speeding up and slowing down, in m/s²; 0 for none."""
    steering_rate: float = 0.0
    """An extra limit on the steering rate, in rad/s; 0 for none."""

    @property
    def turn(self) -> float:
        """`steering` if it is given, and `yaw_rate` otherwise."""
        return self.yaw_rate if self.steering is None else self.steering


STOP = Command(0.0)
"""The command to brake along the present arc, with the steering held."""


class Motion(NamedTuple):
    """A speed in m/s, and the steering angle of the bicycle model in rad."""

    speed: float = 0.0
    steering: float = 0.0


def clamp(value: float, bound: float) -> float:
    """`value`, limited to ±`bound`."""
    return bound if value > bound else -bound if value < -bound else value


def towards(value: float, target: float, step: float) -> float:
    """`value`, moved towards `target` by at most `step`. It reaches `target` exactly."""
    return target if abs(target - value) <= step else value + math.copysign(step, target - value)
