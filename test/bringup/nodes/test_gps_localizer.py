"""The GPS localiser's node, on a car that is not as its file says and points anywhere."""

import math

import numpy as np
import pytest
from drifting_harness import drifting_car
from ros_harness import Bench, after, drive, long_cases, needs, pose_of, seconds

# isort: split
from drifting_car import ROOMS_HEADING, SITE, SPEED_SCALE, east_and_north
from geometry_msgs.msg import Point, Quaternion
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer
from robot_localization.srv import ToLL
from sensor_msgs.msg import Imu
from std_msgs.msg import Header

from ackermann_bringup.ros import messages
from ackermann_bringup.ros.messages import BASE_FRAME
from ackermann_bringup.ros.transforms import Transforms
from ackermann_kinematics.pose import wrapped


def assert_is_true(car, pose):
    """Of a pose on the map, whose origin only the localiser knows."""
    point = car.bench.call("toLL", ToLL, map_point=Point(x=pose[0], y=pose[1])).ll_point
    true = east_and_north(pose_of(car.truth[-1]))
    assert math.dist(SITE.to_local(point.latitude, point.longitude), true[:2]) < 0.08
    assert abs(wrapped(pose[2] - true.yaw)) < 0.05


class TestAfterAQuarterCircle:
    """One launch. `teach` records the drive."""

    @pytest.fixture(scope="class", params=["base", *long_cases("ekf")])
    def car(self, request, tmp_path_factory):
        with Bench() as bench:
            car = drifting_car(bench, request.param, gps=True)
            car.route = tmp_path_factory.mktemp("taught") / "route.csv"
            car.teach = bench.run("teach", f"path:={car.route}")
            car.poses, car.tf = car.record("gps/pose", Odometry), Transforms(bench.node)
            car.says("the heading is not known", "gps_localizer")
            bench.until(lambda: car.poses and "Recording" in car.teach.output, "a pose")
            with car.commanded(drive(1.5, 0.2)):
                bench.until(lambda: pose_of(car.truth[-1])[2] > 1.5, "a quarter of a circle")
            car.rests()
            yield car

    def test_it_finds_the_car_whichever_odometry_is_in_tf(self, car):
        assert car.poses[0].pose.covariance[35] > 1
        status = car.says("localised", "gps_localizer")
        car.tf.update()
        assert_is_true(car, car.tf.lookup(BASE_FRAME, "map")[0])
        assert_is_true(car, pose_of(car.poses[-1]))
        learnt = {each.key: float(each.value) for each in status.values}
        assert learnt["wheel_scale"] == pytest.approx(SPEED_SCALE - 1, abs=0.015)
        assert learnt["uncertainty"] < 0.1

    def test_teach_writes_the_route_in_degrees(self, car):
        car.teach.ctrl_c()
        car.bench.until(lambda: "by GPS, with 0.0 m" in car.teach.output, "the route")
        end = np.loadtxt(car.route, delimiter=",", skiprows=2)[-1, :2]
        assert math.dist(SITE.to_local(*end), east_and_north(pose_of(car.truth[-1]))[:2]) < 0.1

    def test_go_to_sends_a_goal_in_degrees_as_a_pose_on_the_map(self, car):
        needs("nav2_msgs")
        from nav2_msgs.action import NavigateToPose

        goals = []

        def arrive(handle):
            goals.append(messages.pose_of(handle.request.pose.pose))
            handle.succeed()
            return NavigateToPose.Result()

        ActionServer(car.bench.node, NavigateToPose, "navigate_to_pose", arrive)
        east, north, yaw = east_and_north(pose_of(car.truth[-1]))
        typed = ",".join(map(str, (*SITE.to_degrees(east, north), wrapped(yaw))))
        sender = car.bench.start("ros2", "run", "ackermann_bringup", "go_to", typed)
        car.bench.until(lambda: "Arrived." in sender.output, "go_to to end")
        assert_is_true(car, *goals)


@pytest.mark.long
def test_a_second_antenna_gives_the_heading_at_rest():
    turn = Quaternion(z=math.sin(ROOMS_HEADING / 2), w=math.cos(ROOMS_HEADING / 2))
    with Bench() as bench:
        car = drifting_car(bench, gps=True)
        poses = car.record("gps/pose", Odometry)

        def heading():
            return Imu(header=Header(stamp=car.truth[-1].header.stamp), orientation=turn)

        with bench.repeating("gps/heading", heading, 0.2):
            car.says("localised", "gps_localizer")
        [pose, *_] = bench.until(lambda: after(poses, seconds(car.truth[-1]) - 0.5), "a pose")
        assert_is_true(car, pose_of(pose))


@pytest.mark.parametrize(
    ("settings", "words"),
    long_cases(("gps.topic=fix", "nothing has come on fix"), ("gps.latitude=48", "from the datum")),
)
def test_it_names_a_wrong_setting(settings, words):
    with Bench() as bench:
        drifting_car(bench, gps=True, settings=settings).says(words, "gps_localizer")
