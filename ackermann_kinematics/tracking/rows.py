"""The straight rows of a planned path, and headland turns that keep out of them.

Places and directions are complex numbers, x + y·j.
"""

import cmath
import itertools
import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.curve import SPACING, curves_through, resampled, smoothing_length
from ackermann_kinematics.tracking.polyline import Array, spaced, stations

# In turning radii.
_SHORTEST_ROW = 5
_LONGEST_TURN = 60
_SAME_LINE = 0.05
_CORNER = 0.25  # the gap between two straights that meet in a corner

_STRAIGHT = 0.02  # m; the seventh decimal of a degree is 1.1 cm
_PARALLEL = math.radians(1)


class FieldRow(NamedTuple):
    """A straight part of one leg, between two distances along that leg."""

    leg: int
    first: float
    last: float
    start: complex
    end: complex

    @property
    def direction(self) -> complex:
        return (self.end - self.start) / abs(self.end - self.start)

    def seen(self, place: complex) -> complex:
        """How far a place is beyond the row's end, and to its left."""
        return (place - self.end) / self.direction


class Headland(NamedTuple):
    """Where the path turns from one row into another, which runs the other way beside it."""

    before: FieldRow
    after: FieldRow

    def row_ends(self, radius: float) -> Array:
        """Points on the part of each row that is next to the turn."""
        back = np.arange(0, _SHORTEST_ROW - 1, SPACING) * radius
        before, after = self
        places = np.append(
            before.end - back * before.direction, after.start + back * after.direction
        )
        return np.column_stack([places.real, places.imag])


def find_headlands(legs: list[Array], radius: float) -> list[Headland]:
    straights = [row for number, leg in enumerate(legs) for row in _straights(number, leg, radius)]
    headlands = []
    for index, row in enumerate(straights):
        following = straights[index + 1 : index + 3]
        if following and _turns_into(row, following[0], radius):
            headlands.append(Headland(row, following[0]))
        elif len(following) == 2 and _skips_rows(row, following[0], following[1], radius):
            headlands.append(Headland(row, following[1]))
    # An oval has two straights too.
    closed = math.dist(legs[0][0], legs[-1][-1]) < radius
    if closed and headlands:
        first = headlands[0].before
        offsets = np.sort([first.seen(row.end).imag for each in headlands for row in each])
        if np.count_nonzero(np.diff(offsets) > _SAME_LINE * radius) < 2:
            return []
    return headlands


def with_turns(leg: Array, headlands: list[Headland], radius: float, turn_radius: float) -> Array:
    """The curve through a leg, with these of its turns replaced by turns of `turn_radius`.

    Only what lies between them is smoothed, since smoothing a turn would move its rows.
    """
    along, places = stations(leg), leg @ [1, 1j]
    pieces = []
    for earlier, later in itertools.pairwise([None, *headlands, None]):
        head = [earlier.after.start, earlier.after.end] if earlier else []
        tail = [later.before.start, later.before.end] if later else []
        first = earlier.after.last if earlier else -math.inf
        last = later.before.first if later else math.inf
        line = np.concatenate([head, places[(along > first) & (along < last)], tail])
        if earlier and later and earlier.after == later.before:
            line = line[:2]
        points = np.column_stack([line.real, line.imag])
        points = points[np.append(spaced(points, _SAME_LINE * radius)[:-1], -1)]
        pieces += curves_through([points], radius, smoothing_length(0.0, 0.0, radius))
        if later:
            pieces.append(_turn(later, turn_radius)[1:-1])
    return resampled(np.concatenate(pieces), radius)


def crosses_a_row(turn: Headland, headlands: list[Headland], turn_radius: float) -> bool:
    """Whether `with_turns` would lay it over a third row, as it may on a slanting headland."""
    places = _turn(turn, turn_radius) @ [1, 1j]
    for row in {row for each in headlands for row in each}:
        if min(abs(row.end - own.end) for own in turn) < SPACING * turn_radius:
            continue  # One of its own rows, on this lap or another.
        seen, length = (places - row.end) / row.direction, row.last - row.first
        beside = (-length < seen.real) & (seen.real < 0)
        if (beside & (np.abs(seen.imag) < SPACING * turn_radius / 2)).any():
            return True
    return False


