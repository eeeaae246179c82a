"""Checks that one lidar works. A lidar counts as blind until a good scan arrives."""

import math
from collections import deque
from collections.abc import Iterator

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit
from ackermann_kinematics.supervisor.obstacles.coverage import Coverage
from ackermann_kinematics.supervisor.obstacles.heights import blind_radius
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.readings import (
    AGREEMENT,
    NOTHING,
    ScanReader,
)
from ackermann_kinematics.supervisor.obstacles.view import View

_WAITING = 4  # scans at most; older ones are dropped
_MIN_KNOWN = 0.02  # of the rays; fewer readings than this are only noise
_LONGEST_SWEEP = 0.5  # s; a `time_increment` that gives more is in another unit
_SURELY_EARLY = 0.9  # of a sweep; a scan that arrives sooner is stamped with its end
_ONE_SIDE = math.radians(170)  # Hits that leave a gap this wide may all be on one object.
_FEW = 3  # rays
_MANY = 0.1  # of the rays
_ONE_LINE = 0.15  # m; the maximum scatter about a line of the hits on one door or person


class LidarMonitor:
    """Queues the scans of one lidar, checks them, and turns them into views.

    A scan waits in the queue until `views` is called, because a view needs the car's motion up to
    the time of the scan.
    """

    def __init__(self, car: Car, name: str, required: bool) -> None:
        self.lidar = car.enabled_lidars[name]
        self.guards = required
        """Whether the obstacle stop relies on this lidar."""
        self._blind_radius = blind_radius(car, self.lidar)
        self.stamp_uncertainty = 0.0
        """How much older than its stamp the latest scan may be, in s."""
        self.coverage = Coverage(max(car.footprint.length, self._blind_radius))
        self._topic, self._reader = self.lidar.flattened.topic, ScanReader(self.lidar)
        self._waiting: deque[tuple[Scan, float]] = deque(maxlen=_WAITING)
        self._problem = Cause.NO_SCAN_YET(self._topic, name)
        self._last_good_at = self._stall_ended = -math.inf
        self._original: tuple[Scan, View] | None = None
        """The latest scan that was not a copy of the one before it."""

    def on_scan(self, scan: Scan, now: float) -> None:
        """Queue a scan. `scan.time` and `now` must be from the same clock."""
        self.guards = True
        self._waiting.append((scan, now))

    def on_misplaced_scan(self, problem: Inhibit) -> None:
        """Record that a scan has arrived, but that the lidar's place on the car is not known."""
        self.guards, self._problem, self._last_good_at = True, problem, -math.inf

    def on_stall(self, now: float) -> None:
        """Record that the supervisor has not run for a while, so scans may have been missed."""
        self._stall_ended = now

    def timeout(self, car: Car) -> float:
        return self.lidar.timeout or car.obstacles.timeout

    def seen_at(self, car: Car, now: float) -> float:
        """The earliest time at which the latest good scan may have begun.

        For a blind lidar, that scan counts as having just timed out.
        """
        return max(self._last_good_at, now - self.timeout(car)) - self.stamp_uncertainty

    def blindness(self, car: Car, now: float) -> Inhibit | None:
        """Why the lidar is blind, or None if it works."""
        if now - self._last_good_at <= self.timeout(car):
            return None
        if now - self._stall_ended < self.timeout(car):
            return Cause.SCANS_AFTER_STALL(self._topic)
        return self._problem

    def views(
        self, car: Car, now: float, motion: MotionEstimate, footprint: PaddedFootprint
    ) -> Iterator[tuple[View, Scan]]:
        """Check the queued scans, and yield those that contain new information."""
        while self._waiting:
            scan, arrival = self._waiting.popleft()
            angles = scan.angle_min + scan.angle_increment
            if not (len(scan.ranges) and scan.angle_increment and math.isfinite(angles)):
                self._problem = Cause.SCANS_MALFORMED(self._topic)
            elif not now - scan.time <= self.timeout(car):
                self._problem = Cause.SCANS_TOO_OLD(self._topic)
            else:
                readings = self._reader.read(scan, footprint, motion.steering)
                first, last = map(motion.pose_at, self._sweep_times(scan, arrival))
                view = View(readings, first, last, motion.speed_at(scan.time), self._blind_radius)
                if self._accepts(scan, view):
                    yield view, scan

    def _accepts(self, scan: Scan, view: View) -> bool:
        """Update the lidar's health from this scan, and return whether the scan is new."""
        readings, original = view.readings, self._original
        has_hits = np.count_nonzero(readings.hits < NOTHING) >= _FEW
        if original and has_hits and np.array_equal(scan.ranges, original[0].ranges, True):
            # A perfect lidar repeats itself at rest, and between two straight walls.
            if _contradicts(view, original[1]):
                self._problem, self._last_good_at = (
                    Cause.SCANS_FROZEN(self._topic),
                    original[0].time,
                )
            else:
                self._on_good_scan(scan, view)
            return False
        if original and not has_hits and _several_things(original[1]):
            # Some drivers give `inf` for a covered lidar. Several objects do not vanish at once.
            self._problem = Cause.SCANS_EMPTY(self._topic)
            return False
        if np.count_nonzero(readings.free_to) > _MIN_KNOWN * len(readings.hits):
            self._original = scan, view
            self._on_good_scan(scan, view)
        else:
            self._problem = Cause.SCANS_EMPTY(self._topic)
        return True

    def _on_good_scan(self, scan: Scan, view: View) -> None:
        self._problem, self._last_good_at = Cause.SCANS_STOPPED(self._topic), scan.time
        self.coverage.add(view)

    def _sweep_times(self, scan: Scan, arrival: float) -> tuple[float, float]:
        """The times at which the first ray and the last ray were measured.

        The stamp should be the time of the first ray, but some drivers give that of the last. This
        can be detected only if the scan arrives less than one sweep after its stamp.
        """
        sweep = scan.time_increment * len(scan.ranges)
        sweep = sweep if 0 < sweep < _LONGEST_SWEEP else 0.0
        stamps_the_end = arrival - scan.time < _SURELY_EARLY * sweep
        self.stamp_uncertainty = 0.0 if stamps_the_end else sweep
        return (scan.time - sweep, scan.time) if stamps_the_end else (scan.time, scan.time + sweep)


def _contradicts(view: View, earlier: View) -> bool:
    """Whether the earlier view's hits, seen from the new pose, disagree with the new ranges."""
    hits = view.readings.hits
    rays, ranges = view.towards(earlier.points_at(hits)[hits < NOTHING])
    around = np.concatenate(([NOTHING], hits, [NOTHING] * 2))[rays + np.arange(3)[:, None]]
    between = (around.min(axis=0) - AGREEMENT < ranges) & (ranges < around.max(axis=0) + AGREEMENT)
    looked_at = (rays < len(hits)) & (ranges < view.readings.max_range)
    return bool(np.count_nonzero(looked_at & ~between) >= _FEW)


def _several_things(view: View) -> bool:
    """Whether the view's hits are on all sides, or are many and not along one line."""
    hits = view.readings.hits
    rays = np.flatnonzero(hits < NOTHING)
    angles, points = rays * view.readings.rays.spacing, view.points_at(hits)[rays]
    if rays.size and np.diff(angles, append=angles[0] + math.tau).max() < _ONE_SIDE:
        return True
    many = rays.size >= max(_FEW, _MANY * hits.size)
    return many and bool(np.linalg.eigvalsh(np.cov(points.real, points.imag))[0] > _ONE_LINE**2)
