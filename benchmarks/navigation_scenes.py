"""Where the cars of the Nav2 benchmark start, where they are sent, and what is in their way."""

import itertools
import math
import random
from dataclasses import replace

from nav2_harness import clearance
from publishing import FIRST_SEED

from ackermann_description.navigation.sizing import HEADINGS, scale_of
from ackermann_description.world.occupancy_map import rectangles
from ackermann_description.world.room import Room, Wall
from ackermann_kinematics.pose import Pose

BAY_WIDTH, GAP_LENGTH = 1.8, 2  # in the car's widths and lengths
PLACE_WIDTH, PLACE_DEPTH, BEHIND_FORKS = 1.4, 1.3, 0.2  # m; for a pallet of 1.2 m


def random_goals(vehicle, room, count):
    """Goals that face any way, with half a metre of space around the default car.

    Each third goal is within a car's length of the one before it.
    """
    chance, goals = random.Random(FIRST_SEED), []
    west, east, south, north = room.bounds
    while len(goals) < count:
        x, y = chance.uniform(west, east), chance.uniform(south, north)
        if len(goals) % 3 == 2:
            way, distance = chance.uniform(0, math.tau), chance.uniform(0, vehicle.footprint.length)
            x, y = goals[-1].x + distance * math.cos(way), goals[-1].y + distance * math.sin(way)
        goal = Pose(x, y, chance.uniform(-math.pi, math.pi))
        if clearance(vehicle, [goal], room.walls) > 0.5 * scale_of(vehicle):
            goals.append(goal)
    return goals


def car_park(vehicle, open_goals, tries):
    """The room with a bay and a gap at its north wall, and each task's pairs of start and goal."""
    room, scale = Room.around(vehicle), scale_of(vehicle)
    tail, nose, side = vehicle.footprint
    length, wall = nose - tail, room.walls[3].south

    def on_the_grid(x, y, yaw):
        x, y = ((math.floor(each / room.cell) + 0.5) * room.cell for each in (x, y))
        return Pose(x, y, round(yaw * HEADINGS / math.tau) * math.tau / HEADINGS)

    bay = on_the_grid(0.0, wall - 0.25 * length + tail, -math.pi / 2)
    gap = on_the_grid(4 * scale - (nose + tail) / 2, wall - 1.7 * side, 0.0)
    blocks = []
    for way in (-1, 1):
        beside = (bay.x + way * side * each for each in (BAY_WIDTH, BAY_WIDTH + 2))
        blocks.append(Wall(*sorted(beside), wall - 1.3 * length, wall))
        ends = (way * length * each for each in (GAP_LENGTH / 2, GAP_LENGTH / 2 + 1))
        west, east = sorted(gap.x + (nose + tail) / 2 + each for each in ends)
        blocks.append(Wall(west, east, gap.y - side, gap.y + side))
    room, chance = replace(room, walls=(*room.walls, *blocks)), random.Random(FIRST_SEED)

    def start(goal):
        x, y = goal.x + scale * chance.uniform(-1.2, 1.2), wall - scale * chance.uniform(2, 2.8)
        return Pose(x, y, chance.uniform(-0.5, 0.5))

    goals = [on_the_grid(*each) for each in random_goals(vehicle, room, open_goals)]
    return room, {
        "In the open": list(itertools.pairwise([Pose(), *goals])),
        "Bay": [(start(bay), bay) for _ in range(tries)],
        "Gap": [(start(gap), gap) for _ in range(tries)],
    }


def aisle(vehicle):
    """An aisle between racks, twice the vehicle's length wide, and the goals in its empty places.

    The vehicle starts in the middle, facing along the aisle.
    """
    side, end = vehicle.footprint.length, 9.0
    back, walls, goals = side + PLACE_DEPTH, [], {}
    for way, places in (1, (-5.0, 4.0)), (-1, (-1.0, 6.0)):
        edges = [-end, *(x + half * PLACE_WIDTH for x in places for half in (-0.5, 0.5)), end]
        racks = zip(edges[::2], edges[1::2], strict=True)
        walls += [Wall(west, east, *sorted((way * side, way * back))) for west, east in racks]
        walls.append(Wall(-end, end, *sorted((way * back, way * (back + 0.2)))))
        y = way * (back - BEHIND_FORKS - vehicle.footprint.nose)
        goals |= {x: Pose(x, y, way * math.pi / 2) for x in places}
    walls += [Wall(x, x + 0.2, -back - 0.2, back + 0.2) for x in (-end - 0.2, end)]
    return Room(tuple(walls), 0.05), [goals[x] for x in (4.0, -1.0, -5.0, 6.0)]


def walls_of(grid):
    """The occupied cells of a map that is not turned."""
    x, y, cell = *grid.origin[:2], grid.resolution
    return [
        Wall(x + column * cell, x + (column + wide) * cell, y + row * cell, y + (row + high) * cell)
        for column, row, wide, high in rectangles(grid.occupied).tolist()
    ]
