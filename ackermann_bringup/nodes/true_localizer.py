"""The `true_localizer` node: publishes `map → odom` from a simulator's true pose."""

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.time import Time
from tf2_ros import Buffer, TransformBroadcaster, TransformListener

from ackermann_bringup.ros.map_link import map_to_odom
from ackermann_bringup.ros.messages import BASE_FRAME, LATEST, pose_of, pose_of_transform, seconds
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_kinematics.pose import Pose

_PERIOD = 0.1  # s; a true pose waits this long for the odometry of the same instant
_VALID_FOR = 0.5  # s; like AMCL, it stamps the transform ahead, so that no reader waits


class TrueLocalizerNode(Node):
    def __init__(self) -> None:
        super().__init__("true_localizer")
        self._transforms = Buffer()
        self._listener = TransformListener(self._transforms, self)
        self._broadcaster = TransformBroadcaster(self)
        self._waiting = Odometry()
        self.create_subscription(Odometry, "ground_truth", self._on_truth, LATEST)

    def _on_truth(self, truth: Odometry) -> None:
        if abs(seconds(truth.header.stamp) - seconds(self._waiting.header.stamp)) >= _PERIOD:
            self._localize(self._waiting)
            self._waiting = truth

    def _localize(self, truth: Odometry) -> None:
        lookup = (BASE_FRAME, "odom", Time.from_msg(truth.header.stamp))
        if not truth.header.frame_id or not self._transforms.can_transform(*lookup):
            return
        odom_from_car = pose_of_transform(self._transforms.lookup_transform(*lookup).transform)
        map_from_car = Pose().seen_from(pose_of(truth.pose.pose))
        stamp = seconds(truth.header.stamp) + _VALID_FOR
        self._broadcaster.sendTransform(map_to_odom(stamp, odom_from_car.seen_from(map_from_car)))


def main() -> None:
    with ros_process():
        spin_until(TrueLocalizerNode(), interrupted.is_set)
