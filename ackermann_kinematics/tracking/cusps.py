"""Finds where a path reverses. An unclear reversal is ignored if short, and otherwise refused."""

import itertools
import math

import numpy as np
from scipy.ndimage import minimum_filter1d

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.courses import angle_between, likely_courses
from ackermann_kinematics.tracking.polyline import (
    Array,
    Indices,
    chords,
    chords_around,
    courses,
    format_point,
    stations,
)
from ackermann_kinematics.tracking.steps import CERTAIN, Steps

_CUSP = math.radians(140)  # A sharper turn than this is a change of direction.
_CUSP_AT_A_HALT = math.radians(106)  # A car cannot turn while it is at rest.
_CORNER = math.radians(125)  # Someone who walks a path may stop and turn by this much.
# Within one turning radius of driving, where full lock turns the car by 57°.
_SHARPEST_TURN, _SHARPEST_TURN_AT_A_CUSP = math.radians(130), math.radians(75)
_OVER_LOCK = 1.2  # The recorded car may turn more tightly than this one.

# The weight that makes a leg clear. It is higher at an end of the path, where noise needs only one
# cusp to make a leg. It is lower in a three-point turn, since noise does not turn a car around.
_CLEAR, _CLEAR_AT_AN_END, _CLEAR_IN_A_TURN = 18.0, 36.0, 4.0

# In turning radii.
_SHORT = 0.75  # A leg that is not clear is noise up to this length.
_LONG = 2.0  # A longer leg is not part of a three-point turn.
_SIDEWAYS = 0.45  # More movement across the car's axis than this may be a leg of its own.
_COARSE = 0.35  # Longer steps than this cannot show a three-point turn.


def find_cusps(steps: Steps, radius: float) -> tuple[Array, Indices]:
    """The direction of travel at each step, and the first step of each leg."""
    line, weights = steps.points[steps.ends], steps.weights.copy()
    measured, driven = courses(line), steps.driven
    free_turns = _OVER_LOCK * steps.directness[1:-1] * (driven[:-1] + driven[1:]) / (2 * radius)
    sharpest = np.where(steps.halting[:-1] | steps.halting[1:], _CUSP_AT_A_HALT, _CUSP)
    while True:
        exact = weights.min() == CERTAIN
        course = measured if exact else likely_courses(measured, weights, free_turns, sharpest)
        firsts = np.flatnonzero(np.append(True, angle_between(course[1:], course[:-1]) > sharpest))
        along = np.cos(course - measured)
        evidence = np.add.reduceat(weights * along * np.abs(along), firsts)
        clarity = evidence / _least_weights(line, firsts, radius)
        if len(firsts) == 1 or clarity.min() >= 1:
            break
        # A weak leg may become clear once it is joined with what lies beyond a weaker one.
        weakest = (clarity < 1) & (clarity == minimum_filter1d(clarity, 3))
        for first, end in zip(
            firsts[weakest], np.append(firsts[1:], len(course))[weakest], strict=True
        ):
            if math.dist(line[first], line[end]) > _SHORT * radius or not weights[first:end].any():
                raise _unclear(line[first or end])
            weights[first:end] = 0
    if steps.recorded:
        _check_cusps(steps, course, firsts, radius)
    return course, firsts


def _least_weights(line: Array, firsts: Indices, radius: float) -> Array:
    behind, ahead = chords_around(line, 1.5 * radius)
    turned_round = (behind[firsts[1:-1]] * ahead[firsts[2:]].conj()).real < 0
    between = np.where(turned_round, _CLEAR_IN_A_TURN, _CLEAR)
    return np.concatenate([[_CLEAR_AT_AN_END], between, [_CLEAR_AT_AN_END]])[: len(firsts)]


def _check_cusps(steps: Steps, course: Array, firsts: Indices, radius: float) -> None:
    """Refuse a cusp that may be a corner or a whole three-point turn, and a turn that hides one."""
    line = steps.points[steps.ends]
    lengths, along = chords(line), stations(line)
    # The car's own axis, which does not swing round at a cusp.
    axis = np.unwrap(course + math.pi * np.searchsorted(firsts, np.arange(len(course)), "right"))
    sideways = np.cumsum(lengths * np.sin(axis - courses(line)))
    driven = np.cumsum(steps.driven)
    before, after = (np.interp(driven + way * radius / 2, driven, axis) for way in (-1, 1))
    turning = np.abs(after - before)
    if (hidden := turning * steps.halting).max() > _SHARPEST_TURN:
        raise _unclear(line[hidden.argmax()])

    behind, ahead = chords_around(line, 0.75 * radius)
    long = [np.hypot(*np.ptp(leg, axis=0)) > _LONG * radius for leg in np.split(line, firsts[1:])]
    for first, lengthy in zip(firsts[1:], itertools.pairwise(long), strict=True):
        beside, turned = [first - 1, first], angle_between(course[first - 1], course[first])
        if not steps.vague[beside].any():
            doubtful = max(turned, abs(np.angle(ahead[first] * behind[first].conj()))) < _CORNER
        elif all(lengthy):  # If this one is wrong, all that follows is driven in the wrong gear.
            near = np.abs(along[1:] - along[first]) < _LONG * radius
            doubtful = (
                lengths[beside].max() > radius
                or steps.shortest > radius / 4
                or turned < _CORNER
                or turning[near].max() > _SHARPEST_TURN_AT_A_CUSP
                or np.ptp(sideways[near]) > _SIDEWAYS * radius
            )
        else:
            doubtful = lengths[beside].max() > _LONG * radius
        if doubtful or steps.shortest > _COARSE * radius:
            raise _unclear(line[first])


def _unclear(place: Array) -> AckermannError:
    return AckermannError(
        f"near {format_point(*place)}, noise or a gap hides whether the car reversed;"
        " delete the stray points there, or record the path again"
    )
