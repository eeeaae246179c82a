"""Builds the observation for a user's controller from the topics of a running car."""

import math

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState, LaserScan

from ackermann_bringup.ros.datum import POSE_TOPIC
from ackermann_bringup.ros.messages import LATEST, joints_of, planar_covariance, pose_of, seconds
from ackermann_bringup.ros.mounts import Mounts
from ackermann_bringup.ros.scans import scan_of
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.gps.localiser import PoseEstimate
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.scan import Scan
from ackermann_kinematics.supervisor.inhibits import Inhibit
from ackermann_tools.drivers.driver import CarObservation

_ODOMETRY_TIMEOUT = 0.3  # s


class Observations:
    """Collects the car's readings. Their times count from the first call of `at`."""

    def __init__(self, node: Node, vehicle: Vehicle) -> None:
        self._vehicle, self._namespace, self._mounts = vehicle, node.get_namespace(), Mounts(node)
        self._odometries = PolledSubscription(node, Odometry, "odom", LATEST)
        self._joints = PolledSubscription(node, JointState, "joint_states")
        self._statuses = PolledSubscription(node, DiagnosticArray, "diagnostics")
        self._estimates = PolledSubscription(node, Odometry, POSE_TOPIC, LATEST)
        self._scans = None
        if name := vehicle.main_lidar:
            self._lidar = vehicle.enabled_lidars[name]
            self._scans = PolledSubscription(node, LaserScan, self._lidar.flattened.topic, LATEST)
        self._began = math.nan
        self._odometry, self._odometry_at, self._pose = Odometry(), -math.inf, Pose()
        self._positions: dict[str, float] = {}
        self._scan: Scan | None = None
        self._gps: PoseEstimate | None = None
        self._stopping = self._misplaced = ""

    def at(self, stamp: float, sent: Motion) -> CarObservation:
        """The observation at this stamp. It raises an error if a reading is missing or too old."""
        self._began = stamp if math.isnan(self._began) else self._began
        now, vehicle = stamp - self._began, self._vehicle
        self._collect(now, stamp)
        if abs(now - self._odometry_at) > _ODOMETRY_TIMEOUT:
            raise AckermannError(f"there is no fresh odometry on {self._odometries.topic}")
        if self._scans:
            timeout = self._lidar.timeout or vehicle.obstacles.timeout
            if not self._scan or abs(now - self._scan.time) > timeout:
                old = f"there is no fresh scan on {self._scans.topic}"
                raise AckermannError(self._misplaced or old)
        twist, steering = self._odometry.twist.twist, vehicle.steering_shown_by(self._positions)
        return CarObservation(
            now,
            Pose(),
            sent,
            twist.linear.x,
            self._pose,
            self._scan,
            stopping=self._stopping,
            gps=self._gps,
            yaw_rate=twist.angular.z,
            steering=sent.steering if steering is None else steering,
        )

    def _collect(self, now: float, stamp: float) -> None:
        for odometry in self._odometries.collect():
            x, y, yaw = pose_of(odometry.pose.pose)
            self._pose = Pose(x, y, self._pose.yaw + wrapped(yaw - self._pose.yaw))
            self._odometry, self._odometry_at = odometry, now
        for joints in self._joints.collect():
            self._positions |= {name: position for name, position, _ in joints_of(joints)}
        for status in (each for message in self._statuses.collect() for each in message.status):
            if (status.name, status.hardware_id) == ("supervisor", self._namespace):
                standing = {each.key: each.value for each in status.values}["standing"]
                self._stopping = "" if standing == "no" else standing
        for estimate in self._estimates.collect():
            pose, covariance = pose_of(estimate.pose.pose), estimate.pose.covariance
            origin = Pose().seen_from(self._pose).seen_from(Pose().seen_from(pose))
            when = seconds(estimate.header.stamp) - self._began
            self._gps = PoseEstimate(when, pose, planar_covariance(covariance), origin)
        for scan in self._scans.collect() if self._scans else ():
            mount = self._mounts.of(self._vehicle.main_lidar, self._lidar, scan.header.frame_id)
            if isinstance(mount, Inhibit):
                self._misplaced = str(mount)
            else:
                self._scan, self._misplaced = scan_of(scan, self._lidar, mount, now, stamp), ""
