"""One scan, put where the car was while it was measured."""

import cmath
import math
from functools import cached_property

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.plane import (
    Indices,
    Lengths,
    Mask,
    Points,
    seen_from,
)
from ackermann_kinematics.supervisor.obstacles.readings import AGREEMENT, NOTHING, Readings

_DROPOUT = math.radians(3.5)  # Unknown rays of up to this angle hide nothing for long.
_CORRIDOR = math.radians(30)
_NEARLY_OUT_OF_RANGE = 0.9  # of the range


class View:
    """Points are in the fixed frame of the poses: the car's at the first ray, and at the last.

    `speed` is the car's. Within `blind_radius`, the rays pass over the lowest obstacles.
    """

    def __init__(
        self, readings: Readings, first: Pose, last: Pose, speed: float, blind_radius: float
    ) -> None:
        self.readings, self.pose, self._blind_radius = readings, first, blind_radius
        self.speed = speed
        self._moved = last.seen_from(first)

    def points_at(self, ranges: Lengths) -> Points:
        """One on each ray."""
        rays, pose = self.readings.rays, self.pose
        points = rays.origin + ranges * rays.directions
        if any(self._moved):
            places, turns = self._poses
            points = places[:-1] + turns[:-1] * points
        return complex(pose.x, pose.y) + cmath.rect(1, pose.yaw) * points

    def towards(self, points: Points) -> tuple[Indices, Lengths]:
        """As `Rays.towards`, from where the car was when each ray was measured."""
        rays, points = self.readings.rays, seen_from(self.pose, points)
        indices, ranges = rays.towards(points)
        for _ in range(2 if any(self._moved) else 0):
            places, turns = self._poses
            indices, ranges = rays.towards((points - places[indices]) / turns[indices])
        return indices, ranges

    def covers(self, points: Points) -> tuple[Mask, Mask]:
        """Whether the lidar looked that way and that far; and whether it would have seen a thing.

        The second is false also behind an obstacle, within the blind radius, and within the
        minimum range of a lidar that is silent there.
        """
        indices, ranges = self.readings.rays.towards(seen_from(self.pose, points))
        nearest, farthest = self.sight
        in_sight = ranges <= farthest[indices]
        return in_sight, in_sight & (ranges >= nearest[indices]) & (ranges < self._shadows[indices])

    @cached_property
    def ring(self) -> tuple[float, float]:
        """From and to where the lidar can see in every direction."""
        nearest, farthest = self.sight
        return float(nearest.max()), float(farthest.min())

    @cached_property
    def sight(self) -> tuple[Lengths, Lengths]:
        """From and to where each ray can see. One more entry is for the directions without one."""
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
        """Where each ray's shadow begins. One that is narrower than three rays hides nothing."""
        hits = np.concatenate(([0.0], self.readings.hits, [NOTHING] * 2))
        return np.asarray(np.maximum(np.maximum(hits[:-2], hits[2:]), hits[1:-1]) + AGREEMENT)

    @cached_property
    def _poses(self) -> tuple[Points, Points]:
        """The car's place and heading at each ray, from those at the first."""
        x, y, yaw = self._moved
        shares = np.linspace(0, 1, len(self.readings.hits) + 1)
        return np.asarray(shares * complex(x, y)), np.exp(1j * yaw * shares)
