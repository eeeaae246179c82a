"""How the simulation starts, fails and ends."""

import math
import os
import signal
from pathlib import Path

import pytest
from car_harness import Car, simulated_car, with_truth
from ros_harness import (
    NO_RENDERING,
    PLATFORM,
    Bench,
    after,
    long_cases,
    needs,
    pose_of,
    seconds,
    twist,
    twist_stamped,
)

# isort: split
from ament_index_python.packages import get_package_prefix
from geometry_msgs.msg import TwistStamped
from support import fit_circle

SMALL_CAR = "geometry: {wheelbase: 0.33, rear_track: 0.24, wheel_radius: 0.05}\nlidar.enabled: no\n"


@pytest.fixture
def bench():
    with Bench() as bench:
        yield bench


def moves(car, distance=0.05):
    start = pose_of(car.truth[-1])[:2]
    with car.commanded(twist(0.5)):
        return car.bench.until(
            lambda: math.dist(start, pose_of(car.truth[-1])[:2]) > distance, "the car to move"
        )


@pytest.mark.parametrize("attempt", [0, *long_cases(*range(1, 10))])
def test_every_cold_launch_drives_and_leaves_no_process(bench, attempt):
    car = simulated_car(bench, NO_RENDERING)
    assert moves(car)
    assert len(car.launch.living()) > 5
    if attempt % 2:
        car.launch.ctrl_c()
    else:
        os.kill(car.launch.popen.pid, signal.SIGINT)
    bench.until(lambda: not car.launch.living(), "every process to end", timeout=10)
    assert car.launch.wait() == 0
    assert "Traceback" not in car.launch.output


@pytest.mark.platform
def test_a_start_pose_a_namespace_and_awkward_paths(tmp_path):
    # The scratch folder's name ends up in the model's text.
    folder = tmp_path / "my cars: #1"
    folder.mkdir()
    (folder / "small car.yaml").write_text(SMALL_CAR)
    with Bench(TMPDIR=str(folder)) as bench:
        arguments = [f"vehicle:={folder}/small car.yaml", "x:=-2", "y:=1.5", "yaw:=-1"]
        car = simulated_car(bench, *arguments, "namespace:=one", namespace="one")
        assert pose_of(car.truth[-1]) == pytest.approx((-2, 1.5, -1), abs=0.002)
        assert moves(car)
        topics = [name for name, _ in bench.node.get_topic_names_and_types()]
        outside = {name for name in topics if not name.startswith("/one/")}
        assert outside <= {"/clock", "/rosout", "/parameter_events"}


@pytest.mark.long
def test_a_killed_supervisor_stops_the_car_before_the_launch_ends(bench):
    car = simulated_car(bench, NO_RENDERING)
    with car.commanded(twist(1.5)):
        car.reaches(1.5)
        car.launch.child("supervisor").kill()
        bench.until(lambda: car.launch.popen.poll() is not None, "the launch to end")
    last = after(car.truth, seconds(car.truth[-1]) - 0.1)
    stop = pose_of(last[-1])[0] - pose_of(after(car.truth, car.now)[0])[0]
    print(f"stopped within {stop:.3f} m")
    assert math.dist(pose_of(last[0])[:2], pose_of(last[-1])[:2]) < 1e-3
    assert car.launch.wait() != 0
    assert "supervisor failed" in car.launch.output


@pytest.mark.parametrize("speed_and_stamp", [(math.nan, None), (0.5, 1.7e9)], ids=["nan", "future"])
@pytest.mark.long
def test_the_stock_controller_alone_runs_away(bench, speed_and_stamp):
    """The reason for the supervisor. If this fails, the controller has been mended."""
    car = simulated_car(bench, NO_RENDERING)
    speed, stamp = speed_and_stamp
    reference = "ackermann_steering_controller/reference"
    bench.publisher(reference, TwistStamped)
    car.let_pass(0.5)
    with bench.repeating(reference, lambda: twist_stamped(0.5, 0, car.now)):
        bench.until(lambda: car.joint("rear_left_wheel", "velocity") > 8, "the wheels to turn")
    bench.publish(reference, twist_stamped(speed, 0, stamp or car.now))
    car.let_pass(2)
    # Jazzy's controller has been mended for a NaN, and takes it for a stop.
    runs_away = stamp or PLATFORM.name == "humble"
    expected = pytest.approx(0.5 / 0.06, rel=0.01) if runs_away else pytest.approx(0, abs=0.01)
    assert car.joint("rear_left_wheel", "velocity") == expected


@pytest.mark.long
def test_a_controller_that_cannot_load_ends_the_launch_and_is_named(tmp_path):
    needs("position_controllers")
    # An overlay that hides the plugin's registration.
    index = "share/ament_index/resource_index/controller_interface__pluginlib__plugin"
    assert Path(get_package_prefix("position_controllers"), index, "position_controllers").exists()
    (tmp_path / index).mkdir(parents=True)
    (tmp_path / index / "position_controllers").write_text("")
    with Bench(AMENT_PREFIX_PATH=f"{tmp_path}:{os.environ['AMENT_PREFIX_PATH']}") as bench:
        launch = bench.launch("sim.launch.py", NO_RENDERING)
        bench.until(lambda: not launch.living(), "every process to end")
        assert launch.wait() != 0
        assert "starting the controller trim_controller failed" in launch.output


@pytest.mark.parametrize(
    ("text", "argument", "words"),
    [
        ("steering: {max_angel: 0.5}", "x:=0", "did you mean steering.max_angle"),
        ("steering: {max_angle: 30}", "x:=0", "if that is degrees, write 0.5236"),
        ("", "yaw:=90", "if that is degrees"),
        ("", "world:=moon", "no such world file"),
        ("", "namespace:=1st", "begin with a letter"),
    ],
)
def test_bad_input_gets_a_short_message(bench, tmp_path, text, argument, words):
    (tmp_path / "car.yaml").write_text(SMALL_CAR + text)
    launch = bench.launch("sim.launch.py", f"vehicle:={tmp_path}/car.yaml", argument)
    assert launch.wait() != 0
    assert words in launch.output
    assert "Traceback" not in launch.output
    assert "process started" not in launch.output


@pytest.mark.long
def test_two_cars_each_have_their_own_geometry(bench, tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL_CAR)
    cars = f"namespace=a vehicle={tmp_path}/small.yaml; namespace=b y=-3 set=lidar.enabled=false"
    bench.launch("fleet.launch.py", f"cars:={cars}")
    small, large = with_truth(Car(bench, "a")), with_truth(Car(bench, "b"))
    for driven, other, wheelbase in [(small, large, 0.33), (large, small, 0.5)]:
        parked = pose_of(other.truth[-1])
        with driven.commanded(twist(0.8, 0.8)):
            driven.reaches(0.8)
            driven.let_pass(2.5)
        x, y, _ = zip(*map(pose_of, after(driven.truth, driven.now - 2)), strict=True)
        assert fit_circle(x, y)[2] == pytest.approx(1, rel=0.005)
        assert driven.steering == pytest.approx(math.atan(wheelbase), abs=1e-4)
        assert pose_of(other.truth[-1]) == pytest.approx(parked, abs=1e-3)
        driven.rests()
        driven.let_pass(0.2)
