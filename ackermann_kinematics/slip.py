"""Notices when the wheels tell another story than the IMU."""

import math
from collections import deque

from ackermann_kinematics.drift import OdometryModel
from ackermann_kinematics.joints import Track

_SPEED_MEMORY = 0.4  # s; the accelerometer is trusted this long, so that its bias cannot add up
_YAW_MEMORY = 0.08  # s; evens out the gyro's noise
_BIAS_MEMORY = 1.0  # s of standing, over which tilt and bias are learnt
_SCRUB = 0.1  # of the yaw rate; what tyres lose on a good floor, short of ideal Ackermann
_IMU_PATIENCE = 0.5  # s


class SlipDetector:
    """Compares speed and yaw rate at the same stamps, whichever of the two arrives first."""

    def __init__(self, model: OdometryModel, imu_at: tuple[float, float]) -> None:
        self.slipping = False
        self.speed_error = 0.0
        self.yaw_rate_error = 0.0
        self._model = model
        self._imu_at = imu_at
        self._gained, self._turned = Track(), Track()
        self._imu_sums = (0.0, 0.0)
        self._imu_yaw_rate = 0.0
        self._waiting: deque[tuple[float, float, float]] = deque()
        self._compared: tuple[float, float, float, float, float] | None = None
        self._accel_bias = 0.0

    def imu(self, stamp: float, yaw_rate: float, forward_accel: float) -> None:
        """Take a reading, with gravity already taken out of it."""
        if stamp <= self._gained.latest or not math.isfinite(yaw_rate + forward_accel):
            return
        gained, turned = self._imu_sums
        duration = stamp - self._gained.latest
        if duration < _IMU_PATIENCE:
            # Away from the rear axle, an IMU also feels the car's turning.
            ahead, left = self._imu_at
            gained += (forward_accel + yaw_rate * yaw_rate * ahead) * duration
            gained += (yaw_rate - self._imu_yaw_rate) * left
            turned += (yaw_rate + self._imu_yaw_rate) / 2 * duration
        else:
            self._waiting.clear()
            self._compared = None
        self._imu_sums, self._imu_yaw_rate = (gained, turned), yaw_rate
        self._gained.add(stamp, gained)
        self._turned.add(stamp, turned)
        self._catch_up()

    def wheels(self, stamp: float, speed: float, heading: float) -> None:
        """Take the speed and the heading that the wheels imply."""
        if stamp - self._gained.latest > _IMU_PATIENCE:
            self.slipping, self.speed_error, self.yaw_rate_error = False, 0.0, 0.0
            return
        self._waiting.append((stamp, speed, heading))
        self._catch_up()

    def _catch_up(self) -> None:
        while self._waiting and self._waiting[0][0] <= self._gained.latest:
            stamp, speed, heading = self._waiting.popleft()
            now = (stamp, speed, heading, self._gained.at(stamp), self._turned.at(stamp))
            if self._compared:
                changes = (new - old for new, old in zip(now, self._compared, strict=True))
                self._compare(speed, *changes)
            self._compared = now

    def _compare(
        self,
        speed: float,
        duration: float,
        wheels_gained: float,
        wheels_turned: float,
        imu_gained: float,
        imu_turned: float,
    ) -> None:
        surplus = wheels_gained - imu_gained + self._accel_bias * duration
        if abs(speed) < 1e-3 and not self.slipping:
            self._accel_bias -= surplus / (_BIAS_MEMORY + duration)
        self.speed_error = (self.speed_error + surplus) * _SPEED_MEMORY / (_SPEED_MEMORY + duration)
        self.yaw_rate_error = (self.yaw_rate_error * _YAW_MEMORY + wheels_turned - imu_turned) / (
            _YAW_MEMORY + duration
        )
        yaw_rate_allowed = self._model.slip_yaw_rate + _SCRUB * abs(wheels_turned) / duration
        self.slipping = (
            abs(self.speed_error) > self._model.slip_speed
            or abs(self.yaw_rate_error) > yaw_rate_allowed
        )
