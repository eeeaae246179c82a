"""Trajectory optimisation: a smooth path from the car to the goal, near the planner's path.

It minimises the squared distance from the planner's poses, the squared change of curvature and the
squared shortfall of clearance, under the bicycle model and the turning limit. Cusps may move.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.navigation.obstacle_map import ObstacleMap
from ackermann_kinematics.navigation.route import Stretch
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.tracking.curve import FEWEST_STEPS, SPACING
from ackermann_kinematics.tracking.interior_point import (
    HEADING,
    NEXT,
    RIGID,
    STEP,
    Terms,
    X,
    Y,
    minimise,
    rolling,
)
from ackermann_kinematics.tracking.polyline import Array

_LOCK_FRACTION = 0.92  # of full lock's curvature; the rest is for the tracker's corrections
_MAX_ITERATIONS = 60
_SHORTEST_STRETCH = 0.02  # turning radii
_CLOSEST = 0.25  # margins; the weight of a smaller gap grows no more
_MERGE = 8.0  # turning radii, for a gap of one
_COMFORTABLE = 0.3  # turning radii of clearance

# Weights, against 1 for a point's distance from the planner's.
_GOAL = 1e6
_EVEN_STEPS, _STRICTLY_EVEN = 1e3, 1e7
_GENTLE_STEERING = 6.0
_STEERING_AT_REST = 0.1
_PRESENT_STEERING = 1e3
_ROOM = 3.0
_MARGIN = 300.0
_DAMPING = 1.0
# The hinge losses could switch on and off for ever. A growing damping prevents that.
_DAMPING_GROWTH = 1.6
_FREE_ITERATIONS = 15


def optimise(
    car: Car,
    stretches: list[Stretch],
    ends: tuple[Pose, Pose],
    curvature: float | None,
    obstacles: ObstacleMap,
    margin: float,
    even: bool = False,
) -> list[Stretch]:
    """The optimised stretches between the two `ends`. They stop short of an unreachable goal.

    `curvature` is the car's present one in 1/m, or None for a car at rest. `even` keeps the knots
    equally spaced. Without it, they may move apart and so step over a small obstacle.
    """
    radius = car.turning_radius / _LOCK_FRACTION
    origin, unit = np.array([*ends[0][:2], 0]), np.array([radius, radius, 1])
    lengths = np.maximum([each.length / radius for each in stretches], _SHORTEST_STRETCH)
    counts = np.maximum(FEWEST_STEPS, np.ceil(lengths / SPACING)).astype(int)
    pieces = [each.resampled(count) for each, count in zip(stretches, counts, strict=True)]
    given = (np.concatenate([*(each[:-1] for each in pieces), pieces[-1][-1:]]) - origin) / unit
    given[:, HEADING] = np.unwrap(given[:, HEADING])
    steps = np.repeat(lengths / counts, counts)
    directions = np.repeat([float(each.direction) for each in stretches], counts)
    guess = np.column_stack([given, np.append(steps, steps[-1])])

    gap = math.dist(ends[0][:2], stretches[0].poses[0, :2])
    for index, end in zip((0, -1), ends, strict=True):
        yaw = given[index, HEADING] + wrapped(end.yaw - given[index, HEADING])
        given[index] = ((end.x, end.y, yaw) - origin) / unit
    staying = np.tile([1.0, 1.0, 0.0], (len(given), 1))
    if curvature is not None:
        # A moving car merges onto the path, over a length that grows with the gap.
        merge = _MERGE * math.sqrt(gap / radius + SPACING**2)
        staying[1:] *= np.minimum(1, np.cumsum(steps) / merge)[:, None] ** 4
    staying[0], staying[-1] = RIGID, _GOAL
    cusps = np.diff(directions) != 0
    gentle = np.where(cusps, _STEERING_AT_REST, _GENTLE_STEERING * SPACING / steps[1:])
    evenly = np.append(~cusps, 1) * (_STRICTLY_EVEN if even else _EVEN_STEPS)
    iterations = itertools.count()

    def costs(unknowns: Array) -> Iterator[Terms]:
        yield from rolling(unknowns, directions)
        for axis in (X, Y, HEADING):
            yield Terms(staying[:, axis], unknowns[:, axis] - given[:, axis], {axis: 1.0})
        yield from _steering(unknowns, directions, gentle, curvature and curvature * radius)
        evenness = np.diff(unknowns[:, STEP])
        yield Terms(evenly, evenness, {STEP: -1.0, NEXT + STEP: 1.0})
        damping = _DAMPING * _DAMPING_GROWTH ** max(0, next(iterations) - _FREE_ITERATIONS)
        for unknown in (X, Y, HEADING, STEP):
            yield Terms(damping, np.zeros(len(given)), {unknown: 1.0})
        yield from _clearance(obstacles, unknowns[:, :STEP] * unit + origin, radius, margin)

    poses = minimise(guess, costs, _MAX_ITERATIONS)[:, :STEP] * unit + origin
    spans = itertools.pairwise([0, *np.cumsum(counts)])
    return [
        Stretch(poses[first : last + 1], each.direction)
        for (first, last), each in zip(spans, stretches, strict=True)
    ]


def _steering(
    unknowns: Array, directions: Array, weights: Array, first: float | None
) -> Iterator[Terms]:
    """The change of κ = Δθ / h from each step to the next, and from `first` to the first."""
    per_length = directions / unknowns[:-1, STEP]
    curvatures = np.diff(unknowns[:, HEADING]) * per_length
    by_step = -curvatures / unknowns[:-1, STEP]
    before, after = per_length[:-1], per_length[1:]
    slopes = {
        HEADING: before,
        NEXT + HEADING: -before - after,
        2 * NEXT + HEADING: after,
        STEP: -by_step[:-1],
        NEXT + STEP: by_step[1:],
    }
    yield Terms(weights, np.diff(curvatures), slopes)
    if first is not None:
        slopes = {HEADING: -before[:1], NEXT + HEADING: before[:1], STEP: by_step[:1]}
        yield Terms(_PRESENT_STEERING, curvatures[:1] - first, slopes)


def _clearance(
    obstacles: ObstacleMap, poses: Array, radius: float, margin: float
) -> Iterator[Terms]:
    """Two hinge losses for each probe: a weak one for comfort, and a strong one for the margin."""
    comfortable = max(_COMFORTABLE * radius, 2 * margin)
    distances, (by_x, by_y, by_yaw) = obstacles.gaps(poses, comfortable)
    # The weight grows as the gap closes, so that one small gap outweighs many larger ones.
    strong = _MARGIN * (distances < margin) / np.maximum(distances / margin, _CLOSEST) ** 3
    # The sum of two quadratics is one quadratic, about their weighted mean.
    wanted = (_ROOM * comfortable + strong * margin) / (_ROOM + strong)
    for probe in np.flatnonzero((distances < comfortable).any(axis=1)):
        slopes = {X: by_x[probe], Y: by_y[probe], HEADING: by_yaw[probe] / radius}
        yield Terms(_ROOM + strong[probe], (distances[probe] - wanted[probe]) / radius, slopes)
