"""The obstacles that the lidars have seen. Each is kept until a ray shows that it has gone."""

from typing import NamedTuple

import numpy as np

from ackermann_kinematics.lidar import Lidar
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.obstacles.heights import heights_of, would_see
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.plane import (
    NO_POINTS,
    Box,
    Indices,
    Lengths,
    Mask,
    Points,
    seen_from,
)
from ackermann_kinematics.supervisor.obstacles.readings import AGREEMENT, NOTHING, Readings
from ackermann_kinematics.supervisor.obstacles.view import View

_NOISE_BAND = 4  # standard deviations of range; used where that is more than `AGREEMENT`
_UNMOVED = 0.001  # m
_GONE_AFTER = 0.5  # s of rays that are probably free
_LONGEST_PERIOD = 0.2  # s; the maximum time that one scan counts for
_NEGLIGIBLE = 0.01  # m
_CROWD = 2000  # remembered points, above which they are thinned
_CELL = 0.25  # of the margin; thinning leaves one point in each cell of this size
_ROW = 2**20  # cells in a row; one number for each cell sorts faster than two


class _Obstacles(NamedTuple):
    """The remembered points, as arrays with one value for each point."""

    points: Points
    heights: Lengths
    """The minimum height of the obstacle, in m."""
    measured_ranges: Lengths
    missing_for: Lengths
    """How long rays that are probably free have passed through the point, in s."""
    speeds: Lengths
    headings: Points
    """With `speeds`, the car's motion when the point was seen. A heading is a unit vector."""


