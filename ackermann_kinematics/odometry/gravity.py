"""Estimates the part of gravity that an IMU measures along the floor, on sloping ground."""

import cmath
import math

from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.terrain import Terrain

_ACCEL_BIAS = 0.5  # m/s²; a cheap accelerometer's
_GYRO_SCALE_ERROR = 0.05
_MIN_REST, _MAX_REST = 0.2, 5.0  # s over which the bias of the tilt rates is averaged


class FeltGravity:
    """Gravity in the car's frame, rotated with the gyro: dg/dt = -ω × g.

    Vectors are complex: forward + i · left. `value` contains the gravity that the IMU has not
    removed itself, and also the accelerometer's bias. While the car drives, `learn` corrects an
    error within about `learning_time`.
    """

    def __init__(self, terrain: Terrain, learning_time: float) -> None:
        self.value = 0j
        self._pull, self._learning_time = terrain.pull, learning_time
        self._rate_bias, self._rested, self._age = 0j, 0.0, 0.0
        self._turned = self._tilted = 0j
        self._blind = False

    @property
    def max_error(self) -> float:
        """The maximum error of `value`, in m/s²."""
        # A bias looks like gravity, but it does not rotate when the car turns.
        by_turning = _ACCEL_BIAS * abs(self._turned) + _GYRO_SCALE_ERROR * abs(self._tilted)
        return by_turning + self._pull * self._blind

    def learn(self, velocity: complex, duration: float, time_constant: float) -> None:
        """Correct `value` by the velocity that the IMU has gained relative to the wheels.

        At the start, the mean of all readings so far is used.
        """
        self.value += velocity / (min(time_constant, self._age) + duration)
        self._age += duration

    def rotate(
        self, duration: float, yaw_rate: float, tilt_rate: complex, levelled: bool, at_rest: bool
    ) -> None:
        """Rotate `value` by one gyro reading.

        `tilt_rate` is the roll rate + i · the pitch rate, or NaN if the gyro has only one axis.
        """
        known = cmath.isfinite(tilt_rate)
        if known and at_rest:
            self._rested = min(self._rested + duration, _MAX_REST)
            self._rate_bias += (tilt_rate - self._rate_bias) * duration / self._rested
        self._blind = not levelled and not (known and self._rested >= _MIN_REST)
        change = 0j
        if not (levelled or self._blind or at_rest):
            upward = math.sqrt(max(0.0, GRAVITY**2 - abs(self.value) ** 2))
            change = 1j * upward * (tilt_rate - self._rate_bias) * duration
        turn, fading = cmath.rect(1, -yaw_rate * duration), 1 + duration / self._learning_time
        self.value = self.value * turn + change
        self._turned = (self._turned * turn + turn - 1) / fading
        self._tilted = (self._tilted * turn + change) / fading
