"""Stopping distances, for a drive that answers late and may be faster than it was told."""

import math
from typing import NamedTuple

from ackermann_kinematics.car import Car

_PLANNED_SHARE = 0.7  # of emergency braking: the most that an ordinary stop counts on
_SPEED_STEP, _STEERING_STEP = 0.1, 0.01  # m/s and rad; the grip is quick for inputs that repeat


class BrakingModel(NamedTuple):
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


def emergency_deceleration(car: Car, speed: float, steering: float) -> float:
    """`Car.braking` in an emergency, for a speed and a steering that are rounded up."""
    rounded = math.copysign(math.ceil(abs(speed) / _SPEED_STEP) * _SPEED_STEP, speed)
    return car.braking(rounded, math.ceil(abs(steering) / _STEERING_STEP) * _STEERING_STEP, True)


def planned_braking(car: Car, hardest: float, excess: float = 0.0) -> BrakingModel:
    """An ordinary stop, of a car that can brake at `hardest` in an emergency."""
    deceleration = min(car.limits.max_decel, _PLANNED_SHARE * hardest)
    return BrakingModel(deceleration, car.obstacles.reaction_time + car.tick, excess)


def longest_stop(car: Car) -> float:
    """The planned stop from top speed on a straight, in m."""
    top = car.limits.max_speed
    return planned_braking(car, emergency_deceleration(car, top, 0.0)).distance(top)
