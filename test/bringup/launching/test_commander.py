"""Each call of nav2_simple_commander works, or fails at once with the reason."""

import math
import sys
from concurrent.futures import Future
from threading import Thread

import numpy as np
import pytest
from drifting_harness import drifting_car
from nav2_harness import BY_TRUE_POSE, NavigatingCar, clearance, joined, pose_message
from ros_harness import PLATFORM, Bench, after, needs, pose_of, twist

needs("nav2_simple_commander", "nav2_waypoint_follower", "nav2_smoother")

# isort: split
import rclpy  # noqa: E402
from geometry_msgs.msg import PoseWithCovarianceStamped  # noqa: E402
from lifecycle_msgs.srv import GetState  # noqa: E402
from nav2_msgs.action import Spin  # noqa: E402
from nav2_msgs.srv import ManageLifecycleNodes  # noqa: E402
from nav2_simple_commander.robot_navigator import BasicNavigator, TaskResult  # noqa: E402
from nav_msgs.msg import OccupancyGrid  # noqa: E402
from rclpy.action import ActionServer  # noqa: E402
from std_msgs.msg import Empty  # noqa: E402
from std_srvs.srv import Trigger  # noqa: E402
from support import ROOT  # noqa: E402

from ackermann_bringup.ros.messages import LATCHED  # noqa: E402
from ackermann_description.world.map_file import write_map  # noqa: E402
from ackermann_description.world.room import Room, Wall  # noqa: E402
from ackermann_kinematics.pose import Pose  # noqa: E402

pytestmark = pytest.mark.long
ZONES = [
    f"keepout:={ROOT}/examples/zones/keepout.yaml",
    f"speed_zones:={ROOT}/examples/zones/speed.yaml",
]
KEEPOUT, SLOW = Wall(2, 4, -0.5, 1.5), Wall(0, 3, -5.5, -2.5)
AT_ONCE = 10  # s, on a busy computer


class Commander:
    """Nav2's `BasicNavigator`, whose calls block, on a thread beside the bench."""

    def __init__(self, bench):
        rclpy.init(domain_id=int(bench.environment["ROS_DOMAIN_ID"]))
        self.bench, self.navigator = bench, BasicNavigator()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        rclpy.shutdown()

    def call(self, name, *arguments, timeout=30):
        answer = Future()

        def run():
            try:
                answer.set_result(getattr(self.navigator, name)(*arguments))
            except Exception as error:
                answer.set_exception(error)

        Thread(target=run, daemon=True).start()
        self.bench.until(answer.done, name, timeout)
        return answer.result()

    def result(self, timeout=120):
        self.bench.until(lambda: self.call("isTaskComplete"), "the task to end", timeout)
        return self.navigator.getResult()

    def run(self, name, *arguments, timeout=120):
        assert self.call(name, *arguments) is not False
        return self.result(timeout)

    def assert_error_code(self, code):
        if PLATFORM.nav2_has_error_codes:
            assert self.navigator.result_future.result().result.error_code == code


def ahead(car, distance, left=0.0):
    return Pose(*car.pose).advanced(distance, left, 0)


def assert_at(car, goal, within=0.03):
    car.rests()
    car.let_pass(0.3)
    assert math.dist(car.pose[:2], goal[:2]) < within


def assert_keeps_to_the_zones(car, start, slow_speed):
    truth = after(car.truth, start)[::2]
    poses = np.array([pose_of(each) for each in truth])
    assert clearance(car.vehicle, poses, [KEEPOUT]) > 0
    inside = [clearance(car.vehicle, [pose], [SLOW]) == 0 for pose in poses]
    speeds = np.abs([each.twist.twist.linear.x for each in truth])
    print(f"{speeds[inside].max():.3f} m/s in the zone, and {speeds.max():.3f} m/s outside")
    assert speeds[inside].max() == pytest.approx(slow_speed, rel=0.06)
    assert speeds.max() > 2 * slow_speed


