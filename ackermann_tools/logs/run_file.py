"""A `run.csv`, or any table with some of its columns, as the log of a run."""

from pathlib import Path

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.clock import check_times
from ackermann_tools.logs.csv_recording import MOST_ROWS
from ackermann_tools.logs.run_log import Row, RunLog
from ackermann_tools.logs.table import read_table

_POSES = (("x", "y", "yaw"), ("odom_x", "odom_y", "odom_yaw"))


def read_run(path: Path) -> tuple[RunLog, list[str]]:
    """The log from time zero, with NaN for what the file lacks, and the columns it did not use."""
    table = read_table(path, MOST_ROWS)
    times = table.column("time")
    for line in table.lines[~np.isfinite(times) | (np.diff(times, prepend=times[0]) < 0)]:
        raise AckermannError(f"{path}:{line}: time is not finite, or goes back; sort the rows")
    check_times(times, f"{path}: time")
    columns = {name: table.column(name, gaps=True) for name in Row._fields if name in table.names}
    if not any(columns.keys() >= set(pose) for pose in _POSES):
        table.refuse_other_units(*_POSES[0], *_POSES[1])
        raise AckermannError(
            f"{path}: needs the columns x, y and yaw of a run.csv, in m and rad;"
            f" its columns are {', '.join(table.names)}"
        )
    columns["time"] = times - times[0]
    for name in columns.keys() & {"yaw", "odom_yaw"}:
        known = np.isfinite(columns[name])
        columns[name][known] = np.unwrap(columns[name][known])
    absent = np.full(len(times), np.nan)
    log = RunLog(np.column_stack([columns.get(name, absent) for name in Row._fields]))
    return log, [name for name in table.names if name and name not in columns]
