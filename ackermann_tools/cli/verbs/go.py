"""`ackermann go`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.world.room import Room
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.cli import options
from ackermann_tools.cli.run_output import finish_simulation
from ackermann_tools.paths.stations import Station, read_stations
from ackermann_tools.progress import progress

if TYPE_CHECKING:
    from ackermann_tools.navigation import Leg


@click.command()
@click.option(
    "--goal",
    "goals",
    type=options.POSE,
    multiple=True,
    metavar="X Y YAW",
    help="Where to park, in m and rad. Repeat it for more goals.",
)
@click.option(
    "--goals",
    "goals_file",
    type=options.INPUT_FILE,
    metavar="FILE",
    help="A CSV file of stations, with the columns name, x, y and yaw.",
)
@click.option(
    "--keepout",
    type=options.INPUT_FILE,
    metavar="MASK.yaml",
    help="A mask of areas where the car must not drive.",
)
@click.option(
    "--speed-zones",
    type=options.INPUT_FILE,
    metavar="MASK.yaml",
    help="A mask of areas with a speed limit.",
)
@click.option(
    "--world",
    type=options.INPUT_FILE,
    metavar="MAP.yaml",
    help="The true walls, if they differ from --map. The planner sees them only with the lidar.",
)
@options.vehicle_options
@options.simulation_options
@options.out_option
@options.json_option
def go(
    goals: tuple[tuple[float, float, float], ...],
    goals_file: Path | None,
    keepout: Path | None,
    speed_zones: Path | None,
    world: Path | None,
    vehicle: Vehicle,
    setup: options.SimulationOptions,
    out: Path | None,
    as_json: bool,
) -> None:
    """Plan a path to each goal in a map, and drive it.

    It plans and drives as Nav2 would, and needs no ROS. Without --map, the site is the room of
    navigation.launch.py. The exit status is 1 if a goal is not reached.
    """
    from ackermann_tools.navigation import Navigator  # Numba is only in pip.

    if bool(goals) == bool(goals_file):
        raise AckermannError("give either --goal X Y YAW, or --goals FILE")
    stations = read_stations(goals_file) if goals_file else [Station("", Pose(*it)) for it in goals]
    site = setup.grid or Room.around(vehicle).grid()
    with progress("Planning and driving", len(stations)) as reached:
        simulation = setup._replace(grid=read_map(world) if world else site).simulation(vehicle)
        navigator = Navigator(simulation, site, keepout=keepout, speed_zones=speed_zones)
        for name, goal in stations:
            navigator.go(goal, name)
            reached(len(navigator.legs))
            if simulation.incidents.failure:
                break
    arrivals = sum(leg.reached for leg in navigator.legs)
    finish_simulation(
        "go",
        f"{arrivals} of {len(stations)} {'stations' if goals_file else 'goals'} reached",
        simulation,
        out,
        as_json,
        results={"legs": [_result(leg) for leg in navigator.legs]},
        blocks=navigator.blocks(),
    )
    if arrivals < len(stations):
        raise SystemExit(1)


def _result(leg: "Leg") -> dict[str, Any]:
    return leg._asdict() | {
        "reached": leg.reached,
        "too_tight": leg.too_tight,
        "goal": leg.goal._asdict(),
        "obstruction": leg.obstruction and leg.obstruction._asdict(),
        "least_clearance": leg.least_clearance if leg.least_clearance < math.inf else None,
        "tight_places": [place._asdict() for place in leg.tight_places],
    }
