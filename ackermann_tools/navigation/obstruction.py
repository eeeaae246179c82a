"""The diagnosis of a goal that is not reached: the place, and the change that would help."""

import bisect
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.ndimage import label

from ackermann_description.navigation.sizing import Sizing
from ackermann_kinematics.body import Footprint
from ackermann_kinematics.navigation.obstacle_map import obstacles_near
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.polyline import Array, format_point
from ackermann_tools.navigation.clearance import (
    gap_across,
    nearest_obstacle,
    needed_clearance,
    needed_gap,
)
from ackermann_tools.navigation.costmap import Costmap
from ackermann_tools.navigation.planner import QUICK, PlannedCar, Planner

_SMALLEST = 0.2  # the smallest fraction of a dimension that is tried
_HALVINGS = 6
_DIAGONALS_TOO = np.ones((3, 3))


class Obstruction(NamedTuple):
    """Why the car cannot reach a goal, and where on the map the cause is."""

    reason: str
    x: float
    y: float
    too_wide: float | None = None
    """By how much the vehicle is too wide there, in m."""
    turns_too_widely: float | None = None
    """By how much its turning radius is too large, in m."""


class Diagnosis:
    """Finds out why the car cannot drive from `start` to `goal` with its `needed_clearance`."""

    def __init__(self, sizing: Sizing, costmap: Costmap, start: Pose, goal: Pose) -> None:
        self._sizing, self._vehicle = sizing, sizing.vehicle
        self._costmap, self._ends = costmap, (start, goal)
        known = costmap.drawn._replace(occupied=costmap.drawn.occupied | costmap.new_obstacles())
        self._planner = Planner(sizing, known, costmap.unknown)
        self._shape = self._planner.shape._replace(padding=needed_clearance(sizing))
        self._floor = self._planner.floor

    def obstruction(self) -> Obstruction | None:
        """The first cause that applies, or None if the shape of the site is not the cause."""
        return (
            self._at_an_end(self._planner.shape.padding)
            or self._new_obstacle()
            or self._closed_off()
            or self._narrow_gap()
            or self._at_an_end(self._shape.padding)
            or self._tight_turn()
        )

    def _at_an_end(self, least: float) -> Obstruction | None:
        start, goal = self._ends
        return self._at(goal, "on the goal", least) or self._at(start, "where it is now", least)

    def _at(self, pose: Pose, where: str, least: float) -> Obstruction | None:
        if not self._costmap.contains(pose):
            grid = self._costmap.map
            corners = grid.to_world([0, grid.cells.shape[1]], [0, grid.cells.shape[0]])
            span = " to ".join(format_point(each.real, each.imag) for each in corners)
            reason = f"{format_point(*pose[:2])} is outside the map, which spans {span}"
            return Obstruction(reason, *pose[:2])
        point, gap = nearest_obstacle(self._floor.grid, self._shape.footprint, pose)
        if gap >= least:
            return None
        how = f"be {gap:.3f} m from" if gap > 0 else "overlap"
        return Obstruction(
            f"{where}, the car would {how} {self._describe(point)};"
            f" it needs {self._shape.padding:.3f} m all round",
            point.real,
            point.imag,
        )

    def _new_obstacle(self) -> Obstruction | None:
        """An obstacle that only the lidar knows, if it blocks the only way."""
        if not self._costmap.new_obstacles().any() or self._path(self._planner.shape) is not None:
            return None
        by_map = Planner(self._sizing, self._costmap.drawn, self._costmap.unknown)
        if (path := by_map.path(*self._ends, max_poses=QUICK)) is None:
            return None
        point = self._tightest(path)
        reason = f"{self._describe(point)} blocks the way, and there is no other"
        return Obstruction(reason, point.real, point.imag)

    def _closed_off(self) -> Obstruction | None:
        regions, _ = label(~self._floor.grid.occupied)
        start, goal = (self._floor.to_cells(x, y) for x, y, _ in self._ends)
        if regions[int(start.imag), int(start.real)] == regions[int(goal.imag), int(goal.real)]:
            return None
        x, y, _ = self._ends[1]
        return Obstruction(f"{format_point(x, y)} is closed off from the car, with no gap", x, y)

    def _narrow_gap(self) -> Obstruction | None:
        """The narrowest gap on the widest way."""
        floor, (tail, nose, half_width) = self._floor, self._shape.footprint
        middles = (each.advanced((tail + nose) / 2, 0.0, 0.0) for each in self._ends)
        first, last = (floor.block_of(x, y) for x, y, _ in middles)

        def is_open(room: float) -> bool:
            regions, _ = label(floor.room >= room, _DIAGONALS_TOO)
            return bool(regions[first] == regions[last] > 0)

        needed = needed_gap(self._sizing)
        rooms = np.unique(floor.room[floor.room < needed])
        widest = rooms[bisect.bisect(rooms, False, key=lambda room: not is_open(room)) - 1]
        nearness = needed / np.maximum(floor.room, widest)
        _, onward = floor.costs_to(last, floor.room >= widest, nearness)
        way = [int(np.ravel_multi_index(first, floor.room.shape))]
        while onward[way[-1]] >= 0:
            way.append(onward[way[-1]])
        row, column = np.unravel_index(way[floor.room.flat[way].argmin()], floor.room.shape)
        place = complex(floor.to_metres(floor.block * complex(column + 0.5, row + 0.5)))
        one, other, gap = gap_across(floor.grid, place, needed)
        if gap >= needed:
            return None
        x, y = (one + other).real / 2, (one + other).imag / 2
        sides = " and ".join(dict.fromkeys(map(self._costmap.name_of, (one, other))))
        return Obstruction(
            f"the car is {needed - gap:.3f} m too wide for the gap at {format_point(x, y)}, beside"
            f" {sides}. The gap is {gap:.3f} m wide, and no other way is wider. The car is"
            f" {2 * half_width:.3f} m wide, and needs {self._shape.padding:.3f} m on each side",
            x,
            y,
            too_wide=needed - gap,
        )

    def _tight_turn(self) -> Obstruction | None:
        """The change that gives a path: a tighter turn, or else less width, or a smaller car."""
        shape, radius = self._shape, self._vehicle.turning_radius
        if self._path(shape) is not None:
            return None
        if found := self._largest(lambda factor: _scaled(shape, radius=factor)):
            excess, point = (1 - found[0]) * radius, self._tightest(found[1])
            reason = (
                f"the car turns {excess:.2f} m too widely to get past {self._describe(point)}. Its"
                f" turning radius is {radius:.2f} m, and {radius - excess:.2f} m would be enough"
            )
            return Obstruction(reason, point.real, point.imag, turns_too_widely=excess)
        length, width = shape.footprint.length, 2 * shape.footprint.half_width
        if found := self._largest(lambda factor: _scaled(shape, width=factor)):
            excess, point = (1 - found[0]) * width, self._tightest(found[1])
            reason = f"the car is {excess:.3f} m too wide to get round {self._describe(point)}"
            return Obstruction(reason, point.real, point.imag, too_wide=excess)
        if found := self._largest(lambda factor: _scaled(shape, factor, factor, factor)):
            factor, point = found[0], self._tightest(found[1])
            reason = (
                f"the car is too large to get round {self._describe(point)}. One of"
                f" {factor * length:.2f} m by {factor * width:.2f} m would fit, with a turning"
                f" radius of {factor * radius:.2f} m"
            )
            excesses = (1 - factor) * width, (1 - factor) * radius
            return Obstruction(reason, point.real, point.imag, *excesses)
        return None

    def _largest(self, scaled: Callable[[float], PlannedCar]) -> tuple[float, Array] | None:
        """The largest factor with which there is a path, found by bisection, and that path."""
        low, high, path = _SMALLEST, 1.0, self._path(scaled(_SMALLEST))
        if path is None:
            return None
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            if (found := self._path(scaled(middle))) is None:
                high = middle
            else:
                low, path = middle, found
        return low, path

    def _path(self, shape: PlannedCar) -> Array | None:
        return self._planner.path(*self._ends, shape, QUICK)

    def _tightest(self, path: Array) -> complex:
        """The obstacle that the real car would come nearest to on this path."""
        grid, footprint = self._floor.grid, self._shape.footprint
        obstacles = obstacles_near(self._vehicle, grid, path)
        pose = Pose(*path[obstacles.clearances(path, footprint.length).argmin()])
        return nearest_obstacle(grid, footprint, pose)[0]

    def _describe(self, point: complex) -> str:
        return f"{self._costmap.name_of(point)} at {format_point(point.real, point.imag)}"


def _scaled(
    shape: PlannedCar, radius: float = 1.0, width: float = 1.0, length: float = 1.0
) -> PlannedCar:
    tail, nose, half_width = shape.footprint
    footprint = Footprint(length * tail, length * nose, width * half_width)
    return PlannedCar(footprint, shape.padding, radius * shape.radius)
