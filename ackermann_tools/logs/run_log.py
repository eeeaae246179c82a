"""The log of a run, with one row for each control tick. It is the same for every source."""

import io
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Row(NamedTuple):
    """The columns of `run.csv`, in SI units. Yaws are continuous. What is not known is NaN."""

    time: float
    x: float
    y: float
    yaw: float
    """x, y and yaw are the true pose."""
    speed: float
    steering: float
    """speed and steering are the supervisor's limited command."""
    left_steering: float
    right_steering: float
    """The measured angles of the steered wheels: the front ones if all steer."""
    odom_x: float
    odom_y: float
    odom_yaw: float
    asked_speed: float
    asked_steering: float
    true_speed: float
    true_yaw_rate: float
    actuator_steering: float
    """The servo's command: `steering`, corrected for the understeer and the calibration."""
    left_wheel_speed: float
    right_wheel_speed: float
    """The unsteered wheels' speeds, as the encoders give them, in rad/s."""
    slipping: float
    """1 while odometry reports slip, else 0."""
    rear_left_steering: float = math.nan
    rear_right_steering: float = math.nan
    """Only the file of a car that steers both axles has these."""


STEERING_COLUMNS = ("left_steering", "right_steering", "rear_left_steering", "rear_right_steering")


def logged_angles(angles: Sequence[float]) -> tuple[float, float, float, float]:
    """The steered wheels' angles as `STEERING_COLUMNS`. A single wheel is both left and right."""
    rear_left, rear_right = angles[2:] or (math.nan, math.nan)
    return angles[0], angles[:2][-1], rear_left, rear_right


class RunLog:
    """A table of rows. `log[name]` gives a column, by the name of its field in a row."""

    def __init__(self, rows: Iterable[Row] | NDArray[np.float64]) -> None:
        table = rows if isinstance(rows, np.ndarray) else np.array(list(rows), dtype=float)
        self._table = table.reshape(-1, len(Row._fields))

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, column: str) -> NDArray[np.float64]:
        return self._table[:, Row._fields.index(column)]

    def between(self, start: float, end: float) -> "RunLog":
        return RunLog(self._table[(start <= self["time"]) & (self["time"] <= end)])

    def csv(self) -> str:
        unused = [name for name in Row._field_defaults if np.isnan(self[name]).all()]
        text, names = io.StringIO(), [name for name in Row._fields if name not in unused]
        table = np.column_stack([self[name] for name in names])
        np.savetxt(text, table, "%.10g", ",", header=",".join(names), comments="")
        return text.getvalue()
