"""Extracts the numbers from each kind of message, whether rosbags or rclpy made it."""

import math
from collections.abc import Callable
from typing import Any

from ackermann_kinematics.car import Car
from ackermann_kinematics.pose import yaw_of
from ackermann_kinematics.scan import Mount

_SLOWEST_TWIST = 1e-3  # m/s


def twist_of(message: Any) -> Any:
    while hasattr(message, "twist"):
        message = message.twist
    return message


def motion_numbers(message: Any, car: Car) -> tuple[float, float]:
    """The speed and the steering that a command asks for. A twist at rest asks for no angle."""
    drive = getattr(message, "drive", message)
    if hasattr(drive, "steering_angle"):
        return drive.speed, drive.steering_angle
    twist = twist_of(message)
    speed = twist.linear.x
    moving = abs(speed) > _SLOWEST_TWIST
    return speed, car.geometry.steering_for(twist.angular.z / speed) if moving else math.nan


def pose_numbers(message: Any) -> tuple[float, float, float]:
    while hasattr(message, "pose"):
        message = message.pose
    if hasattr(message, "transform"):
        place, turn = message.transform.translation, message.transform.rotation
    else:
        place, turn = message.position, message.orientation
    return place.x, place.y, yaw_of(turn.x, turn.y, turn.z, turn.w)


def position_numbers(message: Any) -> tuple[float, float]:
    """The x and y of a point, or the longitude and latitude of a GPS fix, in degrees."""
    if hasattr(message, "point"):
        return message.point.x, message.point.y
    has_fix = message.status.status >= 0
    return (message.longitude, message.latitude) if has_fix else (math.nan, math.nan)


def gyro_numbers(imu: Mount) -> Callable[[Any], tuple[float]]:
    """A function that reads the car's yaw rate from the messages of an IMU with this mount."""
    x, y, z = imu.rotation[2].tolist()

    def yaw_rate(message: Any) -> tuple[float]:
        spin = message.angular_velocity
        # A gyro with one axis may send NaN for the others.
        return (sum(up * rate for up, rate in ((x, spin.x), (y, spin.y), (z, spin.z)) if up),)

    return yaw_rate
