"""Figures from a stretch of a log, by the true pose and the measured joints alone."""

import math

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.limits import GRAVITY
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import (
    distance,
    measured_steering,
    moves,
    odometry_errors,
    poses,
    travel,
)

_RISE = (0.2, 0.8)  # of a step
_LEAST_STEP = 0.01  # rad


def steps(log: RunLog) -> NDArray[np.float64]:
    """How far the car rolled between rows, negative in reverse."""
    return moves(poses(log)).real


def speed(log: RunLog) -> float:
    return float(steps(log).sum() / np.ptp(log["time"]))


def radius(log: RunLog) -> float:
    """Positive when the centre is on the left."""
    return float(steps(log).sum() / (log["yaw"][-1] - log["yaw"][0]))


def understeer(car: Vehicle, slow: RunLog, fast: RunLog) -> float:
    """The U of R tan δ = L + U v² / g, from two steady turns. A wrong L does not change it."""
    first, second = (radius(e) * np.tan(measured_steering(car, e)).mean() for e in (slow, fast))
    return _for_each_g(second - first, slow, fast)


def rear_slip(slow: RunLog, fast: RunLog) -> float:
    """The rear slip angle for each g. The turning centre moves forward by that times v² / g."""
    first, second = (-moves(poses(e)).imag.sum() / np.float64(veer(e)) for e in (slow, fast))
    return _for_each_g(second - first, slow, fast)


def _for_each_g(change: np.float64, slow: RunLog, fast: RunLog) -> float:
    return float(change * GRAVITY / (speed(fast) ** 2 - speed(slow) ** 2))


def veer(log: RunLog) -> float:
    """How far the heading has changed."""
    return float(log["yaw"][-1] - log["yaw"][0])


def heading_swing(log: RunLog) -> float:
    """From the first heading to the one farthest from it."""
    turned = log["yaw"] - log["yaw"][0]
    return float(turned[abs(turned).argmax()])


def gap(log: RunLog) -> float:
    """From where the stretch began to where it ended."""
    return float(abs(travel(poses(log))[-1]))


def left_wheel(log: RunLog) -> float:
    return float(np.median(log["left_steering"]))


def right_wheel(log: RunLog) -> float:
    return float(np.median(log["right_steering"]))


def odometry_drift(log: RunLog) -> float:
    """Odometry's worst error, as a share of the distance."""
    return float(odometry_errors(log).max() / distance(log))


def steering_change(log: RunLog) -> float:
    """The farthest that either front wheel moved."""
    return float(np.ptp([log["left_steering"], log["right_steering"]], axis=1).max())


def response_time(log: RunLog) -> float:
    """The mean time that the parts of a step took to arrive: the area above its response."""
    remaining = 1 - _step_response(log)
    return float(np.diff(log["time"]) @ (remaining[1:] + remaining[:-1]) / 2)


def step_rate(log: RunLog) -> float:
    """The share of a step that is made in a second, during its rise."""
    early, late = np.interp(_RISE, np.maximum.accumulate(_step_response(log)), log["time"])
    return float(np.ptp(_RISE) / (late - early)) if late > early else math.nan


def _step_response(log: RunLog) -> NDArray[np.float64]:
    """From 0 to 1, for a step to the left. If the wheels made no such step, it is NaN."""
    angle = log["left_steering"] + log["right_steering"]
    step = angle[-1] - angle[0]
    response: NDArray[np.float64] = (angle - angle[0]) / (step if step > _LEAST_STEP else math.nan)
    return response
