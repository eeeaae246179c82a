"""Runs among walls: a touch, the obstacle stop and a fault, and what the summary says."""

import json
import math
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
from maps import ranges_in_yard, yard
from support import ROOT, ackermann

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.occupancy_map import OCCUPIED, OccupancyMap
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation import Simulation, TrueCar

NO_STOP = {"obstacles.stop": False}


def commands(speed, seconds):
    rows = "".join(f"{time:.1f},{speed},0\n" for time in np.arange(0, seconds, 0.2))
    Path("commands.csv").write_text("time,speed,steering\n" + rows)
    return "commands.csv"


def test_touching_a_wall_ends_the_run():
    simulation = Simulation(load_vehicle("default", NO_STOP), yard())
    while not (observation := simulation.step(1)).touched:
        assert observation.clearance == pytest.approx(
            min(2.835, 3.41 - observation.pose.x), abs=1e-3
        )
    assert 3.41 <= observation.pose.x <= 3.43
    with pytest.raises(AckermannError, match="the run has ended: the car touched a wall"):
        simulation.step(-1)
    simulation.save("out")
    assert "Collision" in Path("out/report.html").read_text("utf-8")


def test_a_fast_car_with_long_ticks_cannot_jump_a_wall():
    fast = {"limits.max_speed": 12, "limits.max_accel": 4, "commands.rate": 10}
    for start in (-29.0, -28.7, -28.4):
        vehicle = load_vehicle("racer", fast | NO_STOP)
        simulation = Simulation(vehicle, yard(30, 1), start=(start, 0, 0))
        while not simulation.step(12).touched:
            assert simulation.observation.pose.x < 30


def test_drive_into_a_wall_exits_with_1():
    arguments = "drive", commands(1, 9), "--map", yard(), "--set", "obstacles.stop=false"
    result = json.loads(ackermann(*arguments, "--start", -1, -1, -math.pi / 2, "--json", status=1))
    assert (result["touched"], result["least_clearance"]) == (True, 0)
    assert result["distance"] == pytest.approx(2 - 0.59, abs=0.025)
    assert "Collision: the car touched a wall" in ackermann(*arguments, status=1)


def test_the_obstacle_stop_holds_the_car_back_and_the_summary_says_how_to_lift_it():
    arguments = "drive", commands(2, 5), "--map", yard()
    result = json.loads(ackermann(*arguments, "--json"))
    assert 0.025 < result["least_clearance"] < 0.1
    assert result["held_back"] > 2
    assert "--set obstacles.stop=false" in ackermann(*arguments)
    assert "Obstacle stop" not in ackermann("drive", commands(1, 1), "--map", yard())


def test_the_summary_names_whatever_slowed_the_car():
    narrow = "--set", "lidar.field_of_view=3"
    slowed = json.loads(ackermann("drive", commands(-3, 1), "--map", yard(), *narrow, "--json"))
    assert slowed["slowed"]["creeping, because no lidar sees the way behind"] > 0.9
    assert "Slowed or held: slowed by limits.max_speed (" in ackermann("drive", commands(3, 1))
    assert "Slowed" not in ackermann("drive", commands(1, 1))


def test_a_wall_within_the_minimum_range_of_a_lidar_on_the_nose_still_holds_the_car():
    simulation = Simulation(load_vehicle("default", {"lidar.x": 0.58}), yard())
    assert not any(simulation.step(2).touched for _ in range(400))
    assert 0.025 < simulation.observation.clearance < 0.1


def test_a_second_lidar_guards_the_way_back():
    rear = {"lidar.field_of_view": 3, "lidars.rear.x": -0.05, "lidars.rear.yaw": math.pi}
    simulation = Simulation(load_vehicle("default", rear), yard(), start=(1, 0, math.pi))
    speeds = [simulation.step(-1).sent.speed for _ in range(400)]
    assert min(speeds) == -1
    assert simulation.observation.stopping == "an obstacle is behind"


@pytest.mark.parametrize(("stated", "touches"), [({}, False), ({"tyres.friction": 1.2}, True)])
def test_on_a_smooth_floor_the_racer_stops_unless_its_file_says_more(stated, touches):
    cells = np.zeros((40, 300), np.int8)
    cells[:, -5:] = OCCUPIED
    hall = OccupancyMap(cells, 0.05, Pose(-1, -1))
    floor = TrueCar(patch_size=100, patch_friction=0.6)
    simulation = Simulation(load_vehicle("racer", stated), hall, truth=floor)
    assert any(simulation.step(5).touched for _ in range(350)) == touches


def test_follow_gives_the_least_clearance_and_its_report_has_the_map():
    Path("path.csv").write_text("x,y\n-2,2\n0,2\n2,2\n")
    result = json.loads(ackermann("follow", "path.csv", "--map", yard(), "--json", "--out", "out"))
    assert result["least_clearance"] == pytest.approx(1 - 0.165, abs=0.002)
    page = Path("out/report.html").read_text("utf-8")
    scene = json.loads(re.search(r'application/json">(.*?)</script>', page)[1])["map"]
    assert scene["walls"]["path"].count("M") == 4
    scan = scene["scans"][-1]
    angles = scan["first"] + scan["step"] * np.arange(len(scan["centimetres"]))
    expected = 100 * ranges_in_yard(scan["x"], scan["y"], angles)
    assert scan["centimetres"] == pytest.approx(expected, abs=0.6)


def test_a_path_through_a_wall_is_not_completed():
    Path("path.csv").write_text("x,y\n2,0\n4,0\n6,0\n")
    for stop in ("true", "false"):
        arguments = "follow", "path.csv", "--map", yard(), "--set", f"obstacles.stop={stop}"
        assert not json.loads(ackermann(*arguments, "--json", status=1))["completed"]


def test_a_start_on_a_wall_is_refused():
    assert "try --start 3." in ackermann("demo", "--map", yard(), "--start", 4, 0, 0, status=2)
    assert not Path("runs").exists()


def test_a_run_that_the_feedback_monitor_stops_says_so_and_exits_with_1():
    printed = ackermann("drive", commands(1, 4), "--true", "steering_offset=0.25", status=1)
    assert "the feedback monitor stopped the car" in printed


def test_the_example_laps_its_track(monkeypatch, capsys):
    example = ROOT / "examples" / "lap_track.py"
    assert len(example.read_text("utf-8").splitlines()) < 40
    monkeypatch.setattr("sys.argv", [str(example)])
    runpy.run_path(str(example))
    assert "Lap time" in capsys.readouterr().out
    log = np.genfromtxt("runs/lap/run.csv", delimiter=",", names=True)
    assert log["yaw"][-1] == pytest.approx(math.tau, abs=0.5)
    assert np.hypot(np.diff(log["x"]), np.diff(log["y"])).sum() > 35
