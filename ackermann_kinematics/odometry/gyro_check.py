"""Checks that a gyro measures the car's turning.

It may be upside down, dead, or in another unit.
"""

import math
import operator
from typing import NamedTuple

from ackermann_kinematics.odometry.gyro_bias import GyroBias

BLOCK = 0.1  # s; the shortest time over which gyro and wheels are compared
SIGMAS = 3
_CLEAR_TURN = 0.1  # rad
_AGREEMENT = (0.65, 1.5)  # times the wheels' turn; a wrong range setting gives 0.5 or 2
_STRAIGHT = 0.3  # times the wheels' turn
_UNCALIBRATED_OFFSET = 0.05  # rad of steering
_MIN_SCORE, _REJECTED, _TRUSTED, _MAX_SCORE = -10, -3, 2, 30  # turns that agree, minus the others


class Totals(NamedTuple):
    """Sums over all the wheels' steps up to a stamp, or the difference of two such sums."""

    time: float = 0.0
    distance: float = 0.0
    turn: float = 0.0
    widest_turn: float = 0.0
    """The turn on the softest front tyres that the car may have."""
    turn_error: float = 0.0
    """The standard deviation of `turn`."""
    steered: float = 0.0
    """The change of the steering angle."""
    gyro_turn: float = 0.0

    def since(self, then: "Totals") -> "Totals":
        return Totals(*map(operator.sub, self, then))


class GyroCheck:
    """Keeps a score of the clear turns in which the gyro agreed with the wheels.

    A high score survives a slide, in which it is the wheels that are wrong.
    """

    def __init__(self, steering_error: float, wheelbase: float) -> None:
        self._steering_error, self._wheelbase = steering_error, wheelbase
        self._score, self._agrees = 0, False

    @property
    def trusted(self) -> bool:
        """Whether the gyro may be used.

        Before it has agreed in clear turns, it is used only where a wrong gyro does little harm.
        """
        return self._score >= _TRUSTED or (self._score >= 0 and self._agrees)

    @property
    def rejected(self) -> bool:
        return self._score <= _REJECTED

    def judge(self, stretch: Totals, bias: GyroBias, upright: bool) -> bool:
        """Score the drive since the last clear turn, and return whether it is a clear turn too."""
        if stretch.time < BLOCK:
            return False
        by_wheels = abs(stretch.turn)
        by_gyro = math.copysign(1, stretch.turn) * (stretch.gyro_turn - bias.value * stretch.time)
        least, most = _AGREEMENT[0] * abs(stretch.widest_turn), _AGREEMENT[1] * by_wheels
        outside = max(least - by_gyro, by_gyro - most)
        wheelbases = abs(stretch.distance) / self._wheelbase
        by_offset = _UNCALIBRATED_OFFSET * wheelbases
        # On the vertical axis, a reading of no turn is true whatever the gyro's sign and scale.
        straight = upright and abs(by_gyro) < _STRAIGHT * by_wheels and by_wheels < by_offset
        self._agrees = straight or outside < SIGMAS * self._steering_error * wheelbases
        if max(by_wheels, abs(by_gyro)) < _CLEAR_TURN:
            return False
        by_bias = SIGMAS * math.sqrt(bias.variance) * stretch.time
        opposite = min(by_wheels, -by_gyro - by_bias) > _CLEAR_TURN / 2
        if outside < 0 and by_gyro > by_bias:
            self._score = min(self._score + 1, _MAX_SCORE)
        elif opposite or outside > by_bias + by_offset:
            self._score = max(self._score - 1, _MIN_SCORE)
        return True
