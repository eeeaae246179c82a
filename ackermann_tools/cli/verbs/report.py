"""`ackermann report`."""

from collections.abc import Mapping
from pathlib import Path

import click
import numpy as np

from ackermann_description.vehicle.datum import stated_datum
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.plan import describe_outliers, driving_order
from ackermann_kinematics.tracking.polyline import Array, distances_to
from ackermann_tools.cli import options
from ackermann_tools.cli.path_options import PATH, path_notes, read_bag, track_options
from ackermann_tools.cli.run_output import finish_run
from ackermann_tools.drivers.path_file import load_path
from ackermann_tools.logs.gps_log import GPS_FILE, GpsLog
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.logs.recordings import is_bag
from ackermann_tools.logs.run_file import RUN_ROLES, read_run
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import best_poses, has_true_pose
from ackermann_tools.paths.csv_path import ROLES
from ackermann_tools.paths.given_path import GivenPath
from ackermann_tools.progress import progress
from ackermann_tools.report.blocks import Block, Figures, Note
from ackermann_tools.report.reference import ReferencePath

_ROLES = ("truth", "odom", "joints", "imu", "asked", "sent", "actuators")


@click.command()
@click.argument("run", type=click.Path(exists=True, path_type=Path))
@options.role_option("--topic", _ROLES, "The bag's topic")
@click.option("--path", type=PATH, metavar="PATH", help="Measure the error from this path.")
@options.role_option(
    "--column", [*ROLES, "time"], "The column of --path, or without that of RUN,", "columns"
)
@track_options
@options.role_option("--run-column", RUN_ROLES, "The run's CSV column", "run_columns")
@click.option(
    "--map",
    "map_file",
    type=options.INPUT_FILE,
    metavar="MAP.yaml",
    help="Measure the clearance from this Nav2 map's walls.",
)
@options.vehicle_options
@options.out_option
@options.json_option
def report(
    run: Path,
    named: dict[str, str],
    path: Path | None,
    columns: dict[str, str],
    track: str,
    point: str | None,
    run_columns: dict[str, str],
    map_file: Path | None,
    vehicle: Vehicle,
    out: Path | None,
    as_json: bool,
) -> None:
    """Write the report of a recorded run.

    RUN is a run.csv, a ROS 2 bag's folder, a .db3 or .mcap file, or a ROS 1 .bag file. Its poses
    must be in the frame of --path and --map. A gps.csv beside a run.csv is read too. The exit
    status is 1 if the car touches a wall.
    """
    if path and "time" in columns:
        raise AckermannError("with --path, --column is the path's; give --run-column time=NAME")
    if not path:  # --column can then only mean the run's columns.
        run_columns = columns | run_columns
    grid = read_map(map_file) if map_file else None
    points, about_path = None, list[Block]()
    if path:
        given = load_path(path, vehicle, columns, track, point, read_bag)
        points, about_path = _path(path, given, run, vehicle)
    with progress("Reading"):
        log, sources, blocks = _read(run, named, run_columns, vehicle)
    results: dict[str, object] = {"read": sources}
    reference = map_log = None
    if path or grid:
        if np.isnan(best_poses(log)).all():
            raise AckermannError(f"{run}: has no pose to compare with --path or --map")
        if not has_true_pose(log):
            text = "The run has no true pose, so errors and clearances are measured from odometry."
            blocks.append(Note("Judged by odometry", text))
    blocks += about_path
    if points is not None:
        reference = _reference(log, points)
        results |= reference.results(log)
        blocks.insert(0, _path_figures(log, reference))
    if grid:
        map_log = _clearances(log, vehicle, grid)
        results["touched"] = map_log.least_clearance == 0
        if results["touched"]:
            time = log["time"][map_log.nearest_row]
            text = f"the car's footprint touches a wall at {time:.2f} s"
            blocks.insert(0, Note("Collision", text, "bad", time))
    finish_run(
        "report",
        run.name,
        vehicle,
        log,
        out,
        as_json,
        reference=reference,
        results=results,
        blocks=blocks,
        map_log=map_log,
        gps_log=_gps_log_beside(run),
    )
    if results.get("touched"):
        raise SystemExit(1)


