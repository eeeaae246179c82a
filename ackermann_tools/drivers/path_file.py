"""A path from a CSV file."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.plan import MOST_POINTS
from ackermann_kinematics.tracking.polyline import Array
from ackermann_kinematics.tracking.waypoints import facings
from ackermann_tools.logs.table import Table, read_table

_AXIS_FORMS = ("{}", "{}_m", "pos_{}", "{}_pos", "position_{}", "position.{}", "pose.position.{}")
_YAWS = ("yaw", "yaw_rad", "heading", "heading_rad", "psi", "psi_rad", "theta", "theta_rad")


class GivenPath(NamedTuple):
    points: Array
    headings: Array | None


def read_path(file: Path) -> GivenPath:
    """The columns x and y, and a heading if there is one. Without a header, they come first."""
    table = read_table(file, MOST_POINTS)
    x, y, yaw = _named_columns(table) if table.names else _first_columns(table)
    points = np.column_stack([table.column(x), table.column(y)])
    for line in table.lines[~np.isfinite(points).all(axis=1)]:
        raise AckermannError(f"{file}:{line}: the point is not finite; remove it")
    return GivenPath(points, None if yaw is None else table.values[:, yaw])


def _named_columns(table: Table) -> tuple[int, int, int | None]:
    for form in _AXIS_FORMS:
        x, y = table.find(form.format("x")), table.find(form.format("y"))
        if x is not None and y is not None:
            return x, y, table.find(*_YAWS)
    raise AckermannError(
        f"{table.path}: needs columns x and y, in metres; its columns are {', '.join(table.names)}"
    )


def _first_columns(table: Table) -> tuple[int, int, int | None]:
    if table.values.shape[1] == 2 or not np.isfinite(table.values[:, 2]).all():
        return 0, 1, None
    first, third = table.values[:, 0], table.values[:, 2]
    could_be_time = (np.diff(first) > 0).all() and np.ptp(third) > 0
    if could_be_time and facings(table.values[:, :2], third) is None:
        raise AckermannError(
            f"{table.path}: the first column could be x, or a time or an index;"
            " add a header that names x and y"
        )
    return 0, 1, 2
