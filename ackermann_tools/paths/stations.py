"""Named goals on a map, from a CSV file."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.logs.table import read_table
from ackermann_tools.paths.csv_path import USUAL_NAMES

_MOST_STATIONS = 10_000
_NAMES = ("name", "station", "label", "goal", "id")
_WIDEST_YAW = 6.3  # rad; a full turn, rounded up


class Station(NamedTuple):
    name: str
    """Empty if it has none."""
    pose: Pose


def read_stations(file: Path) -> list[Station]:
    """In the order of the rows. The column of names may be missing."""
    table = read_table(file, _MOST_STATIONS, text_columns=_NAMES)
    columns = []
    for role in Pose._fields:
        if (index := table.find(*USUAL_NAMES[role])) is None:
            table.refuse_other_units(*USUAL_NAMES[role])
            found = f"its columns are {', '.join(table.names)}" if table.names else "add a header"
            raise AckermannError(
                f"{file}: needs the columns name, x, y and yaw, in m and rad; {found}"
            )
        columns.append(table.column(index))
    named = table.find(*_NAMES)
    names = [""] * len(table.lines) if named is None else table.texts[named]
    stations = []
    for line, name, row in zip(table.lines, names, np.transpose(columns).tolist(), strict=True):
        if not all(map(math.isfinite, row)):
            raise AckermannError(f"{file}:{line}: x, y or yaw is not finite; correct it")
        check_yaw(row[2], f"{file}:{line}")
        stations.append(Station(name, Pose(*row)))
    return stations


def check_yaw(yaw: float, where: str) -> None:
    if abs(yaw) > _WIDEST_YAW:
        raise AckermannError(f"{where}: a yaw of {yaw:g} is over a full turn; give it in rad")
