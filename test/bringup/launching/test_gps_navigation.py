"""Nav2 without a map, on the drifting car in its room, which points anywhere on Earth."""

import math

import pytest
from drifting_harness import drifting_car
from nav2_harness import NavigatingCar, clearance
from ros_harness import PLATFORM, Bench, pose_of

# isort: split
from drifting_car import SITE, east_and_north
from rclpy.action import ActionClient
from std_msgs.msg import Bool

from ackermann_kinematics.pose import wrapped

pytestmark = pytest.mark.long
TOLERANCE = 0.15  # m; the goal's, and as much again for the receiver


def degrees(pose):
    """The latitude, longitude and yaw of a pose in the room."""
    x, y, yaw = east_and_north(pose)
    return (*SITE.to_degrees(x, y), wrapped(yaw))


def go_to(car, *poses):
    goals = (",".join(map(str, degrees(pose))) for pose in poses)
    return car.bench.start("ros2", "run", "ackermann_bringup", "go_to", *goals)


def assert_arrives(car, sender, goal):
    car.bench.until(lambda: sender.popen.poll() is not None, "the last goal", 240)
    assert sender.wait() == 0
    assert math.dist(car.pose[:2], goal[:2]) < TOLERANCE
    assert abs(wrapped(car.pose[2] - goal[2])) < 0.15


def navigating(bench):
    return NavigatingCar(bench, "join:=real", "localization:=gps")


def test_it_finds_its_heading_and_drives_round_what_the_lidar_sees():
    with Bench() as bench:
        drifting_car(bench, "base", lidar=True, gps=True)
        car, goal = navigating(bench), (1.5, -4, math.pi)
        assert not any(each.drive.speed for each in car.sent), "it crept without a goal"
        assert_arrives(car, go_to(car, goal), goal)
        assert bench.node.count_publishers("gps/pose") == 1
    assert clearance(car.vehicle, [pose_of(each) for each in car.truth], car.walls) > 0.03


def test_it_reaches_a_goal_beyond_the_costmap_and_waits_while_it_has_no_fix():
    with Bench() as bench:
        # Nav2's launch starts the localiser here.
        drifting_car(bench, gps=True, arguments=["localization:=none"])
        car, goal = navigating(bench), (-24, 8, 2.5)
        sender = go_to(car, goal)
        bench.until(lambda: car.pose[0] < -3, "the car to be under way")
        with bench.repeating("gps/jam", Bool(data=True)):
            bench.until(lambda: "Held up" in car.launch.output, "the car to wait")
            car.rests()
            held = car.pose
            car.let_pass(5)
            assert math.dist(car.pose[:2], held[:2]) < 0.05
        with bench.repeating("gps/jam", Bool(data=False)):
            assert_arrives(car, sender, goal)
        assert "Stopped:" not in car.launch.output

        sender = go_to(car, (0, 0, 0))
        bench.until(lambda: abs(car.speed) > 0.3, "the way back")
        sender.ctrl_c()
        bench.until(lambda: sender.popen.poll() is not None, "go_to to end")
        car.rests()
        assert math.dist(car.pose[:2], goal[:2]) < 5


if PLATFORM.commander_has_extras:

    def test_it_follows_nav2s_own_gps_waypoints():
        from geographic_msgs.msg import GeoPose
        from nav2_msgs.action import FollowGPSWaypoints

        goal, waypoint = (3, 1, 0.5), GeoPose()
        waypoint.position.latitude, waypoint.position.longitude, yaw = degrees(goal)
        waypoint.orientation.z, waypoint.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)
        with Bench() as bench:
            drifting_car(bench, gps=True)
            car = navigating(bench)
            client = ActionClient(bench.node, FollowGPSWaypoints, "follow_gps_waypoints")
            bench.until(client.server_is_ready, "waypoint_follower")
            sent = client.send_goal_async(FollowGPSWaypoints.Goal(gps_poses=[waypoint]))
            bench.until(sent.done, "the goal to be taken")
            result = sent.result().get_result_async()
            bench.until(result.done, "the waypoint")
        assert not result.result().result.missed_waypoints
        assert math.dist(car.pose[:2], goal[:2]) < TOLERANCE
