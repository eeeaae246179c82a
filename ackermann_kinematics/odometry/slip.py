"""Detects wheel slip, by comparing the wheels' velocity and yaw rate with the IMU's."""

import math
from collections import deque
from typing import NamedTuple

from ackermann_kinematics.drift import OdometryModel
from ackermann_kinematics.time_series import TimeSeries

_SPEED_TIME_CONSTANT = 0.4  # s; short, so that the accelerometer's bias cannot add up
_YAW_TIME_CONSTANT = 0.08  # s; evens out the gyro's noise
_BIAS_TIME_CONSTANT = 1.0  # s of standing, over which tilt and bias are learnt
_SCRUB = 0.1  # of the yaw rate; what tyres lose on a good floor, short of ideal Ackermann
_IMU_TIMEOUT = 0.5  # s
_AT_REST = 1e-3  # m/s


class _Sample(NamedTuple):
    """The wheels' and the IMU's state at one stamp. Velocities are complex: forward + i · left."""

    stamp: float
    speed: float
    heading: float
    imu_velocity: complex
    imu_heading: float


class SlipDetector:
    """Compares velocity and yaw rate at the same stamps, whichever of the two arrives first."""

    def __init__(self, model: OdometryModel, imu_at: tuple[float, float]) -> None:
        self.slipping = False
        self.velocity_error = 0j
        self.yaw_rate_error = 0.0
        self._model = model
        self._lever = complex(*imu_at)
        self._forward, self._left, self._turned = TimeSeries(), TimeSeries(), TimeSeries()
        self._imu_velocity, self._imu_heading, self._imu_yaw_rate = 0j, 0.0, 0.0
        self._waiting: deque[tuple[float, float, float]] = deque()
        self._compared: _Sample | None = None
        self._accel_bias = 0j

    def imu(self, stamp: float, yaw_rate: float, forward_accel: float, left_accel: float) -> None:
        """Take a reading, with gravity already taken out of it."""
        duration = stamp - self._turned.latest
        if duration <= 0 or not math.isfinite(yaw_rate + forward_accel + left_accel):
            return
        if duration < _IMU_TIMEOUT:
            # Away from the rear axle, an IMU also feels the car's turning.
            turning = 1j * (yaw_rate - self._imu_yaw_rate) - yaw_rate * yaw_rate * duration
            felt = complex(forward_accel, left_accel) * duration
            self._imu_velocity += felt - turning * self._lever
            self._imu_heading += (yaw_rate + self._imu_yaw_rate) / 2 * duration
        else:
            self._waiting.clear()
            self._compared = None
        self._imu_yaw_rate = yaw_rate
        self._forward.add(stamp, self._imu_velocity.real)
        self._left.add(stamp, self._imu_velocity.imag)
        self._turned.add(stamp, self._imu_heading)
        self._catch_up()

    def wheels(self, stamp: float, speed: float, heading: float) -> None:
        """Take the speed and the heading that the wheels imply."""
        if stamp - self._turned.latest > _IMU_TIMEOUT:
            self.slipping, self.velocity_error, self.yaw_rate_error = False, 0j, 0.0
            return
        self._waiting.append((stamp, speed, heading))
        self._catch_up()

    def _catch_up(self) -> None:
        while self._waiting and self._waiting[0][0] <= self._turned.latest:
            stamp, speed, heading = self._waiting.popleft()
            velocity = complex(self._forward.at(stamp), self._left.at(stamp))
            now = _Sample(stamp, speed, heading, velocity, self._turned.at(stamp))
            if self._compared:
                self._compare(self._compared, now)
            self._compared = now

    def _compare(self, then: _Sample, now: _Sample) -> None:
        duration, turned = now.stamp - then.stamp, now.imu_heading - then.imu_heading
        # A car that grips gains its wheels' speed forward, and speed × turn to the side.
        gripping = complex(now.speed - then.speed, (now.speed + then.speed) / 2 * turned)
        innovation = gripping - (now.imu_velocity - then.imu_velocity - self._accel_bias * duration)
        if abs(now.speed) < _AT_REST and not self.slipping:
            self._accel_bias -= innovation / (_BIAS_TIME_CONSTANT + duration)
        self.velocity_error += innovation
        self.velocity_error /= 1 + duration / _SPEED_TIME_CONSTANT

        steered = now.heading - then.heading
        unexplained = self.yaw_rate_error * _YAW_TIME_CONSTANT + steered - turned
        self.yaw_rate_error = unexplained / (_YAW_TIME_CONSTANT + duration)
        yaw_rate_allowed = self._model.slip_yaw_rate + _SCRUB * abs(steered) / duration
        self.slipping = (
            abs(self.velocity_error) > self._model.slip_speed
            or abs(self.yaw_rate_error) > yaw_rate_allowed
        )
