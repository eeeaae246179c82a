"""Measures the noise of a path, and finds its jumps and outliers. No point may be repeated."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import percentile_filter, uniform_filter1d

from ackermann_kinematics.tracking.polyline import Array, chords, stations, turns

_FEWEST_FOR_NOISE = 10
_CLIPPED_MEAN = 0.78  # standard deviations: the mean size of normal noise, up to 3 medians
_LEAST_NOISE = 1e-6  # m
_DOUBLING_BACK = 1.75  # rad; more than the right angles of a path on a grid
_TANGENT = 0.35  # rad
_UNEVEN = 6  # times the noise; noise alone gives about 3
_NEIGHBOURS = 41  # steps, whose upper quartile is the usual step at a place
_SMALLEST_JUMP = 0.1  # turning radii
_LONGEST_BURST = 10  # outliers in a row
_SHORT_BURST = 4  # the same at an end of the path, beside a gap, or in a drawn path


def noise_of(points: Array, radius: float) -> float:
    """The sideways scatter from one point to the next, as a standard deviation in m."""
    wiggles, tangled = np.abs(_wiggles(points, radius)), _tangled(points, radius)
    # Two thirds of normal noise is within one standard deviation, and corners are far rarer.
    overall = float(np.quantile(wiggles, 0.68)) if wiggles.size else 0.0
    # Some localisers are noisy only while the car is at rest.
    at_rest = float(np.median(chords(points)[tangled[1:]])) / 2 if tangled[1:].any() else 0.0
    return at_rest if at_rest > 2 * overall else overall


def noise_over(points: Array, lag: int) -> float:
    """The scatter over `lag` points that are at even times. It is also valid during a stop."""
    places = points @ [1, 1j]
    a, b, c, d = (places[each * lag : len(places) - (3 - each) * lag] for each in range(4))
    sizes = np.abs(((d - 3 * c + 3 * b - a) * np.exp(-1j * np.angle(d - a))).imag) / math.sqrt(20)
    # Clipping leaves out the corners, as a median would, but with less scatter.
    return float(sizes.clip(max=3 * np.median(sizes)).mean() / _CLIPPED_MEAN)


def is_recorded(points: Array, radius: float) -> bool:
    """Whether the points are at even times, with more noise than rounding or a grid gives."""
    lengths = chords(points)
    if len(points) < _FEWEST_FOR_NOISE or _mostly_long_straights(points, radius):
        return False
    # A car's speed changes smoothly, so only noise and late fixes make a recording's steps uneven.
    unevenness = np.median(np.abs(np.diff(lengths, 2)))
    if unevenness > _UNEVEN * noise_of(points, radius) + np.median(lengths) / 4 + radius / 100:
        return False
    spacings = np.diff(np.sort(points, axis=0), axis=0)
    resolution = spacings[spacings > _LEAST_NOISE / 1000].min(initial=np.inf)
    for lag in (1, 4):  # A filter in the receiver hides the noise between neighbours.
        if noise_of(points[::lag], radius) > max(_LEAST_NOISE, 0.75 * resolution):
            # Noise changes sides at most points. The wiggles of a drawn curve seldom do.
            changes = np.diff(_wiggles(points[::lag], radius) > 0)
            if changes.sum() > changes.size / 2:
                return True
    return any(_tangled(points[::lag], radius).any() for lag in (1, 16))


def find_jumps(points: Array, radius: float) -> NDArray[np.bool_]:
    """The steps that are much longer than those around them."""
    return np.greater(chords(points), _longest_steps(points, radius))


def find_outliers(points: Array, radius: float) -> NDArray[np.bool_]:
    """The points that jump away from the path, alone or in a short burst."""
    outliers, recorded = np.zeros(len(points), bool), is_recorded(points, radius)
    if len(points) < _FEWEST_FOR_NOISE:
        return outliers
    for _ in range(2):  # One burst may hide another beside it.
        outliers[~outliers] = _bursts(points[~outliers], radius, recorded)
    if recorded:  # In a drawn path, a far-off first or last point is a waypoint.
        left = np.flatnonzero(~outliers)
        longest = _longest_steps(points[left], radius) * np.diff(left)
        jumps, near = np.flatnonzero(chords(points[left]) > longest), _SHORT_BURST
        outliers[left[: jumps[jumps < near].max(initial=-1) + 1]] = True
        outliers[left[jumps[jumps >= len(left) - 1 - near].min(initial=len(left)) + 1 :]] = True
    return outliers


def _mostly_long_straights(points: Array, radius: float) -> bool:
    """Whether this looks like a planner's path, which gives each row by only its two ends."""
    lengths, angles = chords(points), np.pad(np.abs(turns(points)), 1)
    straights = lengths[(lengths > 2 * radius) & (np.maximum(angles[:-1], angles[1:]) < _TANGENT)]
    return bool(len(straights) >= 2 and straights.sum() > lengths.sum() / 2)


