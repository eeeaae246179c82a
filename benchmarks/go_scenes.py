"""The maps, goals and doorways on which `go` and Nav2 are compared."""

import math
import os
from pathlib import Path

import numpy as np
from publishing import FIRST_SEED
from scipy.ndimage import binary_erosion, label

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_description.world.occupancy_map import FREE
from ackermann_description.world.room import Room, Wall
from ackermann_kinematics.navigation.obstacle_map import ObstacleMap
from ackermann_kinematics.pose import Pose

GOALS = {"depot": 85, "warehouse": 30, "small warehouse": 85}
ON_FORTRESS = {"default": 11, "racer": 8, "cart": 5}
"""How many of the first goals in the depot each car also drives to under Nav2."""
_CRACK = 3  # cells; what lies behind a narrower gap is the inside of a crate, and gets no goal


def map_file(name):
    if name == "small warehouse":
        return Path(os.environ["AWS_WAREHOUSE"], "maps", "005", "map.yaml")
    return Path(os.environ["NAV2_MAPS"], f"{name}.yaml")


def poses(preset, name):
    """A start and the goals, anywhere on the floor where the car has its margin and two cells."""
    vehicle, grid = load_vehicle(preset), read_map(map_file(name))
    regions, _ = label(binary_erosion(grid.cells == FREE, np.ones((_CRACK, _CRACK))))
    floor = regions == np.bincount(regions.flat)[1:].argmax() + 1
    others = np.pad(grid.cells != FREE, 1, constant_values=True)
    rows, columns = np.nonzero(others & ~binary_erosion(others))
    points = grid.to_world(columns - 0.5, rows - 0.5)
    obstacles = ObstacleMap(vehicle, np.column_stack([points.real, points.imag]))
    room = vehicle.obstacles.margin + 2 * grid.resolution
    chance, found = np.random.default_rng([FIRST_SEED, *preset.encode(), *name.encode()]), []
    while len(found) <= GOALS[name]:
        row, column = chance.uniform(0, floor.shape)
        place, yaw = complex(grid.to_world(column, row)), chance.uniform(-math.pi, math.pi)
        pose = Pose(place.real, place.imag, yaw)
        if floor[int(row), int(column)] and obstacles.clearances(np.array([pose]), room)[0] >= room:
            found.append(pose)
    return found


def doorway(preset, cells):
    """Two rooms, with a door of this many cells between them: the map, a start and a goal."""
    room = Room.around(load_vehicle(preset))
    cell, (west, east, south, north) = room.cell, room.bounds
    x, low = cell * round((west + east) / 2 / cell), -cell * (cells // 2)
    posts = Wall(x, x + 4 * cell, south, low), Wall(x, x + 4 * cell, low + cells * cell, north)
    grid = Room((*room.walls[:4], *posts), cell).grid()
    return grid, Pose(0.5 * west, 0.3 * north, 0.0), Pose(0.75 * east, 0.3 * south, 0.0)
