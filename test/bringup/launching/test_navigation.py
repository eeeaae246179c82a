"""The shipped navigation launch on real Nav2 and Gazebo, judged by the true pose."""

import math
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from nav2_harness import BY_TRUE_POSE, NavigatingCar, clearance, own_map, pose_message
from ros_harness import NO_RENDERING, PLATFORM, Bench, after, header, needs, twist

# isort: split
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav2_msgs.msg import SpeedLimit
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as Plan
from rcl_interfaces.srv import ListParameters
from ruamel.yaml import YAML
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from support import ROOT

from ackermann_bringup.ros.messages import pose_of
from ackermann_description.navigation.files import SETTINGS_FILE, nav2_files
from ackermann_description.navigation.sizing import Sizing
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.map_file import write_map
from ackermann_description.world.room import Room, Wall
from ackermann_kinematics.pose import Pose

ROOM = Room.around(Vehicle())
OURS, RPP = "controller:=predictive", "controller:=rpp"
EXACTLY, BY_LIDAR = 0.02, 0.1  # m and rad


def under_way(car, *route):
    handle = car.send(*route)
    car.bench.until(lambda: abs(car.speed) > 0.3, "the car to drive")
    return handle


def assert_stops(car, within):
    """It is at rest within this distance, and stays there."""
    before = car.pose
    car.rests()
    car.let_pass(0.3)
    rest = car.pose
    car.let_pass(1.0)
    print(f"stopped in {math.dist(before[:2], rest[:2]):.2f} m")
    assert math.dist(before[:2], rest[:2]) < within
    assert math.dist(rest[:2], car.pose[:2]) < 0.002


def assert_nav2_reads_all_our_settings(car, *nodes, controller="predictive", lidar=False):
    """A node declares each parameter that it reads, and ignores the rest without a word."""

    def dotted(tree, prefix=""):
        for key, value in tree.items():
            yield from (
                dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]
            )

    vehicle = car.vehicle.changed({"lidar.enabled": lidar})
    settings = YAML().load(
        nav2_files(vehicle, Path(), controller, platform=PLATFORM)[SETTINGS_FILE]
    )
    for node in nodes:
        ours = settings[f"/**/{Path(node).name}"]["ros__parameters"]
        declared = car.bench.call(f"{car.prefix}{node}/list_parameters", ListParameters)
        assert not set(dotted(ours)) - set(declared.result.names)


