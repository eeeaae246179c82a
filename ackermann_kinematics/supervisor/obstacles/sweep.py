"""The way that the car would take if it held its steering, and how much of that way is free."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.outline import Outline
from ackermann_kinematics.supervisor.obstacles.plane import Box, Lengths, Points, seen_from

_HEADING_ERROR = 0.01  # rad by which any car may leave its arc
_LAG_ERROR = 0.5  # the share by which the steering's true lag may differ
_NEGLIGIBLE = 0.05  # of the margin
_OUTLINES = 10


class Headway(NamedTuple):
    """Distances along the way, in m."""

    free: float = math.inf
    """To where the car should rest."""
    to_touch: float = math.inf
    gap: float = math.inf
    """Straight from the body to the obstacle."""


class Sweep(NamedTuple):
    """Two arcs: a short one while the wheels catch up with their command, then the command's."""

    outline: Outline
    direction: float
    lag_length: float
    lag_curvature: float
    curvature: float

    def pose_at(self, travel: float) -> Pose:
        first = self.direction * min(travel, self.lag_length)
        second = self.direction * travel - first
        caught_up = Pose().advanced(first, 0.0, first * self.lag_curvature)
        return caught_up.advanced(second, 0.0, second * self.curvature)

    def outlines(self, travel: float) -> list[Points]:
        """The corners of the car with its margin, at even steps along the way."""
        back, front, right, left = self.outline.with_margin(self.direction)
        corners = np.array([back, front, front, back]) + 1j * np.array([right, right, left, left])
        poses = map(self.pose_at, np.linspace(0, travel, _OUTLINES))
        return [seen_from(Pose().seen_from(pose), corners) for pose in poses]

    def bounds(self, travel: float) -> Box:
        """A box round all that the margin sweeps, by sin θ ≤ θ and 1 - cos θ ≤ θ² / 2."""
        back, front, _, side = self.outline.with_margin(self.direction)
        leading, trailing = (front, -back) if self.direction > 0 else (-back, front)
        left_turn = travel * max(self.curvature, self.lag_curvature, 0.0)
        right_turn = -travel * min(self.curvature, self.lag_curvature, 0.0)
        reach, turn = leading + travel / 2, max(left_turn, right_turn)
        ahead, behind = leading + travel + side * turn, trailing + side * turn
        if turn > math.pi / 2:
            behind = ahead
        side += self._spread * (travel + side * turn)
        right = side + max(reach * right_turn, trailing * left_turn)
        left = side + max(reach * left_turn, trailing * right_turn)
        if self.direction > 0:
            return Box(-behind, ahead, -right, left)
        return Box(-ahead, behind, -right, left)

    def room(self, points: Points, horizon: float, squeeze: float) -> Headway:
        """Exact up to `horizon`. A near miss, inside the margin, leaves `squeeze` free."""
        outline = self.outline
        near = outline.outside_skin(points[self.bounds(horizon + outline.length).holds(points)])
        if not near.size:
            return Headway()
        to_margin, to_skin = self._travel_to(near, horizon)
        # What is already beside the car must not keep it from driving away.
        beside = (near.real > outline.body.back) & (near.real < outline.body.front)
        to_margin[beside & (to_margin == 0) & (to_skin > outline.length)] = math.inf

        first, to_touch = float(to_margin.min()), float(to_skin.min())
        free = max(first, min(to_touch - outline.length, squeeze))
        if free > horizon:
            return Headway()
        obstacle = near[to_margin < first + outline.margin]
        return Headway(free, to_touch, outline.body.distance_to(obstacle))

    @property
    def _lag_turn(self) -> float:
        """By how much the lag changes the heading, in rad."""
        return abs(self.curvature - self.lag_curvature) * self.lag_length

    @property
    def _spread(self) -> float:
        return _HEADING_ERROR + _LAG_ERROR * self._lag_turn

    def _travel_to(self, points: Points, horizon: float) -> Lengths:
        outline, lag = self.outline, self.lag_length
        travel_to = partial(outline.travel_to, direction=self.direction, spread=self._spread)
        if self._lag_turn * (horizon + outline.length) < _NEGLIGIBLE * outline.margin:
            return travel_to(points, self.curvature)
        first = travel_to(points, self.lag_curvature)
        second = travel_to(seen_from(self.pose_at(lag), points), self.curvature)
        return np.where(first < lag, first, lag + second)
