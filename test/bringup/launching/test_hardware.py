"""robot.launch.py, seen from the hardware's side."""

import math
import os
import time
from itertools import pairwise
from pathlib import Path

import pytest
from board import GEOMETRY, car_on_topics
from car_harness import Car, frames_parents, set_parameters
from ros_harness import PLATFORM, drive, header, long_cases, pose_of, twist

# isort: split
from ackermann_msgs.msg import AckermannDriveStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

WHEEL_FRAMES = [f"{end}_{side}_wheel" for end in ("front", "rear") for side in ("left", "right")]
WHEEL_FRAMES.append("front_left_steering_link")


@pytest.mark.long
def test_a_start_with_the_wheels_turned_holds_them_at_a_speed_of_exactly_zero(bench, tmp_path):
    car = car_on_topics(bench, tmp_path, wheel_angles=(0.3879, 0.3171))
    car.let_pass(0.6)
    assert list(car.board.written[-1].velocity) == [0, 0]
    assert list(car.board.written[-1].position) == pytest.approx([0.3879, 0.3171], abs=1e-3)
    with car.commanded(drive(0, 0)):
        bench.until(lambda: car.steering < 0.01, "straight wheels")
    assert (
        max(abs(a.drive.steering_angle - b.drive.steering_angle) for a, b in pairwise(car.sent))
        < 0.016
    )
    assert {speed for each in car.board.written for speed in each.velocity} == {0}


def test_the_joints_get_exactly_what_the_supervisor_decided(bench, tmp_path):
    settings = "geometry.front_track=0.22 steering.max_rate=3"
    calibration = "steering_gain=0.8 steering_offset=0.1 speed_scale=1.25 slip_gain=0.2"
    settings += "".join(f" calibration.{each}" for each in calibration.split())
    car = car_on_topics(bench, tmp_path, f"set:={settings}")
    targets, odom = car.record("actuators/joints", JointState), car.record("odom", Odometry)
    for percent, speed, steering in [(100, 1, 0), (40, 0.6, 0.3), (0, -0.5, -0.2), (70, 0, 0.4)]:
        assert set_parameters(car, steering__ackermann_percent=percent).successful
        with car.commanded(drive(speed, steering)):
            car.reaches(speed)
            car.let_pass(1.2)
            written, target = car.board.written[-1], targets[-1]
            # The board's steering joints echo their command, and the file does not say so.
            turn = odom[-1].twist.twist.angular.z
        assert turn == pytest.approx(speed * math.tan(steering) / 0.5, abs=0.02)
        assert list(written.position) == pytest.approx(target.position[:2], abs=1e-6)
        assert list(written.velocity) == pytest.approx(target.velocity[2:], abs=1e-6)

        spread = math.tan(steering) / 0.5 * 0.3 / 2
        rear = [speed / 1.25 / 0.06 * (1 + side * spread) for side in (-1, 1)]
        assert list(written.velocity) == pytest.approx(rear, abs=1e-4 if speed else 0)
        servo = (steering * (1 + 0.2 * abs(steering)) - 0.1) / 0.8
        ideal = math.atan(0.5 / (0.5 / math.tan(servo) - 0.11))
        assert written.position[0] == pytest.approx(
            servo + percent / 100 * (ideal - servo), abs=1e-6
        )


@pytest.mark.platform
def test_the_default_car_moves_and_every_wheel_has_a_transform(bench):
    launch = bench.launch("robot.launch.py")
    car = Car(bench).ready()
    odom = car.record("odom", Odometry)
    frames_parents(car, *WHEEL_FRAMES)
    with car.commanded(drive(1, 0.1)):
        bench.until(lambda: odom and pose_of(odom[-1])[0] > 1, "odometry to move")
    assert launch.warnings() == []
    assert "deprecat" not in launch.output.lower()


@pytest.mark.platform
@pytest.mark.parametrize("namespace", [*long_cases(""), "fleet/red"])
def test_a_plugin_that_does_not_exist_is_named(bench, namespace):
    where = [f"namespace:={namespace}"] if namespace else []
    launch = bench.launch("robot.launch.py", "set:=hardware.plugin=no_such/Plugin", *where)
    bench.until(lambda: not launch.living(), "every process to end")
    assert launch.wait() != 0
    assert "with the plugin no_such/Plugin" in launch.output


@pytest.mark.platform
def test_a_controller_manager_that_is_too_old_is_named(bench, tmp_path):
    version = {"humble": "2.45.0", "jazzy": "4.20.0"}[PLATFORM.name]
    for name, text in {
        "ament_index/resource_index/packages/controller_manager": "",
        "controller_manager/package.xml": f"<package><version>{version}</version></package>",
    }.items():
        (tmp_path / "share" / name).parent.mkdir(parents=True)
        (tmp_path / "share" / name).write_text(text)
    bench.environment["AMENT_PREFIX_PATH"] = f"{tmp_path}:{os.environ['AMENT_PREFIX_PATH']}"
    launch = bench.launch("robot.launch.py")
    assert launch.wait() != 0
    assert f"controller_manager is at {version}" in launch.output


