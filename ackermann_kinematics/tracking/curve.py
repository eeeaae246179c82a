"""A smooth curve through waypoints, as close and evenly spaced points."""

import math

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import solveh_banded

from ackermann_kinematics.tracking.polyline import (
    Array,
    Indices,
    chords,
    stations,
    subdivided,
    turns,
)

# These are in turning radii, so that the problem is the same for every car.
SPACING = 1 / 16
_LEAST_SMOOTHING = 1 / 8
_WIDEST_BULGE = 1 / 20

FEWEST_STEPS = 4
_THIRD_DIFFERENCE = (-1, 3, -3, 1)
_PINNED = 1e6


def smoothing_length(noise: float, spacing: float, radius: float) -> float:
    """The length in m to smooth over, so that noise does not keep the steering busy.

    Smoothed over ℓ, noise σ on points Δ apart leaves dκ/ds ≈ σ √Δ / (4 ℓ^3.5).
    """
    return max(_LEAST_SMOOTHING * radius, math.pow(3 * noise * spacing**0.5 * radius**2, 2 / 7))


def curves_through(legs: list[Array], radius: float, smoothing: float) -> list[Array]:
    """A curve for each leg: smooth through close waypoints, and straight between distant ones.

    Several legs are smoothed as one line, unfolded at its cusps, so that they meet in one heading.
    """
    curves = [
        resampled(
            subdivided(leg, np.where(_straight(leg, radius), SPACING * radius, np.inf)), radius
        )
        for leg in legs
    ]
    moves = [(-1) ** number * np.diff(curve, axis=0) for number, curve in enumerate(curves)]
    unfolded = np.cumsum(np.concatenate([[(0, 0)], *moves]), axis=0)
    ends = np.cumsum([0, *map(len, moves)])
    pinned = ends if smoothing <= _LEAST_SMOOTHING * radius else ends[1:-1]
    steps = smoothing / max(chords(unfolded).mean(), SPACING * radius / 2)
    changes = _smoothing_changes(unfolded, steps, pinned)
    return [
        curve + (-1) ** number * changes[ends[number] : ends[number + 1] + 1]
        for number, curve in enumerate(curves)
    ]


def resampled(points: Array, radius: float) -> Array:
    """Evenly spaced points on the spline through these."""
    along = stations(points)
    steps = max(FEWEST_STEPS, math.ceil(along[-1] / (SPACING * radius)))
    even: Array = CubicSpline(along, points)(np.linspace(0, along[-1], steps + 1))
    return even


def _straight(waypoints: Array, radius: float) -> Array:
    """Which chords a spline would bulge from: long ones at a turn, or beside a short one."""
    lengths = chords(waypoints)
    angles, around = np.pad(np.abs(turns(waypoints)), 1), np.pad(lengths, 1, "edge")
    bulges = lengths * np.maximum(angles[:-1], angles[1:]) / 8
    outsized = lengths > np.maximum(radius / 2, 3 * np.minimum(around[:-2], around[2:]))
    straight: Array = outsized | (bulges > _WIDEST_BULGE * radius)
    return straight


def _smoothing_changes(points: Array, steps: float, pinned: Indices) -> Array:
    """Whittaker's smoother on the third difference, which leaves lines and arcs as they are."""
    count = len(points)
    weights = np.ones(count)
    weights[pinned] = _PINNED
    band = np.zeros((4, count))
    band[0] = weights
    for row, first in enumerate(_THIRD_DIFFERENCE):
        for gap, second in enumerate(_THIRD_DIFFERENCE[row:]):
            band[gap, row : row + count - 3] += steps**6 * first * second
    roughness = np.diff(np.pad(np.diff(points, 3, axis=0), ((3, 3), (0, 0))), 3, axis=0)
    changes: Array = solveh_banded(band, steps**6 * roughness, lower=True)
    return changes
