"""`ackermann new`."""

import itertools
import os
import shlex
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

import click

from ackermann_description.model.urdf import car_model
from ackermann_description.reading.adoption import adopt
from ackermann_description.reading.measurements import has_running_gear
from ackermann_description.reading.source import xacro_arguments
from ackermann_description.vehicle.parts import FILE_SETTINGS
from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import stated_settings
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.settings import Value
from ackermann_tools.check.diagnosis import read_car
from ackermann_tools.cli import options
from ackermann_tools.logs.output import write_new

_WIDTH = 100  # characters


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("arguments", nargs=-1, metavar="[NAME:=VALUE]...")
@click.option(
    "--from-urdf",
    "model",
    type=options.INPUT_FILE,
    metavar="MODEL",
    help="Measure a URDF or xacro car, and keep its looks and sensors. NAME:=VALUE goes to xacro.",
)
@options.vehicle_file_options
def new(
    file: Path,
    arguments: tuple[str, ...],
    model: Path | None,
    vehicle_name: str,
    changes: dict[str, str],
) -> None:
    """Write a vehicle file, with a comment on each setting."""
    if model and vehicle_name != "default":
        raise AckermannError("give one of --from-urdf and --vehicle")
    if arguments and not model:
        raise AckermannError(f"{arguments[0]!r}: arguments after FILE need --from-urdf")
    if model:
        settings, notes = _imported(model, arguments, changes)
    else:
        settings, notes = stated_settings(vehicle_name, changes), []
    for key in filter(settings.get, FILE_SETTINGS):
        settings[key] = os.path.relpath(str(settings[key]), file.resolve().parent)
    write_new(file, vehicle_text(settings))
    for note in notes:
        click.echo(textwrap.fill(note, _WIDTH, subsequent_indent="    ", break_on_hyphens=False))
    check = "steering and speed limits" if model else "dimensions"
    then = f"ackermann demo --vehicle {file}"
    if model or not find_spec("mujoco"):  # ROS's Python has no embedded simulator.
        then = f"ros2 launch ackermann_bringup sim.launch.py vehicle:={file}"
    click.echo(f"Wrote {file}. Check its {check}, then: {then}")


def _imported(
    model: Path, arguments: Sequence[str], changes: Mapping[str, str]
) -> tuple[dict[str, object], list[str]]:
    """Return the settings of a model, and notes for the user."""
    car = read_car(model, xacro_arguments(arguments), changes)
    source = {"model.urdf": str(model)} if has_running_gear(car) else {}
    if source and arguments:
        source["model.arguments"] = shlex.join(arguments)
    try:
        adoption = adopt(car, {**source, **changes})
    except AckermannError as error:
        raise AckermannError(f"{model}: {error}") from None
    notes = adoption.notes + car_model(Vehicle.from_settings(adoption.settings)).notes
    if not source:
        notes.append("Its unsteered axle has only one wheel, so it will run as our own model.")
    return adoption.settings, [*notes, *_by_section(adoption.defaults)]


def _by_section(defaults: Mapping[str, Value]) -> Iterator[str]:
    yield "Left at their defaults, because the model does not give them:"
    for section, keys in itertools.groupby(defaults, lambda key: key.partition(".")[0]):
        values = ((key.partition(".")[2], defaults[key]) for key in keys)
        yield f"  {section}: " + ", ".join(
            f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
            for name, value in values
        )
