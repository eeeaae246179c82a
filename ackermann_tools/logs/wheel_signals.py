"""Computes wheel speeds and steering angles from recorded joint states."""

import math
from typing import Any

import numpy as np

from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.car import Car
from ackermann_kinematics.odometry.encoders import Encoder, fastest_wheel


def speed_joints(car: Car) -> tuple[str, ...]:
    """The joints from which the speed can be computed."""
    return (*car.driven.main_joints, car.joints.motor)


def joint_numbers(message: Any, car: Car) -> list[float]:
    """The position and the velocity of each of the car's joints. What is absent is NaN."""
    positions = dict(zip(message.name, message.position.tolist(), strict=False))
    velocities = dict(zip(message.name, message.velocity.tolist(), strict=False))
    return [given.get(name, math.nan) for name in _joints(car) for given in (positions, velocities)]


def wheel_speeds(joints: Signal, car: Car) -> Signal | None:
    """Rows of the left and right unsteered wheel's rad/s, from rows of `joint_numbers`.

    If the driven wheels steer, their speeds are converted with the steering joints' angles.
    """
    fastest, ratio, driven = fastest_wheel(car), car.drivetrain.gear_ratio, car.driven
    spins = [it for name in driven.main_joints if (it := _spin(_of(joints, car, name), fastest))]
    if len(spins) == len(driven.main_joints):
        times = spins[0].times
        table = np.column_stack([spins[0].values, *(spin.at(times) for spin in spins[1:])])
        rows = map(driven.as_fixed_pair, table.tolist(), _steering(joints, car, times))
        return Signal(times, np.array(list(rows)))
    if motor := _spin(_of(joints, car, car.joints.motor), fastest * ratio):
        factors = [
            driven.rim_ratio(at, car.joints.motor) for at in _steering(joints, car, motor.times)
        ]
        return Signal(motor.times, np.column_stack([motor.values / ratio / factors] * 2))
    return None


def wheel_angles(joints: Signal, car: Car) -> Signal | None:
    """Rows of each steered wheel's angle: its steering joint plus any trim joint."""
    series = {
        name: Signal.of(joints.times, _of(joints, car, name).values[:, 0])
        for name in car.steering_joints + car.trim_joints
    }
    if not all(series[name] for name in car.steering_joints):
        return None
    times = series[car.steering_joints[0]].times
    angles = [
        sum(series[name].at(times) for name in side if series[name])
        for side in zip(car.steering_joints, car.trim_joints, strict=True)
    ]
    return Signal(times, np.column_stack(angles))


def bicycle_angle(angles: Signal, car: Car) -> Signal:
    steering = [car.geometry.steering_of(*row) for row in angles.values.tolist()]
    return Signal(angles.times, np.array(steering))


def _joints(car: Car) -> tuple[str, ...]:
    return (*speed_joints(car), *car.steering_joints, *car.trim_joints)


def _of(joints: Signal, car: Car, name: str) -> Signal:
    """Rows of one joint's position and velocity."""
    index = 2 * _joints(car).index(name)
    return Signal(joints.times, joints.values[:, index : index + 2])


def _steering(joints: Signal, car: Car, times: Array) -> Array:
    """The steering angle at these times. It is zero if unknown, or if the speed needs none."""
    angles = any(axle.steered for axle in car.driven.axles) and wheel_angles(joints, car)
    return bicycle_angle(angles, car).at(times) if angles else np.zeros(len(times))


def _spin(joint: Signal, fastest: float) -> Signal | None:
    """A joint's speed in rad/s, from positions, velocities or both, as odometry reads it."""
    readings = np.column_stack([joint.times, joint.values])
    encoder, rows = Encoder(fastest), []
    for stamp, position, velocity in readings[np.isfinite(readings[:, 1:]).any(axis=1)].tolist():
        encoder.read(stamp, position, velocity)
        rows.append((stamp, encoder.at(stamp)))
    if len(rows) < 2:
        return None
    times, turned = np.array(rows).T
    # Unlike a gradient by time, this adds up to the whole turn again however uneven the stamps.
    return Signal(times, np.gradient(turned) / np.gradient(times))
