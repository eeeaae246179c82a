"""Divides a path into steps that are longer than its noise, and weighs each as evidence of motion.

A recording has its points at even times. A step with many points was therefore slow, and drifting
noise had much time to make it.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import minimum_filter1d, uniform_filter1d

from ackermann_kinematics.tracking.noise import find_jumps, is_recorded, noise_of, noise_over
from ackermann_kinematics.tracking.polyline import (
    Array,
    Indices,
    chords,
    chords_around,
    means,
    spaced,
)

CERTAIN = 1000.0  # the weight of a step without noise

_SAME_PLACE = 0.005  # turning radii
_RANDOM_WALK = math.sqrt(20 / 6)  # The size of its steps, divided by what `noise_of` measures.
_POINT_SPACING = 3  # standard deviations; closer points are averaged
_STEP_LENGTH = 3.7  # standard deviations
_FEWEST_AVERAGES = 40
_WIDEST_LAG = 0.5  # turning radii; over more than this, a curve would be taken for noise
_WANDER = 3  # Over the length of a curve, drifting noise is this many times that of a step.
_CHANCE = 0.7  # about the weight that noise alone gives a step
_SLOW = 0.3  # of the usual speed; noise can drift as fast as this
_DRIFT = 10  # times the shortest step; noise seldom drifts this far in a straight line
_SLOW_WEIGHT = 12.0  # for each turning radius
_GAP_WEIGHT = 6.0  # enough for two cusps, but not for a clear leg
_ROUGH = 0.05  # turning radii in the shortest step


@dataclass(frozen=True)
class Steps:
    """The steps of one path. Lengths are in m."""

    points: Array
    """The given points, or averages of them if they are closer than their noise."""
    sources: Indices
    """For each of `points`, the first given point in it."""
    ends: Indices
    """The `points` between which the steps go."""
    shortest: float
    noise: float
    """The size of the noise to smooth away."""
    recorded: bool
    weights: Array
    """For each step, the log-likelihood ratio of driving to being at rest."""
    driven: Array
    """The length of each step, or less if noise alone could have made it."""
    directness: Array
    """At each end: near 1 where the path gets somewhere, and near 0 where it wanders."""
    halting: NDArray[np.bool_]
    """Whether a recorded car may have stopped in a step, or close to it."""
    vague: NDArray[np.bool_]
    """Whether a gap or much noise hides which way the car faced in a step."""


def weigh_steps(given: Array, radius: float) -> Steps:
    """The path's steps. Noise is taken as a random walk: over n points, its variance is n σ²."""
    recorded, jumps = is_recorded(given, radius), np.append(False, find_jumps(given, radius))
    size, spacing, noise = _averaging(given, recorded, radius)
    sources = np.flatnonzero((np.arange(len(given)) % size == 0) | jumps)
    points = means(given, sources)
    wander, filtered = _wander(points, spacing, radius) if recorded else (0.0, False)
    sigma = max(_RANDOM_WALK * max(noise, wander), 1e-9)

    shortest = max(_SAME_PLACE * radius, _STEP_LENGTH * sigma)
    ends = spaced(points, shortest)
    lengths, counts = chords(points[ends]), np.diff(ends)
    weights = (lengths**2 / (2 * counts * sigma**2) - _CHANCE).clip(0, CERTAIN)
    driven = lengths * weights.clip(max=1)
    # The speed as a multiple of that of drift. It is 1 for any step that is slower.
    briskness = (lengths / counts / (_SLOW * spacing)).clip(min=1)
    drift = min(radius / 2, _DRIFT * shortest)
    directness = np.abs(chords_around(points[ends], drift).mean(axis=0) / drift) ** 2
    # A slow step may be drift that σ does not show, above all if the receiver filters its output.
    # It therefore counts mainly by its length. These limits are tuned on simulated recordings.
    by_length = _SLOW_WEIGHT * lengths / radius
    if not recorded:  # Close points say less here, since they need not be at even times.
        most = np.where(briskness > 1, CERTAIN, 30 * by_length)
    elif filtered:
        most = by_length * (briskness**2 - 1 + directness[1:])
    else:
        most = np.maximum(by_length * (briskness**4 - 1 + directness[1:]), weights / 2 - 1)
    # The car may have gone any way in a gap, and the receiver may have jumped.
    gaps = recorded & (np.diff(np.cumsum(jumps)[sources[ends]]) > 0)
    weights = np.minimum(weights, most.clip(max=np.where(gaps, _GAP_WEIGHT, CERTAIN)))

    vague = gaps | (recorded and shortest > _ROUGH * radius)
    reach = round(radius / 4 / max(shortest, spacing))  # in steps
    halting = vague | (recorded & (minimum_filter1d(briskness, 2 * reach + 1) < 2))
    noise = max(noise, _WANDER * wander * math.sqrt(max(1, shortest / spacing)))
    return Steps(
        points,
        sources,
        ends,
        shortest,
        noise,
        recorded,
        weights,
        driven,
        directness,
        halting,
        vague,
    )


def _averaging(given: Array, recorded: bool, radius: float) -> tuple[int, float, float]:
    """How many points to average; the usual distance between such averages; and their noise."""
    noise, size = noise_of(given, radius), 1
    if recorded and len(given) > _FEWEST_AVERAGES:
        noise = max(noise, noise_over(given, 1))
    # Over such a distance, the median is that of driving, however long the pauses are.
    far = spaced(given, max(radius, 20 * noise))
    spacing = float(np.median(chords(given[far]) / np.diff(far) if far.size > 1 else chords(given)))
    most, unaveraged = len(given) / _FEWEST_AVERAGES, noise
    while size * spacing < _POINT_SPACING * _RANDOM_WALK * noise and size < most:
        size += max(1, size // 2)
        averages = uniform_filter1d(given, size, axis=0)
        noise = max(noise_over(averages, size), unaveraged / math.sqrt(size))
    return size, size * spacing, noise


def _wander(points: Array, spacing: float, radius: float) -> tuple[float, bool]:
    """The noise for each point that adds up over many, and whether the receiver filters it.

    Filtered noise grows faster than a random walk from one lag to the next.
    """
    most = len(points) // _FEWEST_AVERAGES
    if most < 2:
        return 0.0, False
    widest = max(2, min(most, int(_WIDEST_LAG * radius / spacing)))
    first, second, wide = (noise_over(points, lag) / math.sqrt(lag) for lag in (1, 2, widest))
    by_chance = 2.3 / math.sqrt(len(points))
    return wide, second > (1 + by_chance) * first or wide > (1 + 6 * by_chance) * first
