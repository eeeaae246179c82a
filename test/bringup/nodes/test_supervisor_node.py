"""The supervisor's ROS interfaces, on mock hardware."""

import math
import os
import pty
from itertools import pairwise

import pytest
from car_harness import Car, set_parameters
from ros_harness import (
    BEST_EFFORT,
    Bench,
    after,
    drive,
    header,
    long_cases,
    seconds,
    twist,
    twist_stamped,
)

# isort: split
from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import Twist
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, String

SETTINGS = "set:=commands.hold_off=1 sources.joy.topic=joy/cmd sources.joy.priority=50"


@pytest.fixture(scope="module")
def running():
    with Bench() as bench:
        launch = bench.launch("robot.launch.py", SETTINGS)
        car = Car(bench).ready()
        car.launch = launch
        yield car


@pytest.fixture
def car(running):
    running.says("standing=no fresh command")
    running.rests()
    return running


def get_parameter(car, name):
    values = car.bench.call("supervisor/get_parameters", GetParameters, names=[name]).values
    return parameter_value_to_python(values[0])


def test_a_lowered_limit_brings_the_car_back_at_the_braking_rate(car):
    with car.commanded(twist(1.6)):
        car.reaches(1.6)
        start = car.now
        assert set_parameters(car, limits__max_speed=1).successful
        car.reaches(1)
        car.says("source=cmd_vel binding=limits.max_speed ")
    for a, b in pairwise(after(car.sent, start)):
        assert a.drive.speed - b.drive.speed < 2.0 * (seconds(b) - seconds(a) + 0.01)
    assert set_parameters(car, limits__max_speed=2.0).successful


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("steering__ackermann_percent", 150, "outside 0 to 100"),
        ("steering__max_angle", 0.7, "beyond the 0.5236"),
        ("limits__max_speed", 10.0, "beyond the 4"),
        ("limits__max_decel", 20, "joints and tyres allow"),
        ("limits__max_accel", math.nan, "out of range"),
        ("limits__max_accel", "fast", "not a number"),
        ("geometry__wheelbase", 0.6, "read-only"),
        ("calibration__steering_gain", 0.9, "read-only"),
        ("use_sim_time", True, "read-only"),
    ],
)
def test_a_refused_change_says_why_and_changes_nothing(running, name, value, reason):
    before = get_parameter(running, name.replace("__", "."))
    result = set_parameters(running, commands__deadband=0.1, **{name: value})
    assert not result.successful
    assert reason in result.reason
    assert get_parameter(running, name.replace("__", ".")) == before
    assert get_parameter(running, "commands.deadband") == 0.03


def test_teleop_takes_over_and_autonomy_must_start_anew(car):
    halted = car.record("supervisor/halted", String)
    with car.commanded(twist(0.5)):
        car.reaches(0.5)
        with car.commanded(twist(0), "teleop/cmd_vel"):
            car.rests()
            car.says("source=teleop")
            assert halted[-1].data == "a person has taken over"
        car.let_pass(2)
        car.says("standing=cmd_vel must first send a stop")
        assert (car.speed, halted[-1].data) == (0, "")
    car.says("standing=no fresh command")
    with car.commanded(twist(0.5)):
        car.reaches(0.5)


def test_a_listed_source_and_a_best_effort_publisher(car):
    car.bench.publisher("joy/cmd", Twist, BEST_EFFORT)
    with car.commanded(twist(0.5)), car.commanded(twist(-0.2), "joy/cmd"):
        car.reaches(-0.2)
        car.says("source=joy")


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (twist(0, 0.5), "cannot turn in place"),
        *long_cases((twist(0, 0, 0.5), "linear.y is ignored")),
    ],
)
def test_what_a_car_cannot_do_is_named_and_logged_once(car, message, words):
    steering = car.steering
    with car.commanded(message):
        for _ in range(3):
            car.says(words)
    assert (car.speed, car.steering) == (0, steering)
    assert car.launch.output.count(words) == 1


