"""Stations are named goals on a map. They are read from a CSV file."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.logs.table import read_table
from ackermann_tools.paths.csv_path import USUAL_NAMES

_MAX_STATIONS = 10_000
_NAMES = ("name", "station", "label", "goal", "id")
MAX_YAW = 6.3  # rad; a full turn, rounded up
_SUMMARY = re.compile(r"((grand|sub)[ -]?)?totals?\W*|(sum|average|mean)\W*", re.IGNORECASE)


class Station(NamedTuple):
    name: str
    """It is empty if the file gives no name."""
    pose: Pose


def read_stations(file: Path) -> list[Station]:
    """The stations, in the order of the rows. The column of names may be missing."""
    table = read_table(file, _MAX_STATIONS, text_columns=_NAMES)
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
        if _SUMMARY.fullmatch(name):
            raise AckermannError(
                f"{file}:{line}: {name!r} looks like a spreadsheet's summary row;"
                " delete the row, or give the station another name"
            )
        if not all(map(math.isfinite, row)):
            raise AckermannError(f"{file}:{line}: x, y or yaw is not finite; correct it")
        if abs(row[2]) > MAX_YAW:
            raise AckermannError(
                f"{file}:{line}: a yaw of {row[2]:g} is over a full turn; give it in rad"
            )
        stations.append(Station(name, Pose(*row)))
    return stations
