"""A path from a CSV file."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.plan import MOST_POINTS
from ackermann_kinematics.tracking.polyline import Array, chords
from ackermann_kinematics.tracking.waypoints import facings
from ackermann_tools.logs.table import OTHER_UNIT, Table, read_table

_AXIS_FORMS = ("{}", "{}_m", "pos_{}", "{}_pos", "position_{}", "position.{}", "pose.position.{}")
USUAL_NAMES = {
    "x": [form.format("x") for form in _AXIS_FORMS] + ["easting", "easting_m"],
    "y": [form.format("y") for form in _AXIS_FORMS] + ["northing", "northing_m"],
    "yaw": ["yaw", "yaw_rad", "heading", "heading_rad", "psi", "psi_rad", "theta", "theta_rad"],
    "speed": ["speed", "speed_mps", "velocity", "vx_mps", "v_mps", "vx", "v"],
}
_NAME_THEM = "add a header with x and y, or give their numbers, as in --column x=1 --column y=2"
_WIDEST_IN_DEGREES = 0.2  # some 20 km
_WIDEST_UNNAMED = 500  # m; without a header, a wider path may well be in millimetres


class GivenPath(NamedTuple):
    points: Array
    headings: Array | None
    speeds: Array | None


def read_path(file: Path, named: Mapping[str, str] = {}) -> GivenPath:
    """The columns of `USUAL_NAMES`. `named` gives any of them by its name, or its number from 1."""
    if file.suffix.lower() in (".yaml", ".yml"):
        raise AckermannError(f"{file}: is YAML, which is not read; save it as CSV, under x,y")
    table = read_table(file, MOST_POINTS)
    x, y, yaw, speed = (_index(table, role, named.get(role)) for role in USUAL_NAMES)
    if not (table.names or named.keys() & {"x", "y"}):
        _check_plainly_x_and_y(table)
        x, y = 0, 1
    if x is None or y is None:
        table.refuse_other_units("x", "y")
        found = f"its columns are {', '.join(table.names)}; " * bool(table.names)
        raise AckermannError(f"{file}: needs columns x and y, in metres; {found}{_NAME_THEM}")
    points = np.column_stack([table.column(x), table.column(y)])
    for line in table.lines[~np.isfinite(points).all(axis=1)]:
        raise AckermannError(f"{file}:{line}: the point is not finite; remove it")
    _check_metres(table, points)
    return GivenPath(points, *(None if at is None else table.values[:, at] for at in (yaw, speed)))


def _index(table: Table, role: str, name: str | None) -> int | None:
    if not name:
        return table.find(*USUAL_NAMES[role]) if name is None else None
    count = table.values.shape[1]
    index = int(name) - 1 if name.isdecimal() else table.find(name)
    if index is None or not 0 <= index < count:
        names = f", or one of {', '.join(table.names)}" * bool(table.names)
        raise AckermannError(f"{table.path}: has no column {name!r}; give 1 to {count}{names}")
    if any(OTHER_UNIT.search(each) for each in table.names[index : index + 1]):
        raise AckermannError(f"{table.path}: {table.names[index]} is not in SI units; convert it")
    return index


def _check_plainly_x_and_y(table: Table) -> None:
    filled = np.flatnonzero(~np.isnan(table.values).all(axis=0))
    values = table.values[:, : filled[-1] + 1] if filled.size > 1 else table.values
    if values.shape[1] > 3:
        raise AckermannError(f"{table.path}: has {values.shape[1]} unnamed columns; {_NAME_THEM}")
    top, steps = values[0][~np.isnan(values[0])], chords(values[:3, :2])
    counts_up = top.tolist() in ([0, 1], [0, 1, 2])
    if counts_up and len(steps) == 2 and not steps[0] <= 2 * steps[1]:
        raise AckermannError(
            f"{table.path}:{table.lines[0]}: looks like a header that numbers the columns;"
            " name them x and y there or, if it is a point, above it"
        )
    if values.shape[1] == 3 and (np.diff(values[:, 0]) > 0).all():
        third = values[:, 2]
        could_be_y = np.ptp(third) > 0 and not np.isin(third, (0, 1)).all()
        if could_be_y and facings(values[:, :2], third) is None:
            raise AckermannError(
                f"{table.path}: the first column could be x, or a time or an index; {_NAME_THEM}"
            )


def _check_metres(table: Table, points: Array) -> None:
    span, (nearer, farther) = np.ptp(points, axis=0).max(), np.sort(np.abs(points[0]))
    if 0 < span < _WIDEST_IN_DEGREES and nearer <= 90 and 1 < farther <= 180:
        raise AckermannError(
            f"{table.path}: spans only {span:.2g}, so these look like latitude and longitude;"
            " project them to metres"
        )
    if span > _WIDEST_UNNAMED and not table.names:
        raise AckermannError(
            f"{table.path}: spans {span:.0f}. If that is millimetres, convert it to metres;"
            " if it is metres, add a header with x and y"
        )
