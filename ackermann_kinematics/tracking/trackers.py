"""Pure pursuit and Stanley, and the table of all trackers.

A tracker is a steering law. It sees the car as if it drove forward, so one law also reverses.
"""

import math
from collections.abc import Callable

from ackermann_kinematics.car import Car
from ackermann_kinematics.tracking.predictive import predictive, recovery_distance
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.tracking.situation import Situation

# The parts of pure pursuit's automatic look-ahead.
_GAIN_AT_REST = 28.0  # rad of steering for each metre of offset; with more, noise slows the car
_LOOK_AHEAD_LAGS = 4.0  # With 3, it starts each turn on time. More leaves a margin for stability.
_GOAL_ITERATIONS = 4

_STANLEY_SOFTENING = 0.5  # m/s; it keeps the gain finite at rest
_STANLEY_YAW_DAMPING = 0.05  # rad of steering for each rad/s of error in the yaw rate

Tracker = Callable[[Car, Tracking, Situation], float]
"""A tracker returns the steering angle δ. To keep state, give the follower a class instead."""


def pure_pursuit(car: Car, tracking: Tracking, state: Situation) -> float:
    """δ = atan(2 L sin α / Ld) gives the arc to the point of the path that is Ld away.

    α is measured from the direction in which the base frame moves, which allows for its sideslip.
    """
    look_ahead = tracking.look_ahead or _automatic_look_ahead(car, state)
    look_ahead += tracking.look_ahead_time * state.speed
    origin = state.pose._replace(yaw=state.pose.yaw + _steady_sideslip(car, state))
    along = look_ahead
    for _ in range(_GOAL_ITERATIONS):
        goal = state.segment.pose_at(state.place.station + along).seen_from(origin)
        distance = math.hypot(goal.x, goal.y)
        along = min(max(look_ahead / 2, along + look_ahead - distance), 1.5 * look_ahead)
    return math.atan2(2 * car.geometry.effective_wheelbase * goal.y, distance**2)


def stanley(car: Car, tracking: Tracking, state: Situation) -> float:
    """δ = −ψ − atan(k e / v), from the front axle's heading error ψ and cross-track error e.

    The given path is that of the base frame. Both errors are therefore measured from the path that
    the front axle takes when the base frame is on it. That path is read as far ahead as the car
    drives while it responds. A term on the yaw rate damps the car at speed.
    """
    (station, offset, heading_error), speed = state.place, state.speed
    steering_for, curvature_at = car.geometry.steering_for, state.segment.curvature_at
    course_error = heading_error + _steady_sideslip(car, state)
    # The front axle's path makes this angle with the base frame's.
    angle = steering_for(curvature_at(station))
    swing = car.geometry.effective_wheelbase * (math.sin(course_error - angle) + math.sin(angle))
    front_offset = offset * math.cos(angle) + swing

    preview = speed * (_steering_lag(car, state) + _tyre_lag(car, state))
    front_heading_error = course_error - steering_for(curvature_at(station + preview))
    approach = math.atan2(tracking.stanley_gain * front_offset, speed + _STANLEY_SOFTENING)
    damping = _STANLEY_YAW_DAMPING * speed * (state.curvature - curvature_at(station))
    return -front_heading_error - approach - damping


def _automatic_look_ahead(car: Car, state: Situation) -> float:
    """A short look-ahead cuts curves less. This one is just long enough not to oscillate, in m."""
    lag = _LOOK_AHEAD_LAGS * _steering_lag(car, state) + _tyre_lag(car, state)
    widening = car.vehicle_model.widening(state.segment.direction * state.speed)
    course_error = state.place.heading_error + _steady_sideslip(car, state)
    return max(
        math.sqrt(2 * car.geometry.effective_wheelbase / _GAIN_AT_REST) + lag * state.speed,
        recovery_distance(car, state.speed, widening, state.place.offset, course_error),
    )


def _steering_lag(car: Car, state: Situation) -> float:
    """The time from a command until the wheels reach its angle, in s."""
    return car.steering.lag + car.calibration.steering_delay + car.tick / 2 + state.latency


def _tyre_lag(car: Car, state: Situation) -> float:
    """The time in which the tyres of the vehicle file build up their force, in s."""
    return sum(car.vehicle_model.lags(state.segment.direction * state.speed))


def _steady_sideslip(car: Car, state: Situation) -> float:
    """The base frame's sideslip in a steady turn with the path's curvature, in rad."""
    lag = car.vehicle_model.base_lag(state.segment.direction * state.speed)
    return -lag * state.speed * state.segment.curvature_at(state.place.station)


DEFAULT_TRACKER = "predictive"
TRACKERS: dict[str, Tracker] = {each.__name__: each for each in (predictive, pure_pursuit, stanley)}
