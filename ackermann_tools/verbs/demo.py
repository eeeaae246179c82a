"""`ackermann demo`."""

import math
from pathlib import Path

import click

from ackermann_description.vehicle import Vehicle
from ackermann_kinematics.command import Command
from ackermann_tools import options
from ackermann_tools.driver import Replay
from ackermann_tools.embedded import simulate
from ackermann_tools.run_output import finish_run
from ackermann_tools.true_car import TrueCar


@click.command()
@options.vehicle_options
@options.true_car_option
@options.view_option
@options.out_option
@options.json_option
def demo(vehicle: Vehicle, truth: TrueCar, view: bool, out: Path | None, as_json: bool) -> None:
    """Drive a short tour, and write its report."""
    log = simulate(vehicle, _tour(vehicle), truth, view=view)
    finish_run("demo", "A short tour", vehicle, log, out, as_json)


def _tour(vehicle: Vehicle) -> Replay:
    """A straight, a figure of eight, a turn in reverse, and then silence for the watchdog."""
    radius = 1.25 * vehicle.turning_radius
    steering = vehicle.geometry.steering_for(1 / radius)
    speed = max(0.1, min(vehicle.limits.max_speed, 0.95 * vehicle.cornering_speed(steering)))
    lap, swing = math.tau * radius / speed, steering / vehicle.steering.max_rate
    legs = [
        (2 * radius / speed, Command(speed)),
        (lap + swing, Command(speed, speed / radius)),
        (lap + 2 * swing, Command(speed, -speed / radius)),
        (1.5 * radius / speed + swing, Command(speed)),
        (lap / 2 + swing, Command(-speed / 2, speed / 2 / radius)),
    ]
    return Replay.of_legs(legs, vehicle.tick)
