"""`ackermann demo`."""

from pathlib import Path

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.cli import options
from ackermann_tools.cli.run_output import finish_simulation
from ackermann_tools.drivers.tour import tour


@click.command()
@options.vehicle_options
@options.simulation_options
@options.out_option
@options.json_option
def demo(
    vehicle: Vehicle, setup: options.SimulationOptions, out: Path | None, as_json: bool
) -> None:
    """Drive a short tour, and write its report."""
    simulation = setup.simulation(vehicle)
    simulation.run(tour(vehicle))
    finish_simulation("demo", "A short tour", simulation, out, as_json)
