"""What a run with a GPS adds to its log: each fix, and the localiser's estimate then."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_tools.logs.table import read_table

GPS_FILE = "gps.csv"
_MAX_FIXES = 1_000_000


class GpsRow(NamedTuple):
    """The columns of `gps.csv`, in SI units. What is not known is NaN."""

    time: float
    """When the fix arrived."""
    fix_x: float
    fix_y: float
    status: float
    noise: float
    """The standard deviation that the localiser assumed for the fix."""
    used: float
    x: float
    y: float
    yaw: float
    """x, y and yaw are the estimate, once the heading is found."""
    uncertainty: float
    error: float
    """The distance from the estimate to the true position."""


class GpsLog:
    """A table of fixes. `log[name]` gives a column, by the name of its field in `GpsRow`."""

    def __init__(self, rows: Iterable[GpsRow] = ()) -> None:
        self.rows = list(rows)

    @staticmethod
    def read(path: Path) -> "GpsLog":
        table = read_table(path, _MAX_FIXES)
        return GpsLog(map(GpsRow, *(table.column(name, gaps=True) for name in GpsRow._fields)))

    def __getitem__(self, column: str) -> NDArray[np.float64]:
        return np.array([getattr(row, column) for row in self.rows], float)

    def csv(self) -> str:
        text, header = io.StringIO(), ",".join(GpsRow._fields)
        table = np.reshape(self.rows, (-1, len(GpsRow._fields)))
        np.savetxt(text, table, "%.10g", ",", header=header, comments="")
        return text.getvalue()