def settable_clock(bench, folder):
    """Gives the bench's processes a wall clock of their own, and returns what steps it."""
    library = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
    if not library:
        pytest.skip("needs libfaketime: sudo apt install faketime")

    def step(offset):
        (folder / "next").write_text(f"{offset:+d}\n")
        (folder / "next").replace(folder / "offset")

    step(0)
    # From Python 3.11, time.sleep fails under libfaketime.
    (folder / "sitecustomize.py").write_text(
        "import select, time\ntime.sleep = lambda seconds: select.select([], [], [], seconds)\n"
    )
    bench.environment.update(
        PYTHONPATH=f"{folder}:{os.environ['PYTHONPATH']}",
        LD_PRELOAD=str(library),
        FAKETIME_TIMESTAMP_FILE=str(folder / "offset"),
        FAKETIME_NO_CACHE="1",
        FAKETIME_DONT_FAKE_MONOTONIC="1",
    )
    return step


@pytest.mark.parametrize("offset", [-3600, 3600])
@pytest.mark.long
def test_a_step_of_the_wall_clock_does_not_defeat_the_watchdog(bench, tmp_path, offset):
    step = settable_clock(bench, tmp_path)
    bench.run("supervisor", "controller:=false", "require_lidars:=false")
    car = Car(bench)
    with car.commanded(twist(0.5)):
        car.ready().reaches(0.5)
    step(offset)
    ticks = len(car.sent)
    car.rests()
    assert car.now == pytest.approx(time.time() + offset, abs=60)
    assert len(car.sent) - ticks < (0.5 + 0.25) / 0.02 + 10


@pytest.mark.long
def test_a_step_back_switches_the_hardware_off_only_where_it_halts_ros2_control(bench, tmp_path):
    step = settable_clock(bench, tmp_path)
    launch = bench.launch("robot.launch.py")
    car = Car(bench).ready()
    with car.commanded(twist(0.5)):
        car.reaches(0.5)
        step(-3600)
        if not PLATFORM.loop_follows_wall_clock:
            bench.until(lambda: car.now < time.time() - 3000, "the step")
            car.let_pass(1)
            assert car.joint("rear_left_wheel", "velocity") == pytest.approx(0.5 / 0.06)
            assert launch.popen.poll() is None
            return
        bench.until(lambda: launch.popen.poll() is not None, "the launch to end")
    assert launch.wait() != 0
    assert "Successful 'deactivate' of hardware 'car'" in launch.output
    assert "The wall clock stepped back" in launch.output


def test_one_servo_and_one_motor_without_a_controller(bench, tmp_path):
    calibrated = "calibration: {steering_gain: 0.8, steering_offset: 0.02, speed_scale: 1.25}\n"
    (tmp_path / "car.yaml").write_text(GEOMETRY + calibrated + "drivetrain.gear_ratio: 10\n")
    launch = bench.launch("robot.launch.py", f"vehicle:={tmp_path}/car.yaml", "controller:=false")
    car = Car(bench)
    board = car.record("actuators/drive", AckermannDriveStamped)
    targets, odom = car.record("actuators/joints", JointState), car.record("odom", Odometry)
    car.says("no fresh command")
    assert not board, "a servo at an unknown angle is left alone"
    model = car.record("model/joint_states", JointState)
    frames_parents(car, *WHEEL_FRAMES)

    def motor():
        speed = board[-1].drive.speed if board else 0.0
        return JointState(
            header=header(time.time()), name=["motor_joint"], velocity=[speed / 0.006]
        )

    with bench.repeating("joint_states", motor, 0.02):
        with car.commanded(twist(1, 1)):
            bench.until(lambda: odom and odom[-1].twist.twist.angular.z > 0.999, "the turn")
            assert odom[-1].twist.twist.linear.x == pytest.approx(1, abs=0.002)
            assert odom[-1].twist.twist.angular.z == pytest.approx(1, abs=0.002)
            assert board[-1].drive.speed == pytest.approx(0.8, abs=0.002)
            assert board[-1].drive.steering_angle == pytest.approx((0.4636 - 0.02) / 0.8, abs=0.002)
            assert model[-1].position[0] > 0.4
        bench.until(lambda: odom[-1].twist.twist.linear.x == 0, "rest")
        assert board[-1].drive.speed == 0
        bench.until(lambda: list(targets[-1].velocity) == [0, 0, 0, 0], "the wheels to get zero")
        x, y, _ = pose_of(odom[-1])
        assert math.hypot(x, y - 1) == pytest.approx(1, abs=0.05)
        assert x > 0.3
        assert bench.call("odometry/reset", Trigger).success
        bench.until(lambda: pose_of(odom[-1]) == (0, 0, 0), "the origin")
    assert launch.warnings() == []


@pytest.mark.parametrize("driven", ["front", "all"])
@pytest.mark.long
def test_other_driven_wheels_turn_under_their_own_names_and_stop_with_the_supervisor(bench, driven):
    names = "joints.front_left_wheel=a_joint joints.front_left_steering=servo_joint"
    launch = bench.launch("robot.launch.py", f"set:=drivetrain.driven={driven} {names}")
    car = Car(bench).ready()
    odom = car.record("odom", Odometry)
    spins = {"a": 16.0383, "front_right_wheel": 19.4564}
    if driven == "all":
        spins |= {"rear_left_wheel": 14.8468, "rear_right_wheel": 18.4865}

    def measured():
        return {name: car.joint(name, "velocity") for name in spins}

    with car.commanded(drive(1, math.radians(20))):
        bench.until(lambda: measured() == pytest.approx(spins, abs=1e-3), "each wheel's own speed")
        assert car.joint("servo") == pytest.approx(0.3879, abs=1e-3)
        bench.until(lambda: odom and abs(odom[-1].twist.twist.linear.x - 1) < 0.005, "odometry")
        launch.child("supervisor").kill()
        bench.until(lambda: not any(measured().values()), "every wheel to stop")
