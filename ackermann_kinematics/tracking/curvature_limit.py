"""The least-squares nearest curve within a curvature limit, by an interior-point solver."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import find_objects, gaussian_filter1d, label, maximum_filter1d

from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.tracking.curve import SPACING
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
from ackermann_kinematics.tracking.polyline import Array, chords, curvatures, headings

_REACH = round(6 / SPACING)  # points that may move, either side of a tight place
_KINK = 0.02  # rad or turning radii; the tracker removes a smaller error at the start
_MAX_ITERATIONS = 150

# Weights. A point's distance from its given position has a weight of 1.
_GOAL = 1e3
_EVEN_STEPS = 10.0
_GENTLE_STEERING = 3.0
_DAMPING = 0.3


def limit_curvature(curve: Array, radius: float, start: Pose | None = None) -> Array:
    """The curve, changed only where it is tighter than `radius` or does not begin at `start`."""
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
    staying, aiming = np.ones(len(given)), np.zeros(len(given))
    staying[[0, -1]] = np.where(held, RIGID, _GOAL)
    aiming[[0, -1]] = np.where(held, RIGID, 0)

    def costs(unknowns: Array) -> Iterator[Terms]:
        heading = unknowns[:, HEADING]
        yield from rolling(unknowns)
        for axis in (X, Y):
            yield Terms(staying, unknowns[:, axis] - given[:, axis], {axis: 1.0})
        yield Terms(aiming, heading - tangents, {HEADING: 1.0})
        yield Terms(_EVEN_STEPS, unknowns[:, STEP] - step, {STEP: 1.0})
        second_difference = {HEADING: 1.0, NEXT + HEADING: -2.0, 2 * NEXT + HEADING: 1.0}
        yield Terms(_GENTLE_STEERING, np.diff(heading, 2), second_difference)
        yield Terms(_DAMPING, np.zeros(len(given)), {HEADING: 1.0})

    rounded = gaussian_filter1d(tangents, 0.5 / SPACING, mode="nearest")
    guess = np.column_stack([given, rounded, np.full(len(given), step)])
    return minimise(guess, costs, _MAX_ITERATIONS)[:, :2]
