"""Real lidars' messages, on a car without a simulator."""

import math

import numpy as np
import pytest
from board import car_on_board
from car_harness import Car
from ros_harness import BEST_EFFORT, Bench, drive

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import LaserScan, PointCloud2
from sensor_msgs_py.point_cloud2 import create_cloud_xyz32
from std_msgs.msg import Header
from tf2_ros import StaticTransformBroadcaster
from visualization_msgs.msg import Marker

from ackermann_description.vehicle_file import load_vehicle

NOSE = load_vehicle("default").footprint[1]
ANGLES = np.linspace(-2.3, 2.3, 461)
# Upside down, and turned to the left. The car's nose is then at +90° in its frame.
MOUNT = f"lidar.x={NOSE - 0.3} lidar.roll={math.pi} lidar.yaw={math.pi / 2} lidar.timeout=1"


def now_in(bench, frame):
    return Header(stamp=bench.node.get_clock().now().to_msg(), frame_id=frame)


def scans(bench, frame, bearing, distance):
    """Something small, at this bearing in the lidar's own frame."""

    def scan():
        message = LaserScan(angle_min=-2.3, angle_increment=0.01, range_min=0.02, range_max=9.0)
        message.header = now_in(bench, frame)
        message.ranges = np.where(abs(ANGLES - bearing) < 0.03, distance, math.inf).tolist()
        return message

    bench.publisher("scan", LaserScan, BEST_EFFORT)
    return bench.repeating("scan", scan)


def transform(parent, child, x=0.0, z=0.0, rotation=(0.0, 0.0, 0.0, 1.0)):
    message = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.z, (turn.x, turn.y, turn.z, turn.w) = x, z, rotation
    return message


def test_a_lidar_guards_only_once_tf_and_the_vehicle_file_agree():
    with Bench() as bench:
        launch = bench.launch("robot.launch.py", f"set:={MOUNT}")
        car = Car(bench).ready()
        idle = car.says("standing=no fresh command fault=none obstacles=unguarded: no scan")
        assert idle.level == DiagnosticStatus.OK
        assert "scan" not in str(launch.warnings())
        outlines = car.record("supervisor/swept_outline", Marker)
        reasons = car.record("supervisor/reason", Marker)

        with scans(bench, "laser", math.pi / 2, 0.34):
            car.says("blind: scan comes in the frame laser, which TF does not have")
            with car.commanded(drive(1, 0)):
                placeholder = StaticTransformBroadcaster(bench.node)
                placeholder.sendTransform(transform("base_footprint", "laser", z=0.02))
                car.says("standing=TF puts the frame laser at x=0 y=0 roll=0 pitch=0 yaw=0, and")
                turned = (math.sqrt(0.5), math.sqrt(0.5), 0.0, 0.0)
                true = StaticTransformBroadcaster(bench.node)
                true.sendTransform(transform("base_footprint", "laser", NOSE - 0.3, 0.1, turned))
                held = car.says("obstacles=an obstacle is ahead, 0.04 m away mistakes=none")
                assert held.level == DiagnosticStatus.OK
                bench.until(lambda: reasons[-1].text == "an obstacle is ahead", "the reason")
                bench.until(lambda: outlines[-1].color.r == 1, "a red outline")
                assert max(each.x for each in outlines[-1].points) == pytest.approx(NOSE, abs=0.1)
            assert not any(each.drive.speed for each in car.sent)
        with scans(bench, "laser", 0, math.inf), car.commanded(drive(0.5, 0)):
            car.reaches(0.5)
        with car.commanded(drive(0.5, 0)):
            assert car.says("standing=scans have stopped on scan").level == DiagnosticStatus.WARN
            car.rests()


def test_a_real_car_waits_for_its_lidar_and_the_launch_names_the_line():
    with Bench() as bench:
        car = car_on_board(bench, "set:=lidar.enabled=true")
        assert "`lidar.enabled: false`" in car.launch.output
        assert "at least 0.20 m high" in car.launch.output
        with car.commanded(drive(1, 0)):
            car.says("standing=no scan has arrived on scan")
        assert not any(each.drive.speed for each in car.sent)
        with car.commanded(drive(1, 0), "teleop/drive"):
            car.reaches(0.3)


def test_a_large_cloud_in_a_frame_of_its_own_guards_the_right_end():
    """As from an Ouster: 1 MB at 10 Hz, turned by 180° from the frame that one mounts."""
    bearings, ranges = np.meshgrid(np.linspace(0, math.tau, 1024), np.linspace(1.1, 9, 84))
    floor = np.c_[(ranges * np.cos(bearings)).ravel(), (ranges * np.sin(bearings)).ravel()]
    post = [(-(NOSE - 0.2 + 0.04), y, -0.1) for y in np.linspace(-0.05, 0.05, 30)]
    points = np.vstack([np.c_[floor, np.full(len(floor), -0.32)], post]).astype(np.float32)
    cloud = create_cloud_xyz32(Header(), points)
    assert len(cloud.data) > 1e6
    with Bench() as bench:
        car = car_on_board(bench, "set:=lidar.enabled=false lidar_3d.enabled=true")
        bench.publisher("points", PointCloud2, BEST_EFFORT)

        def next_cloud():
            cloud.header = now_in(bench, "os_lidar")
            return cloud

        with bench.repeating("points", next_cloud, 0.1), car.commanded(drive(1, 0)):
            car.says("standing=points comes in the frame os_lidar, which TF does not have")
            driver = StaticTransformBroadcaster(bench.node)
            turned = (0.0, 0.0, 1.0, 0.0)
            driver.sendTransform(transform("lidar_3d_link", "os_lidar", 0.0, 0.04, turned))
            car.says("an obstacle is ahead, 0.04 m away")
        assert not any(each.drive.speed for each in car.sent)
