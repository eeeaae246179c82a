"""`ackermann drive`."""

from pathlib import Path

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.cli import options
from ackermann_tools.cli.run_output import finish_run
from ackermann_tools.drivers.command_file import read_commands
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar


@click.command()
@click.argument("commands", type=options.INPUT_FILE)
@options.vehicle_options
@options.true_car_option
@options.view_option
@options.out_option
@options.json_option
def drive(
    commands: Path, vehicle: Vehicle, truth: TrueCar, view: bool, out: Path | None, as_json: bool
) -> None:
    """Replay a CSV file of commands until the car rests.

    One row is one message: time, speed, and yaw_rate or steering. As on a real car, a gap longer
    than commands.timeout makes the car brake.
    """
    log = simulate(vehicle, Replay(read_commands(commands)), truth, view=view)
    finish_run("drive", commands.name, vehicle, log, out, as_json)
