"""A bag as the log of a run, one row a control tick."""

import functools
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.bag import Bag, Extract
from ackermann_tools.logs.topics import (
    COMMANDS,
    POSES,
    Topics,
    gyro_numbers,
    motion_numbers,
    pose_numbers,
)
from ackermann_tools.logs.wheel_signals import joint_numbers, wheel_angles, wheel_speeds
from ackermann_tools.run_log import Row, RunLog

_HALF_STEP = 0.1  # s each way, over which a pose gives a speed
_COLUMNS = {
    "truth": ("x", "y", "yaw"),
    "odom": ("odom_x", "odom_y", "odom_yaw"),
    "asked": ("asked_speed", "asked_steering"),
    "sent": ("speed", "steering"),
    "actuators": ("", "actuator_steering"),
    "imu": ("true_yaw_rate",),
    "angles": ("left_steering", "right_steering"),
    "spins": ("left_wheel_speed", "right_wheel_speed"),
}


def bag_run(path: Path, named: Mapping[str, str], car: Car) -> tuple[RunLog, dict[str, str]]:
    """The log, with NaN for all that the bag lacks, and the topic that each role came from."""
    motion = functools.partial(motion_numbers, car=car)
    extracts: dict[str, Extract] = {
        "truth": pose_numbers,
        "odom": pose_numbers,
        "joints": joint_numbers,
        "imu": gyro_numbers,
    }
    with Bag(path) as bag:
        chosen = _choose(Topics(bag, named, "--topic"))
        if not chosen:
            raise AckermannError(
                f"{path}: has no pose, odometry, joint states or commands of a car;"
                f" it has {', '.join(sorted(bag.types)) or 'no messages'}"
            )
        read = bag.read(
            {role: (topic, extracts.get(role, motion)) for role, topic in chosen.items()}
        )

    end = max(signal.times[-1] for signal in read.values() if signal)
    times = np.arange(round(end / car.tick) + 1) * car.tick
    signals: dict[str, Signal | None] = dict(read)
    if joints := read.get("joints"):
        signals |= {"angles": wheel_angles(joints), "spins": wheel_speeds(joints, car)}
    columns = {name: np.full(len(times), np.nan) for name in Row._fields} | {"time": times}
    for role, names in _COLUMNS.items():
        if signal := signals.get(role):
            for name, values in zip(names, signal.values.T, strict=True):
                held = role in ("asked", "sent", "actuators")
                columns[name] = _sampled(Signal.of(signal.times, values), times, name, held)
    if signals.get("truth"):
        _add_true_motion(columns)
        _align_odometry(columns)
    return RunLog(np.column_stack([columns[name] for name in Row._fields])), chosen


def _choose(topics: Topics) -> dict[str, str]:
    ours = {
        role: topics.of_type(COMMANDS, name)
        for role, name in (("sent", "supervisor/sent"), ("actuators", "actuators/drive"))
    }
    inputs = [
        topic
        for topic in topics.of_type(COMMANDS)
        if topic not in ours["sent"] + ours["actuators"] and not topic.endswith("/reference")
    ]
    asked = topics.of_type(COMMANDS, "supervisor/asked")
    odom = [topic for topic in topics.odometries() if topic in topics.of_type(POSES, "odom")]
    truth = topics.of_type(POSES, "ground_truth")
    chosen = {
        "truth": topics.choose("truth", POSES, truth, topics.references()),
        "odom": topics.choose("odom", POSES, odom, topics.odometries()),
        "joints": topics.choose("joints", ["JointState"], topics.joint_states()),
        **{role: topics.choose(role, COMMANDS, found) for role, found in ours.items()},
        "asked": topics.choose("asked", COMMANDS, asked, inputs),
    }
    if not chosen["truth"]:
        chosen["imu"] = topics.choose("imu", ["Imu"], topics.of_type(["Imu"]))
    return {role: topic for role, topic in chosen.items() if topic}


def _sampled(signal: Signal, times: Array, name: str, held: bool) -> Array:
    if not signal:
        return np.full(len(times), np.nan)
    if name in ("yaw", "odom_yaw"):
        signal = Signal(signal.times, np.unwrap(signal.values))
    # Stamps are rounded, and one a hair after its tick belongs to that tick.
    latest = np.searchsorted(signal.times, times + 1e-4) - 1
    values = signal.values[latest] if held else signal.at(times)
    on_a_sample = np.abs(times - signal.times[latest]) < 1e-4
    return np.where(on_a_sample | signal.covers(times - 1e-4, times + 1e-4), values, np.nan)


def _add_true_motion(columns: dict[str, Array]) -> None:
    times = columns["time"]
    later, earlier = (np.clip(times + way * _HALF_STEP, 0, times[-1]) for way in (1, -1))
    x_rate, y_rate, columns["true_yaw_rate"] = (
        (np.interp(later, times, columns[name]) - np.interp(earlier, times, columns[name]))
        / np.maximum(later - earlier, _HALF_STEP)
        for name in _COLUMNS["truth"]
    )
    columns["true_speed"] = x_rate * np.cos(columns["yaw"]) + y_rate * np.sin(columns["yaw"])


def _align_odometry(columns: dict[str, Array]) -> None:
    """Odometry has an origin of its own. Start it on the true pose, as an embedded run does."""
    both = np.flatnonzero(np.isfinite(columns["x"] + columns["odom_x"]))
    if both.size:
        first = both[0]
        true, odom = (columns[f"{kind}x"] + 1j * columns[f"{kind}y"] for kind in ("", "odom_"))
        turn = columns["yaw"][first] - columns["odom_yaw"][first]
        moved = true[first] + (odom - odom[first]) * np.exp(1j * turn)
        columns |= {"odom_x": moved.real, "odom_y": moved.imag}
        columns["odom_yaw"] += turn
