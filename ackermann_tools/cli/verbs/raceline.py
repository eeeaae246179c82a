"""`ackermann raceline` writes the fastest line around the track in a map."""

import shlex
from pathlib import Path

import click
import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.map_file import read_map
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.polyline import format_point
from ackermann_tools.cli import options
from ackermann_tools.logs.output import write_new
from ackermann_tools.paths.csv_path import csv_of
from ackermann_tools.paths.given_path import GivenPath
from ackermann_tools.progress import progress
from ackermann_tools.racing import RaceLine, Track, find_race_line, find_track

_CENTRE_LINE_HEADER = "x_m,y_m,w_tr_right_m,w_tr_left_m"  # F1TENTH's names


@click.command()
@click.argument("map_file", metavar="MAP", type=options.INPUT_FILE)
@click.option(
    "--start",
    required=True,
    type=options.POSE,
    metavar="X Y YAW",
    help="A place on the track, and the direction to drive in, in m and rad.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The CSV file to write. It must not exist yet.",
)
@click.option(
    "--clearance",
    type=options.finite,
    metavar="M",
    help="The minimum distance from the body to a wall, in m. By default, half the car's width.",
)
@click.option(
    "--centre-line",
    "--center-line",
    is_flag=True,
    help="Write the centre line and the track's widths instead.",
)
@options.vehicle_options
@options.json_option
def raceline(
    map_file: Path,
    start: tuple[float, float, float],
    out: Path,
    clearance: float | None,
    centre_line: bool,
    vehicle: Vehicle,
    as_json: bool,
) -> None:
    """Find the closed track in a map, and write the fastest line around it, with speeds.

    MAP is a Nav2 map's YAML file. The line is within this vehicle's limits and grip, and
    `ackermann follow` drives it.
    """
    grid, find = read_map(map_file), find_track if centre_line else find_race_line
    try:
        with progress("Finding the line"):
            found = find(vehicle, grid, start, clearance)
    except AckermannError as error:
        raise AckermannError(f"{map_file}: {error}") from None
    if isinstance(found, Track):
        _write_centre_line(found, out, as_json)
    else:
        options.warn_of_undercut_limits(vehicle)
        _write_race_line(found, out, map_file, as_json)


def _write_centre_line(track: Track, out: Path, as_json: bool) -> None:
    rows = np.column_stack([track.centre, track.right, track.left])
    lines = [",".join(f"{value:.5f}" for value in row) for row in rows]
    write_new(out, "\n".join([f"# {_CENTRE_LINE_HEADER}", *lines, ""]))
    width, place = track.narrowest
    options.show(
        {"out": str(out), "length": track.length, "least_width": width},
        f"Wrote the centre line to {out}. It is {track.length:.1f} m long. The track is"
        f" narrowest at {format_point(*place)}, with {width:.2f} m.",
        as_json,
    )


def _write_race_line(line: RaceLine, out: Path, map_file: Path, as_json: bool) -> None:
    lap = np.append(np.arange(len(line.points)), 0)
    write_new(out, csv_of(GivenPath(line.points[lap], line.headings[lap], line.speeds[lap])))
    slowest, fastest, nearest = line.speeds.min(), line.speeds.max(), line.clearances.argmin()
    result = {
        "out": str(out),
        "length": line.length,
        "lap_time": line.lap_time,
        "least_speed": slowest,
        "top_speed": fastest,
        "least_clearance": line.clearances[nearest],
    }
    text = (
        f"Wrote the race line to {out}.\n"
        f"  Length           {line.length:.1f} m\n"
        f"  Flying lap       {line.lap_time:.2f} s, as planned\n"
        f"  Speed            {slowest:.2f} to {fastest:.2f} m/s\n"
        f"  Least clearance  {100 * line.clearances[nearest]:.1f} cm"
        f" at {format_point(*line.points[nearest])}\n"
        f"To see it in simulation: {_follow_command(out, map_file)}"
    )
    options.show(result, text, as_json)


def _follow_command(out: Path, map_file: Path) -> str:
    """The command that drives the line. The obstacle stop is off, since it brakes at curves."""
    given = click.get_current_context().params
    words = ["ackermann", "follow", str(out), "--map", str(map_file), "--path-speeds", "--flying"]
    words += ["--vehicle", given["vehicle_name"]]
    for key, value in {**given["changes"], "obstacles.stop": "false"}.items():
        words += ["--set", f"{key}={value}"]
    return shlex.join(words)
