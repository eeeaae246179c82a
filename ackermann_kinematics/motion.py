"""What a source asks of the car, and the motion that it is given."""

import math
from typing import NamedTuple


class Command(NamedTuple):
    """A speed in m/s with a yaw rate in rad/s (a twist), or with a steering angle in rad."""

    speed: float
    yaw_rate: float = 0.0
    steering: float | None = None
    """When given, it stands in for `yaw_rate`, and can steer at a standstill."""
    sideways: float = 0.0
    """A twist's `linear.y`, which a car cannot obey."""
    acceleration: float = 0.0
    """A further limit on speeding up and slowing down, in m/s²; 0 for none."""
    steering_rate: float = 0.0
    """A further limit on the steering's speed, in rad/s; 0 for none."""

    @property
    def turn(self) -> float:
        """Whichever of `yaw_rate` and `steering` counts."""
        return self.yaw_rate if self.steering is None else self.steering


STOP = Command(0.0)
"""Brake along the present arc, and hold the steering."""


class Motion(NamedTuple):
    """Speed in m/s, and the steering angle of the equivalent bicycle in rad."""

    speed: float = 0.0
    steering: float = 0.0


def clamp(value: float, bound: float) -> float:
    """`value`, within ±`bound`."""
    return bound if value > bound else -bound if value < -bound else value


def towards(value: float, target: float, step: float) -> float:
    """`value`, moved by at most `step`, and exactly `target` once it is in reach."""
    return target if abs(target - value) <= step else value + math.copysign(step, target - value)
