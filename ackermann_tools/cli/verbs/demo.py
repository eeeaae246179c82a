"""`ackermann demo`."""

from pathlib import Path

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.cli import options
from ackermann_tools.cli.run_output import finish_simulation
from ackermann_tools.drivers.tour import tour
from ackermann_tools.progress import progress


@click.command()
@options.vehicle_options
@options.simulation_options
@options.out_option
@options.json_option
def demo(
    vehicle: Vehicle, setup: options.SimulationOptions, out: Path | None, as_json: bool
) -> None:
    """Drive a short tour, and write its report."""
    driver = tour(vehicle)
    with progress("Driving", driver.duration) as reached:
        simulation = setup.simulation(vehicle)
        simulation.run(driver, reached)
    finish_simulation("demo", "A short tour", simulation, out, as_json)
