"""A grid of occupied, free and unknown cells. The occupied ones are the simulators' walls."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

FREE, OCCUPIED, UNKNOWN = 0, 100, -1


@dataclass(frozen=True, eq=False)
class OccupancyMap:
    """A map as in `nav_msgs/OccupancyGrid`: the row of `cells[row, column]` counts along y."""

    cells: NDArray[np.int8]
    resolution: float
    """The side of a cell, in m."""
    origin: Pose = Pose()
    """The outer corner of `cells[0, 0]`."""

    @cached_property
    def occupied(self) -> NDArray[np.bool_]:
        return np.equal(self.cells, OCCUPIED)

    def to_grid(self, pose: Pose) -> Pose:
        """Convert a pose to the grid's frame, where x counts columns and y counts rows."""
        x, y, yaw = pose.seen_from(self.origin)
        return Pose(x / self.resolution, y / self.resolution, yaw)

    def to_world(self, columns: ArrayLike, rows: ArrayLike) -> NDArray[np.complex128]:
        """Convert points of the grid's frame to the world's, as x + y·j in m."""
        points = np.asarray(columns) + 1j * np.asarray(rows)
        turned = points * self.resolution * np.exp(1j * self.origin.yaw)
        return np.asarray(turned + complex(self.origin.x, self.origin.y))

    def upright(self) -> "OccupancyMap":
        """Return the same map without yaw, because Nav2's costmaps and AMCL ignore a map's yaw.

        Each cell takes the highest of four samples, so that a thin wall gets no holes.
        """
        if not self.origin.yaw:
            return self
        from scipy.ndimage import affine_transform  # slow to import, and seldom needed

        height, width = self.cells.shape
        corners = self.to_world([0, width, 0, width], [0, 0, height, height])
        origin = Pose(float(corners.real.min()), float(corners.imag.min()))
        shape = [math.ceil(np.ptp(each) / self.resolution) for each in (corners.imag, corners.real)]
        cos, sin = math.cos(self.origin.yaw), math.sin(self.origin.yaw)
        cells = np.full(shape, UNKNOWN, np.int8)
        for across, up in itertools.product((0.25, 0.75), repeat=2):
            first = origin.advanced(across * self.resolution, up * self.resolution, 0.0)
            x, y, _ = self.to_grid(first)
            # SciPy's indices are (row, column), and count from a cell's middle.
            turn, shift = [[cos, -sin], [sin, cos]], (y - 0.5, x - 0.5)
            quarter = affine_transform(
                self.cells, turn, shift, shape, order=0, mode="grid-constant", cval=UNKNOWN
            )
            np.maximum(cells, quarter, out=cells)
        return OccupancyMap(cells, self.resolution, origin)

    def check_start(self, car: Car, start: Pose, remedy: str) -> None:
        """Refuse a start on a wall. `remedy` says how to start at `{x}` and `{y}` instead."""
        if self._overlaps(car, start):
            problem = f"the car would start on a wall of the map, at ({start.x:g}, {start.y:g})"
            clear = self._nearest_clear_place(car, start)
            advice = remedy.format(x=f"{clear.real:.2f}", y=f"{clear.imag:.2f}") if clear else ""
            raise AckermannError(f"{problem}; {advice or 'no free place is large enough for it'}")

    def _overlaps(self, car: Car, pose: Pose) -> bool:
        """Whether the footprint overlaps an occupied cell, by the separating axis theorem."""
        tail, nose, half_width = (each / self.resolution for each in car.footprint)
        x, y, yaw = self.to_grid(pose).advanced((tail + nose) / 2, 0.0, 0.0)
        half_length, cos, sin = (nose - tail) / 2, abs(math.cos(yaw)), abs(math.sin(yaw))
        rows, columns = np.nonzero(self.occupied)
        offsets = columns + 0.5 - x + 1j * (rows + 0.5 - y)
        in_car = offsets * np.exp(-1j * yaw)
        return bool(
            np.any(
                (abs(offsets.real) < 0.5 + half_length * cos + half_width * sin)
                & (abs(offsets.imag) < 0.5 + half_length * sin + half_width * cos)
                & (abs(in_car.real) < half_length + (cos + sin) / 2)
                & (abs(in_car.imag) < half_width + (cos + sin) / 2)
            )
        )

    def _nearest_clear_place(self, car: Car, pose: Pose) -> complex | None:
        """Return the nearest place where the car is on known free floor, with any heading."""
        from scipy.ndimage import minimum_filter  # slow to import, and needed only for an error

        reach = math.ceil(car.footprint.radius / self.resolution) + 1
        clear = minimum_filter(self.cells == FREE, 2 * reach + 1, mode="constant")
        rows, columns = np.nonzero(clear)
        places = self.to_world(columns + 0.5, rows + 0.5)
        if not places.size:
            return None
        return complex(places[abs(places - complex(pose.x, pose.y)).argmin()])


def runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return each unbroken run of true cells along a row, as (row, first column, end column)."""
    rows, columns = np.nonzero(np.diff(mask, axis=1, prepend=False, append=False))
    return np.column_stack([rows[::2], columns[::2], columns[1::2]])


def rectangles(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Cover the true cells with (column, row, width, height), by stacking equal runs."""
    found = runs(mask)
    rows, firsts, ends = found[np.lexsort(found.T)].T
    continues = (np.diff(rows) == 1) & (np.diff(firsts) == 0) & (np.diff(ends) == 0)
    lowest = np.flatnonzero(np.r_[True, ~continues][: len(rows)])
    heights = np.diff(lowest, append=len(rows))
    return np.column_stack([firsts[lowest], rows[lowest], (ends - firsts)[lowest], heights])
