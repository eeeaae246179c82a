"""How the follower reacts to an uncertain position, and to an unknown heading."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.uncertainty import Uncertainty

# Fractions of tracking.max_uncertainty.
_SLOW_FROM, _GO_ON_UNDER = 0.75, 0.9
_SLOWEST = 0.2  # of the speed, at the bound
_ADVISED = 2.0  # times the uncertainty, so that the car is not always slowed
_NO_POSITION = 1000.0  # m

_CREEP_SPEEDS = 0.3, 1.0  # m/s; a noisy receiver wanders too far while a slow car creeps
_CREEP_TIME = 0.5  # s in which the creep covers the bound
_LONGEST_CREEP = 10, 2  # times the bound, plus wheelbases
_STRAIGHT = 0.02  # rad
_SETTLING_TIME = 4.0  # s in which the speed may grow e-fold after a creep


def settling_speed(distance: float) -> float:
    """The maximum speed at this distance after a creep, while the heading is still rough."""
    return _CREEP_SPEEDS[0] + distance / _SETTLING_TIME


class UncertaintyLimit:
    """Slows the car as its position's uncertainty grows, and stops it above the limit."""

    def __init__(self, tracking: Tracking) -> None:
        self.speed_factor = 1.0
        """The factor on the car's speed, from 0 to 1."""
        self._bound, self._position = tracking.max_uncertainty, 0.0
        self._has_been_certain = False

    def update(self, uncertainty: Uncertainty) -> None:
        self._position, used = uncertainty.position, uncertainty.position / self._bound
        if used <= (1.0 if self.speed_factor else _GO_ON_UNDER):
            self._has_been_certain = True
            self.speed_factor = min(
                1.0, 1 - (1 - _SLOWEST) * (used - _SLOW_FROM) / (1 - _SLOW_FROM)
            )
        else:
            self.speed_factor = 0.0

    @property
    def reason(self) -> str:
        """Why the car must wait. It is empty if the car may drive."""
        if self.speed_factor:
            return ""
        if not self._position < _NO_POSITION:
            return "the position is not known; it waits for a fix"
        over = f"over tracking.max_uncertainty ({self._bound:g} m)"
        if self._has_been_certain:
            return f"the position's uncertainty has grown {over}; it waits for a better fix"
        return (
            f"the position is uncertain by {self._position:.2f} m, which is {over}; it waits for"
            " an RTK fix. Without RTK, set that and tracking.max_error to"
            f" {_ADVISED * self._position:.2g} m, if the route has that much room on each side"
        )


class HeadingSearch:
    """Creeps straight, so that a localiser with one antenna sees which way the car points.

    While the car is asked to drive and the heading is not known, send what `command` returns to
    the supervisor. Make a new one for each search.
    """

    def __init__(self, car: Car, tracking: Tracking) -> None:
        self.failure = ""
        """Why the search gave up. It is empty otherwise."""
        self._limit, bound = UncertaintyLimit(tracking), tracking.max_uncertainty
        slowest, fastest = _CREEP_SPEEDS
        self._speed = min(max(slowest, bound / _CREEP_TIME), fastest)
        self._longest = _LONGEST_CREEP[0] * bound + _LONGEST_CREEP[1] * car.geometry.wheelbase
        self._car, self._crept, self._time = car, 0.0, math.inf

    @property
    def reason(self) -> str:
        """What the search is doing or waiting for, in words."""
        return self.failure or self._limit.reason or "it creeps straight to find its heading"

    def command(
        self,
        now: float,
        uncertainty: Uncertainty,
        sent: Motion,
        direction: float = 1.0,
        speed_limit: float = math.inf,
    ) -> Command:
        """The next command. `sent` is the supervisor's output, and a `direction` of -1 reverses."""
        self._crept += abs(sent.speed) * max(0.0, now - self._time)
        self._time = now
        self._limit.update(uncertainty)
        if self._crept > self._longest:
            self.failure = (
                f"the heading was not found in {self._longest:.1f} m of creeping;"
                " check that the fixes and odometry both show the car's motion"
            )
        straight = abs(sent.steering) < _STRAIGHT
        if self.failure or not (self._limit.speed_factor and straight and speed_limit):
            return Command(0.0, steering=0.0 if not sent.speed else sent.steering)
        speed = self._car.drivetrain.at_least_min_speed(min(self._speed, speed_limit))
        return Command(direction * speed, steering=0.0)
