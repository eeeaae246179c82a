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
_BUNDLE = 16  # neighbouring rays that cross open space together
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
def cast_rays(
    gaps: Gaps, x: float, y: float, yaw: float, directions: NDArray[np.complex128], reach: float
) -> NDArray[np.float64]:
    """The exact distance to the first wall along each unit vector turned by `yaw`, or infinity.

    This is Amanatides and Woo's grid traversal, crossing a whole empty square at each step. The
    rays take their steps in turns, which leaves the processor few branches to mispredict.
    """
    # Rounding may take a ray one cell too far, so the last row and column must be spare.
    height, width = gaps.shape[0] - 1, gaps.shape[1] - 1
    count, turn = len(directions), complex(math.cos(yaw), math.sin(yaw))
    rays, inverses = directions * turn, np.empty_like(directions)
    lengths, ends = np.empty(count), np.empty(count)
    columns, rows = np.empty(count, np.int64), np.empty(count, np.int64)
    clear = 0.0
    for ray in range(count):
        if ray % _BUNDLE == 0:
            clear = _clear_length(gaps, x, y, rays[ray : ray + _BUNDLE], reach)
        dx, dy = rays[ray].real, rays[ray].imag
        per_x, per_y = 1 / (dx + _TINY), 1 / (dy + _TINY)
        # Only the stretch that lies over the grid is walked.
        west, east, south, north = -x * per_x, (width - x) * per_x, -y * per_y, (height - y) * per_y
        lengths[ray] = length = max(clear, min(west, east), min(south, north))
        ends[ray] = min(reach, max(west, east), max(south, north))
        inverses[ray] = complex(per_x, per_y)
        columns[ray] = int(min(max(x + length * dx, 0.0), width - 1))
        rows[ray] = int(min(max(y + length * dy, 0.0), height - 1))

    under_way = np.arange(count).astype(np.uint32)
    while count:
        going_on = 0
        for ray in under_way[:count]:
            column, row, inverse = columns[ray], rows[ray], inverses[ray]
            gap = int(gaps[np.uint64(row), np.uint64(column)])  # unsigned: no test for wrapping
            to_x, next_column, last_column = _far_side(column, gap, x, inverse.real)
            to_y, next_row, last_row = _far_side(row, gap, y, inverse.imag)
            length = min(to_x, to_y)
            # The other index is kept within the square, so rounding cannot slip between two cells.
            column = _between(int(x + length * rays[ray].real), column, last_column)
            row = _between(int(y + length * rays[ray].imag), row, last_row)
            columns[ray] = next_column if to_x < to_y else column
            rows[ray] = row if to_x < to_y else next_row
            lengths[ray] = length if gap else lengths[ray]
            under_way[going_on] = ray
            going_on += (gap > 0) & (lengths[ray] < ends[ray])
        count = going_on
    return np.where(lengths < ends, lengths, np.inf)


@compiled
def _far_side(index: int, gap: int, start: float, inverse: float) -> tuple[float, int, int]:
    """Along one axis: the ray's length at the square's far side, and the cells after and before."""
    step, near_side = (1, 0) if inverse > 0 else (-1, 1)
    beyond = index + step * gap
    return (beyond + near_side - start) * inverse, beyond, beyond - step


@compiled
def _clear_length(
    gaps: Gaps, x: float, y: float, rays: NDArray[np.complex128], reach: float
) -> float:
    """How far all these rays surely meet nothing, by cone tracing along the middle one."""
    height, width = gaps.shape
    middle, spread = rays[len(rays) // 2], 0.0
    for ray in rays:
        spread = max(spread, abs(ray.real - middle.real), abs(ray.imag - middle.imag))
    length = 0.0
    while length < reach:
        column, row = x + length * middle.real, y + length * middle.imag
        if not (0 <= column < width and 0 <= row < height):
            break
        step = gaps[int(row), int(column)] - 1.0 - length * spread
        if step < 1:
            break
        length += step
    return length


@compiled
def _between(value: int, one: int, other: int) -> int:
    return min(max(value, min(one, other)), max(one, other))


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
                if _point_to_box(in_box, half_length, half_width) - _CELL_RADIUS < least:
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
        least = min(least, _point_to_box(of_box - cell, 0.5, 0.5))
        least = min(least, _point_to_box(of_cell, half_length, half_width))
    return least


@compiled
def _extents(heading: complex, half_length: float, half_width: float) -> tuple[float, float]:
    """How far a turned box reaches along x and y."""
    cos, sin = abs(heading.real), abs(heading.imag)
    return half_length * cos + half_width * sin, half_length * sin + half_width * cos


@compiled
def _point_to_box(point: complex, half_x: float, half_y: float) -> float:
    """To an upright box about the origin."""
    beyond_x, beyond_y = max(abs(point.real) - half_x, 0.0), max(abs(point.imag) - half_y, 0.0)
    return math.sqrt(beyond_x * beyond_x + beyond_y * beyond_y)
