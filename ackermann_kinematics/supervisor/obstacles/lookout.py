"""Takes the scans as they come, and knows where the obstacles are now."""

import math
from collections import deque

from ackermann_kinematics.car import Car
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.obstacles.dead_reckoning import DeadReckoning
from ackermann_kinematics.supervisor.obstacles.outline import Outline
from ackermann_kinematics.supervisor.obstacles.plane import Box, Points
from ackermann_kinematics.supervisor.obstacles.rays import rays_of
from ackermann_kinematics.supervisor.obstacles.surroundings import Surroundings

_WAITING = 4  # scans at most; older ones are dropped
_FAST_LIDAR = 0.06  # s between scans; of such a lidar, most scans get only a quick look
_FULL_LOOK = 0.24  # s after which one is worked in whatever it shows
_SLACK = 0.5  # car lengths

SILENT = "scans have stopped"
TOO_OLD = "the scans' stamps are older than obstacles.timeout, or from another clock"
MALFORMED = "the scans have no ranges, or no angles"
_AFTER_STALL = "waiting for a scan after a stall of the supervisor"


class Lookout:
    """Scans wait for `look`, which needs the car's motion up to their time."""

    def __init__(self) -> None:
        self.latest: Scan | None = None
        self.has_lidar = False
        self._waiting: deque[Scan] = deque(maxlen=_WAITING)
        self._surroundings = Surroundings()
        self._previous: Scan | None = None
        self._added_at, self._in_the_way = -math.inf, False
        self._why_none, self._stall_ended = SILENT, -math.inf

    def take(self, car: Car, scan: Scan, now: float) -> None:
        """`scan.time` is by the same clock as `now`."""
        self.has_lidar = True
        angles = scan.angle_min + scan.angle_increment
        if not (len(scan.ranges) and scan.angle_increment and math.isfinite(angles)):
            self._why_none = MALFORMED
        elif not now - scan.time <= car.obstacles.timeout:
            self._why_none = TOO_OLD
        else:
            self.latest, self._why_none = scan, SILENT
            self._waiting.append(scan)

    def note_stall(self, now: float) -> None:
        self._stall_ended = now

    def blindness(self, car: Car, now: float) -> str:
        """Why there is no fresh scan; empty if there is one."""
        if self.latest and now - self.latest.time <= car.obstacles.timeout:
            return ""
        return _AFTER_STALL if now - self._stall_ended < car.obstacles.timeout else self._why_none

    def look(self, reckoning: DeadReckoning, outline: Outline, way: Box) -> bool:
        """Work in the scans that have come, and say whether anything is in the box `way`."""
        while self._waiting:
            scan = self._waiting.popleft()
            if self._in_the_way or not self._tells_nothing_new(scan, way):
                pose = reckoning.pose_at(scan.time)
                self._surroundings.add(scan, pose, outline, reckoning.steering)
                self._added_at = scan.time
            self._previous = scan
        self._in_the_way = self._surroundings.any_in(way, reckoning.pose, _SLACK * outline.length)
        return self._in_the_way

    def points(self, reckoning: DeadReckoning) -> Points:
        return self._surroundings.seen_from(reckoning.pose)

    def sight(self, outline: Outline, direction: float) -> float:
        """How far the car can go before its margin leaves the lidar's range."""
        if not (scan := self.latest):
            return math.inf
        end = outline.body.front if direction > 0 else outline.body.back
        return max(0.0, scan.range_max - abs(end - scan.mount.x) - outline.margin)

    def forget(self) -> None:
        self._surroundings, self._added_at = Surroundings(), -math.inf

    def _tells_nothing_new(self, scan: Scan, way: Box) -> bool:
        last = self._previous
        fast = last and scan.mount == last.mount and scan.time < last.time + _FAST_LIDAR
        if not fast or scan.time > self._added_at + _FULL_LOOK:
            return False
        return not rays_of(scan).any_end_in(way, scan.ranges)
