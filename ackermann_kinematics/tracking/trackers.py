"""Steering laws. Each sees the car as if it drove forward, so reversing needs no law of its own."""

import math
from collections.abc import Callable

from ackermann_kinematics.car import Car
from ackermann_kinematics.tracking.predictive import predictive
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.tracking.situation import Situation

_STANLEY_SOFTENING = 0.5  # m/s; keeps its gain finite at a standstill
_GOAL_ITERATIONS = 4


Tracker = Callable[[Car, Tracking, Situation], float]
"""Gives the steering angle δ. To keep state, give the follower a class of such objects."""


def pure_pursuit(car: Car, tracking: Tracking, now: Situation) -> float:
    """δ = atan(2 L sin α / Ld): the arc to the point of the path that is Ld from the base frame."""
    reach = tracking.look_ahead + tracking.look_ahead_time * now.speed
    along = reach
    for _ in range(_GOAL_ITERATIONS):
        goal = now.segment.pose_at(now.place.station + along).seen_from(now.pose)
        distance = math.hypot(goal.x, goal.y)
        along = min(max(reach / 2, along + reach - distance), 1.5 * reach)
    return math.atan2(2 * car.geometry.effective_wheelbase * goal.y, distance**2)


def stanley(car: Car, tracking: Tracking, now: Situation) -> float:
    """δ = −heading error − atan(k · offset / v), at a point L ahead, so it cuts corners."""
    wheelbase = car.geometry.effective_wheelbase
    axle = now.pose.advanced(wheelbase, 0.0, 0.0)
    front = now.segment.locate(axle, now.place.station + wheelbase)
    approach = math.atan2(tracking.stanley_gain * front.offset, now.speed + _STANLEY_SOFTENING)
    return -front.heading_error - approach


DEFAULT_TRACKER = "predictive"
TRACKERS: dict[str, Tracker] = {each.__name__: each for each in (predictive, pure_pursuit, stanley)}
