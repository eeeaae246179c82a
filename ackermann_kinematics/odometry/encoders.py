"""Wheel encoders as real drivers report them: wrapped, reset, or with only a velocity."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.time_series import TimeSeries

LONGEST_GAP = 1.0  # s; the longest gap over which a speed is integrated
_JITTER = 0.1  # s; the maximum error of a stamp
_COARSEST_COUNT = 1.6  # rad, on a wheel with four magnets
_WITHIN_ONE_TURN = math.tau + 1e-3  # rad, with room for rounding
_PLAUSIBLE_SPEED = 10.0  # m/s, on any car
_PLAUSIBLE_OVERSPEED = 3  # times a car's own top speed


def fastest_wheel(car: Car) -> float:
    """The wheel speed in rad/s above which a reading counts as an encoder's jump."""
    speed = max(_PLAUSIBLE_SPEED, _PLAUSIBLE_OVERSPEED * car.limits.max_speed)
    return speed / car.geometry.wheel_radius


class Encoder(TimeSeries):
    """The total rotation of a wheel in rad, from positions, velocities or both.

    An encoder that is not `signed` counts up in both directions. Its direction then comes from
    `on_speed_sent`.
    """

    def __init__(self, fastest: float, signed: bool = True) -> None:
        super().__init__()
        self.speed = 0.0
        self._fastest, self._signed = fastest, signed
        self._position = math.nan
        self._reading = 0.0
        self._direction = self._direction_sent = 1.0

    def on_speed_sent(self, speed: float) -> None:
        if speed and not self._signed:
            self._direction_sent = math.copysign(1, speed)

    def read(self, stamp: float, position: float, velocity: float) -> None:
        """Add a reading. A value that the driver does not report is NaN."""
        has_velocity = abs(velocity) <= self._fastest
        if stamp <= self.latest or not (has_velocity or math.isfinite(position)):
            return
        turn, before = 0.0, self._reading
        if self._samples:
            duration = stamp - self.latest
            mean_speed = (before + velocity) / 2 if has_velocity else before
            turn = self._turn(position, mean_speed * min(duration, LONGEST_GAP), duration)
            self._reading = turn / duration
        if has_velocity:
            self._reading = velocity
        if not 0 < self._reading < before:  # A wheel that is still slowing has not reversed.
            self._direction = self._direction_sent
        self._position, self.speed = position, self._direction * self._reading
        self.add(stamp, self._value + self._direction * turn)

    def _turn(self, position: float, expected: float, duration: float) -> float:
        turn = position - self._position
        if abs(position) <= _WITHIN_ONE_TURN and abs(self._position) <= _WITHIN_ONE_TURN:
            # The position may wrap at each turn. But an unchanged position is no full turn.
            return turn and expected + math.remainder(turn - expected, math.tau)
        # An impossible turn means that a counter overflowed or was reset, or that it is NaN.
        possible = self._fastest * duration + abs(self.speed) * _JITTER + _COARSEST_COUNT
        return turn if abs(turn) <= possible else expected
