"""Where the car is, in any frame, and how old that knowledge is."""

import math

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.time import Time
from tf2_ros import Buffer, TransformException, TransformListener

from ackermann_bringup.ros.messages import pose_of, pose_of_transform, seconds
from ackermann_bringup.ros.subscriptions import Mailbox
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

_LOCALISER_TIMEOUT = 2.0  # s; odometry carries the pose between a localiser's corrections


class PoseSource:
    """An Odometry topic, and TF where another frame than the topic's is asked for."""

    def __init__(self, node: Node, topic: str) -> None:
        self._node = node
        self._mailbox = Mailbox(node, Odometry, topic)
        self._latest: Odometry | None = None
        self._heard_at = -math.inf
        self._listener: TransformListener | None = None

    def at(self, now: float, frame: str) -> tuple[Pose, Pose, float]:
        """The topic's pose, the same in `frame`, and their age: infinite if one is missing.

        No frame means the topic's.
        """
        for message in self._mailbox.collect():
            self._latest, self._heard_at = message, now
        if self._latest is None:
            return Pose(), Pose(), math.inf
        header, pose = self._latest.header, pose_of(self._latest.pose.pose)
        age = max(abs(now - self._heard_at), now - (seconds(header.stamp) or now))
        try:
            origin, stamp = self.origin_of(frame, header.frame_id)
        except AckermannError:
            return pose, pose, math.inf
        if now - (stamp or now) > _LOCALISER_TIMEOUT:
            return pose, pose, math.inf
        return pose, pose.seen_from(origin), age

    def origin_of(self, frame: str, seen_from: str) -> tuple[Pose, float]:
        """The latest pose of one frame in another, and its stamp, which is 0 if it is fixed."""
        if frame == seen_from or not (frame and seen_from):
            return Pose(), 0.0
        # Only when it is needed, because listening to TF is costly.
        self._listener = self._listener or TransformListener(Buffer(), self._node)
        try:
            found = self._listener.buffer.lookup_transform(seen_from, frame, Time())
        except TransformException:
            raise AckermannError(f"TF does not link {seen_from} to {frame}") from None
        return pose_of_transform(found.transform), seconds(found.header.stamp)
