"""A car that is not as its file says, as a node: its odometry drifts as a real car's does.

With `--base` it is a driver with an odometry and a transform of its own, for a frame ahead of the
rear axle. Otherwise it is a motor board. Both have an IMU. `ground_truth` says where it really is.
With `--lidar` it also scans the default room. With `--gps` it has an RTK receiver, to which the
room's x axis points `ROOMS_HEADING` anticlockwise from east. `gps/jam` takes its fix away.
"""

import cmath
import math
import sys

import numpy as np
import rclpy
from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import Imu, JointState, LaserScan, NavSatFix
from std_msgs.msg import Bool, Header
from tf2_ros import TransformBroadcaster

from ackermann_bringup.ros.fixes import fix_message
from ackermann_bringup.ros.messages import stamp_at
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.room import Room
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.gps.settings import Gps
from ackermann_kinematics.gps.simulated import SimulatedReceiver
from ackermann_kinematics.pose import Pose

WHEELBASE, WHEEL_RADIUS, FRAME_X = 0.5, 0.06, 0.1
SPEED_SCALE, STEERING_OFFSET, GYRO_BIAS = 1.025, 0.01, 0.001
BASES_WHEELBASE = 0.52
TIMEOUT = 0.5  # s
LIDAR, WALLS = Vehicle().lidar, np.array(Room.around(Vehicle()).walls)
GPS = Gps(enabled=True, x=0.3, y=0.1, noise=0.02)
SITE, ROOMS_HEADING = Datum(-33.9, 151.2), 2.0


def east_and_north(pose):
    """A pose of the room, from `SITE`."""
    position = complex(*pose[:2]) * cmath.rect(1, ROOMS_HEADING)
    return Pose(position.real, position.imag, pose[2] + ROOMS_HEADING)


def odometry(stamp, frame, child, pose, speed):
    message = Odometry(header=Header(stamp=stamp, frame_id=frame), child_frame_id=child)
    position, orientation = message.pose.pose.position, message.pose.pose.orientation
    position.x, position.y = pose.x, pose.y
    orientation.z, orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    message.twist.twist.linear.x = speed
    return message


def ranges_in_the_room(pose, angles):
    """Where each ray enters its first wall."""
    x, y, yaw = pose
    with np.errstate(divide="ignore"):
        across = (WALLS[:, :2] - x) / np.cos(yaw + angles)[:, None, None]
        along = (WALLS[:, 2:] - y) / np.sin(yaw + angles)[:, None, None]
    enters = np.maximum(across.min(axis=2), along.min(axis=2))
    leaves = np.minimum(across.max(axis=2), along.max(axis=2))
    return np.where((enters > 0) & (enters <= leaves), enters, np.inf).min(axis=1)


class DriftingCar(Node):
    def __init__(self, is_base, has_lidar, has_gps):
        super().__init__("drifting_car")
        self.is_base, self.true, self.counted = is_base, Pose(), Pose()
        self.speed = self.rolling = self.steering = self.told_at = self.time = 0.0
        self.truth = self.create_publisher(Odometry, "ground_truth", 10)
        self.odom = self.create_publisher(Odometry, "base/odom", 10)
        self.joints = self.create_publisher(JointState, "joint_states", 10)
        self.imu = self.create_publisher(Imu, "imu", 10)
        self.tf = TransformBroadcaster(self)
        topic = "base/drive" if is_base else "actuators/drive"
        self.create_subscription(AckermannDriveStamped, topic, self.on_drive, 1)
        self.create_timer(0.02, self.step)
        if has_lidar:
            self.noise = np.random.default_rng(0)
            self.scans = self.create_publisher(LaserScan, "scan", 10)
            self.create_timer(1 / LIDAR.rate, self.scan)
        self.receiver, self.jammed = SimulatedReceiver(GPS), False
        if has_gps:
            self.fixes = self.create_publisher(NavSatFix, GPS.topic, 10)
            self.create_subscription(Bool, "gps/jam", self.on_jam, 1)
            self.create_timer(1 / GPS.rate, self.measure)

    def on_jam(self, message):
        self.jammed = message.data

    def measure(self):
        if self.time and not self.jammed:
            antenna = east_and_north(self.true.advanced(GPS.x, GPS.y, 0))
            self.receiver.measure(self.time, antenna.x, antenna.y)

    def on_drive(self, message):
        self.speed, self.steering = message.drive.speed, message.drive.steering_angle
        self.told_at = self.time

    def step(self):
        now = self.get_clock().now()
        stamp, before, self.time = now.to_msg(), self.time, now.nanoseconds * 1e-9
        speed = self.speed if self.time < self.told_at + TIMEOUT else 0.0
        was, self.rolling = self.rolling, speed
        travel = speed * (self.time - before)
        curvature = math.tan(self.steering + STEERING_OFFSET) / WHEELBASE
        self.true = self.true.advanced(SPEED_SCALE * travel, 0, SPEED_SCALE * travel * curvature)
        self.truth.publish(
            odometry(stamp, "world", "base_footprint", self.true, SPEED_SCALE * speed)
        )
        if self.is_base:
            turn = travel * math.tan(self.steering) / BASES_WHEELBASE
            self.counted = self.counted.advanced(travel, 0, turn)
            self.publish_as_base(stamp, self.counted.advanced(FRAME_X, 0, 0), speed)
        else:
            motor = {"name": ["motor_joint"], "velocity": [speed / WHEEL_RADIUS]}
            self.joints.publish(JointState(header=Header(stamp=stamp), **motor))
        imu = Imu(header=Header(stamp=stamp, frame_id="imu_link"))
        imu.angular_velocity.z = SPEED_SCALE * speed * curvature + GYRO_BIAS
        imu.angular_velocity_covariance[8], felt = 1e-6, imu.linear_acceleration
        felt.x = SPEED_SCALE * (speed - was) / (self.time - before)
        felt.y, felt.z = (SPEED_SCALE * speed) ** 2 * curvature, 9.81
        self.imu.publish(imu)
        for fix in self.receiver.arrived(self.time):
            self.fixes.publish(fix_message(fix, SITE, 0.0, GPS.frame))

    def scan(self):
        angles, step = np.linspace(-math.pi, math.pi, LIDAR.samples, endpoint=False, retstep=True)
        ranges = ranges_in_the_room(self.true.advanced(LIDAR.x, 0, 0), angles)
        message = LaserScan(header=Header(stamp=stamp_at(self.time), frame_id=LIDAR.frame))
        message.angle_min, message.angle_max, message.angle_increment = *angles[[0, -1]], step
        message.range_min, message.range_max = LIDAR.min_range, LIDAR.range
        message.ranges = self.noise.normal(ranges, LIDAR.noise).tolist()
        self.scans.publish(message)

    def publish_as_base(self, stamp, pose, speed):
        message = odometry(stamp, "odom", "base_link", pose, speed)
        self.odom.publish(message)
        link = TransformStamped(header=message.header, child_frame_id="base_link")
        link.transform.translation.x, link.transform.translation.y = pose.x, pose.y
        link.transform.rotation = message.pose.pose.orientation
        self.tf.sendTransform(link)


if __name__ == "__main__":
    rclpy.init()
    rclpy.spin(DriftingCar(*(flag in sys.argv for flag in ("--base", "--lidar", "--gps"))))
