"""The clearance that a car needs, and the clearance that it has at a place."""

import math

import numpy as np
from numpy.typing import NDArray

from ackermann_description.navigation.sizing import Sizing
from ackermann_kinematics.body import Footprint
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.pose import Pose

_ROUNDING = 1e-6  # m


def needed_clearance(sizing: Sizing) -> float:
    """The clearance with which Nav2 drives past a wall from any start, in m.

    Smac centres the padded footprint on a cell, and rounds it up to whole cells. The follower keeps
    its margin from a cell's centre. The lidar's noise makes each wall one cell thicker.
    """
    vehicle, cell = sizing.vehicle, sizing.cell
    half_width = vehicle.footprint.half_width
    planner = (math.floor((half_width + sizing.clearance) / cell + 0.5) + 0.5) * cell - half_width
    noise = cell if vehicle.scanner.enabled else 0.0
    return max(planner, vehicle.obstacles.margin - cell / 2) + noise


def needed_gap(sizing: Sizing) -> float:
    """The narrowest gap between walls that leaves the needed clearance on each side, in m."""
    return 2 * (sizing.vehicle.footprint.half_width + needed_clearance(sizing)) - _ROUNDING


def nearest_obstacle(grid: Grid, footprint: Footprint, pose: Pose) -> tuple[complex, float]:
    """The nearest occupied cell's centre, and its clearance, which is negative for an overlap."""
    tail, nose, half_width = footprint
    cells = _cells_near(grid, complex(pose.x, pose.y), footprint.radius + 2 * footprint.length)
    if not cells.size:
        return complex(pose.x, pose.y), math.inf
    x, y, yaw = pose.advanced((tail + nose) / 2, 0.0, 0.0)
    seen = (cells - complex(x, y)) * np.exp(-1j * yaw)
    past = np.abs([seen.real, seen.imag]) - [[(nose - tail) / 2], [half_width]]
    gaps = np.hypot(*np.maximum(past, 0)) + np.minimum(past.max(axis=0), 0) - grid.cell / 2
    return complex(cells[gaps.argmin()]), float(gaps.min())


def gap_across(grid: Grid, place: complex, reach: float) -> tuple[complex, complex, float]:
    """The occupied cells on each side of a place in a gap, and the distance between their faces."""
    cells = _cells_near(grid, place, reach)
    if not cells.size:
        return place, place, math.inf
    one = other = cells[np.abs(cells - place).argmin()]
    for _ in range(2):
        beyond = cells[((cells - place) * np.conj(other - place)).real < 0]
        if not beyond.size:
            return place, place, math.inf
        one, other = other, beyond[np.abs(beyond - other).argmin()]
    return complex(one), complex(other), float(_between_faces(one - other, grid.cell))


def gap_beside(grid: Grid, footprint: Footprint, pose: Pose) -> float:
    """The width of the gap between the obstacles to the car's left and right, in m."""
    place = complex(pose.x, pose.y)
    cells = _cells_near(grid, place, footprint.radius + footprint.half_width + 2 * grid.cell)
    seen = (cells - place) * np.exp(-1j * pose.yaw)
    beside = (seen.real > footprint.tail - grid.cell) & (seen.real < footprint.nose + grid.cell)
    left, right = (cells[beside & (side * seen.imag > footprint.half_width)] for side in (1, -1))
    return float(_between_faces(left[:, None] - right, grid.cell).min(initial=math.inf))


def _between_faces(offsets: NDArray[np.complex128], cell: float) -> NDArray[np.float64]:
    """The distance between the faces of two cells, from the offset between their centres."""
    return np.asarray(np.hypot(*np.maximum(np.abs([offsets.real, offsets.imag]) - cell, 0)))


def _cells_near(grid: Grid, place: complex, reach: float) -> NDArray[np.complex128]:
    """The centres of the occupied cells, in a square that extends `reach` from the place."""
    corners = np.add([[-reach], [reach + grid.cell]], (place.real, place.imag)) - grid.origin
    (west, south), (east, north) = np.maximum(corners / grid.cell, 0).astype(int)
    rows, columns = np.nonzero(grid.occupied[south:north, west:east])
    centres = columns + west + 0.5 + 1j * (rows + south + 0.5)
    return np.asarray(centres * grid.cell + complex(*grid.origin))