class TestByTruePose:
    """One simulation; each test begins where the last has left the car."""

    @pytest.fixture(scope="class")
    def car(self):
        with Bench() as bench:
            yield NavigatingCar(bench, OURS, *BY_TRUE_POSE)

    def test_nav2_reads_every_setting(self, car):
        assert_nav2_reads_all_our_settings(car, "planner_server", "nav2_follower")

    def test_a_goal_within_the_planners_cell_does_not_go_to_the_planner(self, car):
        trip = car.go(Pose(*car.pose).advanced(0, 0.005, 0))
        assert trip.succeeded
        assert trip.length < 0.002

    def test_a_goal_in_a_wall_fails_soon_with_the_reason_and_without_a_move(self, car):
        trip = car.go((1.5, -2.3, 0))
        assert not trip.succeeded
        assert trip.duration < 10
        assert trip.length < 0.002
        assert re.search("goal is occupied|Goal was in lethal cost", car.launch.output)

    def test_it_parks_on_a_goal_and_keeps_nav2s_speed_limit(self, car):
        car.bench.publish("speed_limit", SpeedLimit(percentage=True, speed_limit=40.0))
        start = car.now
        assert car.go(Pose(*car.pose).advanced(0.8, 0, 0)).within(EXACTLY)
        car.bench.publish("speed_limit", SpeedLimit())
        assert max(each.drive.speed for each in after(car.sent, start)) == pytest.approx(0.4)

    @pytest.mark.long
    def test_cancelling_stops_the_car(self, car):
        car.cancel(under_way(car, (-2, 1, math.pi / 2)))
        assert_stops(car, within=0.4)

    def test_the_emergency_stop_ends_the_goal_and_a_release_resumes_nothing(self, car):
        car.bench.publisher("e_stop", Bool)
        result = under_way(car, (-2, 1, math.pi / 2)).get_result_async()
        car.bench.publish("e_stop", Bool(data=True))
        assert_stops(car, within=0.2)
        car.bench.until(result.done, "the goal to end")
        assert result.result().status != GoalStatus.STATUS_SUCCEEDED
        car.bench.publish("e_stop", Bool(data=False))
        car.bench.until(lambda: car.bench.call("supervisor/release", Trigger).success, "release")
        assert_stops(car, within=0.01)

    @pytest.mark.long
    def test_a_person_takes_over_which_ends_the_goal(self, car):
        result = under_way(car, (-2, 1, math.pi / 2)).get_result_async()
        against = -math.copysign(0.3, car.speed)
        with car.commanded(twist(against), "teleop/cmd_vel"):
            car.reaches(against)
            before, ticks = Pose(*car.pose), len(car.sent)
            car.let_pass(1.0)
            assert all(abs(each.drive.speed - against) < 1e-3 for each in car.sent[ticks:])
        assert Pose(*car.pose).seen_from(before).x == pytest.approx(against, abs=0.1)
        car.bench.until(result.done, "the goal to end")
        assert result.result().status != GoalStatus.STATUS_SUCCEEDED
        car.says("standing=no fresh command")
        assert_stops(car, within=0.01)

    @pytest.mark.long
    def test_a_goal_from_rviz_replaces_the_one_under_way(self, car):
        car.bench.publisher("goal_pose", PoseStamped)
        car.send((5, 3, 0))  # Its path is still being planned when the next goal comes.
        goal = Pose(*car.pose).advanced(-1.0, 0, 0)
        car.bench.publish("goal_pose", pose_message(*goal))
        car.bench.until(lambda: math.dist(car.pose[:2], goal[:2]) < 0.15, "the new goal")


@pytest.mark.long
def test_amcl_drives_a_route_round_an_obstacle_that_is_not_on_the_map(tmp_path):
    needs("nav2_amcl")
    crate = Wall(2.5, 3.1, 0.2, 0.8)  # in the way, and too far off to be seen from the start
    world = write_map(replace(ROOM, walls=(*ROOM.walls, crate)).grid(), tmp_path / "a crate.yaml")
    route = [(4.6, 0.6, 0.3), (5.7, 2.2, 1.7), (3.8, 3.5, math.pi)]
    with Bench() as bench:
        bench.give_display()
        car = NavigatingCar(
            bench, OURS, f"world:={world}", own_map(tmp_path / "my map"), "x:=-3", "y:=0.5"
        )
        plans = car.record("plan", Plan)
        assert_nav2_reads_all_our_settings(car, "amcl", "global_costmap/global_costmap", lidar=True)
        trip = car.go(*route)
    first_plan = [pose_of(each.pose) for each in plans[0].poses]
    assert clearance(car.vehicle, first_plan, [crate]) == 0
    assert trip.within(BY_LIDAR)
    assert clearance(car.vehicle, trip.poses, [*ROOM.walls, crate]) > 0.1
    for pose in route:
        assert np.hypot(*(trip.poses[:, :2] - pose[:2]).T).min() < 0.35


@pytest.mark.long
def test_slam_draws_the_room_and_drives_in_it():
    needs("slam_toolbox")
    with Bench() as bench:
        bench.give_display()
        car = NavigatingCar(bench, OURS, "slam:=true", namespace="blue")
        maps = car.record("map", OccupancyGrid)
        assert car.go((3, 1, 0)).within(BY_LIDAR)
        assert_nav2_reads_all_our_settings(car, "slam_toolbox")
    # The grid may reach beyond the room, so the room is measured between its walls.
    grid = maps[-1]
    walls = np.argwhere(np.reshape(grid.data, (-1, grid.info.width)) == 100)
    assert np.ptp(walls, axis=0) * grid.info.resolution == pytest.approx([10, 11], abs=0.3)