def _gps_log_beside(run: Path) -> GpsLog | None:
    """The fixes that a simulated run wrote beside its run.csv, if it had a GPS."""
    file = run.with_name(GPS_FILE) if run.name == "run.csv" else None
    return GpsLog.read(file) if file and file.exists() else None


def _path(file: Path, path: GivenPath, run: Path, vehicle: Vehicle) -> tuple[Array, list[Block]]:
    """The points that `follow` measures from. This car need not be able to drive them."""
    try:
        if path.datum and is_bag(run):
            path = _about_bags_datum(path, run, vehicle)
        order, outliers = driving_order(path.points, vehicle.turning_radius)
    except AckermannError as error:
        raise AckermannError(f"{file}: {error}") from None
    notes = path_notes(path)
    if outliers:
        notes.append(Note("Path", describe_outliers(outliers)))
    return path.points[order], notes


def _about_bags_datum(path: GivenPath, run: Path, vehicle: Vehicle) -> GivenPath:
    # Only pip has rosbags, and a CSV file does not need it.
    from ackermann_tools.paths.bag_track import bag_datum

    if datum := bag_datum(run):
        return path.about(datum, "the bag's")
    if not stated_datum(vehicle):
        raise AckermannError(
            f"is in degrees, but {run} does not say where on Earth its poses are;"
            " record gps/datum too, or state gps.latitude and gps.longitude"
        )
    return path


def _read(
    run: Path, named: Mapping[str, str], columns: Mapping[str, str], vehicle: Vehicle
) -> tuple[RunLog, dict[str, str], list[Block]]:
    """The log, the topic of each role, and notes about how they were read."""
    if is_bag(run):
        if columns:
            raise AckermannError(f"{run}: is a bag, so it has no columns; choose with --topic")
        # Only pip has rosbags, and a CSV file does not need it.
        from ackermann_tools.logs.bag_run import bag_run

        log, sources = bag_run(run, named, vehicle)
        topics = ", ".join(f"{role} from {topic}" for role, topic in sources.items())
        return log, sources, [Note("Topics", topics)]
    if named:
        raise AckermannError(f"{run}: is not a bag, so it has no topics for --topic")
    log, unused = read_run(run, columns)
    notes: list[Block] = []
    if unused:
        notes.append(Note("Not used", f"A run.csv has no such columns: {', '.join(unused)}."))
    if vehicle == load_vehicle():
        text = (
            "A run.csv does not name its car, so this is the default; give --vehicle for another."
        )
        notes.append(Note("Vehicle", text))
    return log, {}, notes


def _reference(log: RunLog, points: Array) -> ReferencePath:
    places = best_poses(log)[:, :2]
    errors, known = np.full(len(log), np.nan), ~np.isnan(places[:, 0])
    errors[known] = distances_to(points, places[known])
    return ReferencePath(points, errors)


def _path_figures(log: RunLog, reference: ReferencePath) -> Figures:
    places = best_poses(log)[~np.isnan(reference.errors), :2]
    lengths = {
        "Worst error from the path": np.nanmax(reference.errors),
        "Distance from the end, at rest": np.hypot(*(places[-1] - reference.points[-1])),
    }
    return Figures(
        [(label, f"{100 * length:.1f} cm") for label, length in lengths.items()],
        {next(iter(lengths)): reference.worst(log)},
    )


def _clearances(log: RunLog, vehicle: Vehicle, grid: OccupancyMap) -> MapLog:
    # Only pip has Numba.
    from ackermann_tools.simulation.walls import Walls

    walls, map_log, footprint = Walls(grid), MapLog(grid), vehicle.footprint
    map_log.clearances.extend(
        np.nan if np.isnan(x) else walls.clearance(footprint, Pose(x, y, yaw))
        for x, y, yaw in best_poses(log).tolist()
    )
    return map_log
