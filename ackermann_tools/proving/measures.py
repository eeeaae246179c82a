"""Measures quantities in an interval of a log, from the true pose and the measured joints alone."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.axles import Wheel
from ackermann_kinematics.limits import GRAVITY
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import (
    at_ruling_point,
    distance,
    measured_steering,
    moves,
    odometry_errors,
    poses,
    travel,
    wheel_angles,
)

_RISE = (0.2, 0.8)  # of a step
_MIN_STEP = 0.01  # rad


def steps(log: RunLog) -> NDArray[np.float64]:
    """Return how far the car rolled between rows, in m. It is negative in reverse."""
    return moves(poses(log)).real


def speed(log: RunLog) -> float:
    return float(steps(log).sum() / np.ptp(log["time"]))


def ruling_distance(car: Vehicle, log: RunLog) -> float:
    """Return how far the point to which the limits apply has moved, in m."""
    return distance(at_ruling_point(car, log))


def ruling_speed(car: Vehicle, log: RunLog) -> float:
    return ruling_distance(car, log) / float(np.ptp(log["time"]))


def ruling_acceleration(car: Vehicle, log: RunLog) -> float:
    """Return that point's acceleration in m/s², from a parabola through the distance."""
    places = travel(poses(at_ruling_point(car, log)))
    return 2 * float(np.polyfit(log["time"][1:], abs(np.diff(places)).cumsum(), 2)[0])


def yaw_rate(log: RunLog) -> float:
    return veer(log) / float(np.ptp(log["time"]))


def radius(log: RunLog) -> float:
    """Return the radius of the turn in m. It is positive if the centre is on the left."""
    return float(steps(log).sum() / (log["yaw"][-1] - log["yaw"][0]))


def understeer(car: Vehicle, slow: RunLog, fast: RunLog) -> float:
    """Return U in R (tan δf - tan δr) = L + U v² / g. Two steady turns give it without L."""
    first, second = (radius(e) * np.tan(measured_steering(car, e)).mean() for e in (slow, fast))
    both_axles = car.geometry.wheelbase / car.geometry.effective_wheelbase
    return _per_g(both_axles * (second - first), slow, fast)


def rear_slip(car: Vehicle, slow: RunLog, fast: RunLog) -> float:
    """Return the rear slip angle per g, in rad.

    The turning centre moves forward by v² / g times the slip at the base frame. That slip lies
    between the slips of the two axles.
    """
    first, second = (-moves(poses(e)).imag.sum() / np.float64(veer(e)) for e in (slow, fast))
    behind = -car.geometry.rear.x / car.geometry.wheelbase
    return _per_g(second - first, slow, fast) - behind * understeer(car, slow, fast)


def _per_g(change: np.float64, slow: RunLog, fast: RunLog) -> float:
    return float(change * GRAVITY / (speed(fast) ** 2 - speed(slow) ** 2))


def veer(log: RunLog) -> float:
    """Return the change of heading, in rad."""
    return float(log["yaw"][-1] - log["yaw"][0])


def heading_swing(log: RunLog) -> float:
    """Return the largest change from the first heading, in rad."""
    turned = log["yaw"] - log["yaw"][0]
    return float(turned[abs(turned).argmax()])


def gap(log: RunLog) -> float:
    """Return the distance from the start of the interval to its end, in m."""
    return float(abs(travel(poses(log))[-1]))


def wheel_angle(car: Vehicle, wheel: Wheel, log: RunLog) -> float:
    return float(np.median(wheel_angles(car, log)[wheel]))


def centre_miss(car: Vehicle, log: RunLog) -> float:
    return centre_miss_of({it: wheel_angle(car, it, log) for it in car.geometry.steered_wheels})


def centre_miss_of(angles: Mapping[Wheel, float]) -> float:
    """Return the largest angle by which a wheel's axle misses the common turning centre.

    That centre is beside the base frame, so the axle of an unsteered wheel always points at it.
    """
    curvature = np.mean([np.tan(at) / (it.x + it.y * np.tan(at)) for it, at in angles.items()])
    return max(abs(at - it.angle(float(curvature))) for it, at in angles.items())


def odometry_drift(car: Vehicle, log: RunLog) -> float:
    """Return odometry's largest error as a fraction of the distance, both at the ruling point."""
    moved = at_ruling_point(car, log)
    return float(odometry_errors(moved).max() / distance(moved))


def steering_change(car: Vehicle, log: RunLog) -> float:
    """Return the largest angle by which any steered wheel moved, in rad."""
    return float(np.ptp([*wheel_angles(car, log).values()], axis=1).max())


def response_time(car: Vehicle, log: RunLog) -> float:
    """Return the mean delay of the step response in s, which is the area above its curve."""
    remaining = 1 - _step_response(car, log)
    return float(np.diff(log["time"]) @ (remaining[1:] + remaining[:-1]) / 2)


def step_rate(car: Vehicle, log: RunLog) -> float:
    """Return the fraction of a step that is made per second, during its rise."""
    early, late = np.interp(_RISE, np.maximum.accumulate(_step_response(car, log)), log["time"])
    return float(np.ptp(_RISE) / (late - early)) if late > early else math.nan


def _step_response(car: Vehicle, log: RunLog) -> NDArray[np.float64]:
    """Return the response to a step to the left, from 0 to 1.

    It is NaN if there was no such step.
    """
    angle = measured_steering(car, log)
    step = angle[-1] - angle[0]
    response: NDArray[np.float64] = (angle - angle[0]) / (step if step > _MIN_STEP else math.nan)
    return response
