"""The obstacle stop on the scans of real drives, in which nothing was hit.

BREEZYSLAM is a checkout of simondlevy/BreezySLAM, and F1TENTH_INI one of
F1Tenth-INI/f1tenth_development_gym.
"""

import csv
import math
import os
from collections import Counter
from pathlib import Path

import numpy as np
from publishing import table

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.obstacles.stop import ObstacleStop

TOP_SPEED, MOVING = 2.0, 0.1  # m/s
HEADING = (
    "Recording|Drives|Rays that are zero|Time driven|Would have stopped"
    "|Would have slowed for an obstacle|Would have slowed for unseen space"
)
METHOD = f"""\
Scans from real drives are replayed with their recorded motion. Nothing was hit in these drives, so
the obstacle stop should seldom act. It only reports what it would do, for a car of the `racer`'s
size, while the recording drives forwards. The examples of simondlevy/BreezySLAM are from a Hokuyo
URG-04LX. The physical drives of F1Tenth-INI/f1tenth_development_gym contain every 25th ray of a
scan, and are slowed to {TOP_SPEED:g} m/s. Nothing in this section is random, and the same
recordings were available while the obstacle stop was written."""
# BreezySLAM's robot has a differential drive. This car can follow it, except in a turn in place.
ROVER = {"steering.max_angle": 1.0, "lidar.x": 0.145, "lidar.range": 5.6, "steering.lag": 0}
RACER = {"lidar.x": 0.27, "lidar.z": 0.11, "lidar.range": 10, "steering.lag": 0}


def breezy_drive(path, changes):
    rows = np.loadtxt(path, usecols=range(24 + 682))
    times, wheels = (rows[:, 0] - rows[0, 0]) / 1e6, rows[:, 2:4] * math.pi / 2000 * 0.077
    left, right = np.gradient(wheels, times, axis=0).T
    angles = math.radians(-120), math.radians(240 / 681)
    car = load_vehicle("racer", ROVER | changes)
    return car, times, (left + right) / 2, (right - left) / 0.33, rows[:, 24:] / 1000, angles


def f1tenth_drive(path):
    """These logs keep every 25th ray. Time is stretched until the top speed is `TOP_SPEED`."""
    with path.open() as file:
        header, *rows = csv.reader(line for line in file if not line.startswith("#"))
    rays = [name for name in header if name.startswith("LIDAR_")]
    if not rays or "linear_vel_x" not in header:
        return None
    wanted = [header.index(name) for name in ("time", "linear_vel_x", "angular_vel_z", *rays)]
    data = np.array([[row[index] for index in wanted] for row in rows], float)
    stretch, step = max(1.0, abs(data[:, 1]).max() / TOP_SPEED), math.radians(270 / 1080)
    first, second = (int(name[6:]) for name in rays[:2])
    angles = (first - 540) * step, (second - first) * step
    times, (speeds, yaw_rates) = (data[:, 0] - data[0, 0]) * stretch, data[:, 1:3].T / stretch
    return load_vehicle("racer", RACER), times, speeds, yaw_rates, data[:, 3:], angles


def replay(car, times, speeds, yaw_rates, ranges, angles):
    """The seconds spent in each state of the obstacle stop. It does not affect the motion."""
    stop, seconds, scanned = ObstacleStop(car, require_lidars=True), Counter(), -1
    for now in np.arange(0, times[-1], car.tick):
        speed, yaw_rate = (np.interp(now, times, each) for each in (speeds, yaw_rates))
        steering = math.atan(car.geometry.wheelbase * yaw_rate / (speed or 1e-9))
        if (row := np.searchsorted(times, now, "right") - 1) != scanned:
            scan = Scan(times[row], ranges[row], *angles, 0.02, car.lidar.range, car.lidar.mount)
            stop.lidars["lidar"].on_scan(scan, now)
            scanned = row
        motion = Motion(speed, steering)
        stop.update(car, now, motion, speed, steering)
        if speed < MOVING or abs(steering) > car.steering.max_angle:
            continue
        cap = stop.check(motion, motion, motion, manual=False)
        seconds["driven"] += car.tick
        if stop.blindness or (cap and not cap.motion.speed):
            seconds["stopped"] += car.tick
        elif cap:
            seconds["obstacle" if cap.reason.cause is Cause.OBSTACLE else "sight"] += car.tick
    return seconds


def row(name, drives):
    total = sum((replay(*drive) for drive in drives), Counter())
    zeros = np.concatenate([ranges.ravel() == 0 for *_, ranges, _ in drives])
    return [
        name,
        len(drives),
        f"{zeros.mean():.0%}",
        f"{total['driven']:.0f} s",
        f"{total['stopped']:.1f} s",
        *(f"{total[key] / total['driven']:.1%}" for key in ("obstacle", "sight")),
    ]


def measure():
    breezy = [Path(os.environ["BREEZYSLAM"], "examples", f"exp{each}.dat") for each in (1, 2)]
    logs = sorted(Path(os.environ["F1TENTH_INI"], "AnalyseData").glob("PhysicalData/*/IPZ*/*.csv"))
    logs += sorted(Path(os.environ["F1TENTH_INI"], "AnalyseData").glob("*/*/*_Physical-*.csv"))
    free = {"lidar.no_reading_is_free": True}
    rows = [
        row("BreezySLAM", [breezy_drive(path, {}) for path in breezy]),
        row("The same, with `no_reading_is_free`", [breezy_drive(path, free) for path in breezy]),
        row("F1TENTH", list(filter(None, map(f1tenth_drive, logs)))),
    ]
    return f"{METHOD}\n\n{table(HEADING, rows)}"
