"""Bases whose drivers listen on /cmd_vel, and drivers' transforms. Each driver is a stand-in."""

import math
import sys

import pytest
from board import F1TENTH
from car_harness import Car, frames_parents
from ros_harness import NO_LIDAR, drive, twist

# isort: split
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, String
from support import ROOT

HUNTER, LIMO = (f"vehicle:={ROOT}/examples/{name}.yaml" for name in ("hunter", "limo"))
REMAPPED = ("--ros-args", "-r", "/cmd_vel:=/base/cmd_vel")
WHEELTEC = (
    f"{NO_LIDAR} base.command_topic=base/cmd_vel base.command_type=Twist base.odometry_topic=odom"
    " base.frame=base_footprint"
)
BYPASS = "seems to be a base's driver, and listens on /cmd_vel"


def start_base(bench, kind, *arguments):
    """Returns a function that gives its true speed and steering."""
    bench.start(sys.executable, ROOT / "test/bringup/twist_base_stand_in.py", kind, *arguments)
    truth = bench.record("truth", Twist)
    bench.until(lambda: truth, "the stand-in")
    return lambda: (truth[-1].linear.x, truth[-1].angular.z)


def start_car(bench, *arguments, namespace=""):
    bench.launch("robot.launch.py", *arguments, *[f"namespace:={namespace}"] * bool(namespace))
    return Car(bench, namespace).ready()


def reaches(bench, truth, *motion):
    bench.until(lambda: truth() == pytest.approx(motion, abs=2e-3), f"the base to have {motion}")


def refusal(bench):
    launch = bench.last_launch
    bench.until(lambda: not launch.living(), "the launch to end")
    assert launch.wait() != 0
    return launch.output


def test_a_driver_that_was_left_on_cmd_vel_ends_the_launch(bench):
    start_base(bench, "hunter")
    bench.launch("robot.launch.py", HUNTER, NO_LIDAR)
    assert f"Error: /hunter_base {BYPASS}" in refusal(bench)


@pytest.mark.long
def test_so_does_one_that_starts_later_beside_a_car_without_a_base(bench):
    car = start_car(bench)
    halts = car.record("supervisor/halted", String)
    with car.commanded(drive(1, 0)):
        car.reaches(1)
        start_base(bench, "limo")
        assert f"Error: /limo_base {BYPASS}" in refusal(bench)
    assert any(BYPASS in each.data for each in halts)
    assert car.speed == 0


@pytest.mark.long
def test_so_does_one_without_odometry_if_nobody_takes_the_supervisors_commands(bench):
    bench.record("cmd_vel", Twist)
    bench.launch("robot.launch.py", HUNTER, NO_LIDAR)
    assert f"Error: /bench {BYPASS}" in refusal(bench)


@pytest.mark.long
def test_the_supervisor_does_not_take_its_own_input_as_the_bases_topic(bench):
    bench.launch("robot.launch.py", HUNTER, f"{NO_LIDAR} base.command_topic=/cmd_vel")
    assert "is also the topic of sources.cmd_vel" in refusal(bench)


@pytest.mark.long
def test_harmless_listeners_do_not_stop_a_car(bench):
    start_base(bench, "limo", "--ros-args", "-r", "__node:=filter")
    echo = bench.start("ros2", "topic", "echo", "--no-daemon", "cmd_vel", "geometry_msgs/msg/Twist")
    bench.record("cmd_vel", Twist)
    car = start_car(bench, "set:=commands.observers=filter")
    with car.commanded(twist(1)):
        bench.until(lambda: "x: 1.0" in echo.output, "the echo")
        car.let_pass(3)
        status = car.says("driven by cmd_vel")
        assert car.speed == 1
    assert status.message.count("listens on") == 1
    assert "/bench listens on /cmd_vel" in status.message


@pytest.mark.long
def test_a_remapped_hunter_steers_at_rest_and_obeys_the_emergency_stop(bench):
    truth = start_base(bench, "hunter", *REMAPPED)
    car = start_car(bench, HUNTER, NO_LIDAR)
    with car.commanded(drive(0, -0.3)):
        reaches(bench, truth, 0, -0.3)
    with car.commanded(twist(0.5, 0.5 * math.tan(0.2) / 0.65)):
        reaches(bench, truth, 0.5, 0.2)
        bench.publish("e_stop", Bool(data=True))
        car.rests()
        car.let_pass(0.5)
        assert truth() == (0, pytest.approx(0.2, abs=2e-3))
    assert frames_parents(car, "base_footprint", "base_link")["base_link"] == "odom"


@pytest.mark.long
def test_in_a_namespace_the_driver_may_keep_cmd_vel_and_a_second_publisher_stops_the_car(bench):
    truth = start_base(bench, "limo")
    topics = "base.command_topic=/cmd_vel base.odometry_topic=/wheel/odom"
    car = start_car(bench, LIMO, f"{NO_LIDAR} {topics}", namespace="car")
    with car.commanded(twist(0.5)):
        reaches(bench, truth, 0.5, 0)
        bench.publisher("cmd_vel", Twist)
        car.says("standing=/bench commands /cmd_vel past the supervisor")
        reaches(bench, truth, 0, 0)


@pytest.mark.long
def test_a_limos_odometry_has_the_rear_axles_speed_in_a_turn(bench):
    truth = start_base(bench, "limo", *REMAPPED)
    car = start_car(bench, LIMO, NO_LIDAR)
    odom = car.record("odom", Odometry)
    for speed in (0.5, -0.5):
        with car.commanded(drive(speed, 0.4)):
            reaches(bench, truth, speed, 0.4)
            car.let_pass(0.5)
            ours = odom[-1].twist.twist
        expected = speed, speed * math.tan(0.4) / 0.2
        assert (ours.linear.x, ours.angular.z) == pytest.approx(expected, rel=0.01)
    assert frames_parents(car, "base_footprint", "base_link")["base_footprint"] == "odom"


@pytest.mark.long
def test_wheeltecs_odometry_frame_is_named_and_then_hangs_under_odom(bench):
    start_base(bench, "wheeltec", *REMAPPED)
    first = bench.launch("robot.launch.py", WHEELTEC)
    bench.until(lambda: "set base.odom_frame to odom_combined" in first.output, "the advice")
    first.ctrl_c()
    bench.until(lambda: not first.living(), "the launch to end")
    car = start_car(bench, f"{WHEELTEC} base.odom_frame=odom_combined")
    parents = frames_parents(car, "base_footprint", "odom_combined")
    assert (parents["base_footprint"], parents["odom_combined"]) == ("odom_combined", "odom")
    assert "set base.odom_frame" not in bench.last_launch.output


@pytest.mark.long
def test_a_vesc_whose_transform_was_left_on_is_named(bench):
    bench.start(sys.executable, ROOT / "test/bringup/vesc_stand_in.py", "--publish-tf")
    bench.launch("robot.launch.py", f"vehicle:={F1TENTH}")
    assert "the driver publishes the transform odom → base_link; turn that off" in refusal(bench)
