"""Odometry over a plant's recorded motion, through sensors that have errors."""

import cmath
import math
import random
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.odometry.odometry import Odometry

PERIOD = 0.01  # s between samples. The IMU reads each, and the joints every second one.
CHI_SQUARED_95 = 5.991  # for two dimensions


class Sample(NamedTuple):
    """What a plant's `step` returns."""

    pose: tuple
    twist: tuple
    angle: float


@dataclass
class Sensors:
    """Perfect by default. A noise is a standard deviation; `stamp_error` is the IMU's."""

    radius_scale: float = 1.0
    steering_offset: float = 0.0
    wheel_noise: float = 0.0
    steering_noise: float = 0.0
    gyro_bias: float = 0.0
    gyro_scale: float = 1.0
    gyro_noise: float = 0.0
    gyro_drift: float = 0.0
    accel_bias: complex = 0j
    accel_scale: float = 1.0
    accel_noise: float = 0.0
    stamp_error: float = 0.0
    seed: int = 0

    @classmethod
    def drawn(cls, model, seed):
        """The wheel errors that the file states, and an IMU of the class of the MPU-6050."""
        gauss = random.Random(f"sensors {seed}").gauss
        sensors = cls(
            wheel_noise=model.wheel_noise,
            steering_noise=model.steering_noise,
            gyro_bias=gauss(0, 0.02),
            gyro_noise=0.003,
            gyro_drift=1e-4,
            accel_bias=complex(gauss(0, 0.2), gauss(0, 0.2)),
            accel_scale=gauss(1, 0.01),
            accel_noise=0.1,
            stamp_error=gauss(0, 0.005),
            seed=seed,
        )
        sensors.redraw(model, gauss)
        return sensors

    def redraw(self, model, gauss):
        """The errors that odometry does not learn. Drawn for each stretch, one lap tests many."""
        self.radius_scale = gauss(1, model.radius_error)
        self.steering_offset = gauss(0, model.steering_error)
        self.gyro_scale = math.copysign(gauss(1, 0.01), self.gyro_scale)


def readings(car, samples, sensors):
    """For each sample: its time, the IMU's arguments, and the joint states or None."""
    gauss, size = random.Random(sensors.seed).gauss, car.geometry
    rolled, bias, before = [0.0, 0.0], sensors.gyro_bias, samples[0]
    for index, sample in enumerate(samples):
        time, (speed, left, yaw_rate), was = index * PERIOD, sample.twist, before.twist
        velocity = complex(speed, left)
        accel = (velocity - complex(*was[:2])) / PERIOD + 1j * yaw_rate * velocity
        accel = accel * sensors.accel_scale + sensors.accel_bias
        accel += cmath.rect(gauss(0, sensors.accel_noise * math.sqrt(2)), gauss(0, 10))
        bias += gauss(0, sensors.gyro_drift * math.sqrt(PERIOD))
        gyro = gauss(yaw_rate * sensors.gyro_scale + bias, sensors.gyro_noise)
        imu = time + sensors.stamp_error, gyro, accel.real, accel.imag, 9.81

        distance = (speed + was[0]) / 2 * PERIOD
        turn, root = sample.pose[2] - before.pose[2], math.sqrt(abs(distance))
        rim = size.wheel_radius * sensors.radius_scale
        # A bang-bang servo chatters at the joints' own rate, which would read as an offset.
        angle = (sample.angle + before.angle) / 2 + sensors.steering_offset
        angle += gauss(0, sensors.steering_noise / max(root * math.sqrt(2), 0.05))
        angles = zip(car.steering_joints, size.wheel_angles(angle, 100), strict=True)
        joints = [(name, each, math.nan) for name, each in angles]
        for side, name in enumerate(car.wheel_joints[2:]):
            lever = (side - 0.5) * size.rear_track
            noise = gauss(0, sensors.wheel_noise * root * math.sqrt(2))
            rolled[side] += (distance + lever * turn + noise) / rim
            joints.append((name, rolled[side], (speed + lever * yaw_rate) / rim))
        before = sample
        yield time, imu, None if index % 2 else joints


class Stretch(NamedTuple):
    """Odometry at the end of a stretch that it began on the true pose."""

    drift: float
    """The error of the position, as a share of the distance."""
    sigma: float
    """The longer axis of the covariance, as a share of the distance."""
    inside: bool
    """Whether the truth is in the 95% ellipse."""
    slipping: float
    """The share of the time."""


def stretches(car, samples, sensors, imu=True, redraw=False):
    """Each is 30 wheelbases long."""
    odometry, distance, flags, result = Odometry(car), 0.0, [], []
    odometry.reset(samples[0].pose)
    gauss = random.Random(f"stretches {sensors.seed}").gauss
    for sample, (time, reading, joints) in zip(
        samples, readings(car, samples, sensors), strict=True
    ):
        distance += abs(sample.twist[0]) * PERIOD
        if imu:
            odometry.on_imu(*reading)
        if not joints:
            continue
        odometry.on_joint_states(time, joints)
        flags.append(odometry.slipping)
        if distance >= 30 * car.geometry.wheelbase:
            error = np.subtract(sample.pose[:2], odometry.pose[:2])
            covariance = odometry.pose_covariance[:2, :2]
            sigma = math.sqrt(np.linalg.eigvalsh(covariance).max())
            inside = error @ np.linalg.solve(covariance, error) < CHI_SQUARED_95
            result.append(
                Stretch(math.hypot(*error) / distance, sigma / distance, inside, np.mean(flags))
            )
            odometry.reset(sample.pose)
            distance, flags = 0.0, []
            if redraw:
                sensors.redraw(car.odometry, gauss)
    return result
