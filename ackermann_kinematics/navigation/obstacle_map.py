"""A map's obstacles as points, and their signed distance from the car's footprint."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import cKDTree

from ackermann_kinematics.car import Car
from ackermann_kinematics.tracking.polyline import Array


class Grid(NamedTuple):
    """A map's cells. Rows go along y, from the corner at `origin`."""

    occupied: NDArray[np.bool_]
    origin: tuple[float, float]
    cell: float

    def edges(self, around: Array, reach: float) -> Array:
        """The centres of the cells on the obstacles' edges, in a box `reach` around the points."""
        corners = np.array([around.min(axis=0) - reach, around.max(axis=0) + reach])
        low, high = np.maximum(0, (corners - self.origin) // self.cell).astype(int)
        window = self.occupied[low[1] : high[1] + 1, low[0] : high[0] + 1]
        edges = window.copy()
        # SciPy's erosion takes ten times as long, and this runs for each new costmap.
        edges[1:-1, 1:-1] &= ~(
            window[:-2, 1:-1] & window[2:, 1:-1] & window[1:-1, :-2] & window[1:-1, 2:]
        )
        rows, columns = np.divmod(np.flatnonzero(edges), edges.shape[1])
        centres: Array = (np.column_stack([columns, rows]) + low + 0.5) * self.cell + self.origin
        return centres


class ProbeGaps(NamedTuple):
    """A probe is a point on the footprint's edge. Each has a row, with a column for each pose."""

    distances: Array
    """From the footprint to the obstacle nearest the probe, in m. It is negative inside the car."""
    slopes: tuple[Array, Array, Array]
    """The derivatives of those distances with respect to the pose's x, y and yaw."""


class ObstacleMap:
    """Points that the car must keep clear of."""

    def __init__(self, car: Car, points: ArrayLike = ()) -> None:
        points = np.reshape(points, (-1, 2))
        self._tree = cKDTree(points, balanced_tree=False)
        # The tree answers with an index past the end where there is nothing within reach.
        self._points = np.append(points @ [1, 1j], np.nan)
        tail, nose, self._half_width = car.footprint
        self._middle, self._half_length = (nose + tail) / 2, (nose - tail) / 2
        sides = np.linspace(tail, nose, 4)[:, None] + [
            self._half_width * 1j,
            -self._half_width * 1j,
        ]
        self._probes = np.append(sides, [tail, nose])[:, None]

    def gaps(self, poses: Array, reach: float) -> ProbeGaps:
        """The probes' distances, up to `reach` m, for poses that are rows of x, y and yaw."""
        place, facing = poses[:, 0] + 1j * poses[:, 1], np.exp(1j * poses[:, 2])
        probes = place + facing * self._probes
        bound = reach + max(self._half_length, self._half_width) / 2
        _, nearest = self._tree.query(np.dstack([probes.real, probes.imag]), 1, 0, 2, bound)
        seen = (self._points[nearest] - place) * facing.conj()

        ahead, left = seen.real - self._middle, seen.imag
        past_end, past_side = np.abs(ahead) - self._half_length, np.abs(left) - self._half_width
        # Inside the footprint, the way out is through the nearest edge.
        depth = np.minimum(np.maximum(past_end, past_side), 0)
        outside = np.maximum(past_end, 0) + 1j * np.maximum(past_side, 0)
        way = np.where(
            depth < 0, np.where(past_end > past_side, 1, 1j), np.exp(1j * np.angle(outside))
        )
        normal = np.copysign(way.real, ahead) + 1j * np.copysign(way.imag, left)
        distances = np.fmin(np.abs(outside) + depth, reach)

        near = distances < reach
        outward = np.where(near, normal * facing, 0)
        turning = np.where(near, (normal.conj() * seen).imag, 0)
        return ProbeGaps(distances, (-outward.real, -outward.imag, turning))

    def clearances(self, poses: Array, reach: float) -> Array:
        """The clearance at each pose, up to `reach` m. Unlike `gaps`, it checks every point."""
        place, facing = poses[:, 0] + 1j * poses[:, 1], np.exp(1j * poses[:, 2])
        middles = place + facing * self._middle
        pairs = cKDTree(np.column_stack([middles.real, middles.imag])).sparse_distance_matrix(
            self._tree, reach + math.hypot(self._half_length, self._half_width), 2, "ndarray"
        )
        seen = (self._points[pairs["j"]] - middles[pairs["i"]]) * facing.conj()[pairs["i"]]
        past_end = np.abs(seen.real) - self._half_length
        past_side = np.abs(seen.imag) - self._half_width
        outside = np.hypot(np.maximum(past_end, 0), np.maximum(past_side, 0))
        least = np.full(len(poses), float(reach))
        np.minimum.at(least, pairs["i"], outside + np.minimum(np.maximum(past_end, past_side), 0))
        return least


def obstacles_near(car: Car, grid: Grid, poses: Array) -> ObstacleMap:
    """The obstacles that the car could meet while it manoeuvres near these poses."""
    return ObstacleMap(car, grid.edges(poses[:, :2], car.footprint.length + 2 * car.turning_radius))
