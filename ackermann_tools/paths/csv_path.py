"""Reads and writes a path as CSV, in metres or in degrees."""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.plan import MAX_POINTS
from ackermann_kinematics.tracking.polyline import Array, chords
from ackermann_kinematics.tracking.waypoints import facings
from ackermann_tools.logs.table import OTHER_UNIT, CsvTable, read_table
from ackermann_tools.paths.given_path import GivenPath, from_degrees

_AXIS_FORMS = ("{}", "{}_m", "pos_{}", "{}_pos", "position_{}", "position.{}", "pose.position.{}")
USUAL_NAMES = {
    "x": [form.format("x") for form in _AXIS_FORMS] + ["easting", "easting_m"],
    "y": [form.format("y") for form in _AXIS_FORMS] + ["northing", "northing_m"],
    "yaw": ["yaw", "yaw_rad", "heading", "heading_rad", "psi", "psi_rad", "theta", "theta_rad"],
    "speed": ["speed", "speed_mps", "velocity", "vx_mps", "v_mps", "vx", "v"],
}
_DEGREES_FORM = r"(field\.|fix[._]|gps[._]?|gnss[._])?({})(_?[\[(]?(deg\w*|dd|°)[\])]?)?"
_IN_DEGREES = {
    "latitude": re.compile(_DEGREES_FORM.format("lat|latitude")),
    "longitude": re.compile(_DEGREES_FORM.format("lon|lng|long|longitude")),
}
ROLES = [*USUAL_NAMES, *_IN_DEGREES]
_NO_FIX = {
    -1: ("status", "status.status", "field.status.status"),  # NavSatFix
    0: ("fix", "fix_type", "fix_quality", "gps_qual"),  # NMEA's GGA
}
_RECORDED = "# The rear axle as it was driven"
_NAME_THEM = "add a header with x and y, or give their numbers, as in --column x=1 --column y=2"
_WIDEST_IN_DEGREES = 0.2  # some 20 km
_WIDEST_UNNAMED = 500  # m; without a header, a wider path may well be in millimetres


def read_csv(file: Path, named: Mapping[str, str]) -> GivenPath:
    """Read a path. `named` gives the column of any of `ROLES`, by its name or number from 1."""
    table = read_table(file, MAX_POINTS)
    latitude, longitude = (_index(table, role, named.get(role)) for role in _IN_DEGREES)
    if latitude is not None and longitude is not None and not (named.get("x") or named.get("y")):
        path = _in_degrees(table, latitude, longitude, named)
    elif named.get("latitude") or named.get("longitude"):
        raise AckermannError(f"{file}: give the columns of latitude and longitude, or of x and y")
    else:
        path = _in_metres(table, named)
    with file.open(encoding="utf-8-sig") as text:
        said = re.search(rf"{_RECORDED}(?: in the frame ([\w./-]+))?", text.read(1000), re.I)
    return path._replace(recorded=True, frame=said[1] or "") if said else path


def csv_of(path: GivenPath) -> str:
    """The text that `read_csv` reads back as this path of the base frame, to 0.01 mm."""
    x, y = path.points.T
    columns: dict[str, Array | None] = {"x": x, "y": y}
    if path.datum:
        columns = dict(zip(_IN_DEGREES, path.datum.to_degrees(x, y), strict=True))
    yaws = None if path.headings is None else np.angle(np.exp(1j * path.headings))
    columns |= {"yaw": yaws, "speed": path.speeds}
    present = {name: values.tolist() for name, values in columns.items() if values is not None}
    row = ",".join(f"{{:.{10 if name in _IN_DEGREES else 5}f}}" for name in present)
    lines = [",".join(present), *map(row.format, *present.values())]
    if path.recorded:
        lines.insert(0, f"{_RECORDED} in the frame {path.frame}" if path.frame else _RECORDED)
    return "\n".join(lines) + "\n"


def _in_degrees(
    table: CsvTable, latitude: int, longitude: int, named: Mapping[str, str]
) -> GivenPath:
    degrees = np.column_stack([table.column(each, gaps=True) for each in (latitude, longitude)])
    for value, names in _NO_FIX.items():
        if (status := table.find(*names)) is not None:
            degrees[table.values[:, status] == value] = math.nan
    # Beside degrees, a `heading` is a compass's, and so is a `yaw` of over a full turn.
    yaw = _index(table, "yaw", named["yaw"]) if "yaw" in named else table.find("yaw", "yaw_rad")
    if yaw is not None and (np.abs(table.values[:, yaw]) > math.tau).any():
        yaw = None
    speed = _index(table, "speed", named.get("speed"))
    return from_degrees(table.path, degrees, *_values(table, yaw, speed))


def _in_metres(table: CsvTable, named: Mapping[str, str]) -> GivenPath:
    file = table.path
    x, y, yaw, speed = (_index(table, role, named.get(role)) for role in USUAL_NAMES)
    if not (table.names or named.keys() & {"x", "y"}):
        _check_plainly_x_and_y(table)
        x, y = 0, 1
    if x is None or y is None:
        table.refuse_other_units("x", "y")
        found = f"its columns are {', '.join(table.names)}; " if table.names else ""
        raise AckermannError(
            f"{file}: needs columns x and y, in metres, or latitude and longitude;"
            f" {found}{_NAME_THEM}"
        )
    points = np.column_stack([table.column(x), table.column(y)])
    if (lines := table.lines[~np.isfinite(points).all(axis=1)]).size:
        raise AckermannError(f"{file}:{lines[0]}: the point is not finite; remove it")
    _check_metres(table, points)
    return GivenPath(points, *_values(table, yaw, speed))


def _values(
    table: CsvTable, yaw: int | None, speed: int | None
) -> tuple[Array | None, Array | None]:
    headings, speeds = (None if at is None else table.values[:, at] for at in (yaw, speed))
    return headings, speeds


def _index(table: CsvTable, role: str, name: str | None) -> int | None:
    if name is None and role in _IN_DEGREES:
        return table.find(*filter(_IN_DEGREES[role].fullmatch, table.names))
    if not name:
        return table.find(*USUAL_NAMES[role]) if name is None else None
    count = table.values.shape[1]
    index = int(name) - 1 if name.isdecimal() else table.find(name)
    if index is None or not 0 <= index < count:
        names = f", or one of {', '.join(table.names)}" if table.names else ""
        raise AckermannError(f"{table.path}: has no column {name!r}; give 1 to {count}{names}")
    if role in USUAL_NAMES and any(
        OTHER_UNIT.search(each) for each in table.names[index : index + 1]
    ):
        raise AckermannError(f"{table.path}: {table.names[index]} is not in SI units; convert it")
    return index


def _check_plainly_x_and_y(table: CsvTable) -> None:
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


def _check_metres(table: CsvTable, points: Array) -> None:
    span, (nearer, farther) = np.ptp(points, axis=0).max(), np.sort(np.abs(points[0]))
    if 0 < span < _WIDEST_IN_DEGREES and nearer <= 90 and 1 < farther <= 180:
        raise AckermannError(
            f"{table.path}: spans only {span:.2g}, so these look like latitude and longitude;"
            " name them so in a header, or say which is which, as in"
            " --column latitude=1 --column longitude=2"
        )
    if span > _WIDEST_UNNAMED and not table.names:
        raise AckermannError(
            f"{table.path}: spans {span:.0f}. If that is millimetres, convert it to metres;"
            " if it is metres, add a header with x and y"
        )
