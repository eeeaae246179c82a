"""A car that came with a driver of its own, and a gamepad. No physical VESC or pad is used."""

import math
import time

import pytest
from board import F1TENTH, LB, B, X, Y, car_on_vesc, pad
from car_harness import Car, frames_parents
from ros_harness import NO_LIDAR, Bench, drive, header, needs, pose_of, twist

# isort: split
from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu


@pytest.fixture(scope="module")
def running():
    needs("joy")
    with Bench() as bench:
        yield car_on_vesc(bench, F1TENTH, "joy:=true", "set:=commands.hold_off=0")


@pytest.fixture
def car(running):
    running.says("standing=no fresh command")
    return running


def true_speed(car):
    return car.truth[-1].twist.twist.linear.x


def test_every_frame_has_one_parent_and_the_drivers_odometry_stays_its_own(car):
    parents = frames_parents(
        car, "laser", "base_link", "base_footprint", "front_left_wheel", "odom"
    )
    assert set(parents.values()) - set(parents) == {"map"}
    assert [parents[each] for each in ("laser", "base_link")] == ["base_link", "base_footprint"]
    assert car.bench.node.count_publishers("/odom") == 1


def test_a_slow_command_is_lifted_along_its_arc_and_odometry_follows(car):
    ours, drivers = car.record("odometry/wheels", Odometry), car.record("odom", Odometry)
    told = car.record("ackermann_cmd", AckermannDriveStamped)
    with car.commanded(twist(0.1, 0.05)):
        car.bench.until(lambda: true_speed(car) > 0.39, "the motor to turn")
        car.let_pass(0.5)
        assert told[-1].drive.speed == pytest.approx(0.4)
        assert told[-1].drive.steering_angle == pytest.approx(math.atan(0.33 / 2), abs=1e-3)
        assert ours[-1].twist.twist.linear.x == pytest.approx(0.4, abs=0.02)
        assert ours[-1].twist.twist.angular.z == pytest.approx(0.2, abs=0.02)
        assert drivers[-1].twist.twist.linear.x == pytest.approx(-0.4, abs=0.02)


@pytest.mark.long
def test_a_drive_message_brings_limits_of_its_own(car):
    message = drive(2, -0.25)
    message.drive.acceleration, message.drive.steering_angle_velocity = 0.5, 0.1
    with car.commanded(message):
        car.says("binding=acceleration, steering_angle_velocity")
        before, start = (car.speed, car.steering), car.now
        car.let_pass(0.5)
        rates = (car.speed - before[0], car.steering - before[1])
        assert [each / (car.now - start) for each in rates] == pytest.approx([0.5, -0.1], rel=0.2)
    car.rests()


def test_the_stick_steers_like_a_wheel_and_only_with_the_dead_man(car):
    bench, before = car.bench, pose_of(car.truth[-1])
    with bench.repeating("joy", pad(1, 1)):
        car.let_pass(0.5)
    with bench.repeating("joy", pad(0, -0.5, LB)):
        bench.until(lambda: abs(car.steering + 0.13) < 1e-3, "half lock to the right")
    assert pose_of(car.truth[-1]) == pytest.approx(before, abs=0.05)
    with bench.repeating("joy", pad(-0.5, -0.5, LB)):
        car.says("creeping, because no lidar sees the way behind")
        car.reaches(-0.4)
        assert car.steering == pytest.approx(-0.13, abs=1e-3)
    with bench.repeating("joy", pad(-0.5, -0.5)):
        car.rests()


def test_the_pads_driver_is_the_one_with_one_layout_and_the_buttons_are_named(car):
    car.bench.until(
        lambda: "Hold LB to drive. B is the emergency" in car.launch.output, "the names"
    )
    assert car.launch.child("game_controller_node").is_running()


def test_unplugging_the_pad_stops_the_car(car):
    with car.bench.repeating("joy", pad(0.5, 0, LB)):
        car.reaches(1)
    unplugged = car.now
    car.rests()
    assert car.now - unplugged < 1.0


def test_the_pads_buttons_stop_and_release(car):
    bench = car.bench
    with bench.repeating("joy", pad(0.5, 0, LB, B)):
        car.says("standing=emergency stop")
    with bench.repeating("joy", pad(0.5, 0, LB)):
        car.let_pass(0.3)
    with bench.repeating("joy", pad(0.5, 0, LB, Y)):
        car.says("must first send a stop")
        assert car.speed == 0
    with bench.repeating("joy", pad(0, 0, LB)):
        car.says("standing=asked to stop")
    with bench.repeating("joy", pad(0.5, 0, LB)):
        car.reaches(1)


def test_a_button_overrides_the_obstacle_stop(car):
    with car.bench.repeating("joy", pad(1, 0, LB, X)):
        car.says("obstacles=unguarded: creeping, because a person has overridden")
        car.reaches(0.4)


def test_a_twist_base_with_a_rival_and_an_imu_in_the_wrong_units():
    base = "command_topic=base/cmd command_type=Twist odometry_topic=base/odom publishes_tf=false"
    with Bench() as bench:
        bench.launch("robot.launch.py", " base.".join([NO_LIDAR, *base.split()]))
        car = Car(bench).ready()
        car.says("no driver is listening on base/cmd")
        told = car.record("base/cmd", Twist)

        def odometry():
            message = Odometry(header=header(time.time()))
            message.twist.twist = told[-1] if told else Twist()
            return message

        def imu():
            message = Imu(header=header(time.time()))
            message.angular_velocity.z = math.degrees(told[-1].angular.z if told else 0)
            message.linear_acceleration.z = 1.0
            return message

        with (
            bench.repeating("base/odom", odometry, 0.02),
            bench.repeating("imu", imu, 0.02),
            car.commanded(drive(0.5, 0.2)),
        ):
            bench.until(lambda: told and told[-1].linear.x == pytest.approx(0.5), "the twist")
            car.says("it reports g", node="odometry")
            assert told[-1].angular.z == pytest.approx(math.tan(0.2), abs=1e-3)
            parents = frames_parents(car, "base_footprint", "base_link")
        assert (parents["base_link"], parents["base_footprint"]) == ("base_footprint", "odom")
        assert not any("slip:" in each.status[0].message for each in car.diagnostics)
        assert "may centre its wheels at each stop" in bench.last_launch.output
        rival = bench.node.create_publisher(Twist, "base/cmd", 1)
        car.says("standing=/bench commands base/cmd past the supervisor")
        bench.node.destroy_publisher(rival)
        car.says("standing=joint_states has stopped")
        with bench.repeating("base/odom", odometry, 0.02), car.commanded(drive(0.5, 0)):
            bench.until(lambda: told[-1].linear.x, "the base to be driven")
            bench.last_launch.child("supervisor").kill()
            bench.until(lambda: not bench.last_launch.living(), "the launch to end")
        assert told[-1].linear.x == 0
