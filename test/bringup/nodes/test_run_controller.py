"""A user's controller, on a motor board and in Gazebo."""

import json
import math

import pytest
from board import car_on_board
from car_harness import simulated_car
from ros_harness import NO_LIDAR, Bench, long_cases, pose_of

# isort: split
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool

CONTROLLER = """
import json, pathlib

def drive(seen):
    known = {name: hasattr(seen, name) for name in ("pose", "clearance", "touched", "progress")}
    ahead = seen.scan and float(seen.scan.ranges[abs(seen.scan.angles).argmin()])
    row = [seen.time, seen.speed, seen.yaw_rate, seen.steering, seen.odometry.yaw, ahead, known]
    with pathlib.Path(__file__).with_name("seen.txt").open("a") as file:
        print(json.dumps(row), file=file)
    return 0.9, 0.45
"""


def rows(folder):
    file = folder / "seen.txt"
    return [json.loads(line) for line in file.read_text().split("\n")[:-1]] if file.exists() else []


@pytest.mark.parametrize("start", [car_on_board, *long_cases(simulated_car)])
def test_it_sees_what_the_car_measures_and_ends_at_an_emergency_stop(bench, tmp_path, start):
    (tmp_path / "mine.py").write_text(CONTROLLER)
    car, radius = start(bench, NO_LIDAR), 0.5 / math.tan(0.45)
    poses = car.record("ground_truth" if start is simulated_car else "odom", Odometry)
    bench.publisher("e_stop", Bool)
    node = bench.run("run_controller", "controller:=mine:drive", cwd=tmp_path)
    bench.until(lambda: rows(tmp_path) and rows(tmp_path)[-1][4] > 3.3, "half a circle")
    _, speed, yaw_rate, steering, _, ahead, known = rows(tmp_path)[-1]
    assert (speed, steering) == pytest.approx((0.9, 0.45), abs=0.01)
    assert yaw_rate == pytest.approx(0.9 / radius, abs=0.02)
    assert pose_of(poses[-1])[1] == pytest.approx(2 * radius, abs=0.2)
    assert (ahead, any(known.values()), rows(tmp_path)[0][0] < 1) == (None, False, True)
    bench.publish("e_stop", Bool(data=True))
    assert bench.until(node.popen.poll, "the node to end") == 1
    assert "Stopped: emergency stop" in node.output


@pytest.mark.long
def test_without_its_scans_it_is_not_asked_even_if_the_obstacle_stop_is_off(tmp_path):
    (tmp_path / "mine.py").write_text(CONTROLLER)
    with Bench() as bench:
        car = car_on_board(bench, "set:=obstacles.stop=false lidar.enabled=true")
        remap = "controller:=mine:drive", "-r", "scan:=nowhere"
        node = bench.start(
            *("ros2", "run", "ackermann_bringup", "run_controller", "--ros-args", "-p", *remap),
            cwd=tmp_path,
        )
        bench.until(lambda: "no fresh scan on /nowhere" in node.output, "the warning")
        assert not rows(tmp_path)
        assert not any(each.drive.speed for each in car.sent)