class ObstacleMemory:
    """Obstacle points from all lidars, in the fixed frame of the car's dead reckoning."""

    def __init__(self, sloped: bool = False) -> None:
        self._sloped = sloped
        self._known = _Obstacles._make(np.empty((len(_Obstacles._fields), 0)))
        self._unconfirmed: dict[Lidar, Points] = {}
        self._scanned_at: dict[Lidar, float] = {}

    @property
    def points(self) -> Points:
        return self._known.points

    def possible_points(self, speed: float, lag: float) -> Points:
        """`points`, and also where they would be if the car followed its commands `lag` late.

        Such a car is behind its dead reckoning by speed × lag, which changes with the speed. A scan
        that is older than its stamp has the same effect.
        """
        return np.append(self.points, self._lagging_points(speed, lag)[1]) if lag else self.points

    def rule_out_lag(self, view: View, lidar: Lidar, lag: float) -> None:
        """Drop each second position of `possible_points` that a ray of this view passed through."""
        which, points = self._lagging_points(view.speed, lag)
        if which.size:
            rays, ranges = view.towards(points)
            nearest, farthest = (
                np.append(each, 0.0)[rays]
                for each in (view.readings.free_from, view.readings.free_to - AGREEMENT)
            )
            passed = (ranges < farthest) & ((nearest == 0) | (ranges > nearest + AGREEMENT))
            heights = self._known.heights[which]
            passed &= would_see(lidar, view.readings.rays, rays, ranges, heights, self._sloped)
            self._known.speeds[which[passed]] = view.speed

    def add(
        self,
        view: View,
        scan: Scan,
        lidar: Lidar,
        footprint: PaddedFootprint,
        radius: float,
        twist_error: Twist = Twist(),
    ) -> None:
        """Replace the points that this scan has checked. Keep the others within `radius`.

        `twist_error` is the maximum error of the twist that the dead reckoning uses.
        """
        agreement = max(AGREEMENT, _NOISE_BAND * lidar.noise)
        period = min(scan.time - self._scanned_at.get(lidar, scan.time), _LONGEST_PERIOD)
        self._scanned_at[lidar] = scan.time
        rays, ranges = view.towards(self.points)
        hits = self._with_too_near(view, ranges, footprint)
        hits = self._without_strays(view, hits, lidar, agreement, Pose().moved(twist_error, period))

        checked = self._checked(view.readings, rays, ranges, agreement, period)
        heights = self._known.heights
        checked &= would_see(lidar, view.readings.rays, rays, ranges, heights, self._sloped)
        self._keep(np.flatnonzero(~checked & (ranges < radius)))
        if len(self.points) > _CROWD:
            # The oldest of each cell stays, so that a point cannot wander by being replaced.
            cells = np.round(self.points / (_CELL * footprint.margin))
            self._keep(np.unique(cells.real * _ROW + cells.imag, return_index=True)[1])
        each = np.ones(len(hits))
        fresh = _Obstacles(
            points=view.points_at(hits),
            heights=heights_of(scan, lidar),
            measured_ranges=hits,
            missing_for=0 * each,
            speeds=view.speed * each,
            headings=np.exp(1j * view.pose.yaw) * each,
        )
        columns = zip(self._known, fresh, strict=True)
        self._known = _Obstacles._make(np.append(old, new[hits < NOTHING]) for old, new in columns)

    def forget(self, box: Box, pose: Pose) -> None:
        """Drop all points in this box, which is given in the frame of `pose`."""
        self._keep(~box.contains(seen_from(pose, self.points)))

    def _lagging_points(self, speed: float, lag: float) -> tuple[Indices, Points]:
        known = self._known
        shifts = lag * (speed - known.speeds)
        which = np.flatnonzero(np.abs(shifts) > _NEGLIGIBLE)
        return which, known.points[which] + shifts[which] * known.headings[which]

    def _checked(
        self, readings: Readings, rays: Indices, ranges: Lengths, agreement: float, period: float
    ) -> Mask:
        """Whether each point, on that ray and at that range, has gone or has been seen again."""
        known = self._known
        free_from = np.append(readings.free_from, 0.0)[rays]
        # Noise blurs the edge of the minimum range. A point that has come no nearer is outside it.
        edge = np.clip(known.measured_ranges - _UNMOVED, free_from, free_from + agreement)
        passed = ranges < np.append(readings.free_to, 0.0)[rays]
        passed &= (free_from == 0) | (ranges > edge)
        seen_again = np.abs(ranges - np.append(readings.hits, NOTHING)[rays]) < agreement
        # A point that is a little off may really be in a dead sector, and would be lost for good.
        checked = (passed | seen_again) & ~np.append(readings.at_edge, True)[rays]
        # Without this, some drivers would never clear the trail of a person in a large hall.
        reach = np.minimum(readings.rays.reach, readings.max_range) * readings.probably_free
        missing = (readings.min_range + agreement < ranges) & (ranges < np.append(reach, 0.0)[rays])
        known.missing_for[missing] += period
        return np.asarray(checked | (known.missing_for >= _GONE_AFTER))

    def _with_too_near(self, view: View, ranges: Lengths, footprint: PaddedFootprint) -> Lengths:
        """The view's hits, with one added for each ray that is too near to measure.

        Unless a known obstacle explains such a ray, its hit is assumed to touch the car.
        """
        readings, rays = view.readings, view.readings.rays
        if not readings.too_near.any():
            return readings.hits
        exits = footprint.padded.exit_distance(rays.origin, rays.directions)
        new = readings.too_near & (exits < readings.min_range)
        if (near := self.points[ranges < readings.min_range + AGREEMENT]).size:
            start, ends = view.points_at(0 * exits)[new], view.points_at(0 * exits + 1)[new]
            offsets = (near[:, None] - start) / (ends - start)
            new[new] = ~((offsets.real > 0) & (np.abs(offsets.imag) < AGREEMENT)).any(axis=0)
        return np.where(new, exits, readings.hits)

    def _without_strays(
        self, view: View, hits: Lengths, lidar: Lidar, agreement: float, drift: Pose
    ) -> Lengths:
        """The hits, without isolated ones that are seen for the first time.

        An isolated hit may be dust or a thin post. It counts when it is seen a second time.
        """
        smooth = _median_of_three(hits)
        alone = np.flatnonzero(hits < smooth - agreement)
        lone_points = view.points_at(hits)[alone]
        earlier = np.concatenate((self.points, self._unconfirmed.get(lidar, NO_POINTS)))
        within = agreement + drift.y + (view.readings.rays.spacing + drift.yaw) * hits[alone]
        confirmed = alone[(np.abs(earlier[:, None] - lone_points) < within).any(axis=0)]
        self._unconfirmed[lidar], smooth[confirmed] = lone_points, hits[confirmed]
        return smooth

    def _keep(self, which: Mask | Indices) -> None:
        self._known = _Obstacles._make(column[which] for column in self._known)


def _median_of_three(ranges: Lengths) -> Lengths:
    padded = np.concatenate(([NOTHING], ranges, [NOTHING]))
    before, after = padded[:-2], padded[2:]
    return np.minimum(np.maximum(ranges, np.minimum(before, after)), np.maximum(before, after))
