"""Sites for the navigator, drawn from boxes whose geometry the tests know."""

import numpy as np

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.room import Room, Wall
from ackermann_tools.navigation import Navigator
from ackermann_tools.simulation import Simulation

CAR = load_vehicle()
TAIL, NOSE, SIDE = CAR.footprint
HALL = Wall(-2.2, -2, -3, 3), Wall(8, 8.2, -3, 3), Wall(-2, 8, -3, -2.8), Wall(-2, 8, 2.8, 3)


def hall(*walls, cell=0.05):
    """10 m by 5.6 m, with these walls in it."""
    return Room((*HALL, *(Wall(*each) for each in walls)), cell).grid()


def partition(*doors, x=3.0):
    """The walls across the hall that leave these doors, each from one y to another."""
    ends = np.reshape([-2.8, *np.ravel(doors), 2.8], (-1, 2))
    return [Wall(x, x + 0.2, south, north) for south, north in ends]


def navigating(world, known=None, vehicle=CAR, start=(0, 0, 0), **masks):
    """A simulation in the world, and a navigator that has the `known` map of it."""
    simulation = Simulation(vehicle, world, start=start)
    return simulation, Navigator(simulation, known, **masks)


def body(simulation):
    """Points all over the car, as x + y·j, for each row of the log."""
    log, (tail, nose, side) = simulation.log, simulation.vehicle.footprint
    points = np.linspace(tail, nose, 30)[:, None] + np.linspace(-side, side, 15) * 1j
    return log["x"] + 1j * log["y"] + np.exp(1j * log["yaw"]) * points.reshape(-1, 1)


def gap_to(points, wall):
    west, east, south, north = wall
    return np.abs(points - points.real.clip(west, east) - 1j * points.imag.clip(south, north))
