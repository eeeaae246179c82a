"""A computer that stalls and a car that does not obey, judged by what the hardware is told."""

import contextlib
import math
import time
from itertools import pairwise

import pytest
from board import car_on_board, car_on_topics
from car_harness import release, set_parameters
from ros_harness import NO_LIDAR, Bench, drive, header, long_cases, seconds, twist

# isort: split
from controller_manager_msgs.srv import SwitchController
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

CONTROLLER = ["ackermann_steering_controller"]
ONE_STEP = 1.0 * 0.03 + 1e-6  # m/s: the default car's acceleration, for a tick and a half


@contextlib.contextmanager
def stalled(car, *others):
    processes = [car.launch.child(name) for name in (*others, "supervisor")]
    for process in processes:
        process.suspend()
    yield
    for process in reversed(processes):
        process.resume()


def rises_gently(speeds):
    """The test may have missed a few writes, so this allows several steps at once."""
    return max(b - a for a, b in pairwise(speeds)) < 5 * ONE_STEP


def reaches(car, speed):
    near = pytest.approx(speed, abs=1e-3 if speed else 0)
    car.bench.until(lambda: car.board.speed == near, f"the hardware to get {speed} m/s")


class TestWithRos2Control:
    @pytest.fixture(scope="class")
    def running(self, tmp_path_factory):
        with Bench() as bench:
            bench.publisher("e_stop", Bool, heard=False)
            yield car_on_topics(bench, tmp_path_factory.mktemp("car"))

    @pytest.fixture
    def car(self, running):
        running.board.plant.fault = ""
        running.bench.publish("e_stop", Bool(data=False))
        with running.commanded(drive(0, 0)):
            running.bench.until(lambda: running.sent[-1].drive == drive(0, 0).drive, "rest")
            running.let_pass(0.3)
        running.bench.until(lambda: release(running).success, "the release")
        running.says("standing=no fresh command")
        return running

    @pytest.mark.parametrize(
        ("duration", "e_stop"), [(1, True), *long_cases((3, False), (0.4, False))]
    )
    def test_a_car_that_stopped_during_a_stall_stays_at_rest(self, car, duration, e_stop):
        with contextlib.ExitStack() as stream:
            stream.enter_context(car.commanded(twist(2)))
            reaches(car, 2)
            with stalled(car):
                car.bench.let_pass(0.15)
                if e_stop:
                    car.bench.publish("e_stop", Bool(data=True))
                else:
                    stream.close()
                car.bench.let_pass(duration - 0.15)
                reaches(car, 0)
                since = len(car.board.written)
            car.bench.let_pass(1)
        # After 0.4 s the old command has a tenth of a second left.
        assert max(car.board.speeds(since)) <= (0.1 if duration < 0.5 else 0)

    def test_commands_that_outlast_a_stall_start_the_car_from_rest(self, car):
        with car.commanded(twist(1)):
            reaches(car, 1)
            with stalled(car):
                reaches(car, 0)
                since = len(car.board.written)
            reaches(car, 1)
        assert rises_gently(car.board.speeds(since - 1))

    def test_an_inactive_controller_is_named_and_then_starts_from_rest(self, car):
        switch = "controller_manager/switch_controller"
        with car.commanded(twist(1)):
            reaches(car, 1)
            assert car.bench.call(switch, SwitchController, deactivate_controllers=CONTROLLER).ok
            assert car.says("the steering controller is not active").level == b"\x02"
            since = len(car.board.written)
            assert car.bench.call(switch, SwitchController, activate_controllers=CONTROLLER).ok
            reaches(car, 1)
        assert rises_gently([0, *car.board.speeds(since)])

    @pytest.mark.long
    def test_raising_the_timeout_revives_nothing(self, car):
        with car.commanded(twist(0.5)):
            reaches(car, 0.5)
        reaches(car, 0)
        since = len(car.board.written)
        assert set_parameters(car, commands__timeout=5).successful
        car.let_pass(0.5)
        assert set_parameters(car, commands__timeout=0.5).successful
        assert not any(car.board.speeds(since))

    @pytest.mark.parametrize(
        ("fault", "command", "words"),
        [
            ("blocked", drive(1, 0), "the motor is blocked"),
            *long_cases(
                ("dead encoder", drive(1, 0), "rear_left_wheel_joint does not turn"),
                ("stuck steering", drive(1, 0.3), "the steering is stuck"),
                ("missing", drive(1, 0), "joint_states is frozen"),
            ),
            ("runaway", drive(0, 0), "m/s while told to slow or stop"),
        ],
        ids=lambda value: value if isinstance(value, str) else "",
    )
    def test_a_car_that_does_not_obey_is_stopped_and_named(self, car, fault, command, words):
        speed = command.drive.speed
        with car.commanded(drive(speed, 0)):
            reaches(car, speed)
            car.let_pass(0.4)
        with car.commanded(command):
            car.board.plant.fault, began = fault, time.time()
            status = car.says(words)
            named = next(
                seconds(each)
                for each in car.diagnostics
                if status in each.status[:1] and seconds(each) > began
            )
            print(f"{fault}: named after {named - began:.2f} s")
            reaches(car, 0)
            since = len(car.board.written)
            car.let_pass(0.7)
        assert status.level == b"\x02"
        assert named - began < 1.3, "1 s, and some for this test's own way there and back"
        assert not any(car.board.speeds(since))


@pytest.mark.long
def test_a_board_goes_on_from_its_real_speed_and_a_silent_one_is_stopped():
    with Bench() as bench:
        car = car_on_board(bench, timeout=1)
        for duration, least, most in [(0.4, 1, 2), (1.5, 0, 0)]:
            with car.commanded(twist(2)):
                reaches(car, 2)
            with stalled(car, "actuator_watchdog"):
                bench.let_pass(duration)
                since = len(car.board.written)
            bench.until(lambda: car.board.speeds(since)[-1:] == [0], "rest")  # noqa: B023
            speeds = car.board.speeds(since)
            assert least <= speeds[0] <= most + 1e-6
            assert rises_gently([*speeds, speeds[-1]])
        with car.commanded(twist(1)):
            reaches(car, 1)
            car.board.plant.fault = "missing"
            car.says("joint_states has stopped")
            reaches(car, 0)


@pytest.mark.long
def test_late_ticks_do_not_weaken_the_brake():
    with Bench() as bench:
        bench.publisher("e_stop", Bool, heard=False)
        car = car_on_board(bench, f"{NO_LIDAR} tyres.friction=1.2", timeout=math.inf)
        with car.commanded(twist(2)):
            reaches(car, 2)
            since = len(car.board.written)
            bench.publish("e_stop", Bool(data=True))
            while car.board.speed:
                with stalled(car, "actuator_watchdog"):
                    bench.let_pass(0.14)
                    ticks = len(car.board.written)
                bench.until(lambda: len(car.board.written) > ticks, "a tick")  # noqa: B023
    writes = zip(car.board.speeds(since), map(seconds, car.board.written[since:]), strict=True)
    braking = [(speed, at) for speed, at in writes if speed < 2]
    assert sum(speed * (end - at) for (speed, at), (_, end) in pairwise(braking)) < 0.7


@pytest.mark.long
def test_one_motor_cannot_tell_the_heading():
    with Bench() as bench:
        settings = "set:=odometry.steering_source=rear_wheels"
        launch = bench.launch("robot.launch.py", "controller:=false", settings)

        def motor():
            return JointState(header=header(time.time()), name=["motor_joint"], velocity=[0.0])

        with bench.repeating("joint_states", motor):
            assert bench.until(launch.popen.poll, "the refusal") == 1
        assert "odometry.steering_source" in launch.output
