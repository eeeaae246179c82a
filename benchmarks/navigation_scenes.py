"""Where the cars of the Nav2 benchmark start, where they are sent, and what is in their way."""

import math
import random
from dataclasses import replace

from nav2_harness import clearance

from ackermann_description.navigation.sizing import scale_of
from ackermann_description.world.occupancy_map import rectangles
from ackermann_description.world.room import Room, Wall
from ackermann_kinematics.pose import Pose

SIX_GOALS = [
    (4, 0, 0),
    (3, 2, math.pi / 2),
    (-1.5, 0, 0),
    (0, 0, math.pi),
    (0, 1, 0),
    (1.5, -3.8, math.pi),  # behind a wall
]
RANDOM_GOALS = 30
TRIES = 10
SEED = 1
DEPOT_START = Pose(3.0, 7.5, 0.0)
DEPOT_CRATE = Wall(7.7, 8.3, 7.2, 7.8)
PLACE_WIDTH, PLACE_DEPTH, BEHIND_FORKS = 1.4, 1.3, 0.2  # m; for a pallet of 1.2 m


def six_goals(vehicle):
    """As (start, goal), each from the origin."""
    scale = scale_of(vehicle)
    return [(Pose(), Pose(scale * x, scale * y, yaw)) for x, y, yaw in SIX_GOALS]


def room_goals(vehicle):
    """The six, then random ones in a row, each third within a car's length of the last."""
    room, six = Room.around(vehicle), six_goals(vehicle)
    return six + _in_a_row(vehicle, room.walls, room.bounds, six[-1][1], RANDOM_GOALS, near_every=3)


def depot_goals(vehicle, walls):
    """In a row. The first lies beyond the crate."""
    first = DEPOT_START._replace(x=12.0)
    hall = Wall(1.0, 29.0, 1.0, 14.0)
    return [
        (DEPOT_START, first),
        *_in_a_row(vehicle, [*walls, DEPOT_CRATE], hall, first, TRIES - 1),
    ]


def walls_of(grid):
    """The occupied cells of a map that is not turned."""
    x, y, cell = *grid.origin[:2], grid.resolution
    return [
        Wall(x + column * cell, x + (column + wide) * cell, y + row * cell, y + (row + high) * cell)
        for column, row, wide, high in rectangles(grid.occupied).tolist()
    ]


def car_park(vehicle):
    """The room with a bay and a gap at its north wall, and the (start, goal)s for each.

    The bay is 1.8 car widths wide. The gap is two car lengths, between two cars like this one.
    """
    room, scale = Room.around(vehicle), scale_of(vehicle)
    tail, nose, side = vehicle.footprint
    length, wall, bay, gap = nose - tail, room.walls[3].south, 0.0, 4 * scale
    mouth, kerbside = wall - 1.3 * length, wall - 0.7 * side
    blocks = [
        Wall(bay - 3.8 * side, bay - 1.8 * side, mouth, wall),
        Wall(bay + 1.8 * side, bay + 3.8 * side, mouth, wall),
        Wall(gap - 2 * length, gap - length, kerbside - 2 * side, kerbside),
        Wall(gap + length, gap + 2 * length, kerbside - 2 * side, kerbside),
    ]
    goals = {
        "bay": Pose(bay, wall - 0.25 * length + tail, -math.pi / 2),
        "gap": Pose(gap - (nose + tail) / 2, kerbside - side, 0.0),
    }
    chance = random.Random(SEED)

    def start(goal):
        x, y = goal.x + scale * chance.uniform(-1.2, 1.2), wall - scale * chance.uniform(2, 2.8)
        return Pose(x, y, chance.uniform(-0.5, 0.5))

    trips = {name: [(start(goal), goal) for _ in range(TRIES)] for name, goal in goals.items()}
    return replace(room, walls=(*room.walls, *blocks)), trips


def aisle(vehicle):
    """Two of the vehicle's lengths wide, between full racks, and the goals in their empty places.

    It starts in the middle, facing along the aisle. Each goal has the forks' tips deep in a place.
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


def _in_a_row(vehicle, walls, bounds, start, count, near_every=math.inf):
    """Goals that face any way, with half a metre round the default car."""
    chance, trips = random.Random(SEED), []
    tail, nose, _ = vehicle.footprint
    while len(trips) < count:
        x, y = chance.uniform(bounds.west, bounds.east), chance.uniform(bounds.south, bounds.north)
        if (len(trips) + 1) % near_every == 0:
            way, distance = chance.uniform(0, math.tau), chance.uniform(0, nose - tail)
            x, y = start.x + distance * math.cos(way), start.y + distance * math.sin(way)
        goal = Pose(x, y, chance.uniform(-math.pi, math.pi))
        if clearance(vehicle, [goal], walls) > 0.5 * scale_of(vehicle):
            trips.append((start, goal))
            start = goal
    return trips