class TestWithOurFollower:
    """One launch; each test begins where the last has left the car."""

    @pytest.fixture(scope="class")
    def car(self, tmp_path_factory):
        with Bench() as bench, Commander(bench) as commander:
            localiser = drifting_car(bench).localiser
            car = joined(bench, tmp_path_factory.mktemp("nav2"))
            car.commander, car.localiser = commander, localiser
            yield car

    @pytest.fixture
    def commander(self, car):
        return car.commander

    def test_it_starts_without_amcl(self, commander):
        commander.call("setInitialPose", pose_message(0, 0, 0))
        commander.call("waitUntilNav2Active")

    @pytest.mark.parametrize("manager", ["navigation", "localization"])
    def test_rvizs_panel_finds_its_managers(self, car, manager):
        assert car.bench.call(f"lifecycle_manager_{manager}/is_active", Trigger).success

    def test_go_to_pose(self, car, commander):
        assert commander.run("goToPose", pose_message(1, 0, 0)) == TaskResult.SUCCEEDED
        assert commander.call("getFeedback").distance_remaining < 0.3
        assert_at(car, (1, 0))

    def test_backup(self, car, commander):
        goal = ahead(car, -0.15)
        assert commander.run("backup") == TaskResult.SUCCEEDED
        assert commander.call("getFeedback").distance_traveled > 0.1
        assert_at(car, goal)

    def test_a_cancelled_backup_stops_the_car(self, car, commander):
        goal = ahead(car, -0.15)
        commander.call("backup", 1.0, 0.1, 30)
        car.reaches(-0.1)
        commander.call("cancelTask")
        assert commander.result() == TaskResult.CANCELED
        assert_at(car, goal, within=0.15)

    def test_follow_waypoints(self, car, commander):
        route = [ahead(car, -1), ahead(car, -2)]
        start, poses = car.now, [pose_message(*each) for each in route]
        assert commander.run("followWaypoints", poses) == TaskResult.SUCCEEDED
        assert_at(car, route[1])
        rests = [pose_of(it) for it in after(car.truth, start) if not it.twist.twist.linear.x]
        assert min(math.dist(each[:2], route[0][:2]) for each in rests) < 0.03

    def test_a_missed_waypoint_fails_the_route(self, car, commander):
        poses = [pose_message(1.5, -2.3, 0), pose_message(*car.pose)]
        assert commander.run("followWaypoints", poses) == TaskResult.FAILED

    def test_go_through_poses(self, car, commander):
        route = [ahead(car, 1), ahead(car, 2)]
        poses = [pose_message(*each) for each in route]
        assert commander.run("goThroughPoses", poses) == TaskResult.SUCCEEDED
        assert_at(car, route[1])

    def test_a_path_is_planned_smoothed_and_followed(self, car, commander):
        here, goal = pose_message(*car.pose), ahead(car, 2.5, 0.5)
        through = [pose_message(*ahead(car, 1)), pose_message(*goal)]
        assert commander.call("getPathThroughPoses", here, through).poses
        path = commander.call("smoothPath", commander.call("getPath", here, pose_message(*goal)))
        assert commander.run("followPath", path) == TaskResult.SUCCEEDED
        assert_at(car, goal, within=0.1)

    def test_cancel_task(self, car, commander):
        commander.call("goToPose", pose_message(-2, 0, 0))
        car.bench.until(lambda: abs(car.speed) > 0.3, "the car to drive")
        commander.call("cancelTask")
        assert commander.result() == TaskResult.CANCELED
        car.rests()

    def test_assisted_teleop(self, car, commander):
        commander.call("assistedTeleop")
        with car.commanded(twist(-0.2), "cmd_vel_teleop"):
            car.reaches(-0.2)
        car.bench.publish("preempt_teleop", Empty())
        assert commander.result() == TaskResult.SUCCEEDED
        car.rests()

    def test_the_costmaps_are_cleared_and_read(self, commander):
        for name in ("getGlobalCostmap", "getLocalCostmap"):
            assert 254 in commander.call(name).data
        for name in ("clearAllCostmaps", "clearLocalCostmap", "clearGlobalCostmap"):
            commander.call(name)

    def test_spin_fails_with_the_reason(self, car, commander):
        before = car.pose
        assert commander.run("spin", timeout=AT_ONCE) == TaskResult.FAILED
        assert "a car cannot turn on the spot" in car.launch.output
        commander.assert_error_code(700)
        assert_at(car, before, within=0.001)

    if PLATFORM.commander_has_extras:

        def test_drive_on_heading(self, car, commander):
            goal = ahead(car, 0.15)
            assert commander.run("driveOnHeading") == TaskResult.SUCCEEDED
            assert_at(car, goal)

        def test_a_part_of_the_costmap_is_cleared(self, car, commander):
            commander.call("clearCostmapExceptRegion", 1.0)
            commander.call("clearCostmapAroundRobot", 1.0)
            commander.call("clearCostmapAroundPose", pose_message(0, 0, 0), 1.0)
            assert "does not answer" not in car.launch.output

        def test_docking_and_gps_fail_with_the_reason(self, car, commander):
            from geographic_msgs.msg import GeoPose

            for call in [
                ("dockRobotByPose", pose_message(0, 0, 0), "a type"),
                ("dockRobotByID", "a dock"),
                ("undockRobot",),
            ]:
                assert commander.run(*call, timeout=AT_ONCE) == TaskResult.FAILED
            assert car.launch.output.count("no docking server runs") == 3
            before = car.pose
            ended = commander.run("followGpsWaypoints", [GeoPose()], timeout=AT_ONCE)
            assert ended == TaskResult.CANCELED
            assert_at(car, before, within=0.001)
            assert "nothing converts degrees" in car.launch.output

    def test_a_server_of_the_users_replaces_the_refusal(self, car):
        node = car.bench.node
        own = ActionServer(node, Spin, "spin", lambda _: Spin.Result())

        def servers():
            return [
                it.node_name for it in node.get_publishers_info_by_topic("/spin/_action/status")
            ]

        car.bench.until(lambda: servers() == ["bench"], "the adapter to give way", AT_ONCE)
        own.destroy()

    def test_a_goal_in_a_wall_has_the_planners_error_code(self, commander):
        assert commander.run("goToPose", pose_message(1.5, -2.3, 0)) == TaskResult.FAILED
        commander.assert_error_code(206)

    # Jazzy's bt_navigator turns a quaternion of zeros into a heading of 0.
    @pytest.mark.parametrize("w", [math.nan, 0.0] if PLATFORM.name == "humble" else [math.nan])
    def test_a_goal_without_an_orientation_fails_at_once(self, car, commander, w):
        goal, said = pose_message(2, 2, 0), len(car.launch.output)
        goal.pose.orientation.w = w
        assert commander.run("goToPose", goal, timeout=AT_ONCE) == TaskResult.FAILED
        assert "a goal is not finite, or its quaternion" in car.launch.output[said:]

    def test_pausing_nav2_ends_a_path_and_resuming_takes_goals_again(self, car, commander):
        def manage(command):
            service = "lifecycle_manager_navigation/manage_nodes"
            assert car.bench.call(service, ManageLifecycleNodes, command=command).success

        path = commander.call("getPath", pose_message(*car.pose), pose_message(-2, -4.5, 0))
        commander.call("followPath", path)
        car.bench.until(lambda: abs(car.speed) > 0.3, "the car to drive")
        manage(ManageLifecycleNodes.Request.PAUSE)
        assert commander.result(AT_ONCE) == TaskResult.FAILED
        assert "Nav2 was paused" in car.launch.output
        manage(ManageLifecycleNodes.Request.RESUME)
        assert commander.run("goToPose", pose_message(2, 0, 0)) == TaskResult.SUCCEEDED

    def test_a_dead_localiser_ends_the_goal_and_its_return_moves_nothing(self, car, commander):
        commander.call("goToPose", pose_message(-2, -4.5, 0))
        car.bench.until(lambda: abs(car.speed) > 0.3, "the car to drive")
        localiser = car.localiser.child("true_localizer")
        localiser.suspend()
        assert commander.result(AT_ONCE) == TaskResult.FAILED
        commander.assert_error_code(102)
        assert "there has been no pose" in car.launch.output
        start = car.now
        localiser.resume()
        car.let_pass(3)
        assert not any(each.drive.speed for each in after(car.sent, start))

    def test_change_map(self, car, commander, tmp_path):
        small = Room((Wall(-9, -8, -9, -8), Wall(8, 9, 8, 9)), 0.1).grid()
        maps = car.record("map", OccupancyGrid, qos=LATCHED)
        commander.call("changeMap", str(write_map(small, tmp_path / "other.yaml")))
        car.bench.until(lambda: maps and maps[-1].info.width == 180, "the new map")

    @pytest.mark.parametrize(
        ("call", "state"), [("lifecycleStartup", "active"), ("lifecycleShutdown", "finalized")]
    )
    def test_the_lifecycle(self, car, commander, call, state):
        commander.call(call)
        assert car.bench.call("planner_server/get_state", GetState).current_state.label == state


