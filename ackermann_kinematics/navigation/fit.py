"""Fitting turns a planner's path into a plan that the car can drive exactly to the goal."""

import math
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.navigation import route
from ackermann_kinematics.navigation.obstacle_map import ObstacleMap
from ackermann_kinematics.navigation.optimiser import optimise
from ackermann_kinematics.navigation.route import Stretch
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.navigation.speed_zones import SpeedZones
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.curve import resampled
from ackermann_kinematics.tracking.plan import Plan
from ackermann_kinematics.tracking.polyline import Array, courses, curvatures, format_point
from ackermann_kinematics.tracking.segment import Segment
from ackermann_kinematics.tracking.speeds import creeping_speed

# In turning radii.
_NEEDLESS_SHUNT = 0.2
_SHUNTS = (0.4, 0.15)

_MAX_SLIP = 0.01  # rad between a pose's yaw and the direction of the path
_MAX_CHECKS = 10  # of the clearance, from one point of a plan to the next
_EXACT = 0.15  # of the goal's tolerances; the rest is for the tracker
_OF_ENDS = 0.8  # of the clearance at the start and the goal: enough on the way between them
# In margins. Clearance is measured to a cell's centre, but the obstacle stop sees its face.
_AIM = 2.5
_SHORTCUT = 2.2


class FittedPlan(NamedTuple):
    plan: Plan
    clearance: float
    """The minimum clearance along the plan, in m. It is at most the margin."""
    obstacles: ObstacleMap
    """The obstacles that were known when the plan was fitted."""


def fit_plan(
    car: Car,
    settings: Navigation,
    obstacles: ObstacleMap,
    poses: Array,
    start: Pose,
    speed: float = 0.0,
    curvature: float = 0.0,
    zones: SpeedZones | None = None,
) -> FittedPlan:
    """The first variant of the path that a car with this speed and curvature can drive.

    The goal is the last of the `poses`. If no variant ends exactly on it, the result is the one
    that ends nearest, within the tolerances. If there is none, it raises `AckermannError`.
    """
    goal, margin = Pose(*poses[-1]), settings.margin
    # A car may start or end nearer to a wall than it should pass one.
    at_ends = _OF_ENDS * obstacles.clearances(np.array([start, goal]), 2 * _AIM * margin).min()
    given = route.stretches_of(route.starting_beside(poses, start))
    problem = (
        f"the car cannot turn from {format_point(*start[:2])} onto the path and end on its goal"
    )
    nearest, least_error = None, 1.0
    variants = list(_variants(car, given, speed))
    # Even knots give slower paths, so they are the last resort.
    attempts = [*zip(variants, repeat(False)), *zip(variants[:2], repeat(True))]
    if not speed and _must_back_away(car, obstacles, start, given[0].direction):
        attempts.insert(0, (route.with_shunt_at_start(given, car.footprint.radius / 2), True))
    for variant, even in attempts:
        if even and nearest:
            break
        moving = curvature if speed else None
        stretches = optimise(car, variant, (start, goal), moving, obstacles, _AIM * margin, even)
        error = settings.relative_error(Pose(*stretches[-1].poses[-1]), goal)
        if not error < least_error or not all(_drivable(car, each) for each in stretches):
            continue
        # The optimiser may pull its knots far apart, so check the curve that will be driven.
        plan = _plan(car, settings, stretches, zones)
        driven = np.concatenate([_swept(car, each, margin) for each in plan.segments])
        # Leaving out a shunt is not worth less clearance.
        least = min(at_ends, margin if len(variant) >= len(given) else _SHORTCUT * margin)
        clearances = obstacles.clearances(driven, _SHORTCUT * margin)
        if clearances.min() < max(least, 0):
            problem = f"the car does not fit at {format_point(*driven[clearances.argmin(), :2])}"
            continue
        nearest, least_error = FittedPlan(plan, min(margin, clearances.min()), obstacles), error
        if error <= _EXACT:
            break
    if nearest is None:
        raise AckermannError(problem)
    return nearest


def _must_back_away(car: Car, obstacles: ObstacleMap, start: Pose, direction: int) -> bool:
    """Whether a move in this direction nears an obstacle that is already at the margin.

    The obstacle stop refuses such a move, so the same path would fail again and again.
    """
    if min(car.limits.top_speed(way) for way in (1, -1)) < creeping_speed(car):
        return False
    moved = start.advanced(direction * car.margin, 0.0, 0.0)
    here, there = obstacles.clearances(np.array([start, moved]), 2 * car.margin)
    return bool(there < min(car.margin, here - car.margin / 10))


def _variants(car: Car, given: list[Stretch], speed: float) -> Iterator[list[Stretch]]:
    """The paths to try, quickest first: without short shunts, unchanged, and with one more."""
    radius = car.turning_radius
    variants = [given]
    if 0 < len(fewer := route.without_short(given, _NEEDLESS_SHUNT * radius)) < len(given):
        variants.insert(0, fewer)
    onward = given[-1].direction
    for length in _SHUNTS:
        variants += [
            route.with_shunt_at_end(given, length * radius, way) for way in (onward, -onward)
        ]
    if car.footprint.radius > radius:
        # In a narrow place, a long nose or tail leaves no room to steer until the car backs out.
        variants += [route.with_shunt_at_end(given, car.footprint.radius, way) for way in (-1, 1)]
    for variant in variants:
        slowest = min(car.limits.top_speed(each.direction) for each in variant)
        if slowest >= creeping_speed(car) and variant[0].direction * speed >= 0:
            yield variant


def _drivable(car: Car, stretch: Stretch) -> bool:
    """Whether the stretch needs no more than full lock, and the car faces along it."""
    points, yaws = stretch.poses[:, :2], stretch.poses[:, 2]
    slips = courses(points) - (yaws[:-1] + yaws[1:]) / 2
    aligned = stretch.direction * np.cos(slips) > math.cos(_MAX_SLIP)
    return bool(aligned.all() and np.abs(curvatures(points)).max() * car.turning_radius <= 1)


def _plan(
    car: Car, settings: Navigation, stretches: list[Stretch], zones: SpeedZones | None
) -> Plan:
    radius, segments = car.turning_radius, []
    for poses, direction in stretches:
        segment = Segment(resampled(poses[:, :2], radius), direction, car, settings.speed)
        if zones:
            speeds = np.minimum(settings.speed, zones.limits_along(car, segment))
            segment = Segment(segment.points, direction, car, speeds)
        segments.append(segment)
    return Plan(np.concatenate([each.poses[:, :2] for each in stretches]), segments, radius, [], 0)


def _swept(car: Car, segment: Segment, spacing: float) -> Array:
    """Poses along the segment, between which no corner of the car moves more than `spacing`."""
    corner_speed = 1 + car.footprint.radius / car.turning_radius
    between = min(_MAX_CHECKS, math.ceil(segment.step * corner_speed / spacing))
    stretch = Stretch(segment.poses_from(0.0), segment.direction)
    stretch.poses[:, 2] = np.unwrap(stretch.poses[:, 2])
    return stretch.resampled(between * (len(segment.points) - 1))
