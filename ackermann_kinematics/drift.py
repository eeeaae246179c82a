"""Dead reckoning for any chassis, with the covariance that its sources of error imply."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.settings import Section, setting

LEAST_VARIANCE, MOST_VARIANCE = 1e-9, 1e6
"""Filters take zero for perfect, and lose their precision on huge numbers."""
_BEND = 2 / 3  # for a heading error that grows evenly with the distance; 1/2 for a sudden one


@dataclass(frozen=True)
class OdometryModel(Section):
    """Where odometry gets its heading, and how wrong it may be. Errors are standard deviations."""

    steering_source: str = setting(
        "sensor",
        "Whether the steering joints report a measured angle or echo the command, or that is"
        " unknown, or the heading comes from the difference of the rear wheels."
        " If it is not stated, `robot.launch.py` does not count on a sensor",
        choices=("sensor", "command", "unknown", "rear_wheels"),
    )
    direction_source: str = setting(
        "sensor",
        "Whether the wheels' sensors tell forward from reverse, or count up both ways,"
        " so that the direction comes from the command",
        choices=("sensor", "command"),
    )
    radius_mismatch: float = setting(
        0.0, "Right rear radius less the left, as a share of their mean", "", -0.2, 0.2
    )
    effective_track: float = setting(
        0.3,
        "The rear track as the wheels' difference shows it",
        "m",
        0.03,
        4,
        scales_with="rear_track",
    )
    radius_error: float = setting(
        0.01, "Systematic error of the wheel radius, as a share", "", 0, 0.2
    )
    steering_error: float = setting(0.003, "Systematic error of the steering angle", "rad", 0, 0.2)
    wheel_noise: float = setting(0.005, "Random error of distance, over one metre", "m", 0, 0.5)
    steering_noise: float = setting(
        0.002, "Random error of the steering angle, averaged over one metre", "rad", 0, 0.5
    )
    stiffness_error: float = setting(
        0.1, "Systematic error of a stated cornering stiffness, as a share", "", 0, 1
    )
    use_gyro: bool = setting(True, "Whether the IMU's gyro, if there is one, corrects the heading")
    gyro_scale_error: float = setting(
        0.01, "Systematic error of the gyro's scale, as a share", "", 0, 0.2
    )
    gyro_drift: float = setting(
        1e-4, "Random change of the gyro's bias, over one second", "rad/s", 0, 0.1
    )
    slip_speed: float = setting(
        0.1, "Disagreement with the IMU in speed that counts as slip", "m/s", 0.01, 100
    )
    slip_yaw_rate: float = setting(
        0.08, "Disagreement with the IMU in yaw rate that counts as slip", "rad/s", 0.01, 20
    )

    @property
    def steers_by_command(self) -> bool:
        """Whether odometry takes the calibrated command, which needs no sensor."""
        return self.steering_source in ("command", "unknown")

    @property
    def may_measure_steering(self) -> bool:
        """Whether the steering joints could show that the steering is stuck."""
        return self.steering_source in ("sensor", "unknown")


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
