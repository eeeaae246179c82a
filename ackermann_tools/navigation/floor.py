"""The free floor of a costmap: the distance to the walls, and the cheapest paths for a disc."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import distance_transform_edt
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.tracking.polyline import Array
from ackermann_tools.simulation.walls import gaps_of

_NEIGHBOURS = ((0, 1), (1, -1), (1, 0), (1, 1))


class Floor:
    """A costmap in square blocks of cells, about `side` m wide. Its edge counts as a wall."""

    def __init__(self, grid: Grid, side: float) -> None:
        self.block = max(1, round(side / grid.cell))
        x, y = grid.origin
        height, width = grid.occupied.shape
        self._padding = [(1, 1 + -(size + 2) % self.block) for size in (height, width)]
        occupied = np.pad(grid.occupied, self._padding, constant_values=True)
        self.grid = Grid(occupied, (x - grid.cell, y - grid.cell), grid.cell)
        self.gaps = gaps_of(occupied)
        rooms = self._blocks(distance_transform_edt(~occupied)) * grid.cell
        self.room: Array = rooms.max(axis=(1, 3))
        """For each block, the largest distance from one of its cells to an occupied cell, in m."""
        self.mean_room: Array = rooms.mean(axis=(1, 3))

    def fraction_of(self, cells: NDArray[np.bool_]) -> Array:
        """For each block, the fraction of its cells that are true in `cells`."""
        fractions: Array = self._blocks(np.pad(cells, self._padding)).mean(axis=(1, 3))
        return fractions

    def to_cells(self, x: float, y: float) -> complex:
        return (complex(x, y) - complex(*self.grid.origin)) / self.grid.cell

    def to_metres(self, places: ArrayLike) -> NDArray[np.complex128]:
        return np.asarray(np.asarray(places) * self.grid.cell + complex(*self.grid.origin))

    def block_of(self, x: float, y: float) -> tuple[int, int]:
        place = self.to_cells(x, y) / self.block
        return int(place.imag), int(place.real)

    def costs_to(
        self, goal: tuple[int, int], wide: NDArray[np.bool_], costs: Array
    ) -> tuple[Array, NDArray[np.int32]]:
        """Each block's cost to the goal, in cells, and the index of the next block on its path.

        This is Dijkstra's algorithm, over only the blocks that are `wide`.
        """
        height, width = wide.shape
        rows, columns = np.nonzero(wide)
        starts, ends, weights = [], [], []
        for up, right in _NEIGHBOURS:
            onto = np.pad(wide, 1)[rows + up + 1, columns + right + 1]
            start = rows[onto] * width + columns[onto]
            end = start + up * width + right
            starts.append(start)
            ends.append(end)
            mean = (costs.flat[start] + costs.flat[end]) / 2
            weights.append(self.block * math.hypot(up, right) * (1 + mean))
        edges = np.concatenate(weights), (np.concatenate(starts), np.concatenate(ends))
        graph = csr_matrix(edges, (height * width, height * width))
        least, onward = dijkstra(graph, False, goal[0] * width + goal[1], return_predecessors=True)
        return least.reshape(wide.shape), onward

    def _blocks(self, cells: NDArray[np.generic]) -> Array:
        return cells.reshape(len(cells) // self.block, self.block, -1, self.block)  # type: ignore[return-value]
