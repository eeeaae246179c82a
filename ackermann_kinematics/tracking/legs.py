"""Splits a path into legs at its cusps, and merges the clusters of points on each."""

import itertools
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.tracking.cusps import find_cusps
from ackermann_kinematics.tracking.polyline import Array, Indices, means, spaced
from ackermann_kinematics.tracking.steps import Steps

_LEAST_PROGRESS = 0.25  # of the length of a step that has no weight


class PathLeg(NamedTuple):
    """A part of the path between two changes of direction."""

    points: Array
    sources: Indices
    """For each of its points, the index of a given point at that place."""


def split_at_cusps(steps: Steps, radius: float) -> list[PathLeg]:
    """The path's legs. In each, a stop or any other cluster of points becomes one point."""
    if len(steps.ends) < 2:
        return []
    course, firsts = find_cusps(steps, radius)
    forward, places = np.exp(-1j * course), steps.points @ [1, 1j]
    tips = [0]
    for first in firsts[1:]:
        start, stop = max(steps.ends[first - 1], tips[-1]) + 1, steps.ends[first + 1] + 1
        tips.append(start + int((places[start:stop] * forward[first - 1]).real.argmax()))
    tips.append(len(places) - 1)

    legs = []
    own_steps = itertools.pairwise([*firsts, len(course)])
    for (start, tip), (first, end) in zip(itertools.pairwise(tips), own_steps, strict=True):
        step = np.searchsorted(steps.ends, np.arange(start, tip), "right") - 1
        step = step.clip(first, end - 1)  # A step across a cusp has points of both legs.
        advances = (np.diff(places[start : tip + 1]) * forward[step]).real
        advances *= steps.weights[step].clip(_LEAST_PROGRESS, 1)
        leg = PathLeg(steps.points[start : tip + 1], steps.sources[start : tip + 1])
        legs.append(_merged(leg, advances, steps))
    return legs


def _merged(leg: PathLeg, advances: Array, steps: Steps) -> PathLeg:
    """The mean of the points in each step of progress along the leg."""
    progress = np.append(0, np.cumsum(advances))
    # Noise moves the progress back and forth, but on one leg the car only advances.
    progress = (np.maximum.accumulate(progress) + np.minimum.accumulate(progress[::-1])[::-1]) / 2
    firsts = spaced(progress[:, None], steps.shortest)
    if len(firsts) < 3:
        return PathLeg(leg.points[[0, -1]], leg.sources[[0, -1]])
    points = means(leg.points, firsts)
    if not steps.recorded:
        points[[0, -1]] = leg.points[[0, -1]]
    return PathLeg(points, leg.sources[firsts])
