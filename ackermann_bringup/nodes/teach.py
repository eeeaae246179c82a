"""The `teach` node: records the route that a person drives, so that the follower can repeat it."""

import math
import sys
from pathlib import Path

import numpy as np
from ackermann_msgs.msg import AckermannDriveStamped

from ackermann_bringup.ros.messages import LATEST, seconds
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.pose_source import PoseSource
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.transforms import MAP_FRAME
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.navigation.outage import OutageTimer
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.polyline import chords
from ackermann_kinematics.tracking.teaching import RouteRecorder, Sample, route_of
from ackermann_tools.drivers.following import plan_path
from ackermann_tools.paths.given_path import GivenPath
from ackermann_tools.paths.route_file import RouteFile

_POSE_TIMEOUT = 1.0  # s
_SAY_EVERY = 5.0  # s
_JUMP = 0.5  # m; a jump is this much more than the travel at twice the maximum speed


class TeachNode(ConfiguredNode):
    """Records by odometry at first. When a localiser works, the route moves into its frame."""

    def __init__(self) -> None:
        super().__init__("teach")
        name = self.fixed("path", "route.csv", "The CSV file to write; it must not exist")
        self._wanted = self.fixed("frame", "", "By default the GPS's, or else map, or else odom")
        self._vehicle = self.load_vehicle()
        self._poses = PoseSource(self, _POSE_TIMEOUT)
        self._recorder = RouteRecorder(self._vehicle.turning_radius)
        self._frame = self._odom = ""
        self._datum: Datum | None = None
        self._was_located = False
        self._written, self._outage = 0, OutageTimer()
        self._last: tuple[float, Pose] | None = None
        self._file = RouteFile(Path(name).expanduser())
        self.create_subscription(AckermannDriveStamped, "supervisor/sent", self._on_tick, LATEST)

    def finish(self) -> bool:
        """Write the smoothed route. Return whether there is one."""
        samples, log = self._recorder.samples, self.get_logger()
        if len(samples) < 2:
            self._file.file.unlink()
            log.error("The car has not moved, so no route is written.")
            return False
        self._file.write(path := self._path(samples))
        lengths, travel = chords(path.points), np.diff([each.travel for each in samples])
        log.info(
            f"Wrote {self._file.file}: {lengths.sum():.1f} m {self._source(path.frame)},"
            f" with {lengths[travel < 0].sum():.1f} m of it in reverse."
        )
        if path.frame != self._odom:
            bound = self._vehicle.tracking.max_uncertainty
            poor = [bool(each.located and each.uncertainty > bound) for each in samples[1:]]
            if length := lengths[poor].sum():
                log.warning(f"For {length:.1f} m, the position was uncertain by over {bound:g} m.")
        else:
            log.warning("This route holds only while odometry has the same origin as now.")
        try:  # Check it now, while the person can still teach it again.
            log.info(plan_path(self._file.file, path, self._vehicle).feasibility)
        except AckermannError as refusal:
            log.warning(f"The follower will refuse it: {refusal}")
        return True

    @property
    def _by_localiser(self) -> bool:
        return self._frame != self._odom

    def _source(self, frame: str) -> str:
        if frame == self._odom:
            return "by odometry"
        return "by GPS" if self._datum else f"in the frame {frame}"

    def _on_tick(self, sent: AckermannDriveStamped) -> None:
        now = seconds(sent.header.stamp)
        by_odometry = self._poses.at(now, "")
        self._outage.update(now, not by_odometry.problem)
        if by_odometry.problem:
            if self._last or self._outage.expired:  # A new node must first find its publishers.
                self._warn(f"Not recording: {by_odometry.problem}.")
            return
        self._check_for_a_jump(now, by_odometry.odometry)
        self._odom = odom = self._poses.transforms.odometry_link()[0]
        gps = self._poses.gps
        frame = self._wanted or gps.frame or MAP_FRAME
        seen = self._poses.at(now, frame)
        located = frame != odom and not seen.problem and seen.uncertainty.heading_known
        if located:
            self._use_frame(frame, gps.datum if frame == gps.frame else None)
            sample = Sample(seen.odometry, seen.pose, seen.uncertainty.position)
            if seen.uncertainty.position > self._vehicle.tracking.max_uncertainty:
                self._warn(f"The position is uncertain by {seen.uncertainty.position:.2f} m.")
        else:
            if not self._frame:
                self._use_frame(odom, None)
            elif self._by_localiser or frame == gps.frame or self._wanted not in ("", odom):
                why = seen.problem or "the heading is not known until the car has moved"
                self._warn(f"Using odometry for now: {why}.")
            sample = Sample(by_odometry.odometry)
        self._recorder.add(now - by_odometry.age, sample)
        self._save()

    def _check_for_a_jump(self, now: float, odometry: Pose) -> None:
        before, last = self._last or (now, odometry)
        self._last = now, odometry
        reach = 2 * self._vehicle.limits.max_speed * min(abs(now - before), _POSE_TIMEOUT) + _JUMP
        if not math.dist(odometry[:2], last[:2]) < reach and self._recorder.kept:
            raise AckermannError("odometry has jumped, or was reset, so the route ends here")

    def _use_frame(self, frame: str, datum: Datum | None) -> None:
        if (frame, datum) == (self._frame, self._datum):
            return
        if self._datum:
            raise AckermannError("the GPS localiser has a new datum, so the route ends here")
        self._frame, self._datum = frame, datum
        self._recorder.forget_localiser()
        self._written = 0
        self.get_logger().info(
            f"Recording {self._source(frame)}. Drive, and press Ctrl-C at the end."
        )

    def _save(self) -> None:
        """Append the newest point, or rewrite the file if a correction changes earlier points."""
        kept = self._recorder.kept
        if len(kept) == self._written or not kept:
            return
        located = kept[-1].located is not None
        if self._written and (located == self._was_located == self._by_localiser):
            self._file.append(self._path(kept[-1:]))
        else:
            self._file.write(self._path(self._recorder.samples))
        self._written, self._was_located = len(kept), located

    def _path(self, samples: list[Sample]) -> GivenPath:
        poses, speeds = route_of(samples), np.array([each.speed for each in samples])
        located = any(each.located for each in samples)
        datum, frame = (self._datum, self._frame) if located else (None, self._odom)
        return GivenPath(poses[:, :2], poses[:, 2], speeds, datum, frame, recorded=True)

    def _warn(self, text: str) -> None:
        self.get_logger().warning(text, throttle_duration_sec=_SAY_EVERY)


def main() -> None:
    with ros_process():
        node = TeachNode()
        try:
            spin_until(node, interrupted.is_set)
        finally:
            written = node.finish()
        sys.exit(0 if written else 1)
