"""Publishes `map → odom`, so that TF puts the car where a localiser has found it."""

import math

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from tf2_ros import TransformBroadcaster

from ackermann_bringup.ros.messages import BASE_FRAME, stamp_at
from ackermann_bringup.ros.transforms import MAP_FRAME, Transforms
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose, Twist

_LONGEST_GAP = 0.5  # s between the localiser's pose and TF's odometry


class MapLink:
    """It reads TF's odometry, which may be an EKF's or a base's, and drifts from any other."""

    def __init__(self, node: Node) -> None:
        self.problem = ""
        """Why the link cannot be published."""
        self._transforms, self._broadcaster = Transforms(node), TransformBroadcaster(node)

    def publish(self, stamp: float, pose: Pose, velocity: Twist) -> None:
        """Take the car's pose on the map. Its velocity carries it to the time of TF's odometry."""
        self._transforms.update()
        try:
            odom_from_car, odometry_stamp = self._transforms.lookup("odom", BASE_FRAME)
        except AckermannError as problem:
            self.problem = str(problem)
            return
        if abs(gap := odometry_stamp - stamp) > _LONGEST_GAP:
            self.problem = "the stamps of TF's odometry are not those of the wheels"
            return
        self.problem = ""
        origin = odom_from_car.seen_from(Pose().seen_from(pose.moved(velocity, gap)))
        self._broadcaster.sendTransform(map_to_odom(stamp, origin))


def map_to_odom(stamp: float, origin: Pose) -> TransformStamped:
    """`origin` is that of odometry's frame, on the map."""
    message = TransformStamped(child_frame_id="odom")
    message.header.frame_id, message.header.stamp = MAP_FRAME, stamp_at(stamp)
    translation, rotation = message.transform.translation, message.transform.rotation
    translation.x, translation.y = float(origin.x), float(origin.y)
    rotation.z, rotation.w = math.sin(origin.yaw / 2), math.cos(origin.yaw / 2)
    return message
