"""Dead reckoning for any chassis, with the covariance that its sources of error imply."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.pose import Pose, Twist

MIN_VARIANCE, MAX_VARIANCE = 1e-9, 1e6
"""The range of a published variance. Filters treat 0 as perfect; huge values lose precision."""
_ARC_DEPTH = 2 / 3  # for a heading error that grows evenly with distance; 1/2 for a sudden one


class ErrorSource(NamedTuple):
    """One cause of error during one step."""

    effect: tuple[float, float, float]
    """The change of the step's (forward, left, turn) for one unit of this error."""
    bias: float
    """The standard deviation of its systematic part, which is the same in every step."""
    variance: float
    """The variance of its random part, over the step."""


class DeadReckoning:
    """Integrates steps along exact arcs, and propagates their errors.

    An error in one step moves all of the later path rigidly. Each error is therefore written as a
    small motion about the origin. In that form the errors of all steps simply add, and they are
    transformed to the car only when the covariance is read.

    Biases are added before they are squared, so they grow with the distance, and not with its
    square root.
    """

    def __init__(self, pose: Pose) -> None:
        self.pose = pose
        self._biases: dict[int, tuple[float, float, float]] = {}
        self._random = (0.0,) * 6

    def advance(self, step: Twist, errors: Sequence[ErrorSource] = ()) -> None:
        """Move by one step. Each source must have the same index in `errors` in every step."""
        before, self.pose = self.pose, self.pose.advanced(*step)
        x, y = (before.x + self.pose.x) / 2, (before.y + self.pose.y) / 2
        yaw = before.yaw + step.turn / 2
        cos, sin = math.cos(yaw), math.sin(yaw)
        xx, xy, xt, yy, yt, tt = self._random
        for index, ((forward, left, turn), bias, variance) in enumerate(errors):
            if not (bias or variance):
                continue
            dx = forward * cos - left * sin + y * turn
            dy = forward * sin + left * cos - x * turn
            sum_x, sum_y, sum_turn = self._biases.get(index, (0.0, 0.0, 0.0))
            self._biases[index] = (sum_x + dx * bias, sum_y + dy * bias, sum_turn + turn * bias)
            xx += variance * dx * dx
            xy += variance * dx * dy
            xt += variance * dx * turn
            yy += variance * dy * dy
            yt += variance * dy * turn
            tt += variance * turn * turn
        self._random = (xx, xy, xt, yy, yt, tt)

    @property
    def covariance(self) -> NDArray[np.float64]:
        """The covariance of (x, y, yaw)."""
        xx, xy, xt, yy, yt, tt = self._random
        biases = np.array(list(self._biases.values())).reshape(-1, 3)
        about_origin = np.array([[xx, xy, xt], [xy, yy, yt], [xt, yt, tt]]) + biases.T @ biases
        to_car = np.array([[1, 0, -self.pose.y], [0, 1, self.pose.x], [0, 0, 1]])
        return bounded(_with_second_order(to_car @ about_origin @ to_car.T))


def _with_second_order(covariance: NDArray[np.float64]) -> NDArray[np.float64]:
    """Add the second-order term: a heading error moves the car on an arc, not on its tangent.

    For a position error e and a heading error θ, the arc's depth is `_ARC_DEPTH` e θ, at right
    angles to e. The mean square of that depth is added.
    """
    (xx, xy, xt), (_, yy, yt), (_, _, tt) = covariance.tolist()
    fraction = _ARC_DEPTH**2 / (1 + tt)  # The depth is never more than the error itself.
    across = -fraction * (tt * xy + 2 * xt * yt)
    covariance[:2, :2] += (
        (fraction * (tt * yy + 2 * yt * yt), across),
        (across, fraction * (tt * xx + 2 * xt * xt)),
    )
    return covariance


def bounded(covariance: NDArray[np.float64]) -> NDArray[np.float64]:
    """The covariance, exactly symmetric and with its diagonal in the range that filters accept."""
    variances = covariance.diagonal()
    shrink = np.sqrt(MAX_VARIANCE / np.maximum(variances, MAX_VARIANCE))
    result: NDArray[np.float64] = (covariance + covariance.T) / 2 * np.outer(shrink, shrink)
    np.fill_diagonal(result, np.minimum(np.abs(variances) + MIN_VARIANCE, MAX_VARIANCE))
    return result
