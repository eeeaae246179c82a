"""Reads one recording from any number of bags and CSV files of one car."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.calibration.recording import LONGEST_RECORDING, Recording
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.csv_recording import csv_recording

MAX_LOGS = 200
_BAGS = (".bag", ".db3", ".mcap", ".yaml")
_REFERENCES = ("pose", "yaw", "yaw_rate", "position")


def read_recordings(
    logs: Sequence[Path], named: Mapping[str, str], car: Vehicle
) -> tuple[Recording, dict[str, str]]:
    """The logs one after the other, and the columns or topics that each role came from."""
    # A log that counted twice would narrow the intervals.
    logs = list({log.resolve(): log for log in logs}.values())
    if len(logs) > MAX_LOGS:
        raise AckermannError(f"{len(logs)} logs are too many; the limit is {MAX_LOGS}")
    parts: list[Recording] = []
    sources: dict[str, dict[str, None]] = {}
    for log in logs:
        part, read = _read(log, named, car)
        parts.append(part)
        if _contents(part) != _contents(parts[0]):
            raise AckermannError(
                f"{log}: has {_contents(part)}, but {logs[0]} has {_contents(parts[0])};"
                " give logs of one kind, or choose the same roles with --column"
            )
        if sum(each.duration for each in parts) > LONGEST_RECORDING:
            raise AckermannError(f"the logs last over {LONGEST_RECORDING:.0f} s in all; give fewer")
        for role, name in read.items():
            sources.setdefault(role, {})[name] = None
    return Recording.joined(parts), {role: " or ".join(names) for role, names in sources.items()}


def is_bag(log: Path) -> bool:
    return log.is_dir() or log.suffix.lower() in _BAGS


def _read(log: Path, named: Mapping[str, str], car: Vehicle) -> tuple[Recording, dict[str, str]]:
    if not is_bag(log):
        return csv_recording(log, named, car)
    # Only pip has rosbags, and a CSV file does not need it.
    from ackermann_tools.logs.bag_recording import bag_recording

    return bag_recording(log, named, car)


def _contents(part: Recording) -> str:
    reference = [name for name in _REFERENCES if getattr(part, name)][:1]
    return ", ".join(reference + [name for name in ("speed", "steering") if getattr(part, name)])
