"""The `cloud_to_scan` node: turns a 3D lidar's point cloud into a scan of the obstacles.

The scan's `intensities` are the heights of the obstacles above the ground, in m.
"""

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan, PointCloud2
from sensor_msgs_py.point_cloud2 import read_points

from ackermann_bringup.ros.messages import seconds
from ackermann_bringup.ros.mounts import Mounts
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_kinematics.cloud import flatten
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.lidar import Lidar3d
from ackermann_kinematics.supervisor.inhibits import Inhibit


class CloudToScanNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("cloud_to_scan")
        self._vehicle = self.load_vehicle()
        self._name = self.fixed("lidar", "lidar_3d", "The lidar: lidar_3d, or lidars_3d.NAME")
        if not isinstance(lidar := self._vehicle.sensors.get(self._name), Lidar3d):
            raise AckermannError(f"lidar: the vehicle has no 3D lidar called {self._name}")
        self._lidar, self._mounts = lidar, Mounts(self)
        self._publisher = self.create_publisher(LaserScan, lidar.scan_topic, 5)
        self.create_subscription(PointCloud2, lidar.topic, self._on_cloud, qos_profile_sensor_data)

    def _on_cloud(self, cloud: PointCloud2) -> None:
        lidar, message = self._lidar, LaserScan(header=cloud.header)
        frame = self._mounts.of(self._name, lidar, cloud.header.frame_id)
        if isinstance(frame, Inhibit):
            # An empty scan in the same frame makes the supervisor report the same problem.
            self._publisher.publish(message)
            return
        fields = read_points(cloud)
        points = np.column_stack([fields[axis] for axis in "xyz"])
        footprint, grade = self._vehicle.footprint, self._vehicle.terrain.grade
        scan = flatten(seconds(cloud.header.stamp), points, frame, lidar, footprint, grade)
        message.header.frame_id = lidar.flattened.frame
        message.angle_min, message.angle_max = scan.angle_min, -scan.angle_min
        message.angle_increment, message.scan_time = scan.angle_increment, 1 / lidar.rate
        message.range_min, message.range_max = scan.range_min, scan.range_max
        message.ranges, message.intensities = scan.ranges.tolist(), np.array(scan.heights).tolist()
        self._publisher.publish(message)


def main() -> None:
    with ros_process():
        spin_until(CloudToScanNode(), interrupted.is_set)