def _tangled(points: Array, radius: float) -> NDArray[np.bool_]:
    """The points that go back and forth in a small place, as only noise at rest does."""
    lengths, back = chords(points), np.zeros(len(points))
    close = np.maximum(lengths[:-1], lengths[1:]) < radius / 4
    back[1:-1] = close & (np.abs(turns(points)) > _DOUBLING_BACK)
    tangled: NDArray[np.bool_] = uniform_filter1d(back, 7, mode="constant") > 0.4  # 3 of 7
    return tangled


def _wiggles(points: Array, radius: float) -> Array:
    """The sideways third divided differences, scaled to the size of white noise.

    Only a wiggle much smaller than the turning radius counts: a wider one may well be meant.
    """
    along = stations(points)
    fours = np.arange(len(points) - 3)[:, None] + np.arange(4)
    fours = fours[(np.ptp(along[fours], axis=1) < 2 * radius) & np.diff(along[fours]).all(axis=1)]
    if len(fours) < _FEWEST_FOR_NOISE:
        return np.empty(0)
    gaps = along[fours][:, :, None] - along[fours][:, None, :]
    weights = 1 / (gaps + np.eye(4)).prod(axis=2)
    weights /= np.linalg.norm(weights, axis=1, keepdims=True)
    near = points[fours] - points[fours[:, :1]]
    dx, dy = (weights[..., None] * near).sum(axis=1).T
    course = np.arctan2(near[:, 3, 1], near[:, 3, 0])
    sideways: Array = dy * np.cos(course) - dx * np.sin(course)
    return sideways


def _longest_steps(points: Array, radius: float) -> Array:
    usual = percentile_filter(np.pad(chords(points), _NEIGHBOURS, "symmetric"), 75, _NEIGHBOURS)
    longest: Array = 2 * usual[_NEIGHBOURS:-_NEIGHBOURS] + 6 * noise_of(points, radius)
    return longest.clip(min=_SMALLEST_JUMP * radius)


def _bursts(points: Array, radius: float, recorded: bool) -> NDArray[np.bool_]:
    """The points between two jumps, if they are all far from the line that skips them."""
    longest, places = _longest_steps(points, radius), points @ [1, 1j]
    jumps, bursts = np.flatnonzero(chords(points) > longest), np.zeros(len(points), bool)
    for number, before in enumerate(jumps):
        landings = jumps[number + 1 : number + 1 + _LONGEST_BURST] + 1
        landings = landings[landings - before <= _LONGEST_BURST + 1]
        if bursts[before] or not landings.size:
            continue
        for after in landings[np.abs(places[landings] - places[before]).argsort()]:
            burst = places[before + 1 : after] - places[before]
            skip = places[after] - places[before]
            away = np.abs(burst - (burst / (skip or 1)).real.clip(0, 1) * skip).min()
            # If the path does not go on from where it was, these may be far-apart waypoints.
            goes_on = abs(skip) < longest[before] * (after - before)
            signs = sum([goes_on, recorded, len(burst) <= _SHORT_BURST])
            if away > max(longest[before], abs(skip) / 2) and signs >= 2:
                bursts[before + 1 : after] = True
                break
    return bursts
