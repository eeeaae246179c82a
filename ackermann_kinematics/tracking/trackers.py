"""Steering laws. Each sees the car as if it drove forward, so reversing needs no law of its own."""

import math
from collections.abc import Callable
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.segment import Place, Segment
from ackermann_kinematics.tracking.settings import Tracking

_SETTLING_WHEELBASES = 0.8
_SETTLING_DELAYS = 5.0
_STEEPEST_APPROACH = 0.7  # rad
_STANLEY_SOFTENING = 0.5  # m/s; keeps its gain finite at a standstill
_GOAL_ITERATIONS = 4


class Situation(NamedTuple):
    """A tracker's input, as seen in the direction of travel: in reverse, the tail leads."""

    time: float
    segment: Segment
    place: Place
    pose: Pose
    speed: float
    curvature: float
    """That of the car's present arc."""
    curvature_bias: float
    """The part of that which does not come from the steering."""
    latency: float = 0.0
    """How much later than usual commands act, because ticks are missed."""


Tracker = Callable[[Car, Tracking, Situation], float]
"""Gives the steering angle δ. To keep state, give the follower a class of such objects."""


def predictive(car: Car, _: Tracking, now: Situation) -> float:
    """Steer for where the car will be once the steering has answered.

    There, κ = κ_path − (2/λ)·(heading error + offset / 2λ), which takes an error out over a
    distance λ without overshoot. λ grows with the lag, and with the error where the rate limit
    would not let the steering take it out sooner.
    """
    delay = car.steering.lag + car.calibration.steering_delay + car.tick / 2 + now.latency
    ahead = now.speed * delay
    # The commands that are under way will change the car's curvature as the path's changes.
    here, midway = (now.segment.curvature_at(now.place.station + each) for each in (0, ahead / 2))
    pose = now.pose.advanced(ahead, 0.0, ahead * (now.curvature + midway - here))
    station, offset, heading_error = now.segment.locate(pose, now.place.station + ahead)

    wheelbase = car.geometry.wheelbase
    sluggishness = now.speed * wheelbase / car.steering.max_rate  # m²: 1 / the most dκ/ds
    settling = max(
        _SETTLING_WHEELBASES * wheelbase,
        _SETTLING_DELAYS * ahead,
        math.pow(4 * abs(offset) * sluggishness, 1 / 3),
        math.sqrt(2 * abs(heading_error) * sluggishness),
        math.sqrt(abs(offset) * car.turning_radius),
    )
    approach = clamp(offset / (2 * settling), _STEEPEST_APPROACH)
    correction = 2 * (heading_error + approach) / settling
    curvature = now.segment.curvature_at(station) - correction
    return car.geometry.steering_for(curvature - now.curvature_bias)


def pure_pursuit(car: Car, tracking: Tracking, now: Situation) -> float:
    """δ = atan(2 L sin α / Ld): the arc to the point of the path that is Ld from the rear axle."""
    reach = tracking.look_ahead + tracking.look_ahead_time * now.speed
    along = reach
    for _ in range(_GOAL_ITERATIONS):
        goal = now.segment.pose_at(now.place.station + along).seen_from(now.pose)
        distance = math.hypot(goal.x, goal.y)
        along = min(max(reach / 2, along + reach - distance), 1.5 * reach)
    return math.atan2(2 * car.geometry.wheelbase * goal.y, distance**2)


def stanley(car: Car, tracking: Tracking, now: Situation) -> float:
    """δ = −heading error − atan(k · offset / v), of the front axle. The rear axle cuts corners."""
    wheelbase = car.geometry.wheelbase
    axle = now.pose.advanced(wheelbase, 0.0, 0.0)
    front = now.segment.locate(axle, now.place.station + wheelbase)
    approach = math.atan2(tracking.stanley_gain * front.offset, now.speed + _STANLEY_SOFTENING)
    return -front.heading_error - approach


DEFAULT_TRACKER = "predictive"
TRACKERS: dict[str, Tracker] = {each.__name__: each for each in (predictive, pure_pursuit, stanley)}
