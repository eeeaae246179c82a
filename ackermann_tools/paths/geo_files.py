"""Reads routes from GPX and GeoJSON files."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ackermann_kinematics.errors import AckermannError
from ackermann_tools.paths.given_path import GivenPath, choose_track, from_degrees

Degrees = list[tuple[float, float]]
_LARGEST_FILE = 100_000_000  # bytes


def read_gpx(file: Path, track: str) -> GivenPath:
    """Read a track with all its segments, or a route. Without either, read the waypoints."""
    # Imported here, so that other files do not wait for it.
    import gpxpy
    from gpxpy.gpx import GPXException

    try:
        gpx = gpxpy.parse(_text(file))
    except (GPXException, ValueError) as error:
        raise AckermannError(f"{file}: is cut off, damaged or not GPX ({error})") from None
    lines: list[tuple[str, list[Any]]] = [
        (each.name or "track", [point for part in each.segments for point in part.points])
        for each in gpx.tracks
    ]
    lines += [(each.name or "route", each.points) for each in gpx.routes]
    lines = [line for line in lines if line[1]] or [("waypoints", gpx.waypoints)]
    points = choose_track(file, _by_name(lines), track)
    degrees = [
        (0.0, 0.0) if each.type_of_gpx_fix == "none" else (each.latitude, each.longitude)
        for each in points
    ]
    return from_degrees(file, degrees)


def read_geojson(file: Path, track: str) -> GivenPath:
    """Read a line. Without one, read the points in their order, or else a polygon's edge."""
    try:
        shapes = list(_shapes(json.loads(_text(file)), ""))
    except json.JSONDecodeError as error:
        raise AckermannError(f"{file}:{error.lineno}: is not valid JSON: {error.msg}") from None
    except (AttributeError, IndexError, KeyError, TypeError, ValueError, RecursionError):
        raise AckermannError(
            f"{file}: is JSON, but not GeoJSON; give a `type` such as LineString, spelt exactly,"
            " and `coordinates` as numbers [longitude, latitude], or save it as CSV"
        ) from None
    lines, points, polygons = (
        [(name or kind, degrees) for kind, name, degrees in shapes if kind == wanted]
        for wanted in ("line", "point", "polygon")
    )
    in_order = [each for _, degrees in points for each in degrees]
    if not lines and len(in_order) > 1:
        lines = [("points", in_order)]
    if not (lines or polygons):
        raise AckermannError(f"{file}: has no line, and no two points; draw the route as a line")
    return from_degrees(file, choose_track(file, _by_name(lines or polygons), track))


def _shapes(node: Any, name: str) -> Iterator[tuple[str, str, Degrees]]:
    kind = node["type"]
    if kind in ("FeatureCollection", "GeometryCollection"):
        for member in node["features" if kind == "FeatureCollection" else "geometries"]:
            yield from _shapes(member, name)
    elif kind == "Feature":
        if node["geometry"]:
            yield from _shapes(
                node["geometry"], str((node.get("properties") or {}).get("name") or "")
            )
    else:
        parts = node["coordinates"] if kind.startswith("Multi") else [node["coordinates"]]
        if kind.endswith("Point"):
            yield "point", name, _degrees(parts)
        elif kind.endswith("Polygon"):
            yield from (("polygon", name, _degrees(rings[0])) for rings in parts)
        else:
            yield from (("line", name, line) for line in _joined(list(map(_degrees, parts))))


def _degrees(positions: Any) -> Degrees:
    return [(float(latitude), float(longitude)) for longitude, latitude, *_ in positions]


def _joined(parts: list[Degrees]) -> list[Degrees]:
    """Join each part that begins at the end of the previous part to that part."""
    lines: list[Degrees] = []
    for part in filter(None, parts):
        if lines and lines[-1][-1] == part[0]:
            lines[-1] += part[1:]
        else:
            lines.append(part)
    return lines


def _by_name(lines: list[tuple[str, Any]]) -> dict[str, Any]:
    named: dict[str, Any] = {}
    for number, (name, line) in enumerate(lines, 1):
        named[f"{name} {number}" if name in named else name] = line
    return named


def _text(file: Path) -> str:
    if file.stat().st_size > _LARGEST_FILE:
        raise AckermannError(f"{file}: is over the limit of {_LARGEST_FILE // 10**6} MB; split it")
    # Only a name can have a letter of another encoding.
    return file.read_text("utf-8-sig", errors="replace").lstrip()
