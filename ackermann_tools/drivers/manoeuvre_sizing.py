"""Speeds and waits that suit a car of any size, and keep it within its limits.

Speeds are ruling speeds, as the limits are: see `Geometry.ruling_x`.
"""

import math
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, clamp

FIGURE_OF_EIGHT = 2.404826
"""The sway at which a weave closes on itself: the first zero of the Bessel function J0."""

_EASY_LATERAL, _EASY_GRIP = 0.4, 0.2  # m/s², and as a fraction of the cornering limit
_WIDEST_TURN = 5  # wheelbases of radius; a straight is driven no faster than this turn
_BRISK = 0.95  # of the cornering speed
_LAGS_TO_SETTLE, _SPARE_TIME = 6, 0.5  # time constants, and s
_RATE_FRACTION, _TOLERANCE_FRACTION = 0.8, 0.5  # of `steering.max_rate` and `steering.tolerance`
_PHASE_LAG = 0.1  # ωτ; a lag of τ takes (ωτ)² / 2 off a sine, which must stay well under 1%


def brisk_speed(car: Car, steering: float) -> float:
    """A speed just under the one at which the lateral limit would slow the car."""
    return _BRISK * car.cornering_speed(steering)


def easy_speed(car: Car, steering: float, direction: float = 1.0) -> float:
    """A speed for this steering at which the tyres hardly slip."""
    radius = 1 / max(abs(car.geometry.turn(steering)), 1 / _WIDEST_TURN / car.geometry.wheelbase)
    lateral = min(_EASY_LATERAL, _EASY_GRIP * car.grip.cornering)
    easy = max(math.sqrt(lateral * radius), car.commands.deadband)
    most = min(car.limits.top_speed(direction), brisk_speed(car, steering))
    return min(car.drivetrain.at_least_min_speed(easy), most)


def steered(car: Car, speed: float, steering: float) -> Command:
    """The command for this ruling speed. It may ask for more than full lock."""
    reached = clamp(steering, car.steering.max_angle)
    return Command(speed * car.geometry.advance(reached), steering=steering)


def servo_latency(car: Car) -> float:
    """The time by which the wheels are behind the steering command, in s."""
    return car.steering.lag + car.calibration.steering_delay


def settling_time(car: Car, swing: float, speed: float) -> float:
    """The time in s to steer through the angle `swing`, and then to reach the speed."""
    accel = min(car.limits.max_accel, car.least_traction / 2)
    steering = swing / car.steering.max_rate + _LAGS_TO_SETTLE * servo_latency(car)
    return steering + abs(speed) / accel + _SPARE_TIME


class Weave(NamedTuple):
    """A constant speed, and a curvature that is a sine of the distance."""

    car: Car
    speed: float
    """The base frame's speed, in m/s."""
    curvature: float
    """The sine's amplitude, in 1/m."""
    sway: float
    """How far the heading swings to each side of its mean, in rad."""

    @staticmethod
    def sized(car: Car, steering: float, sway: float, speed: float) -> "Weave":
        """A weave with `speed` in its tightest part, or slower if the car cannot follow that."""
        size, curvature = car.geometry, car.geometry.curvature(steering)
        late = servo_latency(car) + 2 * car.tick
        servo = car.steering
        rate = min(_RATE_FRACTION * servo.max_rate, _TOLERANCE_FRACTION * servo.tolerance / late)
        frequency = min(rate / math.tan(steering), _PHASE_LAG / max(servo.lag, car.tick))
        if lever := abs(size.ruling_x):  # That point speeds up into each curve.
            accel = min(car.limits.max_accel, car.max_decel, car.least_traction)
            frequency = min(frequency, math.sqrt(_RATE_FRACTION * accel / (lever * sway)))
        followed = min(speed * size.advance(steering), frequency * sway / curvature)
        return Weave(car, min(speed, car.drivetrain.at_least_min_speed(followed)), curvature, sway)

    @property
    def length(self) -> float:
        """The length of one period, in m."""
        return math.tau * self.sway / self.curvature

    def command(self, time: float) -> Command:
        curvature = self.curvature * math.sin(math.tau * self.speed * time / self.length)
        return Command(self.speed, steering=self.car.geometry.steering_for(curvature))
