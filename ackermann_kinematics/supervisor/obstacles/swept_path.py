"""The area that the car sweeps if it holds its steering, and how much of that area is free."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.coverage import Coverage, unseen
from ackermann_kinematics.supervisor.obstacles.fan import Fan
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.plane import (
    MIN_CURVATURE,
    Box,
    Lengths,
    Points,
    placed_at,
    seen_from,
)

_HEADING_ERROR = 0.01  # rad by which any car may leave its arc
_LAG_ERROR = 0.5  # the fraction by which the steering's true lag may differ
_NEGLIGIBLE = 0.05  # of the margin
_FOOTPRINTS = 10
_SAMPLES = np.arange(1, 25) / 24  # fractions of the path, at which the coverage is checked


class FreeDistance(NamedTuple):
    """How far a path is free, in m."""

    free: float = math.inf
    """The travel to where the car should stop."""
    to_touch: float = math.inf
    """The travel until the padding touches an obstacle."""
    gap: float | None = None
    """The straight distance from the body to the obstacle, if an obstacle ends the path."""


class SweptPath(NamedTuple):
    """Two arcs: a short one while the wheels reach their command, and then the commanded one.

    If the tyres' slip matters, each arc of the `fan` is swept as well. Travel is measured at the
    ruling speed, so on each arc the base frame moves only `advance` times as far.
    """

    footprint: PaddedFootprint
    direction: float
    lag_length: float
    lag_curvature: float
    curvature: float
    fan: Fan | None = None
    lag_advance: float = 1.0
    advance: float = 1.0

    def pose_at(self, travel: float) -> Pose:
        first = self.direction * min(travel, self.lag_length)
        first, second = first * self.lag_advance, (self.direction * travel - first) * self.advance
        caught_up = Pose().advanced(first, 0.0, first * self.lag_curvature)
        return caught_up.advanced(second, 0.0, second * self.curvature)

    def footprints(self, travel: float) -> list[Points]:
        """The corners of the footprint with its margin, at even steps along the path."""
        back, front, right, left = self.footprint.with_margin(self.direction)
        corners = np.array([back, front, front, back]) + 1j * np.array([right, right, left, left])
        travels = np.linspace(0, travel, _FOOTPRINTS)
        rows = [self._carried(corners, travels), *self._along_edges(corners, corners, travels)]
        return list(np.concatenate(rows))

    def seen_distance(self, horizon: float, pose: Pose, lidars: Sequence[Coverage]) -> float:
        """The travel until the margin enters unseen space, or `inf` if that is beyond `horizon`."""
        footprint = self.footprint
        back, front, right, left = footprint.body
        leading, trailing = (front, back) if self.direction > 0 else (back, front)
        sides = [complex(x, y) for x in (leading, 0, trailing) for y in (right, left)]
        travels = _SAMPLES * (horizon + footprint.margin)
        on_edges = self._along_edges(complex(leading, right), complex(leading, left), travels)
        points = np.hstack([self._carried(np.array([leading, *sides]), travels), *on_edges])
        outside = ~footprint.padded.contains(points)
        steps, edges = np.nonzero(outside)
        placed = placed_at(pose, points[outside])
        if not (steps := steps[unseen(placed, edges == 0, lidars)]).size:
            return math.inf
        return max(0.0, float(travels[steps[0]] - travels[0]) - footprint.margin)

    def bounds(self, travel: float) -> Box:
        """A box around everything that the margin sweeps.

        It uses sin θ ≤ θ and 1 - cos θ ≤ θ² / 2.
        """
        back, front, _, side = self.footprint.with_margin(self.direction)
        leading, trailing = (front, -back) if self.direction > 0 else (-back, front)
        turns = self.curvature * self.advance, self.lag_curvature * self.lag_advance, 0.0
        left_turn, right_turn = travel * max(turns), -travel * min(turns)
        reach, turn = leading + travel / 2, max(left_turn, right_turn)
        ahead, behind = leading + travel + side * turn, trailing + side * turn
        if turn > math.pi / 2:
            behind = ahead = max(ahead, behind)
        side += self._spread * (travel + side * turn)
        right = side + max(reach * right_turn, trailing * left_turn)
        left = side + max(reach * left_turn, trailing * right_turn)
        back, front = (-behind, ahead) if self.direction > 0 else (-ahead, behind)
        return Box(back, front, -right, left).grown(self.fan.width if self.fan else 0.0)

    def free_distance(self, points: Points, horizon: float, allowance: float) -> FreeDistance:
        """How far the path is free of these points. The result is exact up to `horizon`.

        A near miss is a point that enters the margin but not the padding. It leaves `allowance`
        free.
        """
        footprint = self.footprint
        near = footprint.outside_padding(
            points[self.bounds(horizon + footprint.length).contains(points)]
        )
        if not near.size:
            return FreeDistance()
        travels = self._travel_to(near, horizon)
        if self.fan:
            arcs = self.fan.nearest_arcs(near)
            slipping = footprint.travel_to(near, arcs, self.direction, _HEADING_ERROR)
            travels = np.minimum(travels, slipping / self.advance)
        to_margin, to_padding = travels
        # An obstacle that is already beside the car must not keep it from driving away.
        beside = (near.real > footprint.body.back) & (near.real < footprint.body.front)
        to_margin[beside & (to_margin == 0) & (to_padding > footprint.length)] = math.inf

        first, to_touch = float(to_margin.min()), float(to_padding.min())
        free = max(first, min(to_touch - footprint.length, allowance))
        if free > horizon:
            return FreeDistance()
        obstacle = near[to_margin < first + footprint.margin]
        return FreeDistance(free, to_touch, footprint.body.distance_to(obstacle))

    def _carried(self, points: Points, travels: Lengths) -> Points:
        """The positions of these points of the car, with one row for each travel."""
        first = self.direction * np.minimum(travels, self.lag_length)
        second = self.direction * travels - first
        first_end, first_turn = _arc(first * self.lag_advance, self.lag_curvature)
        second_end, second_turn = _arc(second * self.advance, self.curvature)
        carried: Points = first_end + first_turn * (second_end + second_turn * points)
        return carried

    def _along_edges(
        self, right: Points | complex, left: Points | complex, travels: Lengths
    ) -> list[Points]:
        """Like `_carried`, but along the right edge and the left edge of the fan."""
        if not self.fan:
            return []
        travels = travels * self.advance
        arcs = (_arc(self.direction * travels, each) for each in self.fan.edges(travels))
        return [
            end + turn * points for (end, turn), points in zip(arcs, (right, left), strict=True)
        ]

    @property
    def _lag_turn(self) -> float:
        """The change of heading that the steering's lag causes, in rad."""
        change = self.curvature * self.advance - self.lag_curvature * self.lag_advance
        return abs(change) * self.lag_length

    @property
    def _spread(self) -> float:
        return _HEADING_ERROR + _LAG_ERROR * self._lag_turn

    def _travel_to(self, points: Points, horizon: float) -> Lengths:
        footprint, lag = self.footprint, self.lag_length
        travel_to = partial(footprint.travel_to, direction=self.direction, spread=self._spread)
        shift = abs(self.advance - self.lag_advance) * lag
        if shift + self._lag_turn * (horizon + footprint.length) < _NEGLIGIBLE * footprint.margin:
            return travel_to(points, self.curvature) / self.advance
        first = travel_to(points, self.lag_curvature) / self.lag_advance
        second = travel_to(seen_from(self.pose_at(lag), points), self.curvature) / self.advance
        return np.where(first < lag, first, lag + second)


def _arc(lengths: Lengths, curvature: float | Lengths) -> tuple[Points, Points]:
    """The ends of these arcs, and their headings as unit vectors, each as a column."""
    rates = 1j * np.where(np.abs(curvature) > MIN_CURVATURE, curvature, MIN_CURVATURE)
    turns = np.exp(rates * lengths)
    return ((turns - 1) / rates)[:, None], turns[:, None]
