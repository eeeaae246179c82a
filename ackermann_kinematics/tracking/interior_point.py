"""A primal-dual interior-point solver for least squares over a curve of bounded curvature.

Each point has a position, a heading θ and a step h to the next point. Lengths are in turning
radii, so the turning limit is linear, |Δθ| ≤ h, however sharp the corner. Each iteration is one
Gauss-Newton step, by a banded Cholesky solve.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from ackermann_kinematics.tracking.polyline import Array

# A point's unknowns, and the offset to those of the next point.
X, Y, HEADING, STEP, NEXT = range(5)
RIGID = 1e10
"""The weight that makes a cost an equality, against 1 for a point's distance from where it was."""

_LARGEST_TURN = 0.4  # rad in one iteration, for the linearisation to hold
_TOLERANCE = 1e-3  # on the largest change of an unknown
_CENTRING = 0.3  # σ: the barrier parameter is this share of the mean of slack × dual
_LEAST_BARRIER = 1e-7
_TO_BOUNDARY = 0.99  # τ of the fraction-to-boundary rule
_SHORTEST_STEP = 0.25  # of its first length
_CONSTRAINT_SLOPES = (
    {HEADING: 1.0, NEXT + HEADING: -1.0, STEP: 1.0},
    {HEADING: -1.0, NEXT + HEADING: 1.0, STEP: 1.0},
    {STEP: 1.0},
)


class Terms(NamedTuple):
    """Weighted least-squares terms, one for each point from the first on."""

    weight: Array | float
    residuals: Array
    slopes: Mapping[int, Array | float]
    """The Jacobian, by each unknown that they depend on, counted from the point's own x."""


def minimise(guess: Array, costs: Callable[[Array], Iterable[Terms]], iterations: int) -> Array:
    """The unknowns, a row for each point, that minimise `costs` under the turning limit.

    Where there is no solution it is the last iterate, so the caller must check the result.
    """
    unknowns, steps = guess.copy(), guess[:-1, STEP]
    slacks = np.tile(steps, (len(_CONSTRAINT_SLOPES), 1))
    duals = np.ones_like(slacks)
    for _ in range(iterations):
        barrier = max(_LEAST_BARRIER, _CENTRING * float((slacks * duals).mean()))
        residuals = _constraints(unknowns, steps) - slacks - barrier / duals
        limits = map(Terms, duals / slacks, residuals, _CONSTRAINT_SLOPES)
        try:
            change = _solve([*costs(unknowns), *limits], len(unknowns))
        except np.linalg.LinAlgError:
            break

        slack_change = _constraints(unknowns + change, steps) - slacks
        dual_change = (barrier - duals * slack_change) / slacks - duals
        turn = np.abs(change[:, HEADING]).max()
        share = min(_step_length(slacks, slack_change), _LARGEST_TURN / max(turn, _LARGEST_TURN))
        unknowns += share * change
        slacks += share * slack_change
        duals += _step_length(duals, dual_change) * dual_change
        if barrier < 10 * _LEAST_BARRIER and np.abs(change).max() < _TOLERANCE:
            break
    return unknowns


def rolling(unknowns: Array, directions: Array | float = 1.0) -> Iterator[Terms]:
    """The bicycle model: each step goes along its mean heading, or against it in reverse."""
    heading, steps = unknowns[:, HEADING], unknowns[:-1, STEP]
    course = (heading[:-1] + heading[1:]) / 2
    cos, sin = directions * np.cos(course), directions * np.sin(course)
    for axis, along, across in ((X, cos, -sin), (Y, sin, cos)):
        swing = -steps * across / 2
        yield Terms(
            RIGID,
            np.diff(unknowns[:, axis]) - steps * along,
            {axis: -1.0, NEXT + axis: 1.0, STEP: -along, HEADING: swing, NEXT + HEADING: swing},
        )


def _constraints(unknowns: Array, first_steps: Array) -> Array:
    """The inequality constraints, each ≥ 0: h − Δθ, h + Δθ, and h less its shortest."""
    turn, steps = np.diff(unknowns[:, HEADING]), unknowns[:-1, STEP]
    return np.array([steps - turn, steps + turn, steps - _SHORTEST_STEP * first_steps])


def _step_length(positive: Array, change: Array) -> float:
    """The longest step along `change`, up to 1, that leaves every value positive."""
    return _TO_BOUNDARY / max(_TO_BOUNDARY, float((-change / positive).max()))


def _solve(costs: list[Terms], count: int) -> Array:
    """The Gauss-Newton step: the solution of JᵀWJ Δ = −JᵀWr."""
    band, gradient = np.zeros((2 * NEXT + 1, NEXT * count)), np.zeros(NEXT * count)
    for weight, residuals, slopes in costs:
        for unknown, slope in slopes.items():
            columns = slice(unknown, unknown + NEXT * len(residuals), NEXT)
            weighted = weight * slope
            gradient[columns] += weighted * residuals
            for other, other_slope in slopes.items():
                if other >= unknown:
                    band[other - unknown, columns] += weighted * other_slope
    change: Array = solveh_banded(band, -gradient, lower=True).reshape(count, NEXT)
    return change
