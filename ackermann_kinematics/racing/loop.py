"""Closed lines, as points x + y·j. The last point leads on to the first, and does not repeat it."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from ackermann_kinematics.tracking.polyline import Array

Loop = NDArray[np.complex128]

_FEWEST_POINTS = 16


def as_rows(points: Loop) -> Array:
    """The points as an array of shape (n, 2)."""
    return np.column_stack([points.real, points.imag])


def from_rows(points: Array) -> Loop:
    return np.asarray(points[:, 0] + 1j * points[:, 1], complex)


def length(loop: Loop) -> float:
    return float(np.abs(chords(loop)).sum())


def chords(loop: Loop) -> Loop:
    """The vector from each point to the next."""
    return np.roll(loop, -1) - loop


def tangents(loop: Loop) -> Loop:
    """Unit vectors along the loop."""
    directions: Loop = np.exp(1j * np.angle(np.roll(loop, -1) - np.roll(loop, 1)))
    return directions


def curvatures(loop: Loop) -> Array:
    """The curvature at each point, in 1/m. It is positive in a left turn."""
    ahead = chords(loop)
    behind = np.roll(ahead, 1)
    turning: Array = 2 * np.angle(ahead / behind) / (np.abs(ahead) + np.abs(behind))
    return turning


def resampled(loop: Loop, spacing: float) -> Loop:
    """Evenly spaced points on the periodic spline through these."""
    along = np.append(0, np.cumsum(np.abs(chords(loop))))
    count = max(_FEWEST_POINTS, round(along[-1] / spacing))
    spline = CubicSpline(along, as_rows(np.append(loop, loop[0])), bc_type="periodic")
    return from_rows(spline(np.linspace(0, along[-1], count, endpoint=False)))


def starting_near(loop: Loop, place: complex) -> Loop:
    return np.roll(loop, -int(np.abs(loop - place).argmin()))
