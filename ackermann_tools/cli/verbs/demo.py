"""`ackermann demo`."""

from pathlib import Path

import click

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.cli import options
from ackermann_tools.cli.run_output import finish_run
from ackermann_tools.drivers.tour import tour
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar


@click.command()
@options.vehicle_options
@options.true_car_option
@options.view_option
@options.out_option
@options.json_option
def demo(vehicle: Vehicle, truth: TrueCar, view: bool, out: Path | None, as_json: bool) -> None:
    """Drive a short tour, and write its report."""
    log = simulate(vehicle, tour(vehicle), truth, view=view)
    finish_run("demo", "A short tour", vehicle, log, out, as_json)
