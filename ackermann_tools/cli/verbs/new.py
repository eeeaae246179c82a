"""`ackermann new`."""

from collections.abc import Mapping
from pathlib import Path

import click

from ackermann_description.reading.adoption import adopt
from ackermann_description.reading.source import xacro_arguments
from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle_file import stated_settings
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.check.diagnosis import read_car
from ackermann_tools.cli import options


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("arguments", nargs=-1, metavar="[NAME:=VALUE]...")
@click.option(
    "--from-urdf",
    "model",
    type=options.INPUT_FILE,
    metavar="MODEL",
    help="Measure a URDF or xacro car. Any NAME:=VALUE goes to xacro.",
)
@options.vehicle_file_options
def new(
    file: Path,
    arguments: tuple[str, ...],
    model: Path | None,
    vehicle_name: str,
    changes: dict[str, str],
) -> None:
    """Write a commented vehicle file."""
    if model and vehicle_name != "default":
        raise AckermannError("give one of --from-urdf and --vehicle")
    if arguments and not model:
        raise AckermannError(f"{arguments[0]!r} is one argument too many, without --from-urdf")
    if model:
        settings, notes = _measured(model, xacro_arguments(arguments), changes)
    else:
        settings, notes = stated_settings(vehicle_name, changes), []
    text = vehicle_text(settings)
    try:
        with file.open("x", encoding="utf-8") as written:
            written.write(text)
    except FileExistsError:
        raise AckermannError(f"{file}: already exists; choose another name") from None
    for note in notes:
        click.echo(f"Left at its default: {note}")
    to_check = "its steering and speed limits" if model else "its dimensions"
    click.echo(f"Wrote {file}. Check {to_check}, then: ackermann demo --vehicle {file}")


def _measured(
    model: Path, arguments: Mapping[str, str], changes: Mapping[str, str]
) -> tuple[dict[str, object], list[str]]:
    car = read_car(model, arguments)
    try:
        return adopt(car, changes)
    except AckermannError as error:
        raise AckermannError(f"{model}: {error}") from None
