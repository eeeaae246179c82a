"""A primal-dual interior-point solver for least squares over a curve of bounded curvature.

Each point has a position, a heading θ and a step h to the next point. Lengths are in turning
radii, so the turning limit is linear, |Δθ| ≤ h, however sharp the corner. Each iteration is one
Gauss-Newton step, by a banded Cholesky solve.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.linalg import solveh_banded

from ackermann_kinematics.tracking.polyline import Array

# A point's unknowns, and the offset to those of the next point. A row may end at STEP.
X, Y, HEADING, STEP, SQUARED_SPEED, NEXT = range(6)
OVERLAP = 2
"""A term reaches at most this many points ahead."""
RIGID = 1e10
"""The weight that makes a cost an equality, against 1 for a point's displacement."""

_LARGEST_TURN = 0.4  # rad in one iteration, for the linearisation to hold
_TOLERANCE = 1e-3  # on the largest change of an unknown
_CENTRING = 0.3  # σ: the barrier parameter is this fraction of the mean of slack × dual
_LEAST_BARRIER = 1e-7
_BARRIER_DECAY = 0.85  # for each iteration, of a first barrier
_TO_BOUNDARY = 0.99  # τ of the fraction-to-boundary rule
_SHORTEST_STEP = 0.25  # of its first length


class Terms(NamedTuple):
    """Weighted least-squares terms, one for each point from the first on."""

    weight: Array | float
    residuals: Array
    slopes: Mapping[int, Array | float]
    """The Jacobian, by each unknown that they depend on, counted from the point's own x."""


def minimise(
    guess: Array,
    costs: Callable[[Array], Iterable[Terms]],
    iterations: int,
    *,
    limits: Callable[[Array], Iterable[Terms]] = lambda _: (),
    closed: bool = False,
    first_barrier: float = 0.0,
    largest_move: float = math.inf,
) -> Array:
    """The unknowns, a row for each point, that minimise `costs` under the turning limit.

    `limits` are further constraints, each ≥ 0. They are elastic: a negative residual costs its
    weighted square. The last `OVERLAP` points of a `closed` curve are its first ones again.
    A curve that must move far needs a `first_barrier`, and a `largest_move` for one iteration.
    If there is no solution, the last iterate is returned, so the caller must check the result.
    """
    unknowns, steps = guess.copy(), guess[:-1, STEP]
    slacks = np.concatenate(
        [steps for _ in _turning_limit(guess, steps)]
        + [np.maximum(each.residuals, steps.mean()) for each in limits(guess)]
    )
    duals = np.ones_like(slacks)
    for iteration in range(iterations):
        least = max(_LEAST_BARRIER, first_barrier * _BARRIER_DECAY**iteration)
        barrier = max(least, _CENTRING * float((slacks * duals).mean()))
        constraints = [*_turning_limit(unknowns, steps), *limits(unknowns)]
        sizes = [len(each.residuals) for each in constraints]
        values = np.concatenate([each.residuals for each in constraints])
        elasticity = np.repeat([1 / each.weight for each in constraints], sizes)
        weights, residuals = 1 / (slacks / duals + elasticity), values - slacks - barrier / duals
        pieces = [np.split(each, np.cumsum(sizes[:-1])) for each in (weights, residuals)]
        barriers = map(Terms, pieces[0], pieces[1], [each.slopes for each in constraints])
        try:
            change = _solve([*costs(unknowns), *barriers], unknowns.shape, closed)
        except np.linalg.LinAlgError:
            break

        gained = np.concatenate([_linearised(each, change) for each in constraints])
        dual_change = -weights * (residuals + gained) - duals
        slack_change = values + gained + elasticity * (duals + dual_change) - slacks
        turn, move = np.abs(change[:, HEADING]).max(), np.abs(change[:, :HEADING]).max()
        fraction = _step_length(slacks, slack_change)
        fraction = min(fraction, 1 / max(1, turn / _LARGEST_TURN, move / largest_move))
        unknowns += fraction * change
        slacks += fraction * slack_change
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


def _turning_limit(unknowns: Array, first_steps: Array) -> Iterator[Terms]:
    """The constraints h − Δθ, h + Δθ, and h − the shortest step, each ≥ 0."""
    turn, steps = np.diff(unknowns[:, HEADING]), unknowns[:-1, STEP]
    for side in (1.0, -1.0):
        yield Terms(
            math.inf, steps - side * turn, {HEADING: side, NEXT + HEADING: -side, STEP: 1.0}
        )
    yield Terms(math.inf, steps - _SHORTEST_STEP * first_steps, {STEP: 1.0})


def _linearised(terms: Terms, change: Array) -> Array:
    """By how much a change of the unknowns changes the residuals, to first order."""
    total = np.zeros(len(terms.residuals))
    for unknown, slope in terms.slopes.items():
        total += slope * change[unknown // NEXT :, unknown % NEXT][: len(total)]
    return total


def _step_length(positive: Array, change: Array) -> float:
    """The longest step along `change`, up to 1, that leaves every value positive."""
    return _TO_BOUNDARY / max(_TO_BOUNDARY, float((-change / positive).max()))


def _solve(costs: list[Terms], shape: tuple[int, ...], closed: bool) -> Array:
    """The Gauss-Newton step: the solution of JᵀWJ Δ = −JᵀWr."""
    count, width = shape
    band, gradient = np.zeros((2 * width + 1, width * count)), np.zeros(width * count)
    for weight, residuals, slopes in costs:
        by_column = {key // NEXT * width + key % NEXT: slope for key, slope in slopes.items()}
        for unknown, slope in by_column.items():
            columns = slice(unknown, unknown + width * len(residuals), width)
            weighted = weight * slope
            gradient[columns] += weighted * residuals
            for other, other_slope in by_column.items():
                if other >= unknown:
                    band[other - unknown, columns] += weighted * other_slope
    if closed:
        return _solve_ring(band, gradient, width).reshape(shape)
    change: Array = solveh_banded(band, -gradient, lower=True).reshape(shape)
    return change


def _solve_ring(band: Array, gradient: Array, width: int) -> Array:
    """A ring is banded too, once its points are taken from its two ends in turn."""
    count = len(gradient) // width - OVERLAP
    points = np.arange(count + OVERLAP) % count
    folded = np.minimum(2 * points, 2 * (count - points) - 1)
    places = (width * folded[:, None] + np.arange(width)).ravel()
    below, column = np.nonzero(band)
    first, second = places[column], places[column + below]
    ring = np.zeros((np.abs(first - second).max() + 1, width * count))
    np.add.at(ring, (np.abs(first - second), np.minimum(first, second)), band[below, column])
    change: Array = solveh_banded(ring, -np.bincount(places, gradient), lower=True)[places]
    return change
