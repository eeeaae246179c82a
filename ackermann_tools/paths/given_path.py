"""A path as a file gives it, and its conversion from degrees."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.tracking.polyline import Array

_T = TypeVar("_T")
_FARTHEST = 100_000  # m from the datum, where the projection's scale is off by 0.01%
_COARSE_DECIMALS = 6  # The sixth decimal of a degree is 11 cm.
_FEW_POINTS = 10  # So few may have been typed, and be meant exactly.
_NAMES_LISTED = 10


class GivenPath(NamedTuple):
    """A path as it was read, before any smoothing."""

    points: Array
    """The points in m. For a route in degrees, they are east and north of `datum`."""
    headings: Array | None = None
    speeds: Array | None = None
    datum: Datum | None = None
    """The origin of a route in degrees. It is None for a file in metres."""
    frame: str = ""
    """The TF frame that the route was taught in, if any."""
    recorded: bool = False
    """Whether the file says that a car drove the path, so that no planner made it."""
    of_antenna: bool = False
    left_out: int = 0
    """How many of the file's points had no fix."""
    notes: tuple[str, ...] = ()
    """Sentences for the user about how the file was read."""

    def noting(self, note: str) -> "GivenPath":
        return self._replace(notes=(*self.notes, note))

    def about(self, datum: Datum, whose: str) -> "GivenPath":
        """The same route in degrees, measured from another datum."""
        assert self.datum, "a path in metres has no place on Earth"
        latitudes, longitudes = self.datum.to_degrees(*self.points.T)
        latitude, longitude = float(latitudes[0]), float(longitudes[0])
        if not _is_near(datum, latitude, longitude):
            cause = "it is for another place, or the datum is wrong"
            if _is_near(datum, longitude, latitude):
                cause = "latitude and longitude are swapped in one of the two"
            raise AckermannError(
                f"the route starts at {format_degrees(latitude, longitude)}, which is over"
                f" {_FARTHEST // 1000} km from {whose} datum at"
                f" {format_degrees(datum.latitude, datum.longitude)}; {cause}"
            )
        points = np.column_stack(datum.to_local(latitudes, longitudes))
        return self._replace(points=points, datum=datum)


def from_degrees(
    file: Path, degrees: ArrayLike, headings: Array | None = None, speeds: Array | None = None
) -> GivenPath:
    """A path from rows of latitude and longitude. The datum is the first point with a fix.

    Without a fix, a receiver writes nothing, NaN, or two zeros.
    """
    rows = np.asarray(degrees, dtype=float).reshape(-1, 2)
    fixed = np.isfinite(rows).all(axis=1) & rows.any(axis=1)
    if fixed.sum() < 2:
        raise AckermannError(f"{file}: has fewer than two points with a fix, of {len(rows)} in all")
    if (out_of_range := fixed & (np.abs(rows) > (90, 180)).any(axis=1)).any():
        index = int(out_of_range.argmax())
        raise AckermannError(f"{file}: point {index + 1} {_beyond_range(*rows[index])}")
    datum = Datum(*rows[fixed][0].tolist())
    points = np.column_stack(datum.to_local(*rows[fixed].T))
    if not (near := np.hypot(*points.T) < _FARTHEST).all():
        index = int(np.flatnonzero(fixed)[near.argmin()])
        raise AckermannError(
            f"{file}: point {index + 1}, at {format_degrees(*rows[index])}, is over"
            f" {_FARTHEST // 1000} km from the first, at {format_degrees(*rows[fixed][0])};"
            " correct or remove the wrong one"
        )
    headings, speeds = (None if each is None else each[fixed] for each in (headings, speeds))
    path = GivenPath(points, headings, speeds, datum, left_out=len(rows) - len(points))
    if path.left_out:
        path = path.noting(f"Points without a fix are left out: {path.left_out} of {len(rows)}.")
    if len(points) > _FEW_POINTS and (rows.round(_COARSE_DECIMALS) == rows)[fixed].all():
        path = path.noting(
            f"The degrees have at most {_COARSE_DECIMALS} decimals, so each point is rounded to"
            " 11 cm or more. For RTK, save them with 8."
        )
    return path


def choose_track(file: Path, tracks: Mapping[str, _T], wanted: str) -> _T:
    """The file's only track, or the one with that name or number."""
    names = list(tracks)
    for number, name in enumerate(names, 1):
        if wanted.lstrip("/").casefold() in (name.lstrip("/").casefold(), str(number)):
            return tracks[name]
    if len(names) == 1 and not wanted:
        return tracks[names[0]]
    listed = [f"{number}: {name!r}" for number, name in enumerate(names[:_NAMES_LISTED], 1)]
    problem = f"has no track {wanted!r}" if wanted else f"has {len(names)} tracks"
    raise AckermannError(
        f"{file}: {problem}; choose one with the option `track`, by its number or its name, from"
        f" {', '.join(listed)}"
    )


def format_degrees(latitude: float, longitude: float) -> str:
    return f"latitude {latitude:.7f}, longitude {longitude:.7f}"


def _is_near(datum: Datum, latitude: float, longitude: float) -> bool:
    return math.hypot(*datum.to_local(latitude, longitude)) < _FARTHEST


def _beyond_range(latitude: float, longitude: float) -> str:
    found = f"has the latitude {latitude:.10g} and the longitude {longitude:.10g}"
    if abs(latitude) <= 180 and abs(longitude) <= 90:
        return f"{found}; a latitude is at most 90, so the two seem to be swapped"
    return (
        f"{found}; give decimal degrees on WGS 84, and not NMEA's degrees and minutes,"
        " whole numbers of 1e-7 degrees, or a projection's metres"
    )
