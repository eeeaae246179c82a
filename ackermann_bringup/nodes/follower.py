"""The `follower` node: the wiring of `ackermann_kinematics.tracking`."""

import sys
from pathlib import Path

from nav_msgs.msg import Path as PathMessage
from numpy.typing import ArrayLike

from ackermann_bringup.ros.driver_node import DriverNode
from ackermann_bringup.ros.messages import pose_of
from ackermann_bringup.ros.pose_source import PoseSource
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.subscriptions import subscribe_reliably
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.trackers import DEFAULT_TRACKER
from ackermann_tools.drivers.following import TRACKER_HELP, load_tracker
from ackermann_tools.drivers.path_file import read_path


class FollowerNode(DriverNode):
    def __init__(self) -> None:
        super().__init__("follower")
        self._file = self.fixed(
            "path", "", "A CSV file to drive once; without it, the topic `path`"
        )
        self._frame = self.fixed("frame", "", "The file's frame, if it is not that of the pose")
        self._speed = self.fixed("speed", 1.0, "The most to drive at, in m/s")
        self._tracker = load_tracker(self.fixed("tracker", DEFAULT_TRACKER, TRACKER_HELP))
        self._pose_timeout = self.fixed("pose_timeout", 0.3, "The oldest pose to drive by, in s")
        self._poses = PoseSource(self, self.fixed("pose", "odom", "The Odometry topic to drive by"))
        self.exit_status: int | None = None
        self._follower: Follower | None = None
        self._path: list[Pose] = []
        self._facing: float | None = None
        if self._file:
            self._follow(*read_path(Path(self._file).expanduser())[:2])
        else:
            subscribe_reliably(self, PathMessage, "path", self._on_path)

    def _on_path(self, message: PathMessage) -> None:
        path = [pose_of(each.pose) for each in message.poses]
        if path == self._path:
            return  # A path that is published again and again is driven once.
        self._path, self._frame, self._follower = path, message.header.frame_id, None
        try:
            if path:
                self._follow([pose[:2] for pose in path], [pose.yaw for pose in path])
        except AckermannError as refusal:
            self.get_logger().error(str(refusal))

    def _follow(self, points: ArrayLike, headings: ArrayLike | None) -> None:
        plan = prepare(points, self.vehicle, self._speed, headings, self._facing)
        self.get_logger().info(f"Following {plan.length:.1f} m. {plan.feasibility}")
        self._follower = Follower(self.vehicle, self.vehicle.tracking, plan, self._tracker)

    def command(self, now: float, sent: Motion) -> Command | None:
        pose, age = self._poses.at(now, self._frame)
        fresh = age <= self._pose_timeout
        self._facing = pose.yaw if fresh else None
        if self._follower is None:
            return None
        if not fresh:
            self.get_logger().warning("Standing: there is no fresh pose.", throttle_duration_sec=2)
            return Command(0.0, steering=sent.steering)
        command = self._follower.command(now, pose, sent, age)
        if self._follower.finished and not sent.speed:
            self._finish(self._follower.lost)
        return command

    def halted(self, reason: str) -> None:
        if self._follower:
            self._finish(reason)

    def _finish(self, lost: str) -> None:
        if lost:
            self.get_logger().error(f"Stopped: {lost}")
        else:
            self.get_logger().info("Arrived.")
        self._follower = None
        if self._file:
            self.exit_status = int(bool(lost))


def main() -> None:
    with ros_process():
        node = FollowerNode()
        spin_until(node, lambda: interrupted.is_set() or node.exit_status is not None)
        sys.exit(node.exit_status)
