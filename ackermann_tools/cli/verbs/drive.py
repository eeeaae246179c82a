"""`ackermann drive`."""

from pathlib import Path

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.cli import options
from ackermann_tools.cli.run_output import finish_simulation
from ackermann_tools.drivers.command_file import read_commands, surprises
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.progress import progress


@click.command()
@click.argument("commands", type=options.INPUT_FILE)
@options.vehicle_options
@options.simulation_options
@options.out_option
@options.json_option
def drive(
    commands: Path,
    vehicle: Vehicle,
    setup: options.SimulationOptions,
    out: Path | None,
    as_json: bool,
) -> None:
    """Replay a CSV file of commands until the car is at rest.

    Each row is one message, with time, speed, and yaw_rate or steering. As on a real car, a gap
    longer than commands.timeout makes the car brake. The exit status is 1 if the car touches a
    wall, or if the feedback monitor stops it.
    """
    messages = read_commands(commands)
    driver = Replay(messages)
    with progress("Driving", driver.duration) as reached:
        simulation = setup.simulation(vehicle)
        simulation.run(driver, reached)
    notes = surprises(messages, vehicle)
    finish_simulation("drive", commands.name, simulation, out, as_json, blocks=notes)
