"""The car's footprint with its padding and margin, and the distance along an arc to a point."""

import math

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.supervisor.obstacles.plane import (
    MIN_CURVATURE,
    Box,
    Lengths,
    Mask,
    Points,
)

_SIDE_FRACTION = 0.75  # of the margin, kept to each side
_PADDING_FRACTION = 0.4  # of the margin; a hit this near to a side is on the car itself
_MARGIN_ONLY = np.array([[1.0], [0.0]])
_JUST_OUTSIDE = 1.01  # paddings


class PaddedFootprint:
    """Three nested rectangles: the body, the body with padding, and the body with the margin."""

    def __init__(self, car: Car) -> None:
        tail, nose, half_width = car.footprint
        self.margin = margin = car.margin
        self.length, self.radius = car.footprint.length, car.footprint.radius
        self.body = Box(tail, nose, -half_width, half_width)
        self._geometry, self._padding = car.geometry, _PADDING_FRACTION * margin
        self.padded = self.body.grown(_JUST_OUTSIDE * self._padding)
        self._sides = np.array(
            [[half_width + _SIDE_FRACTION * margin], [half_width + self._padding]]
        )
        self._leads = np.array([[margin], [self._padding]])

    def with_margin(self, direction: float) -> Box:
        """The body, with the margin added at the leading end and at the sides."""
        tail, nose, _, half_width = self.body
        side = half_width + _SIDE_FRACTION * self.margin
        if direction > 0:
            return Box(tail, nose + self.margin, -side, side)
        return Box(tail - self.margin, nose, -side, side)

    def self_filter(self, points: Points, steering: float) -> Mask:
        """Whether each point is on the car itself, including steered wheels that stick out."""
        x, y = points.real, np.abs(points.imag)
        size, side = self._geometry, self.body.left + self._padding
        bulge = size.wheel_radius * abs(math.sin(steering))
        on_car = (x > self.body.back) & (x < self.body.front) & (y < side)
        for axle in size.steered_axles:
            if axle.track:
                on_car |= (np.abs(x - axle.x) < size.wheel_radius) & (y < side + bulge)
        return on_car

    def outside_padding(self, points: Points) -> Points:
        """The points, with those in the padding moved out to its edge.

        There they block only a move towards them. Points inside the body are dropped, because the
        car has crept through them.
        """
        body, x, y = self.body, points.real, points.imag
        beside = (x > body.back) & (x < body.front)
        least = np.where(beside, self.padded.left, 0.0)
        moved: Points = x + 1j * np.copysign(np.maximum(np.abs(y), least), y)
        return moved[~beside | (np.abs(y) > body.left)]

    def travel_to(
        self, points: Points, curvature: float | Lengths, direction: float, spread: float
    ) -> Lengths:
        """The base frame's travel until each point is in the margin (row 0) and padding (row 1).

        The margin widens by `spread` for each metre that a point lies ahead. `curvature` is one
        number, or one for each point.
        """
        # Most points are far outside the ring that the car sweeps, and need no trigonometry.
        x, y = points.real, points.imag
        side = self._sides[0, 0] + spread * np.abs(x)
        ring = side + np.abs(curvature) / 2 * ((self.radius + self.margin) ** 2 + side**2)
        near = np.abs(y - curvature / 2 * (x * x + y * y)) <= ring
        travel = np.full((2, len(points)), math.inf)
        if near.any():
            curvatures = np.broadcast_to(curvature, points.shape)[near]
            travel[:, near] = self._travel_to(points[near], curvatures, direction, spread)
        return travel

    def _travel_to(
        self, points: Points, curvature: Lengths, direction: float, spread: float
    ) -> Lengths:
        """The exact solution of `travel_to`.

        Seen from the car, a point moves on a circle around the turning centre. It enters a
        rectangle through the leading end or the inner side, or through the outer side when the
        trailing end swings out.
        """
        # The points are mirrored, so that every arc becomes a forward left turn.
        x, y = points.real * direction, points.imag * np.copysign(1, curvature)
        back, front = sorted((self.body.back * direction, self.body.front * direction))
        front_ends = front + self._leads
        sides = self._sides + _MARGIN_ONLY * (spread * np.maximum(x - front, 0))
        centre = 1 / np.maximum(abs(curvature), MIN_CURVATURE)
        inner, outer = centre - sides, centre + sides

        radii, bearings = (
            np.maximum(np.hypot(x, centre - y), MIN_CURVATURE),
            np.arctan2(x, centre - y),
        )
        entries = np.minimum(
            np.arccos(np.clip(inner / radii, -1, 1)), np.arcsin(np.minimum(front_ends / radii, 1))
        )
        ahead = (radii >= inner) & (radii <= np.hypot(front_ends, outer))
        travel = np.where(ahead, (bearings - entries) % math.tau, math.inf)

        swing = (bearings + np.arccos(np.minimum(outer / radii, 1))) % math.tau
        swung_into = (radii > outer) & (radii <= np.hypot(back, outer))
        travel = np.where(swung_into, np.minimum(swing, travel), travel)
        if (inner < 0).any():
            pivot = _turn_to_inner_half(radii, bearings, -inner, front_ends, self._leads - back)
            travel = np.minimum(travel, pivot)
        travel *= centre
        travel[(x >= back) & (x <= front_ends) & (np.abs(y) <= sides)] = 0.0
        return travel


def _turn_to_inner_half(
    radii: Lengths, bearings: Lengths, width: Lengths, front: Lengths, back: Lengths
) -> Lengths:
    """The turn, in rad, until each point meets the part of the car beyond the turning centre.

    If the turning centre is under the car, a strip of this `width` moves backwards. A point can
    then meet the strip's side or its trailing end.
    """
    to_side = (bearings - np.arccos(np.clip(-width / radii, -1, 1))) % math.tau
    meets_side = (radii >= width) & (radii <= np.hypot(front, width))
    to_end = bearings + math.pi - np.arcsin(np.minimum(back / radii, 1))
    meets_end = radii <= np.hypot(back, width)
    turn = np.minimum(
        np.where(meets_side, to_side, math.inf), np.where(meets_end, to_end % math.tau, math.inf)
    )
    ahead, beyond = radii * np.sin(bearings), -radii * np.cos(bearings)
    within = (ahead >= -back) & (ahead <= 0) & (beyond > 0) & (beyond <= width)
    return np.where(width > 0, np.where(within, 0.0, turn), math.inf)
