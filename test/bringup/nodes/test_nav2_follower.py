"""`nav2_follower` by itself, on a car whose base's odometry in TF drifts apart from ours."""

import math

import numpy as np
import pytest
from drifting_harness import drifting_car
from ros_harness import PLATFORM, Bench, after, needs, pose_of

needs("nav2_msgs")

# isort: split
from action_msgs.msg import GoalStatus  # noqa: E402
from nav2_msgs.action import ComputePathToPose, FollowPath, Wait  # noqa: E402
from nav2_msgs.msg import Costmap, CostmapFilterInfo  # noqa: E402
from nav_msgs.msg import OccupancyGrid, Odometry, Path  # noqa: E402
from rclpy.action import ActionClient  # noqa: E402
from tf2_msgs.msg import TFMessage  # noqa: E402

from ackermann_bringup.ros.messages import LATCHED  # noqa: E402
from ackermann_bringup.ros.transforms import pose_on_map  # noqa: E402
from ackermann_kinematics.pose import Pose  # noqa: E402

pytestmark = pytest.mark.long
SLOW_FROM, SLOW_TO = 3.0, 4.0  # m along x


@pytest.fixture(scope="module")
def car():
    with Bench() as bench:
        car = drifting_car(bench, "base")
        car.node = bench.run("nav2_follower", "speed_filter_info:=info")
        costmap, mask = Costmap(data=bytes(1)), OccupancyGrid(data=[70])
        costmap.metadata.size_x = costmap.metadata.size_y = mask.info.width = mask.info.height = 1
        costmap.metadata.resolution, mask.info.resolution = 0.05, SLOW_TO - SLOW_FROM
        mask.info.origin.position.x, mask.info.origin.position.y = SLOW_FROM, -0.5
        info = CostmapFilterInfo(type=1, filter_mask_topic="mask", base=100.0, multiplier=-1.0)
        for topic, message in {
            "global_costmap/costmap_raw": costmap,
            "info": info,
            "mask": mask,
        }.items():
            bench.publisher(topic, type(message), LATCHED).publish(message)
        car.clients = {
            FollowPath: ActionClient(bench.node, FollowPath, "follow_path"),
            Wait: ActionClient(bench.node, Wait, "nav2_follower/may_retry"),
            ComputePathToPose: ActionClient(
                bench.node, ComputePathToPose, "nav2_follower/compute_path_to_pose"
            ),
        }
        transforms = car.record("tf", TFMessage)
        bench.until(
            lambda: any(it.transforms[0].header.frame_id == "map" for it in transforms[-20:]),
            "the localiser",
        )
        car.let_pass(1)
        yield car


def send(car, kind, **goal):
    """Returns the future of its result."""
    car.bench.until(car.clients[kind].server_is_ready, "the server")
    sending = car.clients[kind].send_goal_async(kind.Goal(**goal))
    car.bench.until(sending.done, "the goal to be taken")
    return sending.result().get_result_async()


def succeeds(car, result, timeout=90):
    car.bench.until(result.done, "the goal to end", timeout)
    return result.result().status == GoalStatus.STATUS_SUCCEEDED


def straight_ahead(car, length):
    start = Pose(*pose_of(car.truth[-1]))
    poses = [pose_on_map(start.advanced(s, 0, 0)) for s in np.linspace(0, length, 100)]
    return Path(header=poses[0].header, poses=poses)


def test_it_is_slow_in_a_zone_and_parks_where_tf_says(car):
    wheels, path = car.record("odom", Odometry), straight_ahead(car, 8)
    base = car.record("base/odom", Odometry)
    assert succeeds(car, send(car, FollowPath, path=path))
    car.let_pass(0.3)
    assert math.dist(pose_of(car.truth[-1])[:2], (8, 0)) < 0.03
    assert abs(pose_of(base[-1])[1]) > 0.3, "the base's odometry has not drifted"
    assert abs(pose_of(wheels[-1])[1]) < 0.1, "ours does not use the gyro"
    tail, nose = -0.09, 0.59
    inside = [it for it in car.truth if SLOW_FROM - nose < pose_of(it)[0] < SLOW_TO - tail]
    assert max(it.twist.twist.linear.x for it in inside) == pytest.approx(0.3, abs=0.02)
    assert max(it.drive.speed for it in car.sent) > 0.9


@pytest.mark.parametrize("w", [math.nan, 0.0])
def test_a_goal_without_an_orientation_gets_no_plan(car, w):
    goal, said = pose_on_map(Pose(1.0, 1.0)), len(car.node.output)
    goal.pose.orientation.w = w
    assert not succeeds(car, send(car, ComputePathToPose, goal=goal))
    assert "a goal is not finite, or its quaternion" in car.node.output[said:]


def test_a_bad_path_may_be_planned_again(car):
    assert not succeeds(car, send(car, FollowPath))
    assert succeeds(car, send(car, Wait))


def test_a_dead_localiser_ends_the_path_for_good(car):
    result = send(car, FollowPath, path=straight_ahead(car, 20))
    car.bench.until(lambda: car.speed > 0.5, "the car to drive")
    localiser = car.localiser.child("true_localizer")
    localiser.suspend()
    assert not succeeds(car, result, timeout=15)
    if PLATFORM.nav2_has_error_codes:
        assert result.result().result.error_code == FollowPath.Result.TF_ERROR
    start = car.now
    localiser.resume()
    car.let_pass(2)
    assert not succeeds(car, send(car, Wait))
    assert not any(each.drive.speed for each in after(car.sent, start))


def test_the_path_ends_with_the_supervisor(car):
    result = send(car, FollowPath, path=straight_ahead(car, 20))
    car.bench.until(lambda: car.speed > 0.5, "the car to drive")
    car.bench.last_launch.ctrl_c()
    assert not succeeds(car, result, timeout=30)
