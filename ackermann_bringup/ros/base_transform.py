"""Checks the transform that a base's driver publishes against the vehicle file."""

from rclpy.node import Node
from tf2_msgs.msg import TFMessage

from ackermann_bringup.ros.messages import BASE_FRAME
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_description.vehicle.parts import Base
from ackermann_kinematics.errors import SettingError


class BaseTransformCheck:
    def __init__(self, node: Node, base: Base) -> None:
        self._node, self._base = node, base
        self._tf = PolledSubscription(node, TFMessage, "tf")

    def check(self) -> None:
        """Refuse a base frame with two parents. Warn if its parent has another name."""
        base = self._base
        links = (link for message in self._tf.collect() for link in message.transforms)
        for parent in {it.header.frame_id for it in links if it.child_frame_id == base.frame}:
            found = f"the driver publishes the transform {parent} → {base.frame}"
            could_be_ours = (parent, base.frame) == ("odom", BASE_FRAME)
            if not (base.publishes_tf or could_be_ours):
                raise SettingError("base.publishes_tf", f"is false, but {found}; turn that off")
            if base.publishes_tf and parent != base.odom_frame:
                self._node.get_logger().warning(
                    f"{found}; for Nav2 and RViz, set base.odom_frame to {parent}", once=True
                )
