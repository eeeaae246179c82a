"""Calibrating a simulated vehicle of any layout, and measuring how it then steers."""

import math
import tempfile
from pathlib import Path

import numpy as np
from layouts import lever

from ackermann_kinematics.calibration.calibrate import calibrate
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.drivers.manoeuvre_sizing import easy_speed, settling_time, steered
from ackermann_tools.logs.csv_recording import csv_recording
from ackermann_tools.simulation.embedded import simulate


def findings_of(vehicle, log):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.csv")
        path.write_text(log.csv(), "utf-8")
        return calibrate(csv_recording(path, {}, vehicle)[0], vehicle)


def echoed(vehicle, log):
    """The log as a bag would give it, if the steering joints only echoed their command."""
    log, size = log.between(0, math.inf), vehicle.geometry
    pair, angles = ("left_wheel_speed", "right_wheel_speed"), ("left_steering", "right_steering")
    for row, told in enumerate(log["actuator_steering"].tolist()):
        true = size.steering_of(*(log[name][row] for name in angles))
        was, now = (vehicle.driven.as_fixed_pair((1, 1), each) for each in (true, told))
        for name, before, after in zip(pair, was, now, strict=True):
            log[name][row] *= after / before
        for name in angles:
            log[name][row] = size.wheel_angles(told, 0)[0]
    return log


def steering_error(vehicle, truth, steering):
    """In a steady turn: the steering that its true radius stands for, less what was asked."""
    speed = easy_speed(vehicle, steering)
    wait = settling_time(vehicle, abs(steering), speed)
    turn = Replay.of_segments([(wait + 1, steered(vehicle, speed, steering))], vehicle.tick)
    log = simulate(vehicle, turn, truth).between(wait, wait + 1)
    turned = lever(vehicle) * np.mean(log["true_yaw_rate"])
    return math.atan2(turned, np.mean(log["true_speed"])) - steering
