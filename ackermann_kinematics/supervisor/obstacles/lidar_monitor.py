"""Whether one lidar sees. It is blind until a scan shows that it is not."""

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
_LEAST_KNOWN = 0.02  # of the rays; fewer readings are only strays
_LONGEST_SWEEP = 0.5  # s; a `time_increment` that gives more is in another unit
_SURELY_EARLY = 0.9  # of a sweep
_ONE_SIDE = math.radians(170)  # Hits that leave such a gap may all be of one thing.
_FEW = 3  # rays
_MANY = 0.1  # of the rays
_ONE_LINE = 0.15  # m; the most that the hits of one door or person scatter about a line


class LidarMonitor:
    """Scans wait for `views`, which needs the car's motion up to their time."""

    def __init__(self, car: Car, name: str, required: bool) -> None:
        self.lidar = car.enabled_lidars[name]
        self.guards = required
        """Whether the car counts on it."""
        self._blind_radius = blind_radius(car, self.lidar)
        self.stamp_doubt = 0.0
        """By how much the latest scan may be older than its stamp says, in s."""
        self.coverage = Coverage(max(car.footprint.length, self._blind_radius))
        self._topic, self._reader = self.lidar.flattened.topic, ScanReader(self.lidar)
        self._waiting: deque[tuple[Scan, float]] = deque(maxlen=_WAITING)
        self._problem = Cause.NO_SCAN_YET(self._topic, name)
        self._saw_at = self._stall_ended = -math.inf
        self._original: tuple[Scan, View] | None = None
        """The last scan that was no copy of the one before."""

    def on_scan(self, scan: Scan, now: float) -> None:
        """`scan.time` is by the same clock as `now`."""
        self.guards = True
        self._waiting.append((scan, now))

    def on_misplaced_scan(self, problem: Inhibit) -> None:
        """A scan has come, but it is not known from where on the car."""
        self.guards, self._problem, self._saw_at = True, problem, -math.inf

    def on_stall(self, now: float) -> None:
        self._stall_ended = now

    def timeout(self, car: Car) -> float:
        return self.lidar.timeout or car.obstacles.timeout

    def seen_at(self, car: Car, now: float) -> float:
        """When the latest good scan may have begun. A blind lidar's counts as just timed out."""
        return max(self._saw_at, now - self.timeout(car)) - self.stamp_doubt

    def blindness(self, car: Car, now: float) -> Inhibit | None:
        if now - self._saw_at <= self.timeout(car):
            return None
        if now - self._stall_ended < self.timeout(car):
            return Cause.SCANS_AFTER_STALL(self._topic)
        return self._problem

    def views(
        self, car: Car, now: float, motion: MotionEstimate, footprint: PaddedFootprint
    ) -> Iterator[tuple[View, Scan]]:
        """Judge the scans that have come, and give those that show something new."""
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
                if self._is_news(scan, view):
                    yield view, scan

    def _is_news(self, scan: Scan, view: View) -> bool:
        readings, original = view.readings, self._original
        has_hits = np.count_nonzero(readings.hits < NOTHING) >= _FEW
        if original and has_hits and np.array_equal(scan.ranges, original[0].ranges, True):
            # A perfect lidar repeats itself at rest, and between two straight walls.
            if _contradicts(view, original[1]):
                self._problem, self._saw_at = Cause.SCANS_FROZEN(self._topic), original[0].time
            else:
                self._has_seen(scan, view)
            return False
        if original and not has_hits and _several_things(original[1]):
            # Some drivers give `inf` for a cover. But several things do not vanish at once.
            self._problem = Cause.SCANS_EMPTY(self._topic)
            return False
        if np.count_nonzero(readings.free_to) > _LEAST_KNOWN * len(readings.hits):
            self._original = scan, view
            self._has_seen(scan, view)
        else:
            self._problem = Cause.SCANS_EMPTY(self._topic)
        return True

    def _has_seen(self, scan: Scan, view: View) -> None:
        self._problem, self._saw_at = Cause.SCANS_STOPPED(self._topic), scan.time
        self.coverage.add(view)

    def _sweep_times(self, scan: Scan, arrival: float) -> tuple[float, float]:
        """When the first ray and the last were measured.

        The stamp should be the first one's, but some drivers give the last one's. That shows only
        if the scan has come sooner than a sweep takes.
        """
        sweep = scan.time_increment * len(scan.ranges)
        sweep = sweep if 0 < sweep < _LONGEST_SWEEP else 0.0
        stamps_the_end = arrival - scan.time < _SURELY_EARLY * sweep
        self.stamp_doubt = 0.0 if stamps_the_end else sweep
        return (scan.time - sweep, scan.time) if stamps_the_end else (scan.time, scan.time + sweep)


def _contradicts(view: View, earlier: View) -> bool:
    """Whether the earlier hits, seen from the new place, do not give these ranges."""
    hits = view.readings.hits
    rays, ranges = view.towards(earlier.points_at(hits)[hits < NOTHING])
    around = np.concatenate(([NOTHING], hits, [NOTHING] * 2))[rays + np.arange(3)[:, None]]
    between = (around.min(axis=0) - AGREEMENT < ranges) & (ranges < around.max(axis=0) + AGREEMENT)
    looked_at = (rays < len(hits)) & (ranges < view.readings.max_range)
    return bool(np.count_nonzero(looked_at & ~between) >= _FEW)


def _several_things(view: View) -> bool:
    """Whether its hits are on all sides, or are many and not along one line."""
    hits = view.readings.hits
    rays = np.flatnonzero(hits < NOTHING)
    angles, points = rays * view.readings.rays.spacing, view.points_at(hits)[rays]
    if rays.size and np.diff(angles, append=angles[0] + math.tau).max() < _ONE_SIDE:
        return True
    many = rays.size >= max(_FEW, _MANY * hits.size)
    return many and bool(np.linalg.eigvalsh(np.cov(points.real, points.imag))[0] > _ONE_LINE**2)
