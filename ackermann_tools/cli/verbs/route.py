"""`ackermann route`."""

from pathlib import Path

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.cli import options
from ackermann_tools.cli.path_options import PATH, read_bag, track_options
from ackermann_tools.drivers.path_file import load_path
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
    """Write the base frame's route in a bag or another file as CSV, for the follower node.

    It never overwrites a file.
    """
    path = load_path(source, vehicle, named, track, point, read_bag)
    try:
        with out.open("x", encoding="utf-8") as file:
            file.write(csv_of(path))
    except FileExistsError:
        raise AckermannError(f"{out}: already exists; give another name") from None
    click.echo(" ".join([f"Wrote {len(path.points)} points to {out}.", *path.notes]))
