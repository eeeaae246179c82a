"""The planner's knowledge of a site. It does the job of Nav2's global costmap."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_dilation

from ackermann_description.navigation.sizing import Sizing
from ackermann_description.world.occupancy_map import UNKNOWN, OccupancyMap
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Scan

Cells = NDArray[np.bool_]
Points = NDArray[np.complex128]


class Costmap:
    """Combines the map's walls, the keep-out zones and the lidar's obstacles in `grid`."""

    def __init__(self, sizing: Sizing, site: OccupancyMap, keepout: OccupancyMap | None) -> None:
        self.map = site = site.upright()
        self.unknown: Cells = site.cells == UNKNOWN
        self._keepout = np.zeros_like(site.occupied)
        if keepout:
            rows, columns = np.ogrid[: len(site.cells), : site.cells.shape[1]]
            self._keepout = _values(
                keepout, keepout.occupied, site.to_world(columns + 0.5, rows + 0.5)
            )
        self._sight, self._noise = sizing.sight, sizing.vehicle.scanner.noise
        self.drawn = Grid(site.occupied | self._keepout, site.origin[:2], site.resolution)
        """Only the walls and the keep-out zones."""
        self._marked = np.empty(0, np.intp)
        self.grid = self.drawn
        """A new object replaces this one whenever a cell changes."""

    def on_scan(self, scan: Scan, pose: Pose) -> None:
        """Clear the cells that the rays cross, and mark those in which they end."""
        lidar = pose.advanced(scan.mount.x, scan.mount.y, 0.0)
        origin = complex(lidar.x, lidar.y)
        rays = np.exp(1j * (pose.yaw + scan.mount.yaw + scan.angles))
        # A real lidar's noise marks the cell before a wall, so a perfect lidar must do so too.
        ranges = np.minimum(scan.ranges - self._noise, self._sight)
        rows, columns = np.divmod(self._marked, self.map.cells.shape[1])
        offsets = self.map.to_world(columns + 0.5, rows + 0.5) - origin
        bearings = (np.angle(offsets / rays[0]) + scan.angle_increment / 2) % math.tau
        nearest = np.minimum(bearings // scan.angle_increment, len(rays) - 1).astype(int)
        along, beside = (offsets / rays[nearest]).view(float).reshape(-1, 2).T
        crossed = (np.abs(beside) < self.grid.cell / 2) & (along > 0) & (along < ranges[nearest])
        hit, inside = _cells(self.map, (origin + ranges * rays)[ranges < self._sight])
        self._mark(np.union1d(self._marked[~crossed], hit[inside]))

    def clear(self) -> None:
        """Forget what the lidar has seen."""
        self._mark(self._marked[:0])

    def _mark(self, cells: NDArray[np.intp]) -> None:
        if not np.array_equal(cells, self._marked):
            self._marked = cells
            self.grid = self.drawn._replace(occupied=self.drawn.occupied.copy())
            self.grid.occupied.flat[cells] = True

    def new_obstacles(self) -> Cells:
        """The cells that the lidar has marked, except those next to the map's walls."""
        faces = binary_dilation(self.map.occupied, np.ones((3, 3), bool))
        new: Cells = self.grid.occupied & ~self.drawn.occupied & ~faces
        return new

    def name_of(self, point: complex) -> str:
        """The name of the obstacle at this point, for a message."""
        if _values(self.map, self.map.occupied, np.array([point]))[0]:
            return "a wall"
        if _values(self.map, self._keepout, np.array([point]))[0]:
            return "a keep-out zone"
        if _values(self.map, self.grid.occupied, np.array([point]))[0]:
            return "an obstacle that is not on the map"
        return "the map's edge"

    def contains(self, pose: Pose) -> bool:
        return bool(_cells(self.map, np.array([complex(pose.x, pose.y)]))[1][0])

    def is_unknown(self, points: Points) -> Cells:
        return _values(self.map, self.unknown, points)


def _cells(grid: OccupancyMap, points: Points) -> tuple[NDArray[np.intp], Cells]:
    """Each point's flat index in an upright map, and whether it is on the map at all."""
    places = (points - complex(*grid.origin[:2])) / grid.resolution
    (height, width), x, y = grid.cells.shape, places.real, places.imag
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    return np.where(inside, y.astype(np.intp) * width + x.astype(np.intp), 0), inside


def _values(grid: OccupancyMap, layer: Cells, points: Points) -> Cells:
    indices, inside = _cells(grid, points)
    values: Cells = layer.flat[indices] & inside
    return values
