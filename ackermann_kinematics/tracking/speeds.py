"""The speed profile of a segment, by a forward and a backward pass over its limits."""

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.tracking.polyline import Array

# The shares of each limit that a plan takes. The rest is for the tracker's corrections.
_CORNERING_SHARE = 0.9
_STEERING_RATE_SHARE = 0.85
_BRAKING_SHARE = 0.6


def creeping_speed(car: Car) -> float:
    """The least speed that is planned, safely outside the supervisor's dead-band."""
    return max(0.02, 1.2 * car.commands.deadband)


def plan_speeds(curvatures: Array, step: float, car: Car, top_speed: float) -> Array:
    """The highest speeds within the car's limits, from rest to rest, at points `step` apart."""
    steering_per_metre = np.gradient(np.arctan(curvatures * car.geometry.wheelbase), step)
    with np.errstate(divide="ignore"):
        cornering = np.sqrt(_CORNERING_SHARE * car.max_lateral_accel / np.abs(curvatures))
        steering = _STEERING_RATE_SHARE * car.steering.max_rate / np.abs(steering_per_metre)
    squares = np.clip(np.minimum(cornering, steering), creeping_speed(car), top_speed) ** 2
    squares[[0, -1]] = 0

    traction = car.tyres.traction(car.max_lateral_accel)
    squares = _ramped(squares, min(car.limits.max_accel, traction), step)
    braking = _BRAKING_SHARE * min(car.limits.max_decel, traction)
    speeds: Array = np.sqrt(_ramped(squares[::-1], braking, step)[::-1])
    return speeds


def _ramped(squares: Array, accel: float, step: float) -> Array:
    """Squared speeds, cut so that none exceeds an earlier one by more than 2·a·s."""
    gained = 2 * accel * step * np.arange(len(squares))
    ramped: Array = gained + np.minimum.accumulate(squares - gained)
    return ramped
