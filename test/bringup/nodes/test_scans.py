"""A real lidar's messages, on mock hardware."""

import math

import numpy as np
import pytest
from car_harness import Car
from ros_harness import BEST_EFFORT, Bench, drive

# isort: split
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import LaserScan
from tf2_ros import StaticTransformBroadcaster
from visualization_msgs.msg import Marker

from ackermann_description.vehicle_file import load_vehicle

NOSE = load_vehicle("default").outline[1]
HELD = "ahead fault=none obstacles=an obstacle is ahead, 0.04 m away mistakes=none"
ANGLES = np.linspace(-2.3, 2.3, 461)


def scans(bench, frame, bearing, distance):
    """Always the same: something small, at this bearing in the lidar's own frame."""

    def scan():
        message = LaserScan(angle_min=-2.3, angle_increment=0.01, range_min=0.02, range_max=9.0)
        message.header.frame_id = frame
        message.header.stamp = bench.node.get_clock().now().to_msg()
        message.ranges = np.where(abs(ANGLES - bearing) < 0.03, distance, math.nan).tolist()
        return message

    bench.publisher("scan", LaserScan, BEST_EFFORT)
    return bench.repeating("scan", scan)


def test_the_mount_comes_from_tf_or_else_from_the_vehicle_file():
    with Bench() as bench:
        launch = bench.launch("robot.launch.py", "set:=obstacles.timeout=1")
        car = Car(bench).ready()
        idle = car.says("standing=no fresh command fault=none obstacles=unguarded: no scan")
        assert idle.level == DiagnosticStatus.OK
        assert "scan" not in str(launch.warnings())
        markers = car.record("supervisor/swept_outline", Marker)

        # Upside down, and turned to the left. The car's nose is then at +90° in its frame.
        mount = TransformStamped(child_frame_id="laser")
        mount.header.frame_id = "base_footprint"
        mount.transform.translation.x, mount.transform.translation.z = NOSE - 0.3, 0.1
        rotation = mount.transform.rotation
        rotation.x, rotation.y, rotation.w = math.sqrt(0.5), math.sqrt(0.5), 0.0

        with scans(bench, "laser", math.pi / 2, 0.34):
            car.says("obstacles=guarded")
            with car.commanded(drive(1, 0)):
                car.reaches(1)
                car.says("does not lead from base_footprint to the scans' frame 'laser'")
                broadcaster = StaticTransformBroadcaster(bench.node)
                broadcaster.sendTransform(mount)
                car.rests()
                held = car.says(HELD)
                assert held.level == DiagnosticStatus.OK
                bench.until(lambda: markers[-1].color.r == 1, "a red outline")
                assert max(point.x for point in markers[-1].points) == pytest.approx(NOSE, abs=0.1)
            with car.commanded(drive(-0.5, 0)):
                car.reaches(-0.5)

        with car.commanded(drive(-0.5, 0)):
            assert car.says("standing=scans have stopped").level == DiagnosticStatus.WARN
            car.rests()
