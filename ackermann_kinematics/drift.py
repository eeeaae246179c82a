"""Dead reckoning for any chassis, with the covariance that its sources of error imply."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.pose import Pose, Twist

LEAST_VARIANCE, MOST_VARIANCE = 1e-9, 1e6
"""Filters take zero for perfect, and lose their precision on huge numbers."""
_BEND = 2 / 3  # for a heading error that grows evenly with the distance; 1/2 for a sudden one


class ErrorSource(NamedTuple):
    """One cause of error during one step."""

    effect: tuple[float, float, float]
    """What one unit of it adds to the step's (forward, left, turn)."""
    bias: float
    """The standard deviation of its systematic part, which is the same in every step."""
    variance: float
    """The variance of its random part, over the step."""


class DeadReckoning:
    """Adds up steps along exact arcs.

    An error in one step moves all the later path rigidly. Written as a small motion about the
    origin, the errors of all steps simply add, and are carried to the car only when asked for.
    Biases add before they are squared, so they grow with distance, not with its root.
    """

    def __init__(self, pose: Pose) -> None:
        self.pose = pose
        self._biases: dict[int, tuple[float, float, float]] = {}
        self._random = (0.0,) * 6

    def advance(self, step: Twist, errors: Sequence[ErrorSource] = ()) -> None:
        """Take a step. Each source of error keeps its place in `errors` from step to step."""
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
        """Of (x, y, yaw)."""
        xx, xy, xt, yy, yt, tt = self._random
        biases = np.array(list(self._biases.values())).reshape(-1, 3)
        about_origin = np.array([[xx, xy, xt], [xy, yy, yt], [xt, yt, tt]]) + biases.T @ biases
        to_car = np.array([[1, 0, -self.pose.y], [0, 1, self.pose.x], [0, 0, 1]])
        return bounded(_with_bend(to_car @ about_origin @ to_car.T))


def _with_bend(covariance: NDArray[np.float64]) -> NDArray[np.float64]:
    """Adds the second order: a wrong heading moves the car along an arc, not along its tangent.

    The arc's depth is at right angles to the error e, and `_BEND` e θ. This is its mean square.
    """
    (xx, xy, xt), (_, yy, yt), (_, _, tt) = covariance.tolist()
    share = _BEND**2 / (1 + tt)  # The depth is never more than the error itself.
    across = -share * (tt * xy + 2 * xt * yt)
    covariance[:2, :2] += (
        (share * (tt * yy + 2 * yt * yt), across),
        (across, share * (tt * xx + 2 * xt * xt)),
    )
    return covariance


def bounded(covariance: NDArray[np.float64]) -> NDArray[np.float64]:
    """The covariance, exactly symmetric and with its diagonal in the range that filters accept."""
    variances = covariance.diagonal()
    shrink = np.sqrt(MOST_VARIANCE / np.maximum(variances, MOST_VARIANCE))
    result: NDArray[np.float64] = (covariance + covariance.T) / 2 * np.outer(shrink, shrink)
    np.fill_diagonal(result, np.minimum(np.abs(variances) + LEAST_VARIANCE, MOST_VARIANCE))
    return result
