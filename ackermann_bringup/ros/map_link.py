"""Publishes `map → odom`, so that TF puts the car where a localiser has found it."""

from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from tf2_ros import TransformBroadcaster

from ackermann_bringup.ros.messages import BASE_FRAME, fill_pose, stamp_at
from ackermann_bringup.ros.transforms import MAP_FRAME, Transforms
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose, Twist

_LONGEST_GAP = 0.5  # s between the localiser's pose and TF's odometry


class MapLink:
    """Publishes `map → odom`, relative to the odometry that is in TF.

    That odometry may come from an EKF or from a base's driver, and so differ from ours.
    """

    def __init__(self, node: Node) -> None:
        self.problem = ""
        """Why the link cannot be published."""
        self._transforms, self._broadcaster = Transforms(node), TransformBroadcaster(node)

    def publish(self, stamp: float, pose: Pose, velocity: Twist) -> None:
        """Publish for the car's pose on the map, extrapolated to the time of TF's odometry."""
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
    """The transform for `origin`, which is the pose of the frame `odom` on the map."""
    message = TransformStamped(child_frame_id="odom")
    message.header.frame_id, message.header.stamp = MAP_FRAME, stamp_at(stamp)
    fill_pose(message.transform.translation, message.transform.rotation, origin)
    return message
