"""Resamples the topics of a ROS run as its log, with one row for each control tick."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.car import Car
from ackermann_tools.logs.numbers import gyro_numbers, motion_numbers, pose_numbers
from ackermann_tools.logs.run_log import STEERING_COLUMNS, Row, RunLog, logged_angles
from ackermann_tools.logs.wheel_signals import joint_numbers, wheel_angles, wheel_speeds

_HALF_STEP = 0.1  # s each way, over which a pose gives a speed
_ROUNDING = 1e-4  # s
_COLUMNS = {
    "truth": ("x", "y", "yaw"),
    "odom": ("odom_x", "odom_y", "odom_yaw"),
    "asked": ("asked_speed", "asked_steering"),
    "sent": ("speed", "steering"),
    "actuators": ("", "actuator_steering"),
    "imu": ("true_yaw_rate",),
    "angles": STEERING_COLUMNS,
    "spins": ("left_wheel_speed", "right_wheel_speed"),
}


def numbers_by_role(car: Vehicle) -> dict[str, Callable[[Any], Sequence[float]]]:
    """For each role, the function that extracts from a message what `run_table` needs."""
    motion = functools.partial(motion_numbers, car=car)
    return {
        **dict.fromkeys(("truth", "odom"), pose_numbers),
        **dict.fromkeys(("asked", "sent", "actuators"), motion),
        "joints": functools.partial(joint_numbers, car=car),
        "imu": gyro_numbers(car.imu.mount),
    }


def run_table(read: Mapping[str, Signal], car: Car) -> RunLog:
    """The log from time zero, with NaN for all that the signals lack."""
    end = max(signal.times[-1] for signal in read.values() if signal)
    times = np.arange(round(end / car.tick) + 1) * car.tick
    signals: dict[str, Signal | None] = dict(read)
    if joints := read.get("joints"):
        signals["spins"] = wheel_speeds(joints, car)
        if angles := wheel_angles(joints, car):
            rows = [logged_angles(row) for row in angles.values.tolist()]
            signals["angles"] = Signal(angles.times, np.array(rows))
    columns = {name: np.full(len(times), np.nan) for name in Row._fields} | {"time": times}
    for role, names in _COLUMNS.items():
        if signal := signals.get(role):
            for name, values in zip(names, signal.values.T, strict=True):
                held = role in ("asked", "sent", "actuators")
                columns[name] = _sampled(Signal.of(signal.times, values), times, name, held)
    if signals.get("truth"):
        _add_true_motion(columns)
        _align_odometry(columns)
    return RunLog(np.column_stack([columns[name] for name in Row._fields]))


def _sampled(signal: Signal, times: Array, name: str, held: bool) -> Array:
    if not signal:
        return np.full(len(times), np.nan)
    if name in ("yaw", "odom_yaw"):
        signal = Signal(signal.times, np.unwrap(signal.values))
    # Stamps are rounded, so a stamp just after a tick belongs to that tick.
    latest = np.searchsorted(signal.times, times + _ROUNDING) - 1
    values = signal.values[latest] if held else signal.at(times)
    on_a_sample = np.abs(times - signal.times[latest]) < _ROUNDING
    return np.where(
        on_a_sample | signal.covers(times - _ROUNDING, times + _ROUNDING), values, np.nan
    )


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
