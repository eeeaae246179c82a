"""What a run with a GPS adds to its log: each fix, and what the localiser then believed."""

import io
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class GpsRow(NamedTuple):
    """The columns of `gps.csv`, in SI units. What is not known is NaN."""

    time: float
    """When the fix arrived."""
    fix_x: float
    fix_y: float
    status: float
    noise: float
    """The standard deviation that the localiser took the fix to have."""
    used: float
    x: float
    y: float
    yaw: float
    """x, y and yaw are the estimate, once the heading is found."""
    uncertainty: float
    error: float
    """From the estimate to the true position."""


class GpsLog:
    def __init__(self) -> None:
        self.rows: list[GpsRow] = []

    def __getitem__(self, column: str) -> NDArray[np.float64]:
        return np.array([getattr(row, column) for row in self.rows], float)

    def csv(self) -> str:
        text, header = io.StringIO(), ",".join(GpsRow._fields)
        table = np.reshape(self.rows, (-1, len(GpsRow._fields)))
        np.savetxt(text, table, "%.10g", ",", header=header, comments="")
        return text.getvalue()
