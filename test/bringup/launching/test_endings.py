"""However a real car's launch ends, and whatever else is launched, the hardware ends at zero."""

import math
import os
import pty
import re
import signal
from itertools import pairwise
from pathlib import Path

import pytest
from board import car_on_board, car_on_topics
from car_harness import Car, simulated_car
from ros_harness import NO_RENDERING, PLATFORM, Bench, long_cases, needs, twist

# isort: split
from ament_index_python.packages import get_package_prefix


@pytest.mark.parametrize(
    ("process", "ending", "status"),
    [
        ("all", signal.SIGINT, 0),
        *long_cases(
            ("terminal", signal.SIGQUIT, None),
            ("launch", signal.SIGTERM, 0),
            ("launch", signal.SIGHUP, 0),
            ("launch", signal.SIGKILL, -signal.SIGKILL),
            ("hardware_guard", signal.SIGTERM, 1),
            ("supervisor", signal.SIGKILL, 1),
        ),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_last_speed_that_the_hardware_gets_is_zero(bench, tmp_path, process, ending, status):
    # In a terminal, launch passes no signal on by itself.
    car = car_on_topics(bench, tmp_path, stdin=pty.openpty()[1])
    launch, board = car.launch, car.board
    with car.commanded(twist(1, 0.5)):
        bench.until(lambda: board.speed > 0.99, "full speed")
        launch.living()
        before = len(board.written)
        if process == "all":
            launch.ctrl_c()
        elif process == "terminal":
            os.killpg(launch.popen.pid, ending)
        else:
            os.kill((launch.popen if process == "launch" else launch.child(process)).pid, ending)
        bench.until(lambda: not launch.living(), "every process to end", timeout=30)
    assert list(board.written[-1].velocity) == [0, 0]
    assert sum(board.speeds(before)) / 100 < 1, "it is written to at 100 Hz, and stops within 1 m"
    assert all(math.isfinite(sum(each.velocity)) for each in board.written)
    steered = board.written[before:] if PLATFORM.commands_start_as_nan else board.written
    assert all(math.isfinite(sum(each.position)) for each in steered)
    assert board.written[-1].position[0] == pytest.approx(math.atan(0.25 / 0.925), abs=0.03)
    assert status in (None, launch.wait())
    if process == "all":
        assert [line for line in launch.warnings() if "ctrl-c" not in line] == []


@pytest.mark.parametrize(
    ("process", "ending"),
    [
        ("supervisor", signal.SIGKILL),
        *long_cases(("supervisor", signal.SIGTSTP), ("terminal", signal.SIGQUIT)),
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_a_board_without_a_timeout_is_told_to_stop(bench, process, ending):
    car = car_on_board(bench, timeout=math.inf)
    with car.commanded(twist(1, 0.5)):
        bench.until(lambda: car.board.speed > 0.99, "full speed")
        car.launch.living()
        if process == "terminal":
            os.killpg(car.launch.popen.pid, ending)
        else:
            os.kill(car.launch.child(process).pid, ending)
        bench.until(lambda: not car.board.speed, "a zero", timeout=3)
        bench.until(lambda: not car.launch.living(), "every process to end", timeout=30)
    assert list(car.board.written[-1].velocity) == [0, 0, 0, 0]
    assert car.board.written[-1].position[0] == pytest.approx(math.atan(0.25 / 0.925), abs=0.01)


@pytest.mark.long
def test_ctrl_c_brakes_for_as_long_as_that_takes(bench, tmp_path):
    limits = "limits.max_speed=3 limits.max_accel=3 limits.max_decel=0.2 limits.emergency_decel=0.2"
    car = car_on_topics(bench, tmp_path, f"set:={limits}")
    with car.commanded(twist(3)):
        bench.until(lambda: car.board.speed > 2.99, "full speed")
        before = len(car.board.written)
        car.launch.ctrl_c()
        bench.until(lambda: not car.launch.living(), "15 s of braking")
    speeds = car.board.speeds(before)
    assert speeds[-1] == 0
    assert max(a - b for a, b in pairwise(speeds)) < 0.1


@pytest.mark.long
def test_killing_a_simulations_launch_leaves_no_gazebo(bench):
    launch = simulated_car(bench, NO_RENDERING).launch
    assert len(launch.living()) > 5
    launch.popen.kill()
    bench.until(lambda: not launch.living(), "every process to end", timeout=20)


@pytest.mark.long
def test_a_second_launch_or_supervisor_refuses_and_touches_nothing(bench, tmp_path):
    car = car_on_topics(bench, tmp_path)
    with car.commanded(twist(1)):
        bench.until(lambda: car.board.speed > 0.99, "full speed")
        before = len(car.board.written)
        for arguments in ([], ["controller:=false"]):
            second = bench.launch("robot.launch.py", *arguments)
            assert bench.until(second.popen.poll, "the refusal") == 1
            assert "another launch already runs a car in /" in second.output
            assert "process started" not in second.output
        second = bench.run("supervisor")
        bench.until(second.popen.poll, "the refusal")
        assert "a supervisor already runs in /" in second.output
    assert min(car.board.speeds(before)) > 0.5


@pytest.mark.long
def test_a_launch_refuses_a_supervisor_that_only_the_graph_shows(bench):
    bench.run("supervisor", "controller:=false")
    Car(bench).ready()
    second = bench.launch("robot.launch.py")
    assert bench.until(second.popen.poll, "the refusal") == 1
    assert "a supervisor already runs in /" in second.output


def overlay(folder, package):
    """A prefix with an empty package that hides the installed one."""
    index = folder / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True)
    (index / package).touch()
    (folder / "share" / package).mkdir()
    return f"{folder}:{os.environ['AMENT_PREFIX_PATH']}"


@pytest.mark.long
def test_a_failing_rviz_does_not_end_a_real_cars_launch(tmp_path):
    prefixes = overlay(tmp_path, "rviz2")
    rviz = tmp_path / "lib/rviz2/rviz2"
    rviz.parent.mkdir(parents=True)
    rviz.write_text("#!/bin/sh\necho could not connect to display\nexit 134\n")
    rviz.chmod(0o755)
    with Bench(AMENT_PREFIX_PATH=prefixes) as bench:
        car = car_on_board(bench, "rviz:=true")
        bench.until(lambda: "RViz has failed" in car.launch.output, "RViz to fail")
        with car.commanded(twist(0.5)):
            bench.until(lambda: car.board.speed > 0.49, "the car to drive")


def test_a_controller_from_before_2_40_is_refused(tmp_path):
    package = "ackermann_steering_controller"
    needs(package)
    prefixes = overlay(tmp_path, package)
    manifest = Path(get_package_prefix(package), "share", package, "package.xml").read_text()
    older = re.sub("<version>.*?<", "<version>2.36.0<", manifest)
    (tmp_path / "share" / package / "package.xml").write_text(older)
    with Bench(AMENT_PREFIX_PATH=prefixes) as bench:
        launch = bench.launch("robot.launch.py")
        assert launch.wait() == 1
        assert "is at 2.36.0" in launch.output
        assert "process started" not in launch.output
