"""The emergency stop on a real car, judged by what the motor board is told."""

import pytest
from board import car_on_board
from car_harness import Car, release
from ros_harness import NO_LIDAR, twist

# isort: split
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

PRESSED, LET_GO = Bool(data=True), Bool(data=False)


def stands(car, duration=0.7):
    car.rests()
    since = len(car.sent)
    car.let_pass(duration)
    return not any(each.drive.speed for each in car.sent[since:]) and not car.board.speed


def publisher(bench):
    made = bench.node.create_publisher(Bool, "e_stop", 10)
    bench.until(made.get_subscription_count, "the supervisor to listen")
    return made


@pytest.mark.long
def test_a_stop_that_was_latched_before_the_start_never_lets_the_car_move(bench):
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    bench.publisher("e_stop", Bool, latched, heard=False).publish(PRESSED)
    bench.publisher("cmd_vel", type(twist(0)), heard=False)
    with bench.repeating("cmd_vel", twist(5), period=0.02):
        car = car_on_board(bench, "vehicle:=racer")
        car.says("standing=emergency stop")
        assert stands(car)
    assert not any(each.drive.speed for each in car.sent)
    assert not any(car.board.speeds())


def test_a_release_permits_motion_and_starts_none(bench):
    car, button = car_on_board(bench), publisher(bench)
    with car.commanded(twist(1)):
        car.reaches(1)
        button.publish(PRESSED)
        assert car.says("emergency stop").level == b"\x02"
        assert stands(car)
        assert "still true" in release(car).message
        button.publish(LET_GO)
        assert stands(car)
        assert release(car).success
        assert stands(car, 1.5)
        car.says("cmd_vel must first send a stop")
    with car.commanded(twist(0)):
        car.let_pass(0.2)
    with car.commanded(twist(0.3)):
        car.reaches(0.3)


def test_two_publishers_on_one_topic_do_not_release_each_other(bench):
    car = car_on_board(bench)
    with bench.repeating("e_stop", LET_GO):
        button = publisher(bench)
        button.publish(PRESSED)
        car.says("standing=emergency stop on e_stop")
        car.says("e_stop has 2 publishers")
        assert "more than one publisher" in release(car).message
        bench.node.destroy_publisher(button)
        bench.until(lambda: release(car).success, "the release", timeout=20)


def test_a_bumper_does_not_feed_the_radios_heartbeat(bench):
    radio = "e_stops.radio.topic=radio/e_stop e_stops.radio.heartbeat=1"
    car = car_on_board(bench, f"{NO_LIDAR} {radio}")
    with bench.repeating("e_stop", LET_GO), car.commanded(twist(0.5)):
        car.says("standing=waiting for the heartbeat on radio/e_stop")
        with bench.repeating("radio/e_stop", LET_GO):
            car.reaches(0.5)
        car.says("the heartbeat was lost on radio/e_stop")
        assert stands(car)


@pytest.mark.long
def test_the_manuals_three_commands_and_a_restart_between_them(bench):
    def tell(pressed):
        message = f"{{data: {pressed}}}"
        once = bench.start(
            "ros2", "topic", "pub", "--once", "/e_stop", "std_msgs/msg/Bool", message
        )
        bench.until(lambda: once.popen.poll() is not None, "ros2 topic pub")

    def restart():
        car.launch.ctrl_c()
        bench.until(lambda: not car.launch.living(), "the launch to end")
        car.sent.clear()
        car.launch = bench.launch("robot.launch.py", "controller:=false", NO_LIDAR)
        Car(bench).ready()

    car = car_on_board(bench)
    tell("true")
    car.says("emergency stop")
    tell("false")
    bench.until(lambda: release(car).success, "the release", timeout=20)
    button = publisher(bench)
    button.publish(PRESSED)
    car.says("emergency stop")
    restart()
    with car.commanded(twist(1)):
        assert stands(car)
        car.says("from before the restart")
    assert "still true" in release(car).message
    button.publish(LET_GO)
    bench.until(lambda: release(car).success, "the release", timeout=20)
    restart()
    with car.commanded(twist(0.3)):
        car.reaches(0.3)


@pytest.mark.long
def test_it_ends_the_followers_path(bench, tmp_path):
    (tmp_path / "line.csv").write_text("x,y\n0,0\n50,0\n")
    car, button = car_on_board(bench), publisher(bench)
    follower = bench.run("follower", f"path:={tmp_path}/line.csv")
    bench.until(lambda: car.speed > 0.3, "the car to drive")
    button.publish(PRESSED)
    button.publish(LET_GO)
    assert bench.until(follower.popen.poll, "the follower to give up") == 1
    assert "Stopped: emergency stop" in follower.output
    assert release(car).success
    assert stands(car)
