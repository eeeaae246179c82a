"""The part of gravity that an IMU feels along the floor, as the car drives over slopes."""

import cmath
import math

from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.terrain import Terrain

_ACCEL_BIAS = 0.5  # m/s²; a cheap accelerometer's
_GYRO_SCALE_ERROR = 0.05
_LEAST_REST, _MOST_REST = 0.2, 5.0  # s over which the bias of the tilt rates is averaged


class FeltGravity:
    """Turns with the gyro: dg/dt = -ω × g. Vectors are complex: forward + i · left.

    `value` holds whatever the IMU has not taken out itself, and the accelerometer's bias too.
    While the car drives, `learn` corrects an error within about `learning_time`.
    """

    def __init__(self, terrain: Terrain, learning_time: float) -> None:
        self.value = 0j
        self._pull, self._learning_time = terrain.pull, learning_time
        self._rate_bias, self._rested, self._age = 0j, 0.0, 0.0
        self._turned = self._tilted = 0j
        self._blind = False

    @property
    def doubt(self) -> float:
        """By how much `value` may be wrong, in m/s²."""
        # A bias cannot be told from gravity, but stays where it is when the car turns.
        by_turning = _ACCEL_BIAS * abs(self._turned) + _GYRO_SCALE_ERROR * abs(self._tilted)
        return by_turning + self._pull * self._blind

    def learn(self, velocity: complex, duration: float, time_constant: float) -> None:
        """Take what the IMU has gained on the wheels. At first, the mean of all so far counts."""
        self.value += velocity / (min(time_constant, self._age) + duration)
        self._age += duration

    def follow(
        self, duration: float, yaw_rate: float, tilt_rate: complex, levelled: bool, at_rest: bool
    ) -> None:
        """`tilt_rate` is the roll rate + i · the pitch rate, or NaN if the gyro has one axis."""
        known = cmath.isfinite(tilt_rate)
        if known and at_rest:
            self._rested = min(self._rested + duration, _MOST_REST)
            self._rate_bias += (tilt_rate - self._rate_bias) * duration / self._rested
        self._blind = not levelled and not (known and self._rested >= _LEAST_REST)
        change = 0j
        if not (levelled or self._blind or at_rest):
            upward = math.sqrt(max(0.0, GRAVITY**2 - abs(self.value) ** 2))
            change = 1j * upward * (tilt_rate - self._rate_bias) * duration
        turn, fading = cmath.rect(1, -yaw_rate * duration), 1 + duration / self._learning_time
        self.value = self.value * turn + change
        self._turned = (self._turned * turn + turn - 1) / fading
        self._tilted = (self._tilted * turn + change) / fading
