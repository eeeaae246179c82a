"""Finds the noise, the cusps and the first direction of given points, and closes a lap."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.polyline import Array, chords, courses, stations, turns

_CUSP = math.radians(140)  # A sharper turn than this is a change of direction.
_ALIGNED = math.radians(40)
_FEWEST_FOR_NOISE = 10
_SAME_PLACE = 0.005  # turning radii
_CLOSED = 0.1  # turning radii between the ends of a lap
_NOISE_CLEARANCE = 10  # standard deviations between points, for their direction to mean something


def noise_of(points: Array, radius: float) -> float:
    """The sideways scatter of distinct points, in m, from their third divided differences.

    Only a wiggle much smaller than the turning radius counts: a wider one may well be meant.
    """
    along = stations(points)
    fours = np.arange(len(points) - 3)[:, None] + np.arange(4)
    fours = fours[np.ptp(along[fours], axis=1) < 2 * radius]
    if len(fours) < _FEWEST_FOR_NOISE:
        return 0.0
    gaps = along[fours][:, :, None] - along[fours][:, None, :]
    weights = 1 / (gaps + np.eye(4)).prod(axis=2)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    near = points[fours] - points[fours[:, :1]]
    dx, dy = (weights[..., None] * near).sum(axis=1).T
    course = np.arctan2(near[:, 3, 1], near[:, 3, 0])
    # Two thirds of normal noise is within one standard deviation, and corners are far rarer.
    return float(np.quantile(np.abs(dy * np.cos(course) - dx * np.sin(course)), 0.68))


def lap_order(points: Array, radius: float, laps: int, most_points: int) -> NDArray[np.int64]:
    """The indices to drive through. A lap that lacks only its last step is closed."""
    order = np.arange(len(points))
    if len(points) >= 4:
        join = points[[-2, -1, 0, 1]]
        before, gap, after = chords(join)
        if 0 < gap <= 1.5 * max(before, after) and abs(turns(join)[0]) < _ALIGNED:
            order = np.append(order, 0)
    if not laps:
        return order
    if not 1 <= laps <= (most_laps := most_points // len(order)):
        raise AckermannError(f"this path can be driven for 1 to {most_laps} laps, not {laps}")
    if (gap := math.dist(points[0], points[order[-1]])) > _CLOSED * radius:
        raise AckermannError(f"the path ends {gap:.2f} m from its start; close it to drive laps")
    return np.append(np.tile(order[:-1], laps), order[-1])


def split_at_cusps(points: Array, radius: float, noise: float) -> list[Array]:
    """The stretches between changes of direction, with points that crowd together merged."""
    clearance = _clearance(radius, noise)
    kept = _spaced(points, clearance)
    ends = [0]
    for turn in np.flatnonzero(np.abs(turns(points[kept])) > _CUSP):
        before, at, after = kept[turn : turn + 3]
        first = max(before, ends[-1]) + 1
        reach = points[first : after + 1] @ (points[at] - points[before])
        ends.append(first + int(reach.argmax()))
    ends.append(len(points) - 1)
    stretches = [points[first : last + 1] for first, last in itertools.pairwise(ends)]
    return [
        _merged(stretch, clearance)
        for stretch in stretches
        if np.ptp(stretch, axis=0).max() >= clearance / 2
    ]


def facings(points: Array, yaws: Array) -> Array | None:
    """For each chord, 1 if the yaws face along it and -1 if against; None if they do neither."""
    agreement = np.cos(yaws[:-1] - courses(points))
    lengths = chords(points)
    telling = lengths[np.abs(agreement) > math.cos(_ALIGNED)].sum() > 0.8 * lengths.sum()
    return np.sign(agreement) if telling else None


def begins_in_reverse(points: Array, yaws: Array, radius: float, noise: float) -> bool:
    """Whether the yaws fit the path, and face against its first stretch."""
    kept = _spaced(points, _clearance(radius, noise))
    signs = facings(points[kept], yaws[kept])
    if signs is None:
        return False
    # Every stretch has a say, turned round once for each cusp before it.
    flips = np.cumprod(np.append(1, np.where(np.abs(turns(points[kept])) > _CUSP, -1, 1)))
    return bool(np.average(signs * flips, weights=chords(points[kept])) < -0.8)


def _clearance(radius: float, noise: float) -> float:
    return max(_SAME_PLACE * radius, _NOISE_CLEARANCE * noise)


def _spaced(points: Array, clearance: float) -> list[int]:
    """The indices of the first point, and of each that is clear of the one kept before it."""
    places, kept = points.tolist(), [0]
    for index, place in enumerate(places):
        if math.dist(place, places[kept[-1]]) >= clearance:
            kept.append(index)
    return kept


def _merged(points: Array, clearance: float) -> Array:
    """Both ends, and between them the mean of each crowd of points."""
    kept = _spaced(points, clearance)
    means = np.add.reduceat(points, kept) / np.diff(kept, append=len(points))[:, None]
    between = means[1:-1]
    if len(between) and math.dist(between[-1], points[-1]) < clearance / 2:
        between = between[:-1]
    return np.concatenate([points[:1], between, points[-1:]])
