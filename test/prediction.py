"""How well a vehicle file predicts a drive, from only the steering command and the wheel speed."""

import math

import numpy as np

from ackermann_kinematics.pose import Pose, Twist

HORIZON = 1.0  # s


def prediction_error(vehicle, recording, start=0.0, marker=0.0, step=0.02):
    """The RMS distance from the recorded pose after `HORIZON`, from each moment after `start`.

    The recorded pose is that of a point `marker` ahead of the base frame.
    """
    times, told = np.arange(0, recording.duration, step), recording.steering
    commands = told.values[np.searchsorted(told.times, times + 1e-9) - 1]
    speeds = recording.speed.at(times + step / 2) * vehicle.calibration.speed_scale
    servo, twist, poses = vehicle.steering_response(0.0), Twist(0, 0, 0), [Pose()]
    for command, speed in zip(commands.tolist(), speeds.tolist(), strict=True):
        servo.command(vehicle.calibration.true_angle(command))
        angle = vehicle.calibration.effective_steering(servo.advance(step / 2))
        servo.advance(step / 2)
        twist = vehicle.vehicle_model.next_twist(twist, speed, angle, step)
        poses.append(poses[-1].advanced(*(step * each for each in twist)))
    x, y, yaw = np.transpose(poses[:-1])
    model = x + 1j * y + marker * np.exp(1j * yaw), yaw
    x, y, yaw = recording.pose.values.T
    seen = [np.interp(times, recording.pose.times, each) for each in (x + 1j * y, np.unwrap(yaw))]
    ahead = round(HORIZON / step)
    predicted, driven = (
        (place[ahead:] - place[:-ahead]) * np.exp(-1j * yaw[:-ahead])
        for place, yaw in (model, seen)
    )
    counted = (times[:-ahead] >= start) & (speeds[:-ahead] > 0.3)
    return math.sqrt(np.mean(np.abs(predicted - driven)[counted] ** 2))
