"""The `cloud_to_scan` node: the wiring of `ackermann_kinematics.cloud`."""

import numpy as np
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan, PointCloud2
from sensor_msgs_py.point_cloud2 import read_points

from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_kinematics.cloud import Flattener


class CloudToScanNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("cloud_to_scan")
        vehicle = self.load_vehicle()
        lidar = vehicle.lidar_3d
        self._flattener = Flattener(
            lidar.mount,
            vehicle.outline,
            lidar.min_height,
            lidar.z + lidar.headroom,
            lidar.half_view,
            lidar.samples,
        )
        self._scan = LaserScan(
            angle_min=-lidar.half_view,
            angle_max=lidar.half_view,
            angle_increment=self._flattener.angle_increment,
            scan_time=1 / lidar.rate,
            range_min=lidar.min_range,
            range_max=lidar.range,
        )
        self._scan.header.frame_id = lidar.flattened.frame
        self._publisher = self.create_publisher(LaserScan, lidar.scan_topic, 5)
        self.create_subscription(PointCloud2, lidar.topic, self._on_cloud, qos_profile_sensor_data)

    def _on_cloud(self, cloud: PointCloud2) -> None:
        fields = read_points(cloud)
        points = np.column_stack([fields[axis] for axis in "xyz"])
        self._scan.header.stamp = cloud.header.stamp
        self._scan.ranges = self._flattener.ranges(points).tolist()
        self._publisher.publish(self._scan)


def main() -> None:
    with ros_process():
        spin_until(CloudToScanNode(), interrupted.is_set)
