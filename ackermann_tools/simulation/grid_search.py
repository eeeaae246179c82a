"""Ray casting and distances in a grid, compiled by Numba: NumPy takes ten times as long for a scan.

Lengths are in cells; x counts columns and y counts rows. `gaps[row, column]` is the chessboard
distance to the nearest occupied cell, so it is 0 in a wall, and all nearer cells can be skipped.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit
from numpy.typing import NDArray

_CELL_RADIUS = math.sqrt(0.5)
WIDEST_GAP = 255
_TINY = 1e-30  # added to a direction's components, since they are divided by

Gaps = NDArray[np.uint8]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Numba compiles it at its first call, and keeps the result on disk. It must meet no NaN."""
    # These flags allow fused multiply-adds and quick minima, and keep infinity's meaning.
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nnan", "nsz"}}
    try:
        return cast(_Function, njit(cache=True, **options)(function))
    except RuntimeError:  # Neither this folder nor the user's own cache can be written.
        return cast(_Function, njit(**options)(function))


@compiled
def find_squares(occupied: NDArray[np.bool_]) -> Gaps:
    """For each cell, the side of the largest empty square above it and to its right.

    Layers 1, 2 and 3 are for the grid mirrored in x, in y, and in both. So every ray can be taken
    to go up and to the right. The cells at the border must be free.
    """
    height, width = occupied.shape
    squares = np.full((4, height, width), WIDEST_GAP, np.uint8)
    for layer in range(4):
        walls, sides = occupied[:: 1 - (layer & 2), :: 1 - 2 * (layer & 1)], squares[layer]
        for row in range(height - 2, -1, -1):
            for column in range(width - 2, -1, -1):
                beside = min(sides[row, column + 1], sides[row + 1, column])
                side = min(beside, sides[row + 1, column + 1], WIDEST_GAP - 1) + 1
                sides[row, column] = 0 if walls[row, column] else side
    return squares


@compiled
def cast_rays(
    squares: Gaps,
    x: float,
    y: float,
    yaw: float,
    directions: NDArray[np.complex128],
    reach: float,
    cell: float,
) -> NDArray[np.float64]:
    """The exact distance to the first wall along each unit vector turned by `yaw`, or infinity.

    That and `reach` are in m, of which a cell has `cell`. This is Amanatides and Woo's grid
    traversal, crossing a whole empty square at each step. The rays take their steps in turns, which
    leaves the processor few branches to mispredict. Unsigned indices need no test for wrapping.
    """
    (_, height, width), count = squares.shape, len(directions)
    flat, turn, stride = squares.ravel(), complex(math.cos(yaw), math.sin(yaw)), np.uint32(width)
    numbers, indices, lengths = (
        np.empty((7, count)),
        np.empty((4, count), np.uint32),
        np.empty(count),
    )
    xs, ys, dxs, dys = numbers[0], numbers[1], numbers[2], numbers[3]
    per_xs, per_ys, ends = numbers[4], numbers[5], numbers[6]
    layers, columns, rows, under_way = indices[0], indices[1], indices[2], indices[3]
    for ray in range(count):
        way = directions[ray] * turn
        layers[ray], under_way[ray] = ((way.real < 0) + 2 * (way.imag < 0)) * height * width, ray
        xs[ray] = from_x = width - x if way.real < 0 else x
        ys[ray] = from_y = height - y if way.imag < 0 else y
        dxs[ray], dys[ray] = dx, dy = abs(way.real), abs(way.imag)
        per_xs[ray], per_ys[ray] = per_x, per_y = 1 / (dx + _TINY), 1 / (dy + _TINY)
        # Only the stretch that lies over the grid is walked.
        lengths[ray] = length = max(0.0, -from_x * per_x, -from_y * per_y)
        ends[ray] = min(reach / cell, (width - 1 - from_x) * per_x, (height - 1 - from_y) * per_y)
        columns[ray] = int(min(max(from_x + length * dx, 0.0), width - 1))
        rows[ray] = int(min(max(from_y + length * dy, 0.0), height - 1))

    while count:
        going_on = 0
        for ray in under_way[:count]:
            gap = flat[np.uint64(layers[ray] + rows[ray] * stride + columns[ray])]
            column, row = np.int64(columns[ray]) + gap, np.int64(rows[ray]) + gap
            to_x, to_y = (column - xs[ray]) * per_xs[ray], (row - ys[ray]) * per_ys[ray]
            length = min(to_x, to_y)
            # The other index is kept within the square, so rounding cannot slip between two cells.
            beside = max(min(int(xs[ray] + length * dxs[ray]), column - 1), column - gap)
            above = max(min(int(ys[ray] + length * dys[ray]), row - 1), row - gap)
            columns[ray] = column if to_x < to_y else beside
            rows[ray] = above if to_x < to_y else row
            lengths[ray] = length = length if gap else lengths[ray]
            under_way[going_on] = ray
            going_on += (gap > 0) & (length < ends[ray])
        count = going_on
    for ray in range(len(lengths)):
        lengths[ray] = lengths[ray] * cell if lengths[ray] < ends[ray] else np.inf
    return lengths


