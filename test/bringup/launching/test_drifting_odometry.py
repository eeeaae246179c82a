"""The follower arrives where TF says, whichever odometry TF has and however far that drifts."""

import math

import numpy as np
import pytest
from drifting_harness import drifting_car
from ros_harness import Bench, drive, pose_of

# isort: split
from nav_msgs.msg import Odometry

from ackermann_kinematics.pose import Pose

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", params=["ekf", "base"])
def car(request):
    with Bench() as bench:
        car = drifting_car(bench, request.param, settings="odometry.use_gyro=false")  # More drift.
        with car.commanded(drive(1, 0)):
            bench.until(lambda: pose_of(car.truth[-1])[0] > 6, "odometry to drift")
        car.rests()
        yield car


def start_follower(car, folder, length, *parameters):
    """On a straight path on the map, from where the car is. Also returns the path's end."""
    points = [Pose(*pose_of(car.truth[-1])).advanced(s, 0, 0)[:2] for s in np.linspace(0, length)]
    np.savetxt(folder / "path.csv", points, delimiter=",")
    follower = car.bench.run("follower", f"path:={folder}/path.csv", "frame:=map", *parameters)
    return follower, points[-1]


@pytest.mark.parametrize("pose", [(), ("pose:=odom",)], ids=["by TF", "with a topic"])
def test_the_follower_ends_on_a_path_on_the_map(car, tmp_path, pose):
    follower, end = start_follower(car, tmp_path, 3, *pose)
    car.bench.until(lambda: follower.popen.poll() is not None, "the path's end")
    assert follower.wait() == 0
    car.let_pass(0.3)
    assert math.dist(pose_of(car.truth[-1])[:2], end) < 0.05


def test_the_follower_gives_up_when_the_localiser_dies(car, tmp_path):
    follower, _ = start_follower(car, tmp_path, 30)
    car.bench.until(lambda: car.speed > 0.5, "the car to drive")
    car.localiser.child("true_localizer").kill()
    car.bench.until(lambda: follower.popen.poll() is not None, "the follower to end", timeout=15)
    assert follower.wait() == 1
    assert "map → odom is over 2 s old" in follower.output
    assert car.speed == 0


def test_a_topic_of_another_frame_than_the_axle_is_moved_to_the_axle(tmp_path):
    np.savetxt(tmp_path / "path.csv", [(x, 0) for x in np.linspace(0, 2)], delimiter=",")
    with Bench() as bench:
        odometry = drifting_car(bench, "base").record("base/odom", Odometry)
        follower = bench.run("follower", f"path:={tmp_path}/path.csv", "pose:=base/odom")
        bench.until(lambda: follower.popen.poll() is not None, "the path's end")
        assert follower.wait() == 0
        assert pose_of(odometry[-1])[0] == pytest.approx(2 + 0.1, abs=0.04)  # base.frame_x
