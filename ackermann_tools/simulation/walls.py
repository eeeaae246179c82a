"""A map's occupied cells as walls: how far they are along rays, and from a car's outline."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_cdt

from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation.grid_search import Gaps, box_clearance, cast_rays

_WIDEST_GAP = np.iinfo(np.uint8).max


def gaps_of(occupied: NDArray[np.bool_]) -> Gaps:
    """The grid as `grid_search` takes it."""
    gaps = distance_transform_cdt(~np.pad(occupied, (0, 1)), "chessboard")
    gaps[(gaps < 0) | (gaps > _WIDEST_GAP)] = _WIDEST_GAP  # It is -1 in a map without walls.
    return np.ascontiguousarray(gaps, np.uint8)


class Walls:
    """Distances are exact, in m, and infinite where there is no wall."""

    def __init__(self, grid: OccupancyMap) -> None:
        self._grid, self._cell = grid, grid.resolution
        self._gaps = gaps_of(grid.occupied)

    def ranges(
        self, sensor: Pose, directions: NDArray[np.complex128], reach: float
    ) -> NDArray[np.float64]:
        """Along unit vectors in the sensor's frame, as far as `reach`."""
        in_cells = cast_rays(
            self._gaps, *self._grid.to_grid(sensor), directions, reach / self._cell
        )
        in_cells *= self._cell
        return in_cells

    def clearance(
        self, outline: tuple[float, float, float], pose: Pose, most: float = math.inf
    ) -> float:
        """From `Car.footprint` at a pose; 0 if they touch. A smaller `most` shortens the search."""
        (tail, nose, half_width), cell = outline, self._cell
        middle = self._grid.to_grid(pose.advanced((tail + nose) / 2, 0.0, 0.0))
        half_length = (nose - tail) / 2
        return cell * box_clearance(
            self._gaps, *middle, half_length / cell, half_width / cell, most / cell
        )
