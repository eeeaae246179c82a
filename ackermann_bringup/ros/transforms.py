"""The car's TF tree, read only when it is asked for."""

import math

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, TransformException

from ackermann_bringup.ros.messages import (
    ALL_LATCHED,
    BASE_FRAME,
    fill_pose,
    pose_of_transform,
    seconds,
)
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

MAP_FRAME = "map"
_MOVING = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


class Transforms:
    """A TF listener that uses the node's namespace, and does not wake for each message."""

    def __init__(self, node: Node) -> None:
        self.received_at: dict[str, float] = {}
        """When each frame's transform was last received. Static transforms are not listed."""
        self._buffer = Buffer()
        self._parents: dict[str, str] = {}
        self._moving = PolledSubscription(node, TFMessage, "tf", _MOVING)
        node.create_subscription(TFMessage, "tf_static", self._on_fixed, ALL_LATCHED)

    def update(self, now: float = -math.inf) -> None:
        for message in self._moving.collect():
            for link in message.transforms:
                self._buffer.set_transform(link, "tf")
                child = link.child_frame_id.lstrip("/")
                self._parents[child], self.received_at[child] = (
                    link.header.frame_id.lstrip("/"),
                    now,
                )

    def lookup(self, frame: str, seen_from: str, at: Time | None = None) -> tuple[Pose, float]:
        """The pose of `frame` in `seen_from`, and its stamp, which is 0 for a static transform.

        Without `at`, it is the latest pose.
        """
        if frame == seen_from or not (frame and seen_from):
            return Pose(), 0.0
        try:
            found = self._buffer.lookup_transform(seen_from, frame, at or Time())
        except TransformException:
            raise AckermannError(f"TF does not link {seen_from} to {frame}") from None
        return pose_of_transform(found.transform), seconds(found.header.stamp)

    def odometry_link(self) -> tuple[str, str]:
        """The parent and the child of the first transform above the car that is not static."""
        child = BASE_FRAME
        for _ in self._parents:  # The count is bounded, because a faulty tree may have a loop.
            if child in self.received_at:
                return self._parents[child], child
            child = self._parents.get(child, child)
        raise AckermannError(f"TF has no odometry for {BASE_FRAME}")

    def _on_fixed(self, message: TFMessage) -> None:
        for link in message.transforms:
            self._buffer.set_transform_static(link, "tf_static")
            self._parents[link.child_frame_id.lstrip("/")] = link.header.frame_id.lstrip("/")


def pose_on_map(pose: Pose) -> PoseStamped:
    message = PoseStamped()
    message.header.frame_id = MAP_FRAME
    fill_pose(message.pose.position, message.pose.orientation, pose)
    return message
