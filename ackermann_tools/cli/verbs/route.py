"""`ackermann route` converts a bag or another path file to CSV."""

from pathlib import Path

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.cli import options
from ackermann_tools.cli.path_options import PATH, read_bag, track_options
from ackermann_tools.drivers.path_file import load_path
from ackermann_tools.logs.output import write_new
from ackermann_tools.paths.csv_path import ROLES, csv_of


@click.command()
@click.argument("source", type=PATH)
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@options.role_option("--column", ROLES, "The name, or the number from 1, of the column")
@track_options
@options.vehicle_options
def route(
    source: Path, out: Path, named: dict[str, str], track: str, point: str | None, vehicle: Vehicle
) -> None:
    """Convert a route in a bag or another file to CSV, for the follower node.

    The result is the path of the base frame. OUT must not exist yet.
    """
    path = load_path(source, vehicle, named, track, point, read_bag)
    write_new(out, csv_of(path))
    click.echo(" ".join([f"Wrote {len(path.points)} points to {out}.", *path.notes]))
