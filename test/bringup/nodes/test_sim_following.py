"""The follower and the proving ground, in Gazebo."""

import math

import numpy as np
import pytest
from car_harness import simulated_car
from ros_harness import NO_RENDERING, PLATFORM, Bench, after, long_cases, pose_of

# isort: split
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry, Path
from rclpy.qos import DurabilityPolicy, QoSProfile
from shapes import arc


@pytest.mark.long
def test_a_latched_path_in_another_frame_and_a_pose_that_goes_stale():
    with Bench() as bench:
        car = simulated_car(bench, NO_RENDERING, "x:=2", "y:=1")
        path = Path()
        path.header.frame_id = "world"
        for x, y in arc(2, 2) + np.array([2, 1]):
            path.poses.append(PoseStamped())
            path.poses[-1].pose.position.x, path.poses[-1].pose.position.y = x, y
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        bench.publisher("path", Path, latched, heard=False).publish(path)
        follower = bench.run("follower", "pose:=relayed")
        odom = car.record("odom", Odometry)
        bench.until(lambda: odom, "odometry")

        with bench.repeating("relayed", lambda: odom[-1], 0.02):
            bench.until(lambda: car.speed > 0.9, "the car to drive")
        # The same old pose, again and again, is as stale as none.
        frozen, start = odom[-1], car.now
        with bench.repeating("relayed", frozen, 0.02):
            car.let_pass(1.5)
        assert not any(each.drive.speed for each in after(car.sent, start + 1))
        with bench.repeating("relayed", lambda: odom[-1], 0.02):
            bench.until(lambda: "Arrived" in follower.output, "the end of the path")
            assert math.dist(pose_of(car.truth[-1])[:2], (x, y)) < 0.05
            bench.publish("path", path)
            bench.until(lambda: follower.output.count("Following") == 2, "the same path again")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        *long_cases(([], 0, "39 of 39 checks passed")),
        (["manoeuvres:=full-lock-left", "set:=steering.ackermann_percent=0"], 1, "Likely cause"),
    ],
    ids=["a correct car", "parallel steering"],
)
def test_the_proving_ground(tmp_path, arguments, status, words):
    with Bench() as bench:
        launch = bench.launch("prove.launch.py", f"out:={tmp_path}/out", *arguments)
        bench.until(lambda: launch.popen.poll() is not None, "the manoeuvres", timeout=600)
        assert words in launch.output
        assert launch.wait() == status
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert f"Gazebo {PLATFORM.gazebo}" in page
    assert "ros2 launch ackermann_bringup prove.launch.py" in page
