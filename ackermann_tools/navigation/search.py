"""Hybrid A* (Dolgov and others, 2008), with the costs of Nav2's Smac planner, compiled by Numba.

Lengths are in the map's cells, and a place is column + row·j.
"""

import cmath
import heapq
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_description.navigation.sizing import HEADINGS
from ackermann_tools.navigation.curves import advanced, shortest_curve
from ackermann_tools.simulation.grid_search import Gaps, box_clearance, compiled

TURN = 2 * math.tau / HEADINGS
"""The change of yaw in one step along an arc, in rad."""
_HEADINGS = round(math.tau / TURN)
_TURN_PENALTY = 1.2  # Smac's default, as are the next two
_REWARD = 0.985  # on a step's length, so that of two equal paths the further one goes first
_CURVE_RATIO = 3.5  # cells from the goal, for each pose that is expanded between two tries
_NEAR = 2.5  # turning radii from the goal, within which the estimate includes the heading
_SHORTEST = 1e-3  # cells

CellPose = tuple[complex, float]
"""A place and a yaw."""


class Space(NamedTuple):
    """Where a car may go, and at what cost."""

    gaps: Gaps
    costs: NDArray[np.float64]
    """For each block of cells, the extra cost of a step of length 1 near an obstacle."""
    to_goal: NDArray[np.float64]
    """The cost from each block to the goal, for a point that turns on the spot."""
    block: int
    cell: float
    """Of all the poses with one heading in a square of this side, only one is expanded."""
    middle: float
    half_length: float
    half_width: float
    padding: float
    radius: float
    reverses: bool
    longest_curve: float
    reverse_penalty: float
    change_penalty: float


@compiled
def search(
    space: Space, start: CellPose, goal: CellPose, max_poses: int
) -> tuple[list[CellPose], bool]:
    """The poses of a path, and whether the search gave up after expanding `max_poses`.

    The list is empty if there is no path.
    """
    places, yaws = np.empty(max_poses, np.complex128), np.empty(max_poses)
    parents, count = np.empty(max_poses, np.int64), 0
    expanded, curve_lengths = {-1}, {-1: 0.0}
    # The estimate, the cost so far, x, y, yaw, the parent, and the side and the way of the step.
    frontier = [(0.0, 0.0, start[0].real, start[0].imag, start[1], -1, 0, 0)]
    nearest, since_curve = math.inf, math.inf
    while frontier and count < max_poses:
        estimate, cost, x, y, yaw, parent, last_side, last_way = heapq.heappop(frontier)
        place = complex(x, y)
        key = _key(place / space.cell, yaw)
        if key in expanded or (count and not _is_free(space, place, yaw)):
            continue
        expanded.add(key)
        places[count], yaws[count], parents[count] = place, yaw, parent

        nearest, since_curve = min(nearest, estimate - cost) if count else nearest, since_curve + 1
        if since_curve * _CURVE_RATIO * space.cell >= nearest:
            since_curve = 0.0
            if _curve(space, (place, yaw), goal):
                return _path(space, places, yaws, parents, count, goal), False

        for way in range(1, -2 if space.reverses else 0, -2):
            for side in range(-1, 2):
                length = space.radius * TURN
                if not side:
                    length = max(length, 1.5 * space.cell)
                # Each step ends on a whole heading, so that the car can be square to a door.
                turn = (round(yaw / TURN) + way * side) * TURN - yaw
                there, facing = advanced(place, yaw, way * turn / length, way * length)
                row, column = int(there.imag // space.block), int(there.real // space.block)
                height, width = space.costs.shape
                outside = not (0 <= row < height and 0 <= column < width)
                if outside or _key(there / space.cell, facing) in expanded:
                    continue
                step = length * (_REWARD + space.costs[row, column])
                if side:
                    changed = side != last_side or way != last_way
                    step *= _TURN_PENALTY + changed * space.change_penalty
                if way < 0:
                    step *= space.reverse_penalty
                to_goal = space.to_goal[row, column]
                if abs(there - goal[0]) < _NEAR * space.radius:
                    key = _key(there / space.cell, facing)
                    if key not in curve_lengths:
                        aim, angle = _seen_from((there, facing), goal, space.radius)
                        curve_lengths[key] = shortest_curve(aim, angle, space.reverses)[0]
                    to_goal = max(to_goal, space.radius * curve_lengths[key])
                if to_goal < math.inf:
                    child = there.real, there.imag, facing, count, side, way
                    heapq.heappush(frontier, (cost + step + to_goal, cost + step) + child)  # noqa: RUF005
        count += 1
    return [start][:0], count == max_poses


@compiled
def _key(place: complex, yaw: float) -> int:
    return ((int(place.imag) << 24) + int(place.real)) * _HEADINGS + round(yaw / TURN) % _HEADINGS


@compiled
def _is_free(space: Space, place: complex, yaw: float) -> bool:
    middle, padding = place + cmath.rect(space.middle, yaw), space.padding
    box = middle.real, middle.imag, yaw, space.half_length, space.half_width
    return box_clearance(space.gaps, *box, padding) >= padding


@compiled
def _seen_from(origin: CellPose, goal: CellPose, radius: float) -> CellPose:
    return (goal[0] - origin[0]) * cmath.rect(1 / radius, -origin[1]), goal[1] - origin[1]


@compiled
def _curve(space: Space, start: CellPose, goal: CellPose) -> list[CellPose]:
    """The poses along the shortest curve to the goal, or none if it is too long or blocked."""
    poses = [start]
    if abs(goal[0] - start[0]) > space.longest_curve:
        return poses[:0]
    aim, angle = _seen_from(start, goal, space.radius)
    length, pieces = shortest_curve(aim, angle, space.reverses)
    if length * space.radius > space.longest_curve:
        return poses[:0]
    for side, radii in pieces:
        length = radii * space.radius
        steps = math.ceil((abs(length) - _SHORTEST) / min(space.cell, space.radius * TURN))
        for _ in range(steps):
            place, yaw = advanced(poses[-1][0], poses[-1][1], side / space.radius, length / steps)
            if not _is_free(space, place, yaw):
                return poses[:0]
            poses.append((place, yaw))
    return poses


@compiled
def _path(
    space: Space,
    places: NDArray[np.complex128],
    yaws: NDArray[np.float64],
    parents: NDArray[np.int64],
    node: int,
    goal: CellPose,
) -> list[CellPose]:
    """The whole path. As in Smac, the final curve to the goal begins as early as it can."""
    poses = _curve(space, (places[node], yaws[node]), goal)
    node = parents[node]
    while node >= 0:
        earlier = _curve(space, (places[node], yaws[node]), goal)
        if not earlier:
            break
        poses, node = earlier, parents[node]
    while node >= 0:
        poses.insert(0, (places[node], yaws[node]))
        node = parents[node]
    return poses
