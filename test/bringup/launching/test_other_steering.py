"""Rear, four-wheel and single-wheel steering, by every way to the wheels."""

import math
import sys
import time

import pytest
from car_harness import Car, frames_parents, set_parameters, simulated_car
from layout_cases import OTHERS, PRESETS, Layout
from ros_harness import after, header, long_cases, pose_of, seconds, twist

# isort: split
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from support import ROOT

FORKLIFT, TUGGER, ROVER = PRESETS
TURN = 0.5, 0.3  # m/s and rad/s
IN_PLACE = 0.4 * 1.1 / math.tan(1.57), 0.4  # what a single wheel makes of a yaw rate alone
BASE = "base.command_topic=base/cmd_vel base.command_type=Twist base.odometry_topic=odom"


def spins(car, layout):
    return {wheel: car.joint(f"{wheel}_wheel", "velocity") for wheel in layout.spins(*TURN)}


def settles(car, layout, motion, percent=100, within=1e-3):
    """Wait until every steered and every driven wheel does its part."""

    def settled():
        angles = layout.measured_angles(car.joint_states[-1])
        right = angles == pytest.approx(layout.angles(*motion, percent), abs=within)
        return right and spins(car, layout) == pytest.approx(layout.spins(*motion), rel=2 * within)

    car.bench.until(lambda: car.joint_states and settled(), f"the wheels for {motion}", 30)


def moves_by(car, odometry, motion, within=0.01):
    def near():
        now = odometry[-1].twist.twist
        return (now.linear.x, now.angular.z) == pytest.approx(motion, abs=within)

    car.bench.until(lambda: odometry and near(), f"a twist of {motion}", 30)


def last_motion(layout):
    """The one in which the supervisor is killed, and the command for it."""
    return (IN_PLACE, twist(0, IN_PLACE[1])) if "centre" in layout.places else (TURN, twist(*TURN))


@pytest.mark.long
@pytest.mark.parametrize("layout", [*PRESETS, *OTHERS], ids=str)
def test_in_gazebo_it_turns_as_asked_and_stops_with_the_supervisor(bench, layout):
    car = simulated_car(bench, *layout.arguments())
    odom = car.record("odom", Odometry)
    with car.commanded(twist(*TURN)):
        settles(car, layout, TURN)
        moves_by(car, car.truth, TURN)
        moves_by(car, odom, TURN)
    motion, command = last_motion(layout)
    with car.commanded(command):
        settles(car, layout, motion)
        moves_by(car, car.truth, motion)
        assert car.launch.warnings() == []
        car.launch.child("supervisor").kill()
        bench.until(lambda: car.launch.popen.poll() is not None, "the launch to end")
    assert list(spins(car, layout).values()) == pytest.approx(
        [0] * len(spins(car, layout)), abs=1e-3
    )
    last = after(car.truth, seconds(car.truth[-1]) - 0.1)
    assert pose_of(last[-1]) == pytest.approx(pose_of(last[0]), abs=1e-3)


@pytest.mark.parametrize(
    "layout",
    [pytest.param(TUGGER, marks=pytest.mark.platform), *long_cases(FORKLIFT, ROVER, *OTHERS)],
    ids=str,
)
def test_on_hardware_each_wheel_gets_its_part_and_stops_with_the_supervisor(bench, layout):
    launch = bench.launch("robot.launch.py", *layout.arguments("steering.ackermann_percent=40"))
    car = Car(bench).ready()
    frames_parents(car, *(f"{wheel}_wheel" for wheel in layout.places))
    with car.commanded(twist(*TURN)):
        settles(car, layout, TURN, percent=40)
    motion, command = last_motion(layout)
    assert set_parameters(car, steering__ackermann_percent=100).successful
    with car.commanded(command):
        settles(car, layout, motion)
        moves_by(car, car.record("odom", Odometry), motion)
        assert launch.warnings() == []
        assert "deprecat" not in launch.output.lower()
        launch.child("supervisor").kill()
        bench.until(lambda: not any(spins(car, layout).values()), "every wheel to stop")


