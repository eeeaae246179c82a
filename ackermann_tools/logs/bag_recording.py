"""Reads the recording for a calibration from a bag."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.calibration.recording import Recording, Signal
from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geodesy import Datum
from ackermann_tools.logs import wheel_signals
from ackermann_tools.logs.bag import Bag, Extract
from ackermann_tools.logs.csv_recording import POSE
from ackermann_tools.logs.numbers import (
    gyro_numbers,
    motion_numbers,
    pose_numbers,
    position_numbers,
    twist_of,
)
from ackermann_tools.logs.topics import COMMANDS, POSES, POSITIONS, Topics, is_named

_NUMBERS = ("Float64", "Float32")
_SPEEDS = ("JointState", "Odometry", "TwistWithCovarianceStamped", *COMMANDS, *_NUMBERS)


def bag_recording(
    path: Path, named: Mapping[str, str], car: Vehicle
) -> tuple[Recording, dict[str, str]]:
    """The recording, and the topic that each role came from. `x` stands for the whole pose."""
    with Bag(path) as bag:
        chosen = _choose(bag, named, car)
        kind = bag.types.get(chosen.get("x", ""))
        has_joints = bag.types.get(chosen.get("speed", "")) == "JointState"
        extracts: dict[str, Extract] = {
            "x": pose_numbers if kind in POSES else position_numbers,
            "yaw_rate": gyro_numbers(car.imu.mount),
            "speed": partial(wheel_signals.joint_numbers, car=car) if has_joints else _speed,
            "steering": lambda message: [_steering(message, car)],
        }
        read = bag.read({role: (topic, extracts[role]) for role, topic in chosen.items()})

    signals: dict[str, Signal | None] = {}
    if has_joints:
        joints = read.pop("speed")
        if spins := wheel_signals.wheel_speeds(joints, car):
            left, right = spins.values.T * car.geometry.wheel_radius
            signals["speed"] = Signal(spins.times, (left + right) / 2)
            if not np.array_equal(left, right):
                signals["wheel_difference"] = Signal(spins.times, right - left)
        if angles := wheel_signals.wheel_angles(joints, car):
            signals["measured_steering"] = wheel_signals.bicycle_angle(angles, car)
    reference = "pose"
    if "x" in read:
        reference, signals[reference] = _reference(read.pop("x"), in_degrees=kind == "NavSatFix")
    signals |= {role: Signal.of(rows.times, rows.values[:, 0]) for role, rows in read.items()}
    recording = Recording(**{name: signal for name, signal in signals.items() if signal})
    if not recording.has_reference:
        raise AckermannError(f"{path}: {' and '.join(chosen.values())} have no usable reference")
    return recording, {reference if role == "x" else role: name for role, name in chosen.items()}


def _reference(rows: Signal, in_degrees: bool) -> tuple[str, Signal]:
    """The reference's field in a `Recording`, and its signal. A pose needs a changing yaw."""
    rows = Signal.of(rows.times, rows.values)
    if rows and in_degrees:
        longitudes, latitudes = rows.values.T
        metres = Datum(latitudes[0], longitudes[0]).to_local(latitudes, longitudes)
        return "position", Signal(rows.times, np.column_stack(metres))
    if np.diff(rows.values[:, 2:], axis=0).any():
        return "pose", rows
    return "position", Signal(rows.times, rows.values[:, :2])


def _choose(bag: Bag, named: Mapping[str, str], car: Car) -> dict[str, str]:
    poses = {named[role] for role in POSE if role in named}
    if len(poses) > 1 or "time" in named:
        raise AckermannError(
            f"{bag.path}: in a bag, x, y and yaw come from one topic, and time from the messages;"
            " give only --column x=TOPIC"
        )
    given = {role: name for role, name in named.items() if role not in POSE}
    if poses or named.get("yaw_rate"):
        given["x"] = poses.pop() if poses else ""
    topics = Topics(bag, given, "--column")

    actuators = topics.of_type(COMMANDS, "actuators/drive")
    if not actuators and topics.of_type(COMMANDS, "supervisor/sent", "supervisor/asked"):
        raise AckermannError(
            f"{bag.path}: has only commands from before the calibration is applied;"
            " record actuators/drive too"
        )
    # A gyro shows the turns much better than positions do.
    bare_positions = (
        [] if topics.of_type(["Imu"]) and "yaw_rate" not in named else topics.positions()
    )
    pose = topics.choose("x", POSES + POSITIONS, topics.references(), bare_positions)
    # Our odometry is already calibrated, and the filter's speed is not the wheels'.
    derived = ("odometry/filtered", "odom") if actuators else ("odometry/filtered",)
    odometries = [
        each for each in topics.odometries() if each != pose and not is_named(each, *derived)
    ]
    chosen = {
        "x": pose,
        "yaw_rate": "" if pose else topics.choose("yaw_rate", ["Imu"], topics.of_type(["Imu"])),
        "speed": topics.choose("speed", _SPEEDS, topics.joint_states(car), odometries),
        "steering": topics.choose(
            "steering", COMMANDS + _NUMBERS, actuators, topics.of_type(COMMANDS)
        ),
    }
    ours = topics.odometries() if actuators else []
    from_wheels = [
        each for each in ours if is_named(each, "ackermann_steering_controller/odometry", *derived)
    ]
    if pose and (pose == chosen["speed"] or pose in from_wheels):
        problem = f"{pose} comes from the wheels, so it cannot check them"
        raise topics.refusal(problem, "x", [each for each in topics.references() if each != pose])
    if chosen["speed"] in from_wheels and is_named(chosen["speed"], *derived):
        problem = f"{chosen['speed']} is already calibrated"
        raise topics.refusal(problem, "speed", topics.joint_states(car))
    if not chosen["steering"] and "steering" not in named:
        raise topics.refusal("has no steering command", "steering", topics.of_type(_NUMBERS))
    if not pose and not chosen["yaw_rate"]:
        others = [
            each for each in topics.of_type(POSES) if each not in (chosen["speed"], *from_wheels)
        ]
        raise topics.refusal(
            "has no reference, such as motion capture, SLAM, GPS or an IMU", "x", others
        )
    if not pose and not chosen["speed"]:
        raise topics.refusal("has a gyro but no wheel speed", "speed", topics.of_type(_SPEEDS))
    return {role: topic for role, topic in chosen.items() if topic}


def _speed(message: Any) -> list[float]:
    source = twist_of(getattr(message, "drive", message))
    if hasattr(source, "linear"):
        return [source.linear.x]
    return [source.speed if hasattr(source, "speed") else source.data]


def _steering(message: Any, car: Car) -> float:
    return float(message.data if hasattr(message, "data") else motion_numbers(message, car)[1])
