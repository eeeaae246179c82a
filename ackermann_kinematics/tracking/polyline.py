"""Measures of a line through points, given as an array of shape (n, 2)."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

Array = NDArray[np.float64]
Indices = NDArray[np.int64]

_CANDIDATES = 3  # pieces with the nearest middles, which are measured along with their neighbours
_ALONG_WEIGHT = 0.1


def chords(points: Array) -> Array:
    """The distance from each point to the next."""
    lengths: Array = np.hypot(*np.diff(points, axis=0).T)
    return lengths


def stations(points: Array) -> Array:
    """The distance along the line at each point."""
    return np.concatenate([[0.0], np.cumsum(chords(points))])


def courses(points: Array) -> Array:
    """The direction from each point to the next, without jumps of 2π."""
    dx, dy = np.diff(points, axis=0).T
    directions: Array = np.unwrap(np.arctan2(dy, dx))
    return directions


def turns(points: Array) -> Array:
    """The change of direction at each point but the first and the last, left positive."""
    return np.diff(courses(points))


def curvatures(points: Array) -> Array:
    """The curvature at each of three or more close points."""
    lengths = chords(points)
    return np.pad(2 * turns(points) / (lengths[:-1] + lengths[1:]), 1, "edge")


def headings(points: Array) -> Array:
    """The tangent's direction at each of three or more close points."""
    course, half_turns = courses(points), chords(points) * curvatures(points)[1:] / 2
    tangents: Array = np.append(course - half_turns, course[-1] + half_turns[-1])
    return tangents


def subdivided(points: Array, longest: Array | float) -> Array:
    """The same line, with each chord cut into equal pieces no longer than `longest`."""
    pieces = np.maximum(1, np.ceil(chords(points) / longest))
    numbers = np.concatenate([[0.0], np.cumsum(pieces)])
    every = np.arange(numbers[-1] + 1)
    return np.column_stack([np.interp(every, numbers, axis) for axis in points.T])


def spaced(points: Array, clearance: float) -> Indices:
    """The indices of the first point, and of each that is clear of the one kept before it."""
    places, kept = points.tolist(), [0]
    for index, place in enumerate(places):
        if math.dist(place, places[kept[-1]]) >= clearance:
            kept.append(index)
    return np.array(kept)


def means(points: Array, firsts: Indices) -> Array:
    """The mean of each group of points, given the first of each."""
    sums: Array = np.add.reduceat(points, firsts)
    return sums / np.diff(firsts, append=len(points))[:, None]


def chords_around(line: Array, reach: float) -> NDArray[np.complex128]:
    """The chords of length `reach` along the line, into and out of each point, as x + y·j."""
    along, places = stations(line), line @ [1, 1j]
    before, after = (np.interp(along + way * reach, along, places) for way in (-1, 1))
    return np.array([places - before, after - places])


def distances_to(line: Array, points: Array) -> Array:
    """How far each of the points is from the nearest place on the line."""
    line = line[np.append(True, chords(line) > 0)]
    line = subdivided(line, float(chords(line).mean()) / 2)
    starts, spans = line[:-1], np.diff(line, axis=0)
    middles = starts + spans / 2
    # Laps that are copies of each other would all be searched.
    _, distinct = np.unique(middles.round(6) @ [1, 1j], return_index=True)
    ranks = list(range(1, min(_CANDIDATES, len(distinct)) + 1))
    nearest = distinct[cKDTree(middles[distinct]).query(points, ranks)[1]]
    near = np.clip(np.hstack([nearest - 1, nearest, nearest + 1]), 0, len(spans) - 1)
    offsets, spans = points[:, None] - starts[near], spans[near]
    fractions = (offsets * spans).sum(axis=2) / np.maximum((spans**2).sum(axis=2), 1e-30)
    gaps = offsets - np.clip(fractions, 0, 1)[..., None] * spans
    distances: Array = np.linalg.norm(gaps, axis=2).min(axis=1)
    return distances


def matching_stations(line: Array, copy: Array, step: float) -> Array:
    """For each point of a smoothed copy of the line, the station of the line beside it.

    The distance along each is a third coordinate, which tells laps and crossings apart.
    """
    line = subdivided(line, step)
    along, along_copy = stations(line), stations(copy)
    tree = cKDTree(np.column_stack([line, _ALONG_WEIGHT * along]))
    scaled = _ALONG_WEIGHT * along_copy * along[-1] / along_copy[-1]
    matching: Array = along[tree.query(np.column_stack([copy, scaled]))[1]]
    return matching


def format_point(x: float, y: float) -> str:
    """A point for a message, to the centimetre and never as -0.00."""
    return f"({round(x, 2) + 0.0:.2f}, {round(y, 2) + 0.0:.2f})"
