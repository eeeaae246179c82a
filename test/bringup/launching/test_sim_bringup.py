"""How the simulation starts, fails and ends."""

import math
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from car_harness import Car, simulated_car, with_truth
from ros_harness import (
    NO_RENDERING,
    PLATFORM,
    Bench,
    after,
    drive,
    needs,
    pose_of,
    seconds,
    twist,
)

# isort: split
from ament_index_python.packages import get_package_prefix
from support import fit_circle

SMALL_CAR = "geometry: {wheelbase: 0.33, rear_track: 0.24, wheel_radius: 0.05}\nlidar.enabled: no\n"


def moves(car, distance=0.05):
    start = pose_of(car.truth[-1])[:2]
    with car.commanded(twist(0.5)):
        return car.bench.until(
            lambda: math.dist(start, pose_of(car.truth[-1])[:2]) > distance, "the car to move"
        )


def assert_ends_cleanly(car):
    car.bench.until(lambda: not car.launch.living(), "every process to end", timeout=10)
    assert car.launch.wait() == 0
    assert "Traceback" not in car.launch.output


@pytest.mark.long
def test_a_signal_to_the_launch_alone_leaves_no_process(bench):
    car = simulated_car(bench, NO_RENDERING)
    assert moves(car)
    assert len(car.launch.living()) > 5
    os.kill(car.launch.popen.pid, signal.SIGINT)
    assert_ends_cleanly(car)


@pytest.mark.platform
class TestOneLaunch:
    """With a start pose, a namespace, awkward paths and a slow servo. The last test ends it."""

    @pytest.fixture(scope="class")
    def car(self, tmp_path_factory):
        # The scratch folder's name ends up in the model's text.
        folder = tmp_path_factory.mktemp("cars") / "my cars: #1"
        folder.mkdir()
        (folder / "small car.yaml").write_text(SMALL_CAR)
        slow = "set:=steering.lag=0.15 steering.max_rate=0.2 steering.ackermann_percent=0"
        with Bench(TMPDIR=str(folder)) as bench:
            arguments = [f"vehicle:={folder}/small car.yaml", "x:=-2", "y:=1.5", "yaw:=-1", slow]
            yield simulated_car(bench, *arguments, "namespace:=one", namespace="one")

    def test_it_drives_from_its_start_pose_and_within_its_namespace(self, car):
        assert pose_of(car.truth[-1]) == pytest.approx((-2, 1.5, -1), abs=0.002)
        assert moves(car)
        topics = [name for name, _ in car.bench.node.get_topic_names_and_types()]
        outside = {name for name in topics if not name.startswith("/one/")}
        assert outside <= {"/clock", "/rosout", "/parameter_events"}

    def test_the_steering_trails_a_ramp_by_its_lag(self, car):
        """A first-order lag trails a ramp by its time constant. Fortress's cannot be set."""
        lag = PLATFORM.fixed_steering_lag or 0.15
        with car.commanded(drive(0, 0.5)):
            car.bench.until(lambda: car.steering > 0.45, "the wheels to turn")
        sent = [(each.drive.steering_angle, seconds(each)) for each in car.sent]
        late = []
        for state in car.joint_states:
            at = dict(zip(state.name, state.position, strict=True))
            angle = at["front_left_steering_joint"] + at["front_left_trim_joint"]
            if 0.2 < angle < 0.4:
                late.append(seconds(state) - np.interp(angle, *zip(*sent, strict=True)))
        # A command also takes up to a tick or two to arrive.
        assert lag - 0.015 < np.median(late) < lag + 0.05

    def test_ctrl_c_leaves_no_process(self, car):
        assert len(car.launch.living()) > 5
        car.launch.ctrl_c()
        assert_ends_cleanly(car)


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
        assert "starting the controllers failed" in launch.output
        assert re.search("Failed loading controller .*trim_controller", launch.output)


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


def test_two_cars_drive_their_own_circles_on_a_machine_that_cannot_render(tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL_CAR)
    cars = f"cars:=namespace=a vehicle={tmp_path}/small.yaml; namespace=b y=-3"
    # No such display, and no EGL driver either.
    with Bench(DISPLAY=f":{7000 + os.getpid() % 1000}", __EGL_VENDOR_LIBRARY_DIRS="/none") as bench:
        launch = bench.launch("fleet.launch.py", cars, "gui:=true")
        small, large = with_truth(Car(bench, "a")), with_truth(Car(bench, "b"))
        assert "no lidar and no camera" in launch.output
        assert "Gazebo has no window" in launch.output
        parked = pose_of(large.truth[-1])
        with small.commanded(twist(0.8, 0.8)):
            small.reaches(0.8)
            assert pose_of(large.truth[-1]) == pytest.approx(parked, abs=1e-3)
            with large.commanded(twist(0.8, 0.8)):
                large.reaches(0.8)
                large.let_pass(2.5)
    for car, wheelbase in [(small, 0.33), (large, 0.5)]:
        x, y, _ = zip(*map(pose_of, after(car.truth, car.now - 2)), strict=True)
        assert fit_circle(x, y)[2] == pytest.approx(1, rel=0.005)
        assert car.steering == pytest.approx(math.atan(wheelbase), abs=1e-4)
