"""A path planner that needs no ROS. It plans like Nav2's Smac planner with our settings."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from ackermann_description.navigation.sizing import (
    CHANGE_PENALTY,
    COST_PENALTY,
    REVERSE_PENALTY,
    Sizing,
)
from ackermann_kinematics.body import Footprint
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.polyline import Array
from ackermann_tools.navigation.floor import Floor
from ackermann_tools.navigation.search import Space, search
from ackermann_tools.simulation.grid_search import box_clearance

# How many poses a search expands before it gives up. Smac's time limit is about THOROUGH.
QUICK, THOROUGH = 150_000, 2_000_000
_OF_ENDS = 0.9  # of the clearance at the start and the goal
_HEURISTIC_WEIGHT = 1.1  # A path may cost a tenth more, but is found several times sooner.


class PlannedCar(NamedTuple):
    """The car as the planner sees it, in m."""

    footprint: Footprint
    padding: float
    radius: float


class Planner:
    """Plans in one costmap. As in Nav2, a path may cross `unknown` cells, at a high cost."""

    def __init__(self, sizing: Sizing, grid: Grid, unknown: NDArray[np.bool_]) -> None:
        self.shape = PlannedCar(sizing.vehicle.footprint, sizing.clearance, sizing.planning_radius)
        self._sizing = sizing
        self._cell = max(grid.cell, Sizing(sizing.vehicle).cell)
        self.floor = floor = Floor(grid, 2 * min(self._cell, self.shape.footprint.half_width / 2))
        tail, nose, half_width = self.shape.footprint
        beyond = np.maximum(floor.mean_room - min(-tail, nose, half_width) - sizing.clearance, 0)
        nearness = np.exp(-sizing.cost_decay * beyond) * (floor.mean_room < sizing.inflation)
        self._costs = COST_PENALTY * np.maximum(nearness, floor.fraction_of(unknown))

    def path(
        self, start: Pose, goal: Pose, shape: PlannedCar | None = None, max_poses: int = THOROUGH
    ) -> Array | None:
        """Rows of x, y and yaw from the start to the goal, or None if no path is found."""
        shape = shape or self.shape
        if min(self._clearance(start, shape), self._clearance(goal, shape)) < shape.padding:
            return None
        space = self._space(goal, shape)
        if space.to_goal[self.floor.block_of(start.x, start.y)] == math.inf:
            return None
        path, gave_up = self._search(space, start, goal, QUICK)
        if path is None:
            # A tight place is much easier to leave than to find, so search from the goal too.
            path, gave_up_too = self._search_back(start, goal, shape)
            gave_up &= gave_up_too
        if path is None and gave_up and max_poses > QUICK:
            path, _ = self._search(space, start, goal, max_poses)
        return path

    def roomy_path(self, start: Pose, goal: Pose, padding: float) -> Array | None:
        """A path with this padding, or with less if the start or the goal has less clearance."""
        shape = self.shape._replace(padding=padding)
        at_ends = _OF_ENDS * min(self._clearance(each, shape) for each in (start, goal))
        padding = max(self.shape.padding, min(padding, at_ends))
        return self.path(start, goal, shape._replace(padding=padding), QUICK)

    def _search_back(self, start: Pose, goal: Pose, shape: PlannedCar) -> tuple[Array | None, bool]:
        """Search from the goal. A car that is turned round drives the same path from its end."""
        space = self._space(start, shape)
        first, last = (each._replace(yaw=each.yaw + math.pi) for each in (goal, start))
        path, gave_up = self._search(space._replace(middle=-space.middle), first, last, QUICK)
        return None if path is None else path[::-1] - [0, 0, math.pi], gave_up

    def _search(
        self, space: Space, start: Pose, goal: Pose, max_poses: int
    ) -> tuple[Array | None, bool]:
        first, last = ((self.floor.to_cells(x, y), float(yaw)) for x, y, yaw in (start, goal))
        poses, gave_up = search(space, first, last, max_poses)
        if not poses:
            return None, gave_up
        places, yaws = np.array(poses).T
        places = self.floor.to_metres(places)
        return np.vstack([np.column_stack([places.real, places.imag, yaws.real])[:-1], goal]), False

    def _clearance(self, pose: Pose, shape: PlannedCar) -> float:
        """The car's clearance at this pose, up to twice the padding, in m."""
        (tail, nose, half_width), cell = shape.footprint, self.floor.grid.cell
        middle = self.floor.to_cells(*pose.advanced((tail + nose) / 2, 0.0, 0.0)[:2])
        height, width = self.floor.grid.occupied.shape
        if not (0 < middle.real < width and 0 < middle.imag < height):
            return 0.0
        box = middle.real, middle.imag, float(pose.yaw), (nose - tail) / 2 / cell, half_width / cell
        return cell * box_clearance(self.floor.gaps, *box, 2 * shape.padding / cell)

    def _space(self, goal: Pose, shape: PlannedCar) -> Space:
        floor, (tail, nose, half_width) = self.floor, shape.footprint
        cell = floor.grid.cell
        wide = floor.room >= min(half_width, (nose - tail) / 2) + shape.padding
        # The base frame may come nearer to a wall than half the car's width, as with a short tail.
        rows, columns = distance_transform_edt(~wide, return_distances=False, return_indices=True)
        last = floor.block_of(goal.x, goal.y)
        to_goal, _ = floor.costs_to((rows[last], columns[last]), wide, self._costs)
        return Space(
            floor.gaps,
            self._costs,
            _HEURISTIC_WEIGHT * to_goal[rows, columns],
            floor.block,
            cell=self._cell / cell,
            middle=(tail + nose) / 2 / cell,
            half_length=(nose - tail) / 2 / cell,
            half_width=half_width / cell,
            padding=shape.padding / cell,
            radius=shape.radius / cell,
            reverses=self._sizing.reverses,
            longest_curve=self._sizing.longest_curve / cell,
            reverse_penalty=REVERSE_PENALTY,
            change_penalty=CHANGE_PENALTY,
        )
