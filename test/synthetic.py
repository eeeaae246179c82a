"""Drives of a bicycle whose faults are known, stepped by code that the fit does not share."""

import functools
import math

import numpy as np

from ackermann_kinematics.actuators import Calibration, SteeringResponse
from ackermann_kinematics.pose import Pose

WHEELBASE, TRACK = 0.5, 0.3
TRUTH = Calibration(0.85, 0.015, 0.06, 0.0, 1.04)
LAG = 0.04


def weave(time):
    return 0.3 * math.sin(0.9 * time) + 0.15 * math.sin(2.3 * time)


def cruise(time):
    """Rest for two seconds, and then a speed that varies."""
    return min(1.0, max(0.0, time - 2)) * (0.8 + 0.3 * math.sin(0.37 * time))


@functools.cache
def _drive(steering, speed, truth, understeer, seconds, rate):
    servo, pose, step, rows = SteeringResponse(LAG, truth.steering_delay), Pose(), 1 / rate, []

    def yaw_rate(time):
        angle, pace = truth.effective_steering(truth.true_angle(servo.angle)), speed(time)
        return pace * math.tan(angle) / WHEELBASE / (1 + understeer * pace**2)

    for time in (np.arange(seconds * rate) * step).tolist():
        rows.append((time, steering(time), speed(time) / truth.speed_scale, *pose, yaw_rate(time)))
        servo.command(steering(time))
        servo.advance(step / 2)
        pose = pose.advanced(speed(time + step / 2) * step, 0, yaw_rate(time + step / 2) * step)
        servo.advance(step / 2)
    return np.array(rows)


def synthetic_log(
    steering=weave, speed=cruise, truth=TRUTH, understeer=0.0, seconds=30, rate=50, seed=0
):
    """Columns by their roles, with the noise of a motion capture system and a cheap gyro."""
    table = _drive(steering, speed, truth, understeer, seconds, rate)
    noise = np.random.default_rng(seed).normal(size=table.shape)
    noisy = table + noise * [0, 0, 0, 0.001, 0.001, 0.002, 0.01]
    noisy[:, 2] *= 1 + 0.01 * noise[:, 2]
    return dict(
        zip(("time", "steering", "speed", "x", "y", "yaw", "yaw_rate"), noisy.T, strict=True)
    )


def csv_text(log, separator=","):
    rows = (
        separator.join(f"{value:.6f}" for value in row) for row in zip(*log.values(), strict=True)
    )
    return "\n".join([separator.join(log), *rows]) + "\n"