@pytest.mark.long
def test_it_joins_a_namespaced_car_which_stops_when_nav2_is_killed(tmp_path):
    joining = ("join:=sim", own_map(tmp_path / "map"), *BY_TRUE_POSE)
    with Bench() as bench:
        bench.launch("sim.launch.py", "namespace:=red", "x:=-2", NO_RENDERING)
        car = NavigatingCar(bench, *joining, RPP, namespace="red")
        servers = ("controller_server", "behavior_server", "local_costmap/local_costmap")
        assert_nav2_reads_all_our_settings(car, *servers, controller="rpp")
        under_way(car, (6, 0, 0))
        # The controller would drive on to the end of its path, but the launch ends with any part.
        car.launch.child("bt_navigator").kill()
        bench.until(lambda: car.launch.popen.poll(), "the launch to fail")
        assert "bt_navigator failed" in car.launch.output
        assert_stops(car, within=0.6)
        assert car.pose[0] < 2

        car = NavigatingCar(bench, *joining, OURS, namespace="red")
        under_way(car, (6, 0, 0))
        for process in car.launch.living():
            process.kill()
        assert_stops(car, within=0.6)


def mock_car(bench, *arguments, x=0.0, lidar=True):
    """Nav2, by default with pure pursuit, on mock hardware, whose odometry is the only truth."""
    settings = f"set:=hardware.parameters.calculate_dynamics=true lidar.enabled={lidar}"
    bench.launch("robot.launch.py", settings)
    place = ("--x", x, "--frame-id", "map", "--child-frame-id", "odom")
    bench.start("ros2", "run", "tf2_ros", "static_transform_publisher", *place)
    car = NavigatingCar(bench, "join:=real", "localization:=external", RPP, *arguments)
    car.truth = car.record("odom", Odometry)
    return car


@pytest.mark.long
def test_a_recovery_stops_well_short_of_a_wall(tmp_path):
    """Within the costmap's padding, Nav2 would refuse every move, for good."""
    wall, tail = ROOM.walls[0].east, Vehicle().footprint[0]
    start = wall - tail + Sizing(Vehicle()).retreat + 0.08
    with Bench() as bench:
        car = mock_car(bench, own_map(tmp_path / "map"), x=start, lidar=False)
        car.send((wall, 0, 0))  # There is no plan for that.
        bench.until(lambda: car.speed < 0, "the car to back up")
        car.rests()
        car.let_pass(0.3)
        assert start + car.pose[0] + tail - wall > 0.3
        bench.until(lambda: car.speed > 0, "the car to drive forward again")


@pytest.mark.parametrize(
    ("controller", "node", "speed"),
    [
        ("predictive", "nav2_follower", "speed"),
        ("rpp", "controller_server", "FollowPath.desired_linear_vel"),
    ],
)
@pytest.mark.long
def test_the_example_drives_a_real_car_at_the_users_speed_and_never_blind(
    tmp_path, controller, node, speed
):
    needs("nav2_simple_commander")
    own = tmp_path / "own.yaml"
    own.write_text(f"{node}: {{ros__parameters: {{{speed}: 0.5}}}}")

    def empty_scan():
        scan = LaserScan(header=header(time.time()), range_max=12.0, ranges=[math.inf] * 60)
        scan.header.frame_id, scan.angle_increment = "laser_link", 0.1
        return scan

    with Bench() as bench:
        settings = f"params_file:={own}", f"controller:={controller}"
        car = mock_car(bench, own_map(tmp_path / "map"), *settings)
        with bench.repeating("scan", empty_scan, period=0.1):
            example = bench.start(sys.executable, ROOT / "examples" / "send_goals.py")
            bench.until(lambda: example.popen.poll() is not None, "the example", timeout=120)
            assert example.output.count("Reached") == 2
            assert math.hypot(*car.pose[:2]) < 0.15
            assert max(abs(each.drive.speed) for each in car.sent) == pytest.approx(0.5, abs=0.001)
            for name in "send_goals.py", "patrol.py":
                example = bench.start(sys.executable, ROOT / "examples" / name)
                bench.until(lambda: abs(car.speed) > 0.3, "the example to drive")
                example.ctrl_c()
                assert_stops(car, within=1.2)
                assert "is cancelled" in example.output
            under_way(car, (6, 0, 0))
        assert_stops(car, within=1.2)