@pytest.mark.long
def test_ctrl_c_in_a_turn_in_place_brakes_before_the_hardware_is_switched_off(bench):
    layout = Layout("tugger", "rear")  # The sum of its wheels' speeds is next to nothing.
    gentle = "limits.max_decel=0.25 limits.emergency_decel=0.25"
    launch = bench.launch("robot.launch.py", *layout.arguments(gentle))
    car = Car(bench).ready()
    with car.commanded(twist(0, IN_PLACE[1])):
        settles(car, layout, IN_PLACE)
        launch.ctrl_c()
        bench.until(lambda: not launch.living(), "the launch to end")
    assert not any(spins(car, layout).values())


@pytest.mark.parametrize("layout", [*PRESETS, Layout("reach_truck", "all")], ids=str)
@pytest.mark.long
def test_a_motor_board_gets_each_wheels_part_and_a_zero_when_the_supervisor_dies(bench, layout):
    settings = "steering.ackermann_percent=40"
    launch = bench.launch("robot.launch.py", "controller:=false", *layout.arguments(settings))
    car = Car(bench).ready()
    told, odom = car.record("actuators/joints", JointState), car.record("odom", Odometry)

    def echo():
        """A board that reports only its wheels' speeds."""
        speeds = dict(zip(told[-1].name, told[-1].velocity, strict=True)) if told else {}
        names = [f"{wheel}_wheel_joint" for wheel in layout.spins(*TURN)]
        velocity = [speeds.get(name, 0.0) for name in names]
        return JointState(header=header(time.time()), name=names, velocity=velocity)

    motion, command = last_motion(layout)
    with bench.repeating("joint_states", echo, 0.02), car.commanded(command):
        moves_by(car, odom, motion, within=1e-4)
        assert layout.measured_angles(told[-1]) == pytest.approx(
            layout.angles(*motion, 40), abs=1e-3
        )
        assert spins(car, layout) == pytest.approx(layout.spins(*motion), rel=2e-3)
        frames_parents(car, *(f"{wheel}_wheel" for wheel in layout.places))
        launch.child("supervisor").kill()
        bench.until(lambda: not any(told[-1].velocity), "a zero for every wheel")


@pytest.mark.parametrize(
    ("layout", "kind", "settings"),
    [
        (TUGGER, "tricycle", "base.steer_at_rest=true"),
        (Layout("reach_truck", "front"), "tricycle", "base.steer_at_rest=true"),
        (ROVER, "ranger", "base.speed_of_wheels=true"),
        (Layout("forklift", "rear"), "hunter", ""),
    ],
    ids=["tugger", "reach_truck", "rover", "forklift"],
)
@pytest.mark.long
def test_behind_a_base_odometry_shows_its_true_motion(bench, layout, kind, settings):
    stand_in = ROOT / "test/bringup/twist_base_stand_in.py"
    bench.start(sys.executable, stand_in, kind, "--ros-args", "-r", "/cmd_vel:=/base/cmd_vel")
    launch = bench.launch("robot.launch.py", *layout.arguments(f"{BASE} {settings}"))
    car = Car(bench).ready()
    truth, drivers = car.record("truth", Twist), car.record("odom", Odometry)
    ours = car.record("odometry/wheels", Odometry)
    for motion, command in (
        (TURN, twist(*TURN)),
        last_motion(layout),
        ((-0.4, 0.2), twist(-0.4, 0.2)),
    ):
        with car.commanded(command):
            moves_by(car, drivers, motion, within=0.005)
            car.let_pass(1)
            moves_by(car, ours, (truth[-1].linear.x, drivers[-1].twist.twist.angular.z), 0.003)
    with car.commanded(command):
        assert launch.warnings() == []
        launch.child("supervisor").kill()
        bench.until(lambda: abs(truth[-1].linear.x) < 1e-50, "the base to stop")
