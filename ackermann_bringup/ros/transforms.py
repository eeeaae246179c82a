"""The car's TF tree, read only when it is asked for."""

import math

from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, TransformException

from ackermann_bringup.ros.messages import BASE_FRAME, pose_of_transform, seconds
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose

MAP_FRAME = "map"
_MOVING = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_FIXED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Transforms:
    """Unlike tf2's own listener, it keeps to the namespace and does not wake for each message."""

    def __init__(self, node: Node) -> None:
        self.heard_at: dict[str, float] = {}
        """When each frame's link to its parent last came. A fixed link is not listed."""
        self._buffer = Buffer()
        self._parents: dict[str, str] = {}
        self._moving = PolledSubscription(node, TFMessage, "tf", _MOVING)
        node.create_subscription(TFMessage, "tf_static", self._on_fixed, _FIXED)

    def update(self, now: float = -math.inf) -> None:
        for message in self._moving.collect():
            for link in message.transforms:
                self._buffer.set_transform(link, "tf")
                child = link.child_frame_id.lstrip("/")
                self._parents[child], self.heard_at[child] = link.header.frame_id.lstrip("/"), now

    def lookup(self, frame: str, seen_from: str, at: Time | None = None) -> tuple[Pose, float]:
        """One frame in another, by default at its latest; and the stamp, which is 0 if fixed."""
        if frame == seen_from or not (frame and seen_from):
            return Pose(), 0.0
        try:
            found = self._buffer.lookup_transform(seen_from, frame, at or Time())
        except TransformException:
            raise AckermannError(f"TF does not link {seen_from} to {frame}") from None
        return pose_of_transform(found.transform), seconds(found.header.stamp)

    def odometry_link(self) -> tuple[str, str]:
        """The parent and the child of the first link above the car that moves."""
        child = BASE_FRAME
        for _ in self._parents:  # A tree with a loop has no top.
            if child in self.heard_at:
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
    position, orientation = message.pose.position, message.pose.orientation
    position.x, position.y = pose.x, pose.y
    orientation.z, orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message
