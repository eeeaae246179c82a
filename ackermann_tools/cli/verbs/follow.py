"""`ackermann follow` drives a path on the embedded simulator, and reports the errors."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
import numpy as np

from ackermann_description.vehicle.datum import with_datum
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.plan import Plan
from ackermann_kinematics.tracking.polyline import distances_to, format_point
from ackermann_kinematics.tracking.score import Score
from ackermann_kinematics.tracking.trackers import DEFAULT_TRACKER
from ackermann_tools.cli import options
from ackermann_tools.cli.path_options import PATH, path_notes, read_bag, track_options
from ackermann_tools.cli.run_output import finish_simulation
from ackermann_tools.drivers.following import (
    DEFAULT_SPEED,
    PATIENCE,
    POSES,
    TRACKER_HELP,
    PathDriver,
    Wait,
    plan_path,
    score_run,
)
from ackermann_tools.drivers.path_file import load_path
from ackermann_tools.paths.csv_path import ROLES
from ackermann_tools.paths.given_path import GivenPath
from ackermann_tools.progress import progress
from ackermann_tools.report.blocks import Block, Figures, Mark, Note, Plot, Series
from ackermann_tools.report.reference import ReferencePath
from ackermann_tools.simulation.car_with_gps import with_gps
from ackermann_tools.simulation.embedded import LONGEST_RUN, check_duration

_UNMOVED = 0.005  # m
_SAME_SPEED = 0.001  # m/s; a file's speeds are rounded
_LISTED_WAITS = 5


@click.command()
@click.argument("path", type=PATH)
@click.option(
    "--tracker", default=DEFAULT_TRACKER, show_default=True, metavar="NAME", help=f"{TRACKER_HELP}."
)
@click.option(
    "--speed",
    type=options.finite,
    metavar="V",
    help=f"The maximum speed, in m/s. The default is {DEFAULT_SPEED:g}, or the car's top speed"
    " with --path-speeds. The car slows down where its limits require it.",
)
@click.option("--path-speeds", is_flag=True, help="Use the file's own speeds as upper limits.")
@click.option(
    "--laps", type=click.IntRange(1), metavar="N", help="Drive and time N laps of a closed path."
)
@click.option(
    "--flying",
    is_flag=True,
    help="Time the laps at speed. One more lap is driven before them, and one after them.",
)
@click.option(
    "--pose",
    type=click.Choice(POSES),
    help="The pose that the follower uses: by default gps for a route in degrees, else truth.",
)
@options.role_option("--column", ROLES, "The name, or the number from 1, of the column")
@track_options
@options.vehicle_options
@options.simulation_options
@options.out_option
@options.json_option
def follow(
    path: Path,
    tracker: str,
    speed: float | None,
    path_speeds: bool,
    laps: int | None,
    flying: bool,
    pose: str | None,
    named: dict[str, str],
    track: str,
    point: str | None,
    vehicle: Vehicle,
    setup: options.SimulationOptions,
    out: Path | None,
    as_json: bool,
) -> None:
    """Start on the first point of a path, and drive it.

    PATH is CSV with columns x and y in metres, or a route in degrees: CSV with latitude and
    longitude, GPX, GeoJSON or a bag. Curves that are too tight for the car are widened and
    listed. The path is refused if that moves it too far, or into a wall of --map. The exit status
    is 1 if the car loses the path or touches a wall.
    """
    given = load_path(path, vehicle, named, track, point, read_bag)
    if given.datum:  # The simulated GPS and the localiser then share the route's datum.
        vehicle = with_datum(vehicle, given.datum)
    laps = (laps or 1) + 2 if flying else laps or 0
    plan = plan_path(path, given, vehicle, speed, path_speeds, laps)
    check_duration(plan.duration, f"{path}: at this speed, the run")
    if setup.grid:
        _check_walls(path, plan, vehicle, setup.grid)
    pose, notes = pose or ("gps" if given.datum else "truth"), path_notes(given)
    if pose == "gps" and not vehicle.gps.enabled:
        vehicle = with_gps(vehicle)
        text = f"The vehicle has none, so one with {vehicle.gps.noise:g} m of noise is simulated."
        notes.append(Note("GPS", text))
    troubles = sum(end - start for start, end in setup.truth.troubles if end < LONGEST_RUN)
    driver = PathDriver(vehicle, plan, tracker, pose, PATIENCE + troubles)
    with progress("Driving", plan.duration) as reached:
        simulation = setup.simulation(vehicle, plan.start)
        log = simulation.run(driver, reached)
    lost = "the run was cut short" if simulation.incidents.failure else driver.lost

    scored = score_run(plan, log, completed=not lost)
    if flying:
        scored = scored._replace(lap_times=scored.lap_times[1 : laps - 1])
    reference = ReferencePath(plan.given, scored.from_given, scored.from_planned)
    blocks = _blocks(plan, scored, reference.worst(log), lost) + notes
    blocks += _wait_notes(driver.waits)
    blocks += _speed_notes(given, vehicle, speed, path_speeds)
    finish_simulation(
        "follow",
        f"{path.name}, by {tracker}" + ("" if pose == "truth" else f" and {pose}"),
        simulation,
        out,
        as_json,
        reference=reference,
        results={
            "tracker": tracker,
            "pose": pose,
            "waits": [wait._asdict() for wait in driver.waits],
            "datum": given.datum and asdict(given.datum),
            **reference.results(log),
            **_results(plan, scored, lost),
        },
        blocks=blocks,
    )
    if lost:
        raise SystemExit(1)


def _check_walls(path: Path, plan: Plan, vehicle: Vehicle, grid: OccupancyMap) -> None:
    """Refuse a path that smoothing moves into a wall. One drawn through a wall is driven."""
    # Numba is only in pip.
    from ackermann_tools.simulation.walls import Walls

    walls, footprint = Walls(grid), vehicle.footprint
    poses = np.concatenate([segment.poses_from(0.0) for segment in plan.segments])
    moved = distances_to(plan.given, poses[:, :2])
    for x, y, yaw, gap in np.column_stack([poses, moved])[moved > _UNMOVED].tolist():
        if not walls.clearance(footprint, Pose(x, y, yaw), grid.resolution):
            raise AckermannError(
                f"{path}: smoothing would take the car into a wall at {format_point(x, y)},"
                f" {gap:.2f} m from the path; redraw it there, farther from the wall or with a"
                f" radius of {plan.turning_radius:.2f} m or more"
            )


def _results(plan: Plan, scored: Score, lost: str) -> dict[str, Any]:
    return {
        "completed": not lost,
        "lost": lost or None,
        "max_cross_track_from_plan": scored.from_planned.max(),
        "end_error": scored.end_error,
        "mean_speed": scored.mean_speed,
        "lap_times": scored.lap_times,
        "path": {
            "length": plan.length,
            "reversals": len(plan.segments) - 1,
            "length_in_reverse": plan.length_in_reverse,
            "outliers": [outlier._asdict() for outlier in plan.outliers],
            "feasible": not plan.tight_places,
            "tight_places": [place._asdict() for place in plan.tight_places],
            "moved": plan.moved,
        },
    }


def _speed_notes(
    given: GivenPath, vehicle: Vehicle, speed: float | None, path_speeds: bool
) -> list[Block]:
    """A note on why the car is slower than the user may expect."""
    sentences, top = [], vehicle.limits.max_speed
    asked, source = speed or 0.0, "--speed"
    if given.speeds is not None and not path_speeds:
        sentences.append("The file's own speeds are not used; --path-speeds uses them.")
    elif given.speeds is not None:
        in_file = np.nanmax(np.abs(given.speeds))
        if speed is None or in_file < speed:
            asked, source = in_file, "the file's top speed"
    if asked > top + _SAME_SPEED:
        sentences.append(
            f"limits.max_speed holds the car to {top:g} m/s, though {source} is {asked:g} m/s."
        )
    return [Note("Speeds", " ".join(sentences))] if sentences else []


def _wait_notes(waits: list[Wait]) -> list[Block]:
    lines = [f"from {start:.1f} to {end:.1f} s, {reason}" for start, end, reason in waits]
    if len(lines) > _LISTED_WAITS:
        lines[_LISTED_WAITS:] = [f"and {len(lines) - _LISTED_WAITS} more times"]
    return [Note("Uncertain pose", "\n".join(lines), time=waits[-1].start)] if waits else []


def _blocks(plan: Plan, scored: Score, worst: Mark, lost: str) -> list[Block]:
    blocks: list[Block] = [Note("Not finished", lost, "bad")] if lost else []
    figures = Figures(scored.figures, {scored.figures[0][0]: worst})
    blocks += [figures, Note("Feasibility", plan.feasibility)]
    if plan.tight_places:
        given, smoothed, tight = plan.given.T, plan.points.T, np.array(plan.tight_places).T
        series = [
            Series("given", given[0], given[1], "wide"),
            Series("smoothed", smoothed[0], smoothed[1]),
            Series("too tight", tight[0], tight[1], "failed"),
        ]
        x, y, radius = min(plan.tight_places, key=lambda place: place.radius)
        marks = [Mark(f"tightest: {radius:.2f} m", x, y)]
        blocks.append(Plot("Where the path moved", "x (m)", "y (m)", series, True, marks=marks))
    return blocks
