"""A lidar's exact ranges in a grid, by shadowcasting. Numba compiles these functions.

The scan is cut into cones of 90°, each about one axis of the grid. A cone moves outwards column by
column. A wall in a column ends the rays that hit it, and splits the other rays into two narrower
cones. Free space therefore costs one look for each cone, and not one for each ray.

Lengths are in cells. Each cone has its own copy of the grid, turned so that it looks along x.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ackermann_tools.simulation.grid_search import WIDEST_GAP, Gaps, compiled

_QUARTER = math.pi / 2
_TINY = 1e-30  # stands for a distance of zero, which is divided by

Numbers = NDArray[np.float64]


def turned_grids(occupied: NDArray[np.bool_]) -> tuple[Gaps, ...]:
    """The grid as `cast_rays` takes it, from `occupied[row, column]`."""
    return tuple(_free_runs(np.rot90(occupied.T, -turns).copy()) for turns in range(4))


@compiled
def _free_runs(occupied: NDArray[np.bool_]) -> Gaps:
    """For each `[column, row]`, the number of free cells from there upwards. A wall has 0."""
    runs = np.empty(occupied.shape, np.uint8)
    for column in range(occupied.shape[0]):
        run = WIDEST_GAP
        for row in range(occupied.shape[1] - 1, -1, -1):
            runs[column, row] = run = 0 if occupied[column, row] else min(run + 1, WIDEST_GAP)
    return runs


@compiled
def cast_rays(
    grids: tuple[Gaps, ...],
    x: float,
    y: float,
    yaw: float,
    directions: NDArray[np.complex128],
    reach: float,
    cell: float,
) -> Numbers:
    """The distance to the first wall along each direction turned by `yaw`, or infinity.

    `directions` are unit vectors, evenly spaced from right to left. The distances and `reach` are
    in m, and a cell is `cell` m wide.
    """
    count, (width, height) = len(directions), grids[0].shape
    origins = (x, y), (y, width - x), (width - x, height - y), (height - y, x)
    start = np.angle(directions[0]) + yaw
    step = np.angle(directions[1] / directions[0]) % math.tau or math.tau
    ranges, slopes, secants = np.full(count, np.inf), np.empty(count), np.empty(count)
    first, turns = 0, math.floor(start / _QUARTER + 0.5)
    while first < count:
        end = min(count, int(((turns + 0.5) * _QUARTER - start) / step) + 1)
        rotation = np.exp(1j * (yaw - turns * _QUARTER))
        for ray in range(np.uint64(first), np.uint64(end)):
            direction = directions[ray] * rotation
            secants[ray] = 1 / direction.real
            slopes[ray] = direction.imag * secants[ray]
        origin_x, origin_y = origins[turns % 4]
        _sweep(
            grids[turns % 4], origin_x, origin_y, reach / cell, slopes[first:end], ranges[first:]
        )
        first, turns = end, turns + 1
    for ray in range(count):
        distance = ranges[ray] * secants[ray] * cell
        ranges[ray] = distance if distance < reach else np.inf
    return ranges


@compiled
def _sweep(free: Gaps, x: float, y: float, reach: float, slopes: Numbers, depths: Numbers) -> None:
    """Set how far along x each ray gets, if it hits a wall. `slopes` rise, within ±1."""
    columns, rows = free.shape
    last_column = int(min(max(x + reach + 1, 0.0), columns))
    cones = [(int(min(max(x, 0.0), columns)), 0, len(slopes))]
    while cones:
        column, first, end = cones.pop()
        while first < end and column < last_column:
            near, far = max(column - x, _TINY), column + 1 - x
            lowest, highest = slopes[first], slopes[end - 1]
            wall = int(min(max(y + min(near * lowest, far * lowest), 0.0), rows))
            limit = int(min(max(y + max(near * highest, far * highest) + 1, 0.0), rows))
            while wall < limit and free[column, wall]:
                wall += free[column, wall]
            if wall >= limit:
                column += 1
                continue
            above = wall + 1
            while above < limit and not free[column, above]:
                above += 1
            bottom, top = wall - y, above - y
            ray, flattest = first, min(bottom / near, bottom / far)
            if lowest < flattest:
                ray = end
                while slopes[ray - 1] >= flattest:
                    ray -= 1
                cones.append((column + 1, first, ray))  # These pass below the wall.
            steepest, side = max(top / near, top / far), max(bottom, min(top, 0.0))
            # The first ray is known to meet this wall, whatever rounding says.
            while ray < end and (slopes[ray] <= steepest or ray == first):
                depths[ray] = max(near, side / slopes[ray]) if side else near
                ray += 1
            first = ray
