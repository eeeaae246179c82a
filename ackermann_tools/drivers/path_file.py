"""Reads a path from any kind of file, and converts it to the path of the car's base frame."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

from ackermann_description.vehicle.datum import stated_datum
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.antenna import axle_track
from ackermann_tools.paths.csv_path import read_csv
from ackermann_tools.paths.geo_files import read_geojson, read_gpx
from ackermann_tools.paths.given_path import GivenPath

BagReader = Callable[[Path, str], GivenPath]
TRACK_HELP = "The name or number of the track, if the file has several; in a bag, the topic"
POINTS = ("axle", "antenna")
POINT_HELP = (
    "Whether the file has the path of the base frame (axle), or of this car's GPS antenna."
    " The default is antenna for a bag, and otherwise axle"
)
_READERS = {".gpx": read_gpx, ".geojson": read_geojson, ".json": read_geojson}
_UNREAD = {".yaml": "YAML", ".yml": "YAML", ".kml": "KML", ".kmz": "KML", ".shp": "a shapefile"}
_BAGS = (".bag", ".db3", ".mcap")
_NEAR_THE_AXLE = 0.01  # m


def read_path(
    file: Path, named: Mapping[str, str] = {}, track: str = "", read_bag: BagReader | None = None
) -> GivenPath:
    """The path as the file has it. A route in degrees is measured from its first point.

    `named` gives columns of a CSV file. A node has no `read_bag`, since only pip has rosbags.
    """
    suffix = file.suffix.lower()
    is_bag = file.is_dir() or suffix in _BAGS or file.name == "metadata.yaml"
    if is_bag and not read_bag:
        raise AckermannError(
            f"{file}: is a bag; make a route of it first, with"
            " `ackermann route BAG route.csv --vehicle FILE`"
        )
    if reader := read_bag if is_bag else _READERS.get(suffix):
        if named:
            raise AckermannError(f"{file}: is not CSV, so it has no columns to choose")
        return reader(file, track)
    if suffix in _UNREAD:
        raise AckermannError(
            f"{file}: is {_UNREAD[suffix]}, which is not read; save it as CSV, GPX or GeoJSON"
        )
    if track:
        raise AckermannError(f"{file}: is CSV, so it has no tracks to choose")
    return read_csv(file, named)


def load_path(
    file: Path,
    vehicle: Vehicle,
    named: Mapping[str, str] = {},
    track: str = "",
    point: str | None = None,
    read_bag: BagReader | None = None,
) -> GivenPath:
    """The base frame's path. A route in degrees is measured from the vehicle's datum, if any.

    `point` is one of `POINTS`, or empty.
    """
    if point and point not in POINTS:
        raise AckermannError(f"a path is that of the {' or the '.join(POINTS)}, not of {point!r}")
    path, gps = read_path(file, named, track, read_bag), vehicle.gps
    lever = math.hypot(gps.x, gps.y)
    try:
        if path.datum and (datum := stated_datum(vehicle)):
            path = path.about(datum, "the vehicle file's")
        of_antenna = point == "antenna" if point else path.of_antenna
        path = path._replace(
            recorded=path.recorded or path.of_antenna or of_antenna, of_antenna=False
        )
        if of_antenna and lever > _NEAR_THE_AXLE:
            points = axle_track(path.points, gps.x, gps.y, vehicle.turning_radius)
            return path._replace(points=points).noting(
                f"It is taken as the antenna's track, and moved {lever:.2f} m to the base frame."
            )
    except AckermannError as error:
        raise AckermannError(f"{file}: {error}") from None
    if path.datum and lever > _NEAR_THE_AXLE and not (point or path.recorded):
        return path.noting(
            f"It is taken as the path of the base frame, which is {lever:.2f} m from the antenna."
            " If this car's receiver logged it, set the option `point` to `antenna`."
        )
    return path
