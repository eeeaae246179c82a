"""The single-track model over a whole drive at once, with tyres that soften and any yaw inertia.

A fit runs the model hundreds of times, so a loop over `VehicleModel.next_twist` would be too slow.
Each step is linear in the one before, so a drive is one banded system of equations.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dtbsv
from scipy.ndimage import median_filter

from ackermann_kinematics.calibration.fitting import Unknown
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.windows import Windows
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.vehicle_model import LEAST_WIDENING

BRISK = 0.2  # g; in gentler turns, the linkage's faults outweigh the tyres' slip
COMPLIANCE_SPREAD = 0.15  # rad of slip for each g of cornering, before any data
SOFTENING = Unknown(0, 1.5, 0, 6)
_MAX_GRIP = 2.0  # g


class CorneringLoad(NamedTuple):
    """How hard a drive corners. Tyres soften with that, and a vehicle file has one stiffness."""

    squares: Signal
    """The square of the lateral acceleration, in g²."""
    brisk: float
    """The lateral acceleration, in g, at which a straight line fits the tyres' curve best."""

    @staticmethod
    def of(windows: Windows, distance: Array) -> "CorneringLoad":
        accel = median_filter(windows.lateral_accel(distance), 3) / GRAVITY
        squares = np.minimum(accel, min(np.quantile(accel, 0.99), _MAX_GRIP)) ** 2
        brisk = float(np.sqrt(squares @ squares / (squares.sum() or 1)))
        return CorneringLoad(Signal(windows.middles, squares), brisk)

    def softened(self, softening: float, times: Array) -> Array:
        """The compliance at each time, as a multiple of that in the brisk turns."""
        return np.exp(softening * (self.squares.at(times) - self.brisk**2))


class Recurrence:
    """Solves x[k] = A[k] x[k-1] + b[k] from rest. The last axis of A, b and x is k."""

    def __init__(self, matrices: Array) -> None:
        size, _, steps = matrices.shape
        self._bands = np.zeros((2 * size, size * steps), order="F")
        for row, column in np.ndindex(size, size):
            self._bands[size + row - column, column:-size:size] = -matrices[row, column, 1:]

    def __call__(self, inputs: Array) -> Array:
        bands = self._bands
        states = dtbsv(len(bands) - 1, bands, inputs.ravel("F"), lower=True, diag=True)
        return np.asarray(states.reshape(inputs.shape, order="F"))


class BatchSingleTrack:
    """The model of a car at these speeds, with a front and a rear compliance at each step.

    `inertia` is the yaw inertia over that of `VehicleModel`, whose mass is all at the axles.
    """

    def __init__(
        self,
        speeds: Array,
        front: Array,
        rear: Array,
        inertia: float,
        size: Geometry,
        step: float,
    ) -> None:
        wheelbase, self._rear_x = size.wheelbase, size.rear.x
        widest_gap = (1 - LEAST_WIDENING) * GRAVITY * wheelbase / np.maximum(speeds**2, 1e-9)
        front = np.where(speeds > 0, np.maximum(front, rear - widest_gap), front)
        rear = np.where(speeds < 0, np.maximum(rear, front - widest_gap), rear)
        front, rear = (each * np.abs(speeds) / (GRAVITY * step) for each in (front, rear))
        front_mass, rear_mass = wheelbase * (1 + inertia) / 2, wheelbase * (1 - inertia) / 2
        # Each axle's slip accelerates its mass: M (left, turn) = N (both before) + the steering.
        a, b = 1 + front, wheelbase + front * (front_mass + speeds * step)
        c, d = 1 + rear, rear * (rear_mass + speeds * step)
        inverse = np.array([[d, -b], [-c, a]]) / (a * d - b * c)
        before = np.array([[front, front * front_mass], [rear, rear * rear_mass]])
        self._solve = Recurrence(np.einsum("ijk,jlk->ilk", inverse, before))
        self._per_turn = inverse[:, 0] * size.front.x + inverse[:, 1] * size.rear.x

    def twists(self, rolling_turns: Array) -> tuple[Array, Array]:
        """The base frame's speed to the left, and the yaw rate, at each step.

        `rolling_turns` are the yaw rates that the car would have if its tyres did not slip.
        """
        at_rear_axle, turn = self._solve(self._per_turn * rolling_turns)
        return at_rear_axle - self._rear_x * turn, turn
