"""Reads a `run.csv`, or any table with some of its columns, as the log of a run."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.polyline import Array
from ackermann_tools.logs.clock import check_times
from ackermann_tools.logs.csv_recording import MAX_ROWS
from ackermann_tools.logs.run_log import Row, RunLog
from ackermann_tools.logs.table import column_name, read_table

RUN_ROLES = ("time", "x", "y", "yaw", "speed", "steering")
_POSES = (("x", "y", "yaw"), ("odom_x", "odom_y", "odom_yaw"))
_CLEARLY = 3  # times less sideways travel with one unit of yaw than with the other


def read_run(path: Path, named: Mapping[str, str] = {}) -> tuple[RunLog, list[str]]:
    """The log from time zero, with NaN for what the file lacks, and the columns it did not use.

    `named` gives the file's own name for any column of a run.csv.
    """
    table = read_table(path, MAX_ROWS)
    usual = {name: name for name in Row._fields if name in table.names}
    sources = {role: column_name(name) for role, name in {**usual, **named}.items() if name}
    times = table.column(sources.get("time", "time"))
    bad = table.lines[~np.isfinite(times) | (times < np.maximum.accumulate(times))]
    if bad.size:
        raise AckermannError(f"{path}:{bad[0]}: time is not finite, or goes back; sort the rows")
    check_times(times, f"{path}: time")
    columns = {role: table.column(name, gaps=True) for role, name in sources.items()}
    poses = [names for names in _POSES if columns.keys() >= set(names)]
    if not poses:
        table.refuse_other_units(*_POSES[0], *_POSES[1])
        raise AckermannError(
            f"{path}: needs the columns x, y and yaw of a run.csv, in m and rad;"
            f" choose with --run-column ROLE=NAME from {', '.join(table.names)}"
        )
    columns["time"] = times - times[0]
    for names in poses:
        x, y, yaw = (columns[name] for name in names)
        known = np.isfinite([x, y, yaw]).all(axis=0)
        if _in_degrees(x[known], y[known], yaw[known]):
            raise AckermannError(f"{path}: {names[2]} fits the path as degrees; give radians")
        yaw[known] = np.unwrap(yaw[known])
    absent = np.full(len(times), np.nan)
    log = RunLog(np.column_stack([columns.get(name, absent) for name in Row._fields]))
    return log, [name for name in table.names if name and name not in sources.values()]


def _in_degrees(x: Array, y: Array, yaw: Array) -> bool:
    """Whether the yaw is in degrees. With the right unit, a car hardly moves sideways."""
    steps = np.diff(x + 1j * y)
    as_radians, as_degrees = (
        np.abs((steps * np.exp(-1j * each[1:])).imag).sum() for each in (yaw, np.radians(yaw))
    )
    return bool(np.abs(yaw).max(initial=0) > 2 * np.pi and as_radians > _CLEARLY * as_degrees)
