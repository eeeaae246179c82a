"""Converts between ROS messages and the library's types."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import chain, repeat
from typing import Any

import numpy as np
from ackermann_msgs.msg import AckermannDrive, AckermannDriveStamped
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, Quaternion, Transform, Twist, TwistStamped, Vector3
from numpy.typing import NDArray
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from ackermann_kinematics.motion import Command, Motion, clamp
from ackermann_kinematics.pose import Pose, yaw_of

LATEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
"""Keeps only the newest message. It matches any publisher, and nothing is resent after an outage.
"""
EVERY = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)

BASE_FRAME = "base_footprint"
_LARGEST_FLOAT32 = 1e38
_PLANAR = np.ix_([0, 1, 5], [0, 1, 5])


def _twist_command(twist: Twist) -> Command:
    return Command(twist.linear.x, twist.angular.z, sideways=twist.linear.y)


def _drive_command(drive: AckermannDrive) -> Command:
    return Command(
        drive.speed,
        steering=drive.steering_angle,
        acceleration=drive.acceleration,
        steering_rate=drive.steering_angle_velocity,
    )


COMMAND_TYPES: dict[str, tuple[type, Callable[[Any], Command]]] = {
    "Twist": (Twist, _twist_command),
    "TwistStamped": (TwistStamped, lambda message: _twist_command(message.twist)),
    "AckermannDriveStamped": (AckermannDriveStamped, lambda message: _drive_command(message.drive)),
}


def seconds(stamp: Time) -> float:
    return float(stamp.sec + stamp.nanosec * 1e-9)


def stamp_at(time: float) -> Time:
    whole, part = divmod(round(time * 1e9), 10**9)
    return Time(sec=whole, nanosec=part)


def drive_message(stamp: Time, motion: Motion) -> AckermannDriveStamped:
    speed, steering = (clamp(value, _LARGEST_FLOAT32) for value in motion)
    return AckermannDriveStamped(
        header=Header(stamp=stamp, frame_id=BASE_FRAME),
        drive=AckermannDrive(speed=float(speed), steering_angle=float(steering)),
    )


def twist_message(speed: float, yaw_rate: float) -> Twist:
    return Twist(linear=Vector3(x=float(speed)), angular=Vector3(z=float(yaw_rate)))


def motion_of(message: AckermannDriveStamped) -> Motion:
    return Motion(message.drive.speed, message.drive.steering_angle)


def joints_of(message: JointState) -> Iterator[tuple[str, float, float]]:
    """Each joint's name, position and velocity, with NaN for what the message leaves out."""
    padded = (chain(values, repeat(math.nan)) for values in (message.position, message.velocity))
    return zip(message.name, *padded, strict=False)


def _heading_of(rotation: Quaternion) -> float:
    return yaw_of(rotation.x, rotation.y, rotation.z, rotation.w)


def pose_of(pose: Any) -> Pose:
    return Pose(pose.position.x, pose.position.y, _heading_of(pose.orientation))


def pose_of_transform(transform: Transform) -> Pose:
    return Pose(transform.translation.x, transform.translation.y, _heading_of(transform.rotation))


def fill_pose(position: Point | Vector3, orientation: Quaternion, pose: Pose) -> None:
    """Write a planar pose into the two parts of a `Pose` or a `Transform` message."""
    position.x, position.y = float(pose.x), float(pose.y)
    orientation.z, orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)


def covariance_6d(planar: NDArray[np.float64], others: float) -> NDArray[np.float64]:
    """ROS's 6 × 6 covariance, from that of x, y and yaw. `others` is the variance of the rest."""
    covariance = np.eye(6) * others
    covariance[_PLANAR] = planar
    return covariance.ravel()


def planar_covariance(covariance: NDArray[np.float64]) -> NDArray[np.float64]:
    """The covariance of x, y and yaw, from ROS's 6 × 6 covariance."""
    return np.reshape(covariance, (6, 6))[_PLANAR]


def diagnostics_message(
    node: Node, stamp: Time, level: bytes, summary: str, values: Mapping[str, str]
) -> DiagnosticArray:
    status = DiagnosticStatus(
        level=level,
        name=node.get_name(),
        hardware_id=node.get_namespace(),
        message=summary,
        values=[KeyValue(key=key, value=value) for key, value in values.items()],
    )
    return DiagnosticArray(header=Header(stamp=stamp), status=[status])
