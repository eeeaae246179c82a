"""The distance from a box to the walls of a grid. Numba compiles these functions.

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

Gaps = NDArray[np.uint8]
_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """A function that Numba compiles at its first call, and keeps on disk. It must get no NaN."""
    # These flags allow fused multiply-adds and quick minima, and keep infinity's meaning.
    options: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nnan", "nsz"}}
    try:
        return cast(_Function, njit(cache=True, **options)(function))
    except RuntimeError:  # Neither this folder nor the user's own cache can be written.
        return cast(_Function, njit(**options)(function))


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
    """The distance between them. They overlap unless an axis of one separates them."""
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
    """The distance to an upright box about the origin."""
    beyond_x, beyond_y = max(abs(point.real) - half_x, 0.0), max(abs(point.imag) - half_y, 0.0)
    return math.sqrt(beyond_x * beyond_x + beyond_y * beyond_y)
