"""Speeds and waits that suit a car of any size, and keep it clear of its limits."""

import math
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command

FIGURE_OF_EIGHT = 2.404826
"""The sway at which a weave closes on itself: the first zero of the Bessel function J0."""


def easy_speed(car: Car, steering: float, direction: float = 1.0, accel: float = 0.4) -> float:
    """A speed for this steering at which the tyres hardly slip. `accel` is lateral, in m/s²."""
    radius = 1 / max(abs(car.geometry.curvature(steering)), 0.2 / car.geometry.wheelbase)
    easy = max(math.sqrt(min(accel, car.grip.cornering / 5) * radius), car.commands.deadband)
    most = min(car.limits.top_speed(direction), 0.95 * car.cornering_speed(steering))
    return min(car.drivetrain.lifted(easy), most)


def answer_time(car: Car) -> float:
    """How far the wheels trail the steering command, in s."""
    return car.steering.lag + car.calibration.steering_delay


def settling_time(car: Car, swing: float, speed: float) -> float:
    """Long enough to swing the steering by so much, and then to reach the speed."""
    accel = min(car.limits.max_accel, car.least_traction / 2)
    return swing / car.steering.max_rate + 6 * answer_time(car) + abs(speed) / accel + 0.5


class Weave(NamedTuple):
    """A constant speed, and a curvature that is a sine of the distance."""

    car: Car
    speed: float
    curvature: float
    """At its tightest."""
    sway: float
    """How far the heading swings to each side of its mean, in rad."""

    @staticmethod
    def fitted(car: Car, steering: float, sway: float, speed: float) -> "Weave":
        """At `speed`, or as near to it as the steering can follow."""
        curvature = car.geometry.curvature(steering)
        late = answer_time(car) + 2 * car.tick
        steering_rate = min(0.8 * car.steering.max_rate, 0.5 * car.steering.tolerance / late)
        # A lag of τ takes (ωτ)² / 2 off a sine, which must stay well under 1%.
        frequency = min(steering_rate / math.tan(steering), 0.1 / max(car.steering.lag, car.tick))
        followed = car.drivetrain.lifted(frequency * sway / curvature)
        return Weave(car, min(speed, followed), curvature, sway)

    @property
    def length(self) -> float:
        """Of one period, in m."""
        return math.tau * self.sway / self.curvature

    def command(self, time: float) -> Command:
        curvature = self.curvature * math.sin(math.tau * self.speed * time / self.length)
        return Command(self.speed, steering=self.car.geometry.steering_for(curvature))