@pytest.mark.parametrize(
    ("stamp", "drives", "words"),
    [
        (lambda now: 0, True, "driven by cmd_vel_stamped"),
        (lambda now: now - 5, False, "stamps are older"),
        (lambda now: now + 1000, True, "stamps are ahead"),
    ],
    ids=["zero", "old", "future"],
)
def test_odd_stamps_drive_or_say_why_not(car, stamp, drives, words):
    with car.commanded(lambda: twist_stamped(0.3, 0, stamp(car.now)), "cmd_vel_stamped"):
        car.says(words)
        car.let_pass(0.1)
        assert bool(car.speed) == drives
    car.rests()


def test_the_launch_says_once_that_the_car_listens(car):
    assert car.launch.output.count("The car is listening for commands") == 1


def test_wiring_mistakes_are_named(car):
    bench = car.bench
    extras = [bench.node.create_publisher(AckermannDriveStamped, "drive", 1) for _ in range(2)]
    extras.append(bench.node.create_publisher(Bool, "e_stop", BEST_EFFORT))
    # In another process, since DDS lets one participant have only one type on a topic.
    stamped = "geometry_msgs/msg/TwistStamped"
    wrong = bench.start("ros2", "topic", "pub", "-w", "0", "/cmd_vel", stamped)
    car.says("drive has 2 publishers")
    car.says("must be a reliable Bool")
    car.says("sends TwistStamped; send it to cmd_vel_stamped")
    wrong.ctrl_c()
    for publisher in extras:
        bench.node.destroy_publisher(publisher)


def test_asked_and_sent_can_be_plotted(car):
    asked = car.record("supervisor/asked", AckermannDriveStamped)
    with car.commanded(drive(5, 0)):
        car.bench.until(lambda: asked and asked[-1].drive.speed == 5, "the request")
        assert car.speed < 2


def test_the_keyboard_steers_like_a_car(car):
    terminal, its_end = pty.openpty()
    keyboard = car.bench.run("keyboard", stdin=its_end)
    car.bench.until(lambda: "steer left" in keyboard.output, "the help")

    def hold(key, until):
        timer = car.bench.node.create_timer(0.04, lambda: os.write(terminal, key))
        car.bench.until(until, f"the effect of {key}")
        car.bench.node.destroy_timer(timer)

    hold(b"\x1b[D", lambda: car.steering > 0.2)
    assert car.speed == 0
    hold(b"w", lambda: car.speed > 0.49)
    assert car.steering > 0.2
    car.rests()
    os.write(terminal, b"q")
    assert keyboard.wait() == 0


@pytest.mark.parametrize(("named", "driven"), [("", "straight"), ("top-speed-stop",) * 2])
def test_prove_takes_a_real_car_to_top_speed_only_if_asked(car, named, driven):
    prove = car.bench.run("prove", "truth:=odom", *([f"manoeuvres:={named}"] if named else []))
    car.bench.until(lambda: f"Driving {driven}" in prove.output, "the first manoeuvre")
    prove.ctrl_c()
    assert ("top-speed-stop is left out on a real car" in prove.output) != bool(named)


def test_a_deaf_controller_is_named():
    with Bench() as bench:
        bench.run("supervisor")
        car = Car(bench)
        car.says("no controller is listening on /ackermann_steering_controller/reference")
        car.says("waiting for the steering in joint_states")


@pytest.mark.long
def test_simulated_time_that_starts_late_pauses_and_restarts():
    with Bench() as bench:
        bench.run("supervisor", "use_sim_time:=true", "controller:=false", "require_lidars:=false")
        car = Car(bench)
        bench.until(lambda: bench.node.count_publishers("/supervisor/sent"), "the supervisor")

        def run_clock(start, until):
            ticks = iter(range(10**6))
            with bench.repeating(
                "clock", lambda: Clock(clock=header(start + 0.02 * next(ticks)).stamp), 0.02
            ):
                bench.until(until, "the car")

        with car.commanded(twist(1)):
            run_clock(0.05, lambda: car.sent and car.speed > 0.3)
            car.says("time stands still")
            run_clock(100, lambda: car.speed == 1)
            run_clock(0, lambda: 1 < car.now < 50 and car.speed == 1)
        speeds = [each.drive.speed for each in car.sent]
        assert max(b - a for a, b in pairwise(speeds)) < 0.031
