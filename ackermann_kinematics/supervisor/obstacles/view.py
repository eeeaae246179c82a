"""One scan, placed at the poses that the car had while it was measured."""

import math
from functools import cached_property

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.plane import (
    Indices,
    Lengths,
    Mask,
    Points,
    placed_at,
    seen_from,
)
from ackermann_kinematics.supervisor.obstacles.readings import AGREEMENT, NOTHING, Readings

_DROPOUT = math.radians(3.5)  # A narrower gap of unknown rays hides nothing for long.
_CORRIDOR = math.radians(30)
_NEARLY_OUT_OF_RANGE = 0.9  # of the range


class View:
    """A scan's readings in the fixed frame of the dead reckoning.

    `first` and `last` are the car's poses at the first ray and the last ray, and `speed` is its
    speed. Within `blind_radius`, the rays pass over the lowest obstacles.
    """

    def __init__(
        self, readings: Readings, first: Pose, last: Pose, speed: float, blind_radius: float
    ) -> None:
        self.readings, self.pose, self._blind_radius = readings, first, blind_radius
        self.speed = speed
        self._moved = last.seen_from(first)

    def points_at(self, ranges: Lengths) -> Points:
        """The point at the given range on each ray."""
        rays = self.readings.rays
        points = rays.origin + ranges * rays.directions
        if any(self._moved):
            places, turns = self._poses
            points = places[:-1] + turns[:-1] * points
        return placed_at(self.pose, points)

    def towards(self, points: Points) -> tuple[Indices, Lengths]:
        """Like `Rays.towards`, but from the car's pose at the time of each ray."""
        rays, points = self.readings.rays, seen_from(self.pose, points)
        indices, ranges = rays.towards(points)
        for _ in range(2 if any(self._moved) else 0):
            places, turns = self._poses
            indices, ranges = rays.towards((points - places[indices]) / turns[indices])
        return indices, ranges

    def covers(self, points: Points) -> tuple[Mask, Mask]:
        """For each point: whether it is in sight, and whether an obstacle there would be seen.

        In sight means within the field of view and the range. The second result is also false
        behind an obstacle, within the blind radius, and within the minimum range of a lidar that
        reports nothing there.
        """
        indices, ranges = self.readings.rays.towards(seen_from(self.pose, points))
        nearest, farthest = self.sight
        in_sight = ranges <= farthest[indices]
        return in_sight, in_sight & (ranges >= nearest[indices]) & (ranges < self._shadows[indices])

    @cached_property
    def ring(self) -> tuple[float, float]:
        """The two ranges between which the lidar can see in every direction."""
        nearest, farthest = self.sight
        return float(nearest.max()), float(farthest.min())

    @cached_property
    def sight(self) -> tuple[Lengths, Lengths]:
        """For each ray, the two ranges between which it can see.

        The arrays have one more entry, for the directions that have no ray.
        """
        readings, rays, gaps = self.readings, self.readings.rays, self.readings.gaps
        # Many drivers give no reading for what is out of range, as at the end of a corridor.
        # Such a gap has walls on both sides, and is free about as far as those are seen.
        distant = readings.has_worked & (
            readings.flanks > _NEARLY_OUT_OF_RANGE * readings.max_range
        )
        walls = readings.flanks * ((gaps < _CORRIDOR) | distant) * ~readings.blocked
        farthest = np.minimum(np.where(gaps < _DROPOUT, readings.max_range, walls), rays.reach)
        all_round = math.tau - len(gaps) * rays.spacing < _DROPOUT
        nearest = np.maximum(np.append(readings.free_from, 0.0), self._blind_radius)
        return nearest, np.append(farthest, farthest[0] if all_round else 0.0)

    @cached_property
    def _shadows(self) -> Lengths:
        """The range at which each ray's shadow begins.

        Shadows under three rays wide are ignored.
        """
        hits = np.concatenate(([0.0], self.readings.hits, [NOTHING] * 2))
        return np.asarray(np.maximum(np.maximum(hits[:-2], hits[2:]), hits[1:-1]) + AGREEMENT)

    @cached_property
    def _poses(self) -> tuple[Points, Points]:
        """The car's position and heading at each ray, relative to those at the first ray."""
        x, y, yaw = self._moved
        fractions = np.linspace(0, 1, len(self.readings.hits) + 1)
        return np.asarray(fractions * complex(x, y)), np.exp(1j * yaw * fractions)
