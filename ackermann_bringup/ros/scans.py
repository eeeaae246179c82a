"""Converts each lidar's scans, and passes them to the supervisor."""

import math

import numpy as np
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from ackermann_bringup.ros.messages import seconds
from ackermann_bringup.ros.mounts import Mounts
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_kinematics.lidar import Lidar, Lidar3d
from ackermann_kinematics.scan import Mount, Scan
from ackermann_kinematics.supervisor.inhibits import Inhibit
from ackermann_kinematics.supervisor.supervisor import Supervisor

_NEWEST = QoSProfile(depth=2, reliability=ReliabilityPolicy.BEST_EFFORT)


class ScanInput:
    def __init__(self, node: Node, supervisor: Supervisor) -> None:
        self._supervisor, self._mounts = supervisor, Mounts(node)
        self._lidars = [
            (name, lidar, PolledSubscription(node, LaserScan, lidar.flattened.topic, _NEWEST))
            for name, lidar in supervisor.car.enabled_lidars.items()
        ]

    def collect(self, now: float, stamp_now: float) -> None:
        """Pass on the new scans. `now` is the supervisor's time, and `stamp_now` is ROS's time."""
        for name, lidar, scans in self._lidars:
            for message in scans.collect():
                mount = self._mounts.of(name, lidar, message.header.frame_id)
                if isinstance(mount, Inhibit):
                    self._supervisor.obstacle_stop.lidars[name].on_misplaced_scan(mount)
                    continue
                self._supervisor.on_scan(scan_of(message, lidar, mount, now, stamp_now), now, name)


def scan_of(message: LaserScan, lidar: Lidar, mount: Mount, now: float, stamp_now: float) -> Scan:
    stamp = seconds(message.header.stamp)
    flattened = isinstance(lidar, Lidar3d) and len(message.intensities) == len(message.ranges)
    return Scan(
        now - (stamp_now - stamp) if stamp else now,
        np.frombuffer(message.ranges, np.float32),
        message.angle_min,
        message.angle_increment,
        message.range_min,
        message.range_max or math.inf,
        mount,
        message.time_increment,
        np.frombuffer(message.intensities, np.float32) if flattened else None,
    )
