"""Reads the recording for a calibration from a `run.csv`, or from any other CSV file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ackermann_kinematics.calibration.recording import Array, Recording, Signal
from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.clock import check_times
from ackermann_tools.logs.table import CsvTable, read_table
from ackermann_tools.logs.wheel_signals import bicycle_angle

MAX_ROWS = 1_000_000
USUAL_NAMES = {
    "time": ("time", "t", "timestamp", "stamp"),
    "steering": ("actuator_steering", "steering", "steering_angle"),
    "speed": ("speed", "wheel_speed"),
    "x": ("x",),
    "y": ("y",),
    "yaw": ("yaw", "heading", "theta"),
    "yaw_rate": ("yaw_rate", "true_yaw_rate"),
}
POSE = ("x", "y", "yaw")
_WHEELS = ("left_wheel_speed", "right_wheel_speed")
_ANGLES = ("left_steering", "right_steering")


def csv_recording(
    path: Path, named: Mapping[str, str], car: Car
) -> tuple[Recording, dict[str, str]]:
    """The recording, and the column that each role came from. An empty name leaves a role out."""
    table = read_table(path, MAX_ROWS)
    names = _names(table, named)
    columns = {role: table.column(name, gaps=True) for role, name in names.items()}
    for role in ("time", "steering"):
        if role not in names and (role == "time" or role not in named):
            raise _missing(table, role, f"--column {role}=NAME")
    times = columns.pop("time")
    check_times(times, f"{path}: {names['time']}")

    def signal(*parts: Array | None) -> Signal | None:
        known = [part for part in parts if part is not None]
        if len(known) < len(parts):
            return None
        values = np.column_stack(known) if len(known) > 1 else known[0]
        return Signal.of(times - np.nanmin(times), values) or None

    speed, difference = columns.get("speed"), None
    if "speed" not in named and _has(table, _WHEELS):
        left, right = (table.column(name, True) * car.geometry.wheel_radius for name in _WHEELS)
        speed, difference = (left + right) / 2, right - left
        names["speed"] = " and ".join(_WHEELS)
    angles = (
        signal(*(table.column(name, True) for name in _ANGLES)) if _has(table, _ANGLES) else None
    )
    recording = Recording(
        steering=signal(columns.get("steering")),
        speed=signal(speed),
        pose=signal(*map(columns.get, POSE)),
        yaw=signal(columns.get("yaw")),
        yaw_rate=signal(columns.get("yaw_rate")),
        position=signal(columns.get("x"), columns.get("y")),
        wheel_difference=signal(difference),
        measured_steering=bicycle_angle(angles, car) if angles else None,
    )
    if not recording.has_reference:
        raise _missing(table, "reference: x and y, or speed with yaw_rate", "--column ROLE=NAME")
    unused: tuple[str, ...] = ("yaw_rate",) if recording.pose else ("yaw", "yaw_rate")
    if not recording.pose and recording.speed and (recording.yaw or recording.yaw_rate):
        unused = ("x", "y", "yaw_rate" if recording.yaw else "yaw")
    return recording, {role: name for role, name in names.items() if role not in unused}


def _names(table: CsvTable, named: Mapping[str, str]) -> dict[str, str]:
    gyro_chosen = named.get("yaw_rate") and not named.keys() & POSE
    names = {
        role: table.names[index]
        for role, usual in USUAL_NAMES.items()
        if role not in named
        and not (gyro_chosen and role in POSE)
        and (index := table.find(*usual)) is not None
    }
    return {role: name for role, name in (names | dict(named)).items() if name}


def _has(table: CsvTable, names: tuple[str, ...]) -> bool:
    return all(table.find(name) is not None for name in names)


def _missing(table: CsvTable, what: str, option: str) -> AckermannError:
    if not table.names:
        return AckermannError(f"{table.path}: has no header; add a row that names the columns")
    return AckermannError(
        f"{table.path}: has no {what}; choose with {option} from {', '.join(table.names)}"
    )