def test_pure_pursuit_serves_the_same_calls_and_keeps_to_the_zones(tmp_path):
    with Bench() as bench, Commander(bench) as commander:
        drifting_car(bench)
        car = joined(bench, tmp_path, "controller:=rpp", *ZONES)
        commander.call("waitUntilNav2Active")
        commander.call("clearAllCostmaps")
        assert commander.call("getLocalCostmap").metadata.size_x == 100
        assert commander.run("spin", timeout=AT_ONCE) == TaskResult.FAILED
        start, route = car.now, [(5.5, 0, -1.57), (2.5, -4, 3.14)]
        poses = [pose_message(*each) for each in route]
        assert commander.run("followWaypoints", poses, timeout=240) == TaskResult.SUCCEEDED
        cruise = max(each.drive.speed for each in car.sent)
        assert_keeps_to_the_zones(car, start, 0.4 * cruise)


def test_the_patrol_example_in_gazebo_as_its_docstring_says():
    with Bench() as bench:
        bench.give_display()
        car = NavigatingCar(bench, *ZONES, "x:=-1")
        # `waitUntilNav2Active` sends this if it has not yet heard from AMCL.
        estimates = car.record("amcl_pose", PoseWithCovarianceStamped)
        empty = PoseWithCovarianceStamped()
        empty.header.frame_id = "map"
        heard = len(estimates)
        with bench.repeating("initialpose", empty, 0.5):
            bench.until(lambda: len(estimates) > heard + 1, "AMCL's answer")
        assert estimates[-1].pose.pose.position.x == pytest.approx(-1, abs=0.1)

        start, patrol = car.now, bench.start(sys.executable, ROOT / "examples" / "patrol.py")
        bench.until(lambda: patrol.popen.poll() is not None, "the patrol", timeout=900)
        assert patrol.wait() == 0
        assert car.launch.output.count("Arrived") == 10
        assert_at(car, (0, 0), within=0.1)
        assert_keeps_to_the_zones(car, start, 0.4)


def test_a_tugger_spins_in_place():
    with Bench() as bench:
        car = NavigatingCar(bench, *BY_TRUE_POSE, vehicle="tugger")
        with Commander(bench) as commander:
            assert commander.run("spin", -1.5) == TaskResult.SUCCEEDED
        car.rests()
        assert car.pose == pytest.approx((0, 0, -1.5), abs=0.05)