def _straights(number: int, leg: Array, radius: float) -> list[FieldRow]:
    along, step = stations(leg), SPACING * radius
    even = np.arange(0, along[-1], step)
    places, span = np.interp(even, along, leg @ [1, 1j]), round(_SHORTEST_ROW / SPACING)
    if (count := len(places) - span) < 1:
        return []
    # Every piece of the shortest row's length is compared with its own chord.
    chords = places[span:] - places[:count]
    straight, forward = np.abs(chords) > (span - 0.5) * step, np.exp(-1j * np.angle(chords))
    for each in range(1, span):
        straight &= np.abs(((places[each:][:count] - places[:count]) * forward).imag) < _STRAIGHT
    rows = []
    for first, end in np.flatnonzero(np.diff(straight, prepend=0, append=0)).reshape(-1, 2):
        piece, margin = places[first : end + span], round(1 / SPACING)
        # Its ends reach a little into the turns, so its line is taken from the rest.
        inner = piece[margin:-margin]
        direction = cmath.exp(1j * cmath.phase(inner[-1] - inner[0]))
        seen = (piece - inner.mean()) / direction
        scatter = np.abs(seen.imag[margin:-margin]).max()
        if scatter < _STRAIGHT:
            on_it = np.flatnonzero(np.abs(seen.imag) <= scatter + _STRAIGHT / 20)[[0, -1]]
            ends = inner.mean() + seen.real[on_it] * direction
            rows.append(FieldRow(number, *even[first + on_it].tolist(), *ends.tolist()))
    return rows


def _turns_into(row: FieldRow, other: FieldRow, radius: float) -> bool:
    gap, far_end = row.seen(other.start), row.seen(other.end)
    return (
        (other.leg - row.leg) % 2 == 0
        and abs(cmath.phase(-other.direction / row.direction)) < _PARALLEL
        and abs(gap.imag) > _SAME_LINE * radius
        and abs(gap) < _LONGEST_TURN * radius
        and far_end.real < 0
        and gap.real > row.seen(row.start).real
    )


def _skips_rows(row: FieldRow, across: FieldRow, other: FieldRow, radius: float) -> bool:
    """A wide turn has a straight in it. If that ends in corners, the path is a polygon."""
    lengths = [each.last - each.first for each in (row, across, other)]
    return (
        _turns_into(row, other, radius)
        and lengths[1] < min(lengths[0], lengths[2])
        and min(abs(across.start - row.end), abs(other.start - across.end)) > _CORNER * radius
    )


def _turn(headland: Headland, radius: float) -> Array:
    """Dubins' path from the end of one row to the start of the next: a U, or else an Ω."""
    row, gap = headland.before, headland.before.seen(headland.after.start)
    side, ahead, width = math.copysign(1, gap.imag), gap.real, abs(gap.imag)
    if width >= 2 * radius:
        across = complex(ahead, width - 2 * radius)  # from the centre of one arc to the other's
        angle = cmath.phase(across) if across else math.pi / 2
        moves = [(angle * radius, 1), (abs(across), 0), ((math.pi - angle) * radius, 1)]
    else:
        swing = math.acos((radius + width / 2) / (2 * radius)) * radius
        loop = [(swing, -1), (math.pi * radius + 2 * swing, 1), (swing, -1)]
        moves = [(max(0.0, ahead), 0), *loop, (max(0.0, -ahead), 0)]
    poses = [Pose(row.end.real, row.end.imag, cmath.phase(row.direction))]
    for length, turning in moves:
        count = math.ceil(length / (SPACING * radius) - 1e-3)
        for _ in range(count):
            step = length / count
            poses.append(poses[-1].advanced(step, 0.0, side * turning * step / radius))
    return np.array(poses)[:, :2]
