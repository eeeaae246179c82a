"""The car's footprint and margin, and how far they go along an arc before they meet a point."""

import math

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.supervisor.obstacles.plane import Box, Lengths, Mask, Points

_SIDE_SHARE = 0.75  # of the margin, kept to each side
_PADDING_SHARE = 0.4  # of the margin; a return this near to a side is the car itself
_STRAIGHT = 1e-6  # 1/m; the least curvature, so that one formula serves for every arc
_MARGIN_ONLY = np.array([[1.0], [0.0]])
_JUST_OUTSIDE = 1.01  # paddings


class PaddedFootprint:
    """Three nested rectangles: the body, its padding, and the margin."""

    def __init__(self, car: Car) -> None:
        tail, nose, half_width = car.footprint
        self.margin = margin = car.margin
        self.length, self.radius = car.footprint.length, car.footprint.radius
        self.body = Box(tail, nose, -half_width, half_width)
        self._geometry, self._padding = car.geometry, _PADDING_SHARE * margin
        self.padded = self.body.grown(_JUST_OUTSIDE * self._padding)
        self._sides = np.array([[half_width + _SIDE_SHARE * margin], [half_width + self._padding]])
        self._leads = np.array([[margin], [self._padding]])

    def with_margin(self, direction: float) -> Box:
        """The margin lies at the end that leads, and at the sides."""
        tail, nose, _, half_width = self.body
        side = half_width + _SIDE_SHARE * self.margin
        if direction > 0:
            return Box(tail, nose + self.margin, -side, side)
        return Box(tail - self.margin, nose, -side, side)

    def self_filter(self, points: Points, steering: float) -> Mask:
        """Whether each point is on the car, whose steered wheels stick out of its sides."""
        x, y = points.real, np.abs(points.imag)
        size, side = self._geometry, self.body.left + self._padding
        bulge = size.wheel_radius * abs(math.sin(steering))
        on_car = (x > self.body.back) & (x < self.body.front) & (y < side)
        for axle in size.steered_axles:
            if axle.track:
                on_car |= (np.abs(x - axle.x) < size.wheel_radius) & (y < side + bulge)
        return on_car

    def outside_padding(self, points: Points) -> Points:
        """Points in the padding move out to it, where they block only a move towards them.

        Those in the body are dropped: the car has crept through them.
        """
        body, x, y = self.body, points.real, points.imag
        beside = (x > body.back) & (x < body.front)
        least = np.where(beside, self.padded.left, 0.0)
        moved: Points = x + 1j * np.copysign(np.maximum(np.abs(y), least), y)
        return moved[~beside | (np.abs(y) > body.left)]

    def travel_to(
        self, points: Points, curvature: float | Lengths, direction: float, spread: float
    ) -> Lengths:
        """How far the base frame goes until each point is in the margin (row 0) and padding (1).

        The margin widens by `spread` for each metre that a point lies ahead.
        Each point may have a curvature of its own.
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
        """Seen from the car, a point circles the turning centre.

        It enters a rectangle through the leading end or the inner side, or through the outer side
        as the trailing end swings out.
        """
        # Mirrored, every arc is a left turn forwards.
        x, y = points.real * direction, points.imag * np.copysign(1, curvature)
        back, front = sorted((self.body.back * direction, self.body.front * direction))
        front_ends = front + self._leads
        sides = self._sides + _MARGIN_ONLY * (spread * np.maximum(x - front, 0))
        centre = 1 / np.maximum(abs(curvature), _STRAIGHT)
        inner, outer = centre - sides, centre + sides

        radii, bearings = np.maximum(np.hypot(x, centre - y), _STRAIGHT), np.arctan2(x, centre - y)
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
    """With the turning centre under the car, the `width` beyond that centre goes backwards.

    The result is the turn, in rad, until a point meets the side or the trailing end of that part.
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
