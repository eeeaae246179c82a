"""An interior-point solver for the least-squares nearest curve whose curvature is within a limit.

Each point gets a heading θ and a step h to the next point. In those the turning limit is linear,
|Δθ| ≤ h / radius, however sharp the corner. The squared distance to the given points is minimised
under it by primal-dual Gauss-Newton steps, each of them one banded Cholesky solve.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded
from scipy.ndimage import find_objects, gaussian_filter1d, label, maximum_filter1d

from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.tracking.curve import STEP
from ackermann_kinematics.tracking.polyline import Array, chords, curvatures, headings

# A point's unknowns, and the offset to those of the next point. Lengths are in turning radii.
_X, _Y, _HEADING, _STEP, _NEXT = range(5)

_REACH = round(6 / STEP)  # points that may move, either side of a tight place
_KINK = 0.02  # rad or turning radii; a start that is less far off is left to the tracker

# Weights, against 1 for a point's distance from where it was.
_RIGID = 1e8
_GOAL = 1e3
_EVEN_STEPS = 10.0
_GENTLE_STEERING = 3.0
_DAMPING = 0.3

_MOST_ITERATIONS = 150
_LARGEST_TURN = 0.4  # rad in one iteration, for the linearisation to hold
_TOLERANCE = 1e-3  # on the largest change of an unknown
_CENTRING = 0.3  # σ: the barrier parameter is this share of the mean of slack × dual
_LEAST_BARRIER = 1e-7
_TO_BOUNDARY = 0.99  # τ of the fraction-to-boundary rule


class _Terms(NamedTuple):
    """Weighted least-squares terms, one for each point."""

    weight: Array | float
    residuals: Array
    slopes: Mapping[int, Array | float]
    """The Jacobian, by each unknown that they depend on, counted from the point's own x."""


def limit_curvature(curve: Array, radius: float, start: Pose | None = None) -> Array:
    """The curve, changed only around where it turns tighter than `radius` or misses `start`."""
    violating = np.abs(curvatures(curve)) * radius > 1
    tangents, points = headings(curve), curve.copy()
    if start:
        kink = wrapped(start.yaw - tangents[0])
        violating[0] |= max(abs(kink), np.hypot(*(curve[0] - start[:2])) / radius) > _KINK
        points[0], tangents[0] = start[:2], tangents[0] + kink
    result = curve.copy()
    for (window,) in find_objects(label(maximum_filter1d(violating, 2 * _REACH + 1))[0]):
        held = (bool(start or window.start), window.stop < len(curve))
        origin = points[window.start]
        nearest = _nearest((points[window] - origin) / radius, tangents[window], held)
        result[window] = origin + radius * nearest
    return result


def _nearest(given: Array, tangents: Array, held: tuple[bool, bool]) -> Array:
    """The nearest points with a curvature of at most 1. A held end keeps its heading."""
    step = float(chords(given).mean())
    guess = gaussian_filter1d(tangents, 0.5 / STEP, mode="nearest")
    unknowns = np.column_stack([given, guess, np.full(len(given), step)])
    slacks = np.full((3, len(given) - 1), step)
    duals = np.ones_like(slacks)
    slopes = (
        {_HEADING: 1.0, _NEXT + _HEADING: -1.0, _STEP: 1.0},
        {_HEADING: -1.0, _NEXT + _HEADING: 1.0, _STEP: 1.0},
        {_STEP: 1.0},
    )
    for _ in range(_MOST_ITERATIONS):
        barrier = max(_LEAST_BARRIER, _CENTRING * float((slacks * duals).mean()))
        residuals = _constraints(unknowns, step) - slacks - barrier / duals
        limits = map(_Terms, duals / slacks, residuals, slopes)
        change = _solve([*_costs(unknowns, given, tangents, held, step), *limits], len(given))

        slack_change = _constraints(unknowns + change, step) - slacks
        dual_change = (barrier - duals * slack_change) / slacks - duals
        turn = np.abs(change[:, _HEADING]).max()
        share = min(_step_length(slacks, slack_change), _LARGEST_TURN / max(turn, _LARGEST_TURN))
        unknowns += share * change
        slacks += share * slack_change
        duals += _step_length(duals, dual_change) * dual_change
        if barrier < 10 * _LEAST_BARRIER and np.abs(change).max() < _TOLERANCE:
            break
    return unknowns[:, :2]


def _constraints(unknowns: Array, step: float) -> Array:
    """The inequality constraints, each ≥ 0: h − Δθ, h + Δθ, and h less a quarter of the mean."""
    turn, steps = np.diff(unknowns[:, _HEADING]), unknowns[:-1, _STEP]
    return np.array([steps - turn, steps + turn, steps - step / 4])


def _step_length(positive: Array, change: Array) -> float:
    """The longest step along `change`, up to 1, that leaves every value positive."""
    return _TO_BOUNDARY / max(_TO_BOUNDARY, float((-change / positive).max()))


def _costs(
    unknowns: Array, given: Array, tangents: Array, held: tuple[bool, bool], step: float
) -> Iterator[_Terms]:
    heading, steps = unknowns[:, _HEADING], unknowns[:-1, _STEP]
    course = (heading[:-1] + heading[1:]) / 2
    cos, sin = np.cos(course), np.sin(course)
    staying, aiming = np.ones(len(given)), np.zeros(len(given))
    staying[[0, -1]] = np.where(held, _RIGID, _GOAL)
    aiming[[0, -1]] = np.where(held, _RIGID, 0)
    for axis, along, across in ((_X, cos, -sin), (_Y, sin, cos)):
        yield _Terms(staying, unknowns[:, axis] - given[:, axis], {axis: 1.0})
        swing = -steps * across / 2
        yield _Terms(
            _RIGID,
            np.diff(unknowns[:, axis]) - steps * along,
            {
                axis: -1.0,
                _NEXT + axis: 1.0,
                _STEP: -along,
                _HEADING: swing,
                _NEXT + _HEADING: swing,
            },
        )
    yield _Terms(aiming, heading - tangents, {_HEADING: 1.0})
    yield _Terms(_EVEN_STEPS, unknowns[:, _STEP] - step, {_STEP: 1.0})
    yield _Terms(
        _GENTLE_STEERING,
        np.diff(heading, 2),
        {_HEADING: 1.0, _NEXT + _HEADING: -2.0, 2 * _NEXT + _HEADING: 1.0},
    )
    yield _Terms(_DAMPING, np.zeros(len(given)), {_HEADING: 1.0})


def _solve(costs: list[_Terms], count: int) -> Array:
    """The Gauss-Newton step: the solution of JᵀWJ Δ = −JᵀWr."""
    band, gradient = np.zeros((2 * _NEXT + 1, _NEXT * count)), np.zeros(_NEXT * count)
    for weight, residuals, slopes in costs:
        for unknown, slope in slopes.items():
            columns = slice(unknown, unknown + _NEXT * len(residuals), _NEXT)
            gradient[columns] += weight * slope * residuals
            for other, other_slope in slopes.items():
                if other >= unknown:
                    band[other - unknown, columns] += weight * slope * other_slope
    change: Array = solveh_banded(band, -gradient, lower=True).reshape(count, _NEXT)
    return change
