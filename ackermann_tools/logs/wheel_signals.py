"""Speeds and angles from recorded joint states."""

import math
from typing import Any

import numpy as np

from ackermann_kinematics.calibration.recording import Signal
from ackermann_kinematics.car import Car
from ackermann_kinematics.joints import (
    MOTOR_JOINT,
    REAR_WHEEL_JOINTS,
    STEERING_JOINTS,
    TRIM_JOINTS,
)
from ackermann_kinematics.odometry.encoders import Encoder, fastest_wheel

DRIVEN_JOINTS = (*REAR_WHEEL_JOINTS, MOTOR_JOINT)
_JOINTS = (*DRIVEN_JOINTS, *STEERING_JOINTS, *TRIM_JOINTS)


def joint_numbers(message: Any) -> list[float]:
    """The position and the velocity of each of our joints. What is absent is NaN."""
    positions = dict(zip(message.name, message.position.tolist(), strict=False))
    velocities = dict(zip(message.name, message.velocity.tolist(), strict=False))
    return [given.get(name, math.nan) for name in _JOINTS for given in (positions, velocities)]


def wheel_speeds(joints: Signal, car: Car) -> Signal | None:
    """Rows of the left and right rear wheel's rad/s, from rows of `joint_numbers`."""
    fastest, ratio = fastest_wheel(car), car.drivetrain.gear_ratio
    left, right = (_spin(joints, name, fastest) for name in REAR_WHEEL_JOINTS)
    if left and right:
        return Signal(left.times, np.column_stack([left.values, right.at(left.times)]))
    if motor := _spin(joints, MOTOR_JOINT, fastest * ratio):
        return Signal(motor.times, np.column_stack([motor.values / ratio] * 2))
    return None


def wheel_angles(joints: Signal) -> Signal | None:
    """Rows of the left and right front wheel's angle: its steering joint plus any trim joint."""
    series = {
        name: Signal.of(joints.times, joints.values[:, 2 * _JOINTS.index(name)])
        for name in STEERING_JOINTS + TRIM_JOINTS
    }
    if not all(series[name] for name in STEERING_JOINTS):
        return None
    times = series[STEERING_JOINTS[0]].times
    angles = [
        sum(series[name].at(times) for name in side if series[name])
        for side in zip(STEERING_JOINTS, TRIM_JOINTS, strict=True)
    ]
    return Signal(times, np.column_stack(angles))


def bicycle_angle(angles: Signal, car: Car) -> Signal:
    steering = [car.geometry.steering_of(*pair) for pair in angles.values.tolist()]
    return Signal(angles.times, np.array(steering))


def _spin(joints: Signal, name: str, fastest: float) -> Signal | None:
    """Read as odometry reads it, whether the driver gives positions, velocities or both."""
    index = 2 * _JOINTS.index(name)
    readings = np.column_stack([joints.times, joints.values[:, index : index + 2]])
    encoder, rows = Encoder(fastest), []
    for stamp, position, velocity in readings[np.isfinite(readings[:, 1:]).any(axis=1)].tolist():
        encoder.read(stamp, position, velocity)
        rows.append((stamp, encoder.at(stamp)))
    if len(rows) < 2:
        return None
    times, turned = np.array(rows).T
    # Unlike a gradient by time, this adds up to the whole turn again however uneven the stamps.
    return Signal(times, np.gradient(turned) / np.gradient(times))
