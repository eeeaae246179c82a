"""The scans, with each lidar's mount from `tf_static`."""

import math
import time

import numpy as np
from geometry_msgs.msg import Transform
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, TransformException

from ackermann_bringup.ros.messages import BASE_FRAME, seconds
from ackermann_bringup.ros.subscriptions import Mailbox
from ackermann_description.vehicle.sensors import Lidar
from ackermann_kinematics.pose import yaw_of
from ackermann_kinematics.scan import Mount, Scan
from ackermann_kinematics.supervisor.supervisor import Supervisor

_NEWEST = QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_EFFORT)
_ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_TF_TIMEOUT = 10.0  # s in which a frame that TF does not know yet is no mistake


class ScanInput:
    """A scan whose frame TF does not know is taken to come from the vehicle file's `lidar`."""

    def __init__(self, node: Node, supervisor: Supervisor, lidar: Lidar) -> None:
        self._supervisor = supervisor
        self._drawn = lidar.mount
        self._scans = Mailbox(node, LaserScan, lidar.topic, _NEWEST)
        self._tf = Buffer()
        self._mounts: dict[str, Mount] = {}
        self._unknown_since: dict[str, float] = {}
        node.create_subscription(TFMessage, "/tf_static", self._on_tf, _ALL_LATCHED)

    def collect(self, now: float, stamp_now: float) -> None:
        """`now` is by the supervisor's clock, and `stamp_now` by that of the stamps."""
        for message in self._scans.collect():
            stamp = seconds(message.header.stamp)
            scan = Scan(
                now - (stamp_now - stamp) if stamp else now,
                np.frombuffer(message.ranges, np.float32),
                message.angle_min,
                message.angle_increment,
                message.range_min,
                message.range_max or math.inf,
                self._mount(message.header.frame_id.lstrip("/")),
            )
            self._supervisor.scan(scan, now)

    def mistakes(self) -> list[str]:
        return [
            f"tf_static does not lead from {BASE_FRAME} to the scans' frame {frame!r};"
            " the obstacle stop goes by the vehicle file's lidar.x, lidar.y and lidar.yaw"
            for frame, since in self._unknown_since.items()
            if time.monotonic() > since + _TF_TIMEOUT
        ]

    def _on_tf(self, message: TFMessage) -> None:
        for transform in message.transforms:
            self._tf.set_transform_static(transform, "tf_static")
        self._mounts.clear()

    def _mount(self, frame: str) -> Mount:
        if frame not in self._mounts:
            try:
                found = self._tf.lookup_transform(BASE_FRAME, frame, Time())
                self._mounts[frame] = _mount_of(found.transform)
                self._unknown_since.pop(frame, None)
            except TransformException:
                self._mounts[frame] = self._drawn
                self._unknown_since.setdefault(frame, time.monotonic())
        return self._mounts[frame]


def _mount_of(transform: Transform) -> Mount:
    place, q = transform.translation, transform.rotation
    roll = math.atan2(2 * (q.w * q.x + q.y * q.z), 1 - 2 * (q.x**2 + q.y**2))
    pitch = math.asin(min(max(2 * (q.w * q.y - q.z * q.x), -1), 1))
    return Mount(place.x, place.y, yaw_of(q.x, q.y, q.z, q.w), place.z, roll, pitch)
