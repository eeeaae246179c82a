"""The shortest curve between two poses: Reeds and Shepp's with reversing, and Dubins's without.

Each curve has a first arc, up to three middle pieces, and a last arc. The distance between the two
arcs' centres gives the middle pieces, and those give the arcs. Lengths are in turning radii.
"""

import cmath
import math

from ackermann_tools.simulation.grid_search import compiled

Piece = tuple[float, float]
"""The side to which it turns (1 is left, 0 is straight), and its length, negative in reverse."""
Curve = tuple[Piece, Piece, Piece, Piece, Piece]

_LEFT, _STRAIGHT, _RIGHT = 1.0, 0.0, -1.0
_NONE = _STRAIGHT, 0.0
_QUARTER = math.pi / 2
_ROUNDING = 1e-7


@compiled
def shortest_curve(place: complex, yaw: float, reverses: bool) -> tuple[float, Curve]:
    """The length and the pieces of the shortest curve from the origin to this pose."""
    least, best = math.inf, (_NONE, _NONE, _NONE, _NONE, _NONE)
    for mirror in (1.0, -1.0):
        # From the centre of a first arc to the left, to that of a last arc to either side.
        centre, normal = complex(place.real, mirror * place.imag - 1), cmath.rect(1.0, mirror * yaw)
        to_left, to_right = centre + 1j * normal, centre - 1j * normal
        for one, two, three, last in _middles(abs(to_left), abs(to_right)):
            wanted = to_left if last == _LEFT else to_right
            for way in (1.0, -1.0):
                end, turn = advanced(0j, 0.0, one[0], way * one[1])
                end, turn = advanced(end, turn, two[0], way * two[1])
                end, turn = advanced(end, turn, three[0], way * three[1])
                between = end + 1j * (cmath.rect(last, turn) - 1)
                if abs(abs(between) - abs(wanted)) > _ROUNDING:
                    continue
                first = cmath.phase(wanted * between.conjugate())
                curve = (
                    _piece(mirror * _LEFT, first, reverses),
                    _piece(mirror * one[0], way * one[1], reverses),
                    _piece(mirror * two[0], way * two[1], reverses),
                    _piece(mirror * three[0], way * three[1], reverses),
                    _piece(mirror * last, last * (mirror * yaw - first - turn), reverses),
                )
                length = 0.0
                for _, each in curve:
                    length += abs(each) if reverses or each >= -_ROUNDING else math.inf
                if length < least:
                    least, best = length, curve
    return least, best


@compiled
def advanced(place: complex, yaw: float, curvature: float, length: float) -> tuple[complex, float]:
    """The pose after an arc."""
    turn = curvature * length
    chord = 2 * math.sin(turn / 2) / curvature if turn else length
    return place + cmath.rect(chord, yaw + turn / 2), yaw + turn


@compiled
def _middles(to_left: float, to_right: float) -> tuple[tuple[Piece, Piece, Piece, float], ...]:
    """The middle pieces that may follow an arc to the left, each with the last arc's side.

    Some of them do not span these distances, so the caller must check each.
    """
    left_tangent = math.sqrt(max(to_left**2 - 4, 0.0))
    right_tangent = math.sqrt(max(to_right**2 - 4, 0.0))
    swing = 2 * math.asin(min(to_left / 4, 1.0))
    cusp = math.acos(min((2 + to_right) / 4, 1.0))
    shift = math.acos(min(max((20 - to_right**2) / 16, -1.0), 1.0))
    return (
        ((_STRAIGHT, to_left), _NONE, _NONE, _LEFT),
        ((_STRAIGHT, right_tangent), _NONE, _NONE, _RIGHT),
        ((_RIGHT, swing), _NONE, _NONE, _LEFT),
        ((_RIGHT, cusp), (_LEFT, -cusp), _NONE, _RIGHT),
        ((_RIGHT, shift), (_LEFT, shift), _NONE, _RIGHT),
        ((_RIGHT, _QUARTER), (_STRAIGHT, left_tangent - 2), _NONE, _LEFT),
        ((_RIGHT, _QUARTER), (_STRAIGHT, to_right - 2), _NONE, _RIGHT),
        ((_STRAIGHT, left_tangent - 2), (_RIGHT, _QUARTER), _NONE, _LEFT),
        ((_STRAIGHT, to_right - 2), (_LEFT, _QUARTER), _NONE, _RIGHT),
        ((_RIGHT, _QUARTER), (_STRAIGHT, right_tangent - 4), (_LEFT, _QUARTER), _RIGHT),
    )


@compiled
def _piece(side: float, length: float, reverses: bool) -> Piece:
    """An arc takes the shorter way around its circle. Without reversing, it goes forward."""
    lowest = -math.pi if reverses else -_ROUNDING
    return side, (length - lowest) % (2 * math.pi) + lowest if side else length
