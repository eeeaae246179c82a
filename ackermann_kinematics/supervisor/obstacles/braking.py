"""Stopping distances, for a drive that answers late and may be faster than it was told."""

import math
from functools import lru_cache
from typing import NamedTuple

from ackermann_kinematics.car import Car

_SPEED_STEP, _STEERING_STEP = 0.1, 0.01  # m/s and rad, to which the grip's inputs are rounded up


class Braking(NamedTuple):
    """A stop at `deceleration`, begun after `reaction`, by a car that is `excess` too fast."""

    deceleration: float
    reaction: float
    excess: float

    def distance(self, speed: float) -> float:
        """(v + e) · (T + v / 2a)."""
        return (speed + self.excess) * (self.reaction + speed / (2 * self.deceleration))

    def speed_within(self, distance: float) -> float:
        """The inverse of `distance`; negative if no speed is slow enough."""
        late, half = self.deceleration * self.reaction, self.excess / 2
        return math.sqrt((late - half) ** 2 + 2 * self.deceleration * distance) - late - half


class EmergencyBraking:
    """`Car.braking` in an emergency, which is too slow to work out afresh in every tick."""

    def __init__(self, car: Car) -> None:
        self._braking = lru_cache(maxsize=4096)(car.braking)

    def at(self, speed: float, steering: float) -> float:
        rounded = math.copysign(math.ceil(abs(speed) / _SPEED_STEP) * _SPEED_STEP, speed)
        angle = math.ceil(abs(steering) / _STEERING_STEP) * _STEERING_STEP
        return self._braking(rounded, angle, True)
