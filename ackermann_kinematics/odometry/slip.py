"""Detects wheel slip, by comparing the wheels' velocity and yaw rate with the IMU's."""

import cmath
import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from ackermann_kinematics.odometry.gravity import FeltGravity
from ackermann_kinematics.odometry.settings import OdometryModel
from ackermann_kinematics.terrain import Terrain
from ackermann_kinematics.time_series import TimeSeries

_SPEED_TIME_CONSTANT = 0.4  # s; short, so that the accelerometer's bias cannot add up
_YAW_TIME_CONSTANT = 0.08  # s; evens out the gyro's noise
_BIAS_TIME_AT_REST, _BIAS_TIME_MOVING = 0.5, 5.0  # s over which tilt and bias are learnt
_SCRUB = 0.1  # of the yaw rate; lost on a good floor if the steering is not ideal Ackermann
_BODY_ROLL = 0.1  # of the lateral acceleration; the gravity that a leaning IMU measures
_SIGMAS = 3
_IMU_TIMEOUT = 0.5  # s
_AT_REST = 1e-3  # m/s


class Expected(NamedTuple):
    """The motion that the wheels imply if they grip. Velocities are complex: forward + i · left."""

    stamp: float
    velocity: complex
    heading: float
    sideways_error: float
    yaw_rate_error: float
    """Both errors are standard deviations. They are large in a fast turn on unknown tyres."""


class Tilting(NamedTuple):
    """What an IMU reports about the car's roll and pitch."""

    rate: complex = 0j
    """The roll rate + i · the pitch rate, in rad/s; NaN if the gyro has only one axis."""
    levelled: bool = True
    """Whether the IMU has an orientation, with which gravity was removed from its accelerations."""


NO_TILTING = Tilting()


class _Sample(NamedTuple):
    wheels: Expected
    imu_velocity: complex
    imu_heading: float


class SlipDetector:
    """Compares velocity and yaw rate at the same stamps, whichever of the two arrives first."""

    def __init__(self, model: OdometryModel, terrain: Terrain, imu_at: Sequence[float]) -> None:
        self.slipping = False
        self.velocity_error = 0j
        self.yaw_rate_error = 0.0
        self._model = model
        self._lever = complex(*imu_at[:2])
        self._height = imu_at[2] if len(imu_at) > 2 else 0.0
        self._gravity = FeltGravity(terrain, _BIAS_TIME_MOVING) if terrain.max_slope else None
        self._forward, self._left, self._turned = TimeSeries(), TimeSeries(), TimeSeries()
        self._imu_velocity, self._imu_heading, self._imu_yaw_rate = 0j, 0.0, 0.0
        self._waiting: deque[Expected] = deque()
        self._compared: _Sample | None = None
        self._accel_bias = 0j
        self._has_accelerometer = self._has_moved = False
        self._at_rest, self._swing, self._slope_allowed = True, 0.0, 0.0
        self._sideways_allowed = self._yaw_rate_allowed = 0.0

    def on_imu(self, stamp: float, yaw_rate: float, accel: complex, tilting: Tilting) -> None:
        """Add an IMU reading. `accel` is forward + i · left.

        If the accelerations are NaN, or have always been zero, the IMU is used only as a gyro.
        """
        duration = stamp - self._turned.latest
        if duration <= 0 or not math.isfinite(yaw_rate):
            return
        if not cmath.isfinite(accel):
            accel, self._has_accelerometer = 0j, False
        self._has_accelerometer |= bool(accel)
        if duration < _IMU_TIMEOUT:
            if self._gravity:
                self._gravity.rotate(duration, yaw_rate, *tilting, self._at_rest)
                accel -= self._gravity.value
                # As the car tilts, an IMU above the ground swings. NaN is never the larger.
                self._swing = max(self._swing, self._height * abs(tilting.rate))
            # Away from the base frame, an IMU also measures the car's turning.
            turning = 1j * (yaw_rate - self._imu_yaw_rate) - yaw_rate * yaw_rate * duration
            self._imu_velocity += accel * duration - turning * self._lever
            self._imu_heading += (yaw_rate + self._imu_yaw_rate) / 2 * duration
        else:
            self._waiting.clear()
            self._compared = None
        self._imu_yaw_rate = yaw_rate
        self._forward.add(stamp, self._imu_velocity.real)
        self._left.add(stamp, self._imu_velocity.imag)
        self._turned.add(stamp, self._imu_heading)
        self._catch_up()

    def on_wheels(self, expected: Expected) -> None:
        """Add the motion that the wheels imply."""
        if expected.stamp - self._turned.latest > _IMU_TIMEOUT:
            self.slipping, self.velocity_error, self.yaw_rate_error = False, 0j, 0.0
            return
        self._waiting.append(expected)
        self._catch_up()

    def _catch_up(self) -> None:
        while self._waiting and (stamp := self._waiting[0].stamp) <= self._turned.latest:
            velocity = complex(self._forward.at(stamp), self._left.at(stamp))
            now = _Sample(self._waiting.popleft(), velocity, self._turned.at(stamp))
            if self._compared:
                self._compare(self._compared, now)
            self._compared = now

    def _compare(self, then: _Sample, now: _Sample) -> None:
        before, wheels = then.wheels, now.wheels
        duration, turned = wheels.stamp - before.stamp, now.imu_heading - then.imu_heading
        # A car that grips gains its wheels' velocity, and speed × turn to the side.
        centripetal = (wheels.velocity + before.velocity) / 2 * turned * 1j
        gripping = wheels.velocity - before.velocity + centripetal
        innovation = gripping - (now.imu_velocity - then.imu_velocity - self._accel_bias * duration)
        if not self._has_accelerometer:
            innovation = 0j
        self._at_rest = abs(wheels.velocity) < _AT_REST
        self._has_moved |= not self._at_rest
        learning = _BIAS_TIME_AT_REST if self._at_rest and not self.slipping else _BIAS_TIME_MOVING
        fading = 1 + duration / _SPEED_TIME_CONSTANT
        if self._gravity:
            self._gravity.learn(-innovation, duration, learning)
            by_gravity = (self._slope_allowed + self._gravity.max_error * duration) / fading
            self._slope_allowed, self._swing = max(by_gravity, self._swing), 0.0
        else:
            self._accel_bias -= innovation / (learning + duration)
        self.velocity_error = (self.velocity_error + innovation) / fading
        # An allowance fades no faster than the error that it allows for.
        self._sideways_allowed = max(
            (self._sideways_allowed + _BODY_ROLL * abs(centripetal)) / fading,
            _SIGMAS * wheels.sideways_error,
        )
        self._yaw_rate_allowed = max(
            self._yaw_rate_allowed / fading, _SIGMAS * wheels.yaw_rate_error
        )

        steered = wheels.heading - before.heading
        unexplained = self.yaw_rate_error * _YAW_TIME_CONSTANT + steered - turned
        self.yaw_rate_error = unexplained / (_YAW_TIME_CONSTANT + duration)
        speed_allowed = math.hypot(self._model.slip_speed, self._sideways_allowed)
        speed_allowed += self._slope_allowed
        scrub = _SCRUB * abs(steered) / duration
        yaw_rate_allowed = self._model.slip_yaw_rate + max(scrub, self._yaw_rate_allowed)
        # Before the first move, a disagreement is a bias that has not been learnt yet.
        self.slipping = self._has_moved and (
            abs(self.velocity_error) > speed_allowed or abs(self.yaw_rate_error) > yaw_rate_allowed
        )
