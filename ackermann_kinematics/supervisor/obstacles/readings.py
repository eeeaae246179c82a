"""Classifies each ray of a scan as a hit, free or unknown. Drivers write these in many ways."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from ackermann_kinematics.lidar import Lidar
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.plane import Lengths, Mask
from ackermann_kinematics.supervisor.obstacles.rays import Rays, rays_of

NOTHING = 1e6
"""The range of a ray without a hit, in m."""
AGREEMENT = 0.04
"""The maximum difference between two readings of one surface, in m."""
_ERROR_CODES = 0.0195  # m; Hokuyo's drivers give a code of 1 to 19 as that many millimetres
_SECTORS = 360  # of the field of view; the number of rays may vary
_NARROW_GAP = math.radians(45)
_EDGE = math.radians(2)
_NOTHING_THERE = 0.001  # m; the Hokuyo code which means that nothing is in range


class Readings(NamedTuple):
    """What a scan says. Each array has one value for each ray."""

    rays: Rays
    hits: Lengths
    """The range of an obstacle, or `NOTHING`."""
    free_from: Lengths
    free_to: Lengths
    """The ray met nothing between these two ranges. `free_to` is zero for an unknown ray."""
    too_near: Mask
    """The ray hit something within `min_range`, at an unknown range."""
    blocked: Mask
    """The ray is masked, ends on the car, or is too near."""
    gaps: Lengths
    """For an unknown ray, the angle that it and its unknown neighbours span. Otherwise zero."""
    flanks: Lengths
    """For an unknown ray, the nearer of the hits on both sides of its gap. Otherwise zero."""
    has_worked: Mask
    """The lidar has had a reading in the ray's direction, so the driver does not crop it."""
    probably_free: Mask
    """The ray is unknown, but probably means that nothing is in range.

    It has worked before, rays near it work now, and its driver has never reported `inf`.
    """
    at_edge: Mask
    """The ray is next to a sector that the lidar never sees."""
    min_range: float
    max_range: float


class ScanReader:
    """Reads the scans of one lidar, and learns from them which conventions its driver uses."""

    def __init__(self, lidar: Lidar) -> None:
        self._lidar = lidar
        self._range_min: float | None = None
        self._works = np.zeros(_SECTORS, bool)
        self._limits_from_data = self._reports_too_near = self._reports_nothing = False

    def read(self, scan: Scan, footprint: PaddedFootprint, steering: float) -> Readings:
        """Classify the rays. `footprint` and `steering` tell which hits are on the car itself."""
        lidar, rays, ranges = self._lidar, rays_of(scan), scan.ranges
        min_range, max_range = self._limits(scan)
        no_return = math.inf if self._limits_from_data else scan.range_max
        too_near = ranges == -math.inf
        if scan.range_min > _ERROR_CODES and not self._limits_from_data:
            too_near |= ranges == scan.range_min  # Some drivers clip ranges to it.
        returned = (ranges > _ERROR_CODES) & (ranges < no_return) & ~too_near
        hits = np.where(returned & (ranges < rays.floor), ranges, NOTHING).astype(float)
        blocked = rays.within(lidar.masked_sectors)
        blocked |= footprint.self_filter(rays.origin + hits * rays.directions, steering)
        hits[blocked] = NOTHING

        silent = ranges >= no_return
        self._reports_nothing |= bool(np.isposinf(ranges).any())
        if lidar.no_reading_is_free:
            silent |= np.isnan(ranges) | (ranges == 0)
        # Some drivers also give no return when an object is too near, so only space beyond is free.
        self._reports_too_near |= bool((too_near | returned & (ranges <= scan.range_min)).any())
        trusted = self._reports_too_near and not self._limits_from_data
        free_from = np.where(silent, 0.0 if trusted else min_range, 0.0)
        silent |= np.abs(ranges - _NOTHING_THERE) < _NOTHING_THERE / 2
        free_to = np.where(returned, ranges, silent * max_range)
        free_to = np.minimum(free_to, rays.reach) * ~blocked
        too_near &= ~blocked
        blocked |= too_near
        known, sectors = free_to > 0, np.arange(len(hits)) * _SECTORS // len(hits)
        self._works[sectors[known]] = True
        gaps, flanks = _gaps(known, hits, rays)
        has_worked = self._works[sectors]
        probably_free = has_worked & ~known & ~blocked & (gaps < _NARROW_GAP)
        return Readings(
            rays=rays,
            hits=hits,
            free_from=free_from,
            free_to=free_to,
            too_near=too_near,
            blocked=blocked,
            gaps=gaps,
            flanks=flanks,
            has_worked=has_worked,
            probably_free=probably_free & (not self._reports_nothing),
            at_edge=_near(~has_worked, rays.spacing),
            min_range=min_range,
            max_range=max_range,
        )

    def _limits(self, scan: Scan) -> tuple[float, float]:
        """The lidar's minimum and maximum range.

        Some drivers report the extremes of each scan instead. The vehicle file is then used.
        """
        self._limits_from_data |= self._range_min not in (None, scan.range_min)
        self._range_min, lidar = scan.range_min, self._lidar
        if self._limits_from_data:
            return lidar.min_range, lidar.range
        farthest = scan.range_max if scan.range_max < NOTHING else lidar.range
        return max(lidar.min_range, scan.range_min), farthest


def _gaps(known: Mask, hits: Lengths, rays: Rays) -> tuple[Lengths, Lengths]:
    """The `gaps` and `flanks` of `Readings`. Directions outside the field of view are gaps too."""
    gaps, flanks = np.where(known, 0.0, math.tau), np.zeros(len(hits))
    unknown, edges = np.flatnonzero(~known), np.flatnonzero(known)
    if unknown.size and edges.size:
        after = np.searchsorted(edges, unknown)
        first, last = edges[after - 1], edges[after % edges.size]
        circle = max(len(hits), round(math.tau / rays.spacing))
        gaps[unknown] = (last - first - 1) % circle * rays.spacing
        flanks[unknown] = np.minimum(hits[first] % NOTHING, hits[last] % NOTHING)
    return gaps, flanks


def _near(dead: Mask, spacing: float) -> Mask:
    """Whether each ray is within `_EDGE` of a dead ray, or of the end of the field of view."""
    all_round = (len(dead) + 1) * spacing > math.tau
    width = 2 * int(_EDGE / spacing) + 1
    return np.asarray(
        maximum_filter1d(dead, width, mode="wrap" if all_round else "constant", cval=1)
    )