@compiled
def box_clearance(
    gaps: Gaps, x: float, y: float, yaw: float, half_length: float, half_width: float, most: float
) -> float:
    """The exact distance from a box about (x, y) to the nearest wall, or `most` if that is less."""
    height, width = gaps.shape
    heading = complex(math.cos(yaw), math.sin(yaw))
    extent_x, extent_y = _extents(heading, half_length, half_width)
    first, end = int(max(x - extent_x - most, 0.0)), int(min(x + extent_x + most + 1, width))
    least = most
    for row in range(int(max(y - extent_y - most, 0.0)), int(min(y + extent_y + most + 1, height))):
        column = first
        while column < end:
            gap = gaps[row, column]
            if not gap:
                cell = complex(column + 0.5 - x, row + 0.5 - y)
                in_box = cell * heading.conjugate()
                if point_to_box(in_box, half_length, half_width) - _CELL_RADIUS < least:
                    least = min(least, _cell_to_box(cell, heading, half_length, half_width))
            column += max(gap, 1)
    return least


@compiled
def _cell_to_box(cell: complex, heading: complex, half_length: float, half_width: float) -> float:
    """They overlap unless an axis of one separates them. Otherwise a corner of one is nearest."""
    extent_x, extent_y = _extents(heading, half_length, half_width)
    cell_extent, _ = _extents(heading, 0.5, 0.5)
    in_box = cell * heading.conjugate()
    apart_by_cell = max(abs(cell.real) - extent_x, abs(cell.imag) - extent_y) > 0.5
    apart_by_box = max(abs(in_box.real) - half_length, abs(in_box.imag) - half_width) > cell_extent
    if not (apart_by_cell or apart_by_box):
        return 0.0
    least = math.inf
    for corner in (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
        of_box = complex(corner.real * half_length, corner.imag * half_width) * heading
        of_cell = (cell + corner * 0.5) * heading.conjugate()
        least = min(least, point_to_box(of_box - cell, 0.5, 0.5))
        least = min(least, point_to_box(of_cell, half_length, half_width))
    return least


@compiled
def _extents(heading: complex, half_length: float, half_width: float) -> tuple[float, float]:
    """How far a turned box reaches along x and y."""
    cos, sin = abs(heading.real), abs(heading.imag)
    return half_length * cos + half_width * sin, half_length * sin + half_width * cos


@compiled
def point_to_box(point: complex, half_x: float, half_y: float) -> float:
    """To an upright box about the origin."""
    beyond_x, beyond_y = max(abs(point.real) - half_x, 0.0), max(abs(point.imag) - half_y, 0.0)
    return math.sqrt(beyond_x * beyond_x + beyond_y * beyond_y)
