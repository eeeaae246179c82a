"""Chooses the given points to drive through, closes a lap, and finds the first direction."""

import math

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.legs import PathLeg
from ackermann_kinematics.tracking.noise import find_outliers
from ackermann_kinematics.tracking.polyline import Array, Indices, chords, courses, turns

_ALIGNED = math.radians(40)
_REPEATED = 1e-6  # m
_CLOSED = 0.1  # turning radii between the ends of a lap


def usable_points(points: Array, radius: float) -> tuple[Indices, Indices]:
    """The indices of the points that are neither repeated nor outliers; and those of outliers."""
    distinct = _distinct(points)
    outlying = find_outliers(points[distinct], radius)
    usable = distinct[~outlying]
    return usable[_distinct(points[usable])], distinct[outlying]


def lap_order(points: Array, radius: float, laps: int, max_points: int) -> Indices:
    """The indices to drive through. A lap that lacks only its last step is closed."""
    order = np.arange(len(points))
    if len(points) >= 4:
        join = points[[-2, -1, 0, 1]]
        before, gap, after = chords(join)
        if 0 < gap <= 1.5 * max(before, after) and abs(turns(join)[0]) < _ALIGNED:
            order = np.append(order, 0)
    if not laps:
        return order
    if not 1 <= laps <= (max_laps := max_points // len(order)):
        raise AckermannError(f"this path can be driven for 1 to {max_laps} laps, not {laps}")
    if (gap := math.dist(points[0], points[order[-1]])) > _CLOSED * radius:
        raise AckermannError(f"the path ends {gap:.2f} m from its start; close it to drive laps")
    return np.append(np.tile(order[:-1], laps), order[-1])


def facings(points: Array, yaws: Array) -> Array | None:
    """For each chord, 1 if the yaws face along it and -1 if against; None if they do neither."""
    agreement = np.cos(yaws[:-1] - courses(points))
    lengths = chords(points)
    telling = lengths[np.abs(agreement) > math.cos(_ALIGNED)].sum() > 0.8 * lengths.sum()
    return np.sign(agreement) if telling else None


def begins_in_reverse(legs: list[PathLeg], yaws: Array) -> bool:
    """Whether the yaws of the given points match the path, and face against its first leg."""
    points = np.concatenate([leg.points[:-1] for leg in legs] + [legs[-1].points[-1:]])
    sources = np.concatenate([leg.sources[:-1] for leg in legs] + [legs[-1].sources[-1:]])
    signs = facings(points, yaws[sources])
    if signs is None:
        return False
    # Every leg has a vote, whose sign changes at each cusp before it.
    flips = np.repeat((-1) ** np.arange(len(legs)), [len(leg.points) - 1 for leg in legs])
    return bool(np.average(signs * flips, weights=chords(points)) < -0.8)


def _distinct(points: Array) -> Indices:
    return np.flatnonzero(np.append(True, chords(points) > _REPEATED))
