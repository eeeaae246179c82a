"""Decides which headland turns must be widened to keep the rows, and which are refused."""

import itertools

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.polyline import Array, distances_to, format_point
from ackermann_kinematics.tracking.rows import Headland, crosses_a_row, with_turns
from ackermann_kinematics.tracking.segment import Segment

_LOCK_FRACTION = 0.92  # just under the plan's fraction, so that the plan keeps such a turn
_ROOMY = 1.15  # turning radii; smoothing overshoots by less where such an arc meets a row
_OFF_THE_ROW = 0.02  # m that smoothing may move a row; for a large car, 1% of its turning radius


def swinging(headlands: list[Headland], segments: list[Segment], radius: float) -> list[Headland]:
    """The headland turns next to which the segments leave a row."""
    if not headlands:
        return []
    ends = np.array([each.row_ends(radius) for each in headlands])
    planned = np.concatenate([segment.points for segment in segments])
    errors = distances_to(planned, ends.reshape(-1, 2)).reshape(len(ends), -1).max(axis=1)
    return list(itertools.compress(headlands, errors > max(_OFF_THE_ROW, radius / 100)))


def with_wider_turns(legs: list[Array], turns: list[Headland], radius: float) -> list[Array]:
    """The curve through each leg, with these turns as wide as the car needs."""
    curves = []
    for number, leg in enumerate(legs):
        own = [each for each in turns if each.before.leg == number]
        curves.append(with_turns(leg, own, radius, radius / _LOCK_FRACTION))
    return curves


def check_rows_kept(
    widened: list[Headland], headlands: list[Headland], segments: list[Segment], radius: float
) -> None:
    """Refuse segments that still leave a row, or whose widened turns cross one."""
    crossing = [each for each in widened if crosses_a_row(each, headlands, radius / _LOCK_FRACTION)]
    if left := crossing or swinging(headlands, segments, radius):
        raise _too_tight(left[0], radius, "it would swing into the rows")


def check_headland_room(
    widened: list[Headland], moved: float, place: Array, max_error: float, radius: float
) -> None:
    """Refuse a path that has `moved` too far at a place, if a widened turn is the cause."""
    if not (widened and moved > max_error):
        return
    turn = min(widened, key=lambda each: abs(each.before.end - complex(*place)))
    reach = abs(turn.after.start - turn.before.end) + 4 * radius
    if abs(turn.before.end - complex(*place)) < reach:
        raise _too_tight(
            turn,
            radius,
            f"to keep the rows, the car must go {moved:.2f} m beyond it. If the headland has that"
            f" room, raise tracking.max_error ({max_error:g} m) above it",
        )


def _too_tight(turn: Headland, radius: float, consequence: str) -> AckermannError:
    return AckermannError(
        f"the headland turn from {format_point(turn.before.end.real, turn.before.end.imag)} is too"
        f" tight for this car: {consequence}. Plan it again with a turning radius of"
        f" {_ROOMY * radius:.2f} m or more"
    )
