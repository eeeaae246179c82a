"""The IMU's reader, against ROS's own serialisation."""

import cmath
import math

import pytest
from ros_harness import header

# isort: split
from geometry_msgs.msg import Quaternion, Vector3
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Imu

from ackermann_bringup.ros.imu import read_imu

LEVEL = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
UPSIDE_DOWN = [(1, 0, 0), (0, -1, 0), (0, 0, -1)]


@pytest.mark.parametrize("frame_length", range(10))
def test_every_length_of_the_frames_name(frame_length):
    imu = Imu(header=header(12.5), linear_acceleration=Vector3(x=1.0, y=2.0, z=3.0))
    imu.header.frame_id, imu.angular_velocity.z = "x" * frame_length, 0.4
    imu.orientation_covariance[0] = -1
    assert read_imu(serialize_message(imu), UPSIDE_DOWN)[:5] == pytest.approx(
        (12.5, -0.4, 1, -2, -3)
    )


def test_gravity_on_a_slope_is_no_acceleration():
    pitch = 0.2
    imu = Imu(
        orientation=Quaternion(y=math.sin(pitch / 2), w=math.cos(pitch / 2)),
        linear_acceleration=Vector3(x=-9.81 * math.sin(pitch), z=9.81 * math.cos(pitch)),
    )
    assert read_imu(serialize_message(imu), LEVEL)[2:4] == pytest.approx((0, 0), abs=1e-9)


@pytest.mark.parametrize(("reading", "variance"), [(0.0, 0.0), (1.0, -1.0)])
def test_a_gyro_with_one_axis_and_no_accelerometer(reading, variance):
    imu = Imu(orientation=Quaternion(y=0.1, w=0.995), linear_acceleration=Vector3(x=reading))
    imu.angular_velocity = Vector3(x=math.nan, y=math.nan, z=0.4)
    imu.linear_acceleration_covariance[0] = variance
    _, yaw_rate, *accelerations, tilting = read_imu(serialize_message(imu), LEVEL)
    assert yaw_rate == 0.4
    assert all(map(math.isnan, accelerations))
    assert cmath.isnan(tilting.rate)


@pytest.mark.parametrize(
    ("y", "variance", "levelled"), [(0.1, 0.0, True), (0.1, -1.0, False), (0.0, 0.0, False)]
)
def test_the_tilt_rates_and_whether_there_is_an_orientation(y, variance, levelled):
    imu = Imu(orientation=Quaternion(y=y, w=1.0), angular_velocity=Vector3(x=0.1, y=0.2))
    imu.orientation_covariance[0] = variance
    assert read_imu(serialize_message(imu), UPSIDE_DOWN)[5] == (0.1 - 0.2j, levelled)
