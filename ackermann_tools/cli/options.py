"""The options that several verbs have."""

import functools
import json
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

from ackermann_description.vehicle.vehicle import Vehicle, parse_assignments, section_from
from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.paths.stations import MAX_YAW
from ackermann_tools.report.origin import Origin
from ackermann_tools.simulation.embedded import Simulation
from ackermann_tools.simulation.plant import Plant
from ackermann_tools.simulation.true_car import TrueCar
from ackermann_tools.user_code import load_by_name

Verb = Callable[..., None]

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def finite(text: str) -> float:
    """Parse an option as a number that is neither NaN nor infinite."""
    if not math.isfinite(number := float(text)):
        raise click.BadParameter(f"{text} is not a finite number.")
    return number


def yaw(text: str) -> float:
    """Parse an option as a heading in rad. One that looks like degrees is refused."""
    if abs(angle := finite(text)) > MAX_YAW:
        raise click.BadParameter(f"a yaw of {text} is over a full turn; give it in rad.")
    return angle


POSE = (finite, finite, yaw)


def vehicle_file_options(verb: Verb) -> Verb:
    """Add `--vehicle` and `--set`, as the arguments `vehicle_name` and `changes`."""
    verb = click.option(
        "--set",
        "changes",
        multiple=True,
        metavar="KEY=VALUE",
        callback=lambda _context, _option, texts: parse_assignments(texts),
        help="Change one setting of the vehicle. You can repeat this option.",
    )(verb)
    return click.option(
        "--vehicle",
        "vehicle_name",
        default="default",
        metavar="FILE|PRESET",
        help=f"A vehicle file, or one of {', '.join(PRESETS)}.",
    )(verb)


def vehicle_options(verb: Verb) -> Verb:
    """Add `--vehicle` and `--set`, as the one argument `vehicle`."""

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
plant_option = click.option(
    "--plant",
    metavar="MODULE:NAME",
    callback=lambda _context, _option, name: load_by_name(name, "plant") if name else None,
    help="A Python class that simulates the car, in place of MuJoCo.",
)
out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the results. The default is a new folder under runs/.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def role_option(
    flag: str, roles: Sequence[str], what: str, argument: str = "named"
) -> Callable[[Verb], Verb]:
    """Return a repeatable option ROLE=NAME, which says where each quantity is in a file."""

    def parsed(texts: Sequence[str]) -> dict[str, str]:
        named = {}
        for text in texts:
            role, equals, name = (part.strip() for part in text.partition("="))
            if not equals or role.lower() not in roles:
                raise AckermannError(
                    f"{flag} {text}: is not ROLE=NAME; the roles are {', '.join(roles)}"
                )
            named[role.lower()] = name
        return named

    return click.option(
        flag,
        argument,
        multiple=True,
        metavar="ROLE=NAME",
        callback=lambda _context, _option, texts: parsed(texts),
        help=f"{what} of a role: {', '.join(roles)}. An empty name leaves it out. Repeatable.",
    )


class SimulationOptions(NamedTuple):
    grid: OccupancyMap | None
    start: Pose | None
    truth: TrueCar
    view: bool
    plant: type[Plant] | None

    def simulation(self, vehicle: Vehicle, default_start: Pose = Pose()) -> Simulation:
        start = self.start or default_start
        if self.grid:
            self.grid.check_start(vehicle, start, "try --start {x} {y} 0")
        return Simulation(
            vehicle, self.grid, start=start, truth=self.truth, view=self.view, plant=self.plant
        )


def simulation_options(verb: Verb) -> Verb:
    """Add `--map`, `--start`, `--true`, `--plant` and `--view`, as the one argument `setup`."""

    @click.option(
        "--map", "map_file", type=INPUT_FILE, metavar="MAP.yaml", help="A Nav2 map with the walls."
    )
    @click.option(
        "--start",
        type=POSE,
        metavar="X Y YAW",
        help="Where the base frame starts, in m and rad.",
    )
    @true_car_option
    @plant_option
    @click.option("--view", is_flag=True, help="Watch in MuJoCo's viewer, in real time.")
    @functools.wraps(verb)
    def with_setup(
        map_file: Path | None,
        start: Pose | None,
        truth: TrueCar,
        view: bool,
        plant: type[Plant] | None,
        **others: Any,
    ) -> None:
        grid = read_map(map_file) if map_file else None
        start = Pose(*start) if start else None
        verb(setup=SimulationOptions(grid, start, truth, view, plant), **others)

    return with_setup


def warn_of_undercut_limits(*vehicles: Vehicle) -> None:
    """Warn once, on standard error, of each limit that is more than a car's grip allows."""
    for sentence in dict.fromkeys(each for car in vehicles for each in car.undercut_limits()):
        click.echo(f"Warning: {sentence}.", err=True)


def origin(vehicle: Vehicle) -> Origin:
    """Return the command and the vehicle of the running verb, for its report."""
    context = click.get_current_context()
    given = context.params
    changes = (f"{key}={value}" for key, value in given["changes"].items())
    true_car = given["truth"].differences if "truth" in given else ""
    return Origin(
        vehicle, context.meta["command"], ", ".join([given["vehicle_name"], *changes]), true_car
    )


def show(result: Mapping[str, Any], text: str, as_json: bool) -> None:
    """Print a verb's result, for a program or for a person."""
    click.echo(json.dumps(result, indent=2, allow_nan=False) if as_json else text)
