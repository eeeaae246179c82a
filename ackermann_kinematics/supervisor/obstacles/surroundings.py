"""What is round the car: the latest scan, and what has since passed out of the lidar's view."""

import numpy as np

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.obstacles.outline import Outline
from ackermann_kinematics.supervisor.obstacles.plane import (
    NO_POINTS,
    Box,
    Lengths,
    Points,
    seen_from,
)
from ackermann_kinematics.supervisor.obstacles.rays import Rays, rays_of

_NOTHING = 1e6  # m; the range of a ray without a return
_AGREEMENT = 0.04  # m by which two readings of one surface may differ
_LONGER = 4.0  # times the slack to each side, that is added to each end
_REMEMBERED = 8.0  # car lengths; dead reckoning is not trusted farther


class Surroundings:
    """Poses are the car's, in any one fixed frame."""

    def __init__(self) -> None:
        self._pose = Pose()
        self._points = self._unconfirmed = NO_POINTS
        self._clear: tuple[Box, Pose] | None = None

    def seen_from(self, pose: Pose) -> Points:
        return seen_from(pose.seen_from(self._pose), self._points)

    def any_in(self, box: Box, pose: Pose, slack: float) -> bool:
        """Whether a box in the car's frame holds a point.

        A larger box that is found empty answers the next few calls, which saves most of the work.
        """
        if self._clear and self._clear[0].encloses(box, pose.seen_from(self._clear[1])):
            return False
        points, larger = self.seen_from(pose), box.grown(_LONGER * slack, slack)
        near = points[larger.holds(points)]
        self._clear = None if near.size else (larger, pose)
        return bool(near.size and box.holds(near).any())

    def add(self, scan: Scan, pose: Pose, outline: Outline, steering: float) -> None:
        """Replace all that this scan can see, and keep the rest."""
        rays, moved = rays_of(scan), pose.seen_from(self._pose)
        known = seen_from(moved, self._points)

        usable = (scan.ranges > scan.range_min) & (scan.ranges < scan.range_max)
        ranges = np.where(usable & (scan.ranges < rays.floor), scan.ranges, _NOTHING)
        returns = rays.origin + ranges * rays.directions
        on_car = outline.owns(returns, steering)
        ranges[on_car] = _NOTHING

        smooth = _median_of_three(ranges)
        fresh = rays.origin + (smooth * rays.directions)[smooth < _NOTHING]
        # The median drops a return that stands alone. It may be dust, or a thin post.
        alone = returns[ranges < smooth - _AGREEMENT]
        if alone.size:
            earlier = np.concatenate((known, seen_from(moved, self._unconfirmed)))
            fresh = np.concatenate((fresh, _seen_before(alone, earlier, rays)))

        # Some drivers report what is too near as -inf, and some as it is.
        blocked = on_car | ((scan.ranges <= scan.range_min) & (scan.ranges != 0))
        ranges[blocked] = 0.0
        hidden = _hidden(known, rays, ranges, scan.range_min, _REMEMBERED * outline.length)
        self._pose, self._unconfirmed, self._clear = pose, alone, None
        self._points = np.concatenate((fresh, hidden))


def _median_of_three(ranges: Lengths) -> Lengths:
    padded = np.concatenate(([_NOTHING], ranges, [_NOTHING]))
    before, after = padded[:-2], padded[2:]
    return np.minimum(np.maximum(ranges, np.minimum(before, after)), np.maximum(before, after))


def _seen_before(points: Points, earlier: Points, rays: Rays) -> Points:
    """Those points that have an earlier one within the gap between two rays."""
    within = _AGREEMENT + rays.spacing * np.abs(points - rays.origin)
    confirmed: Points = points[(np.abs(points[:, None] - earlier) < within[:, None]).any(axis=1)]
    return confirmed


def _hidden(known: Points, rays: Rays, ranges: Lengths, range_min: float, radius: float) -> Points:
    """The points within `radius` that no ray can have seen. A range of zero is a blocked ray."""
    distances = np.abs(known - rays.origin)
    readings = np.append(ranges, 0.0)[rays.towards(known)]
    # Noise blurs the edge of the blind circle, so a point there stays unless it was seen again.
    too_near = (distances < range_min + _AGREEMENT) & (readings > distances + _AGREEMENT)
    hidden: Points = known[too_near | ((readings == 0) & (distances < radius))]
    return hidden
