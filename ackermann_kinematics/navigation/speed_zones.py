"""Areas of the map with a speed limit, and the limits that they put on a path."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d

from ackermann_kinematics.car import Car
from ackermann_kinematics.tracking.polyline import Array
from ackermann_kinematics.tracking.segment import Segment

_LEAD = 0.2  # s; a limit begins this much earlier, because the speed lags behind its command


class SpeedZones(NamedTuple):
    """One of Nav2's speed masks. Rows go along y, from the corner at `origin`."""

    mask: NDArray[np.int8]
    """A cell above 0 has the limit `base + multiplier × cell`, in m/s. The others have none."""
    origin: tuple[float, float]
    cell: float
    base: float
    multiplier: float

    def limits_along(self, car: Car, segment: Segment) -> Array:
        """The lowest limit under the footprint at each point of the segment, in m/s."""
        tail, nose, side = car.footprint
        along = np.linspace(tail, nose, math.ceil((nose - tail) / self.cell) + 1)
        across = np.linspace(-side, side, math.ceil(2 * side / self.cell) + 1)
        x, y, yaw = segment.poses_from(0.0).T[:, :, None]
        body = x + 1j * y + np.exp(1j * yaw) * (along[:, None] + 1j * across).ravel()
        cells = (body - complex(*self.origin)) / self.cell
        rows, columns = np.floor([cells.imag, cells.real]).astype(int)
        height, width = self.mask.shape
        inside = (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)
        values = np.where(inside, self.mask[rows * inside, columns * inside], 0)
        limits = np.where(values > 0, self.base + self.multiplier * values, np.inf).min(axis=1)
        lead = math.ceil(_LEAD * segment.speeds.max() / segment.step)
        early: Array = minimum_filter1d(np.maximum(limits, 0), 2 * lead + 1)
        return early
