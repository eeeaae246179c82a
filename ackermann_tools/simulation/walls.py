"""A map's occupied cells as walls: how far they are along rays, and from a car's footprint."""

import cmath
import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_cdt

from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation.grid_search import WIDEST_GAP, Gaps, box_clearance
from ackermann_tools.simulation.shadowcasting import cast_rays, turned_grids


def gaps_of(occupied: NDArray[np.bool_]) -> Gaps:
    """The grid as `box_clearance` takes it."""
    gaps = distance_transform_cdt(~occupied, "chessboard")
    gaps[(gaps < 0) | (gaps > WIDEST_GAP)] = WIDEST_GAP  # It is -1 in a map without walls.
    return np.ascontiguousarray(gaps, np.uint8)


class Walls:
    """Distances are exact, in m, and infinite where there is no wall."""

    def __init__(self, grid: OccupancyMap) -> None:
        self.grid, self._cell = grid, grid.resolution
        self._corner = complex(*grid.origin[:2])
        self._to_cells = cmath.rect(1 / grid.resolution, -grid.origin.yaw)
        self._gaps = gaps_of(grid.occupied)

    @cached_property
    def _turned_grids(self) -> tuple[Gaps, ...]:
        return turned_grids(self.grid.occupied)

    def ranges(
        self, sensor: Pose, directions: NDArray[np.complex128], reach: float
    ) -> NDArray[np.float64]:
        """The distances up to `reach`, along evenly spaced unit vectors in the sensor's frame."""
        return cast_rays(self._turned_grids, *self._in_cells(sensor), directions, reach, self._cell)

    def most_clearance(self, pose: Pose) -> float:
        """A quick upper bound on the clearance of a car at this pose."""
        x, y, _ = self._in_cells(pose)
        height, width = self._gaps.shape
        gap = int(self._gaps[int(y), int(x)]) if 0 <= x < width and 0 <= y < height else WIDEST_GAP
        return (gap + 1) * math.sqrt(2) * self._cell if gap < WIDEST_GAP else math.inf

    def __deepcopy__(self, _: object) -> "Walls":
        return self  # It never changes.

    def __reduce__(self) -> tuple[type["Walls"], tuple[OccupancyMap]]:
        return Walls, (self.grid,)

    def clearance(
        self, footprint: tuple[float, float, float], pose: Pose, most: float = math.inf
    ) -> float:
        """The distance from a footprint to the walls, up to `most`. It is 0 if they touch."""
        (tail, nose, half_width), cell = footprint, self._cell
        middle, half_length = self._in_cells(pose, (tail + nose) / 2), (nose - tail) / 2
        return cell * box_clearance(
            self._gaps, *middle, half_length / cell, half_width / cell, most / cell
        )

    def _in_cells(self, pose: Pose, ahead: float = 0.0) -> tuple[float, float, float]:
        """The pose in cells. `OccupancyMap.to_grid` is too slow for each tick."""
        x, y, yaw = pose
        place = (complex(x, y) + cmath.rect(ahead, yaw) - self._corner) * self._to_cells
        return place.real, place.imag, yaw - self.grid.origin.yaw
