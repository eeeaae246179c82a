"""Stopping distances, for a drive that reacts late and may be faster than commanded."""

import math
from typing import NamedTuple

from ackermann_kinematics.car import Car

_PLANNED_FRACTION = 0.7  # of emergency braking; the maximum that an ordinary stop may need
_SPEED_STEP, _STEERING_STEP = 0.1, 0.01  # m/s and rad; rounded inputs hit the grip's cache


class BrakingModel(NamedTuple):
    """A stop at the `deceleration` a, which begins after the `reaction` time T.

    The car may be faster than commanded, by the `excess` speed e. The units are m/s², s and m/s.
    """

    deceleration: float
    reaction: float
    excess: float

    def distance(self, speed: float) -> float:
        """The stopping distance from the speed v, in m: (v + e) · (T + v / 2a)."""
        return (speed + self.excess) * (self.reaction + speed / (2 * self.deceleration))

    def speed_within(self, distance: float) -> float:
        """The inverse of `distance`. The result is negative if no speed is slow enough."""
        late, half = self.deceleration * self.reaction, self.excess / 2
        return math.sqrt((late - half) ** 2 + 2 * self.deceleration * distance) - late - half


def emergency_deceleration(car: Car, speed: float, steering: float) -> float:
    """The car's emergency braking in m/s², with the speed and the steering rounded up."""
    rounded = math.copysign(math.ceil(abs(speed) / _SPEED_STEP) * _SPEED_STEP, speed)
    return car.braking(rounded, math.ceil(abs(steering) / _STEERING_STEP) * _STEERING_STEP, True)


def planned_braking(car: Car, hardest: float, excess: float = 0.0) -> BrakingModel:
    """The model of an ordinary stop, for a car whose emergency braking is `hardest`."""
    deceleration = min(car.limits.max_decel, _PLANNED_FRACTION * hardest)
    return BrakingModel(deceleration, car.obstacles.reaction_time + car.tick, excess)


def longest_stop(car: Car) -> float:
    """The length of an ordinary stop from top speed on a straight line, in m."""
    top = car.limits.max_speed
    return planned_braking(car, emergency_deceleration(car, top, 0.0)).distance(top)
