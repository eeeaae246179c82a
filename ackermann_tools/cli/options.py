"""The options that verbs share."""

import functools
import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click

from ackermann_description.vehicle.vehicle import parse_assignments, section_from
from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_tools.simulation.true_car import TrueCar

Verb = Callable[..., None]

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def finite(text: str) -> float:
    """An option's type: a number that is neither NaN nor infinite."""
    if not math.isfinite(number := float(text)):
        raise click.BadParameter(f"{text} is not a finite number.")
    return number


def vehicle_file_options(verb: Verb) -> Verb:
    """`--vehicle` and `--set`, as the arguments `vehicle_name` and `changes`."""
    verb = click.option(
        "--set",
        "changes",
        multiple=True,
        metavar="KEY=VALUE",
        callback=lambda _context, _option, texts: parse_assignments(texts),
        help="Change one setting of the vehicle. Repeatable.",
    )(verb)
    return click.option(
        "--vehicle",
        "vehicle_name",
        default="default",
        metavar="FILE|PRESET",
        help=f"A vehicle file, or one of {', '.join(PRESETS)}.",
    )(verb)


def vehicle_options(verb: Verb) -> Verb:
    """`--vehicle` and `--set`, as the one argument `vehicle`."""

    @functools.wraps(verb)
    def with_vehicle(vehicle_name: str, changes: Mapping[str, str], **others: Any) -> None:
        verb(vehicle=load_vehicle(vehicle_name, changes), **others)

    return vehicle_file_options(with_vehicle)


true_car_option = click.option(
    "--true",
    "truth",
    multiple=True,
    metavar="KEY=VALUE",
    callback=lambda _context, _option, texts: section_from(TrueCar, parse_assignments(texts)),
    help=f"Make the simulated car differ from its file: {', '.join(TrueCar.declared())}.",
)
view_option = click.option("--view", is_flag=True, help="Watch in MuJoCo's viewer, in real time.")
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where to write. By default, a new folder under runs/.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def show(result: Mapping[str, Any], text: str, as_json: bool) -> None:
    """Print a verb's result, for a program or for a person."""
    click.echo(json.dumps(result, indent=2, allow_nan=False) if as_json else text)
