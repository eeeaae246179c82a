"""`ackermann new`."""

from pathlib import Path

import click

from ackermann_description.template import vehicle_text
from ackermann_description.vehicle_file import stated_settings
from ackermann_kinematics.errors import AckermannError
from ackermann_tools import options


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@options.vehicle_file_options
def new(file: Path, vehicle_name: str, changes: dict[str, str]) -> None:
    """Write a commented vehicle file."""
    text = vehicle_text(stated_settings(vehicle_name, changes))
    try:
        with file.open("x", encoding="utf-8") as written:
            written.write(text)
    except FileExistsError:
        raise AckermannError(f"{file}: already exists; choose another name") from None
    click.echo(f"Wrote {file}. Check its dimensions, then: ackermann demo --vehicle {file}")
