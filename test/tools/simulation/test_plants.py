"""A user's own physics, with our supervisor, sensors, maps and reports."""

import json
import math
import shutil
from pathlib import Path

import pytest
from example_plant import SingleTrack
from steady_circles import UNKNOWN_TYRES
from support import ROOT, ackermann

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import wrapped
from ackermann_tools.simulation import Simulation, TrueCar

EXAMPLE = ROOT / "examples" / "single_track.py"


class Bicycle:
    """It turns a tenth less than it is told. As other simulators do, it wraps its yaw."""

    def __init__(self, vehicle, start):
        self.wheelbase, self.pose = vehicle.geometry.wheelbase, start

    def step(self, speed, steering, duration):
        turn = speed * math.tan(0.9 * steering) / self.wheelbase
        x, y, yaw = self.pose = self.pose.advanced(speed * duration, 0, turn * duration)
        return [x, y, wrapped(yaw)], [speed, 0, turn], 0.9 * steering


def circle(plant, speed=1.0, changes={}, **options):
    simulation = Simulation(load_vehicle("racer", UNKNOWN_TYRES | changes), plant=plant, **options)
    for _ in range(600):
        simulation.step(speed, steering=math.atan(0.33 / 1.5))
    return simulation


def radius(simulation):
    return simulation.log["true_speed"][-1] / simulation.log["true_yaw_rate"][-1]


@pytest.mark.parametrize("speed", [1.0, 2.0])
def test_the_example_understeers_by_the_single_track_formula(speed):
    understeer = (1 / 5 - 1 / 6) / 9.81
    expected = 1.5 * (1 + understeer * speed**2 / 0.33)
    assert radius(circle(SingleTrack, speed)) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("driven", ["rear", "front"])
def test_the_sensors_follow_the_plant_through_whole_turns(driven):
    seen = circle(Bicycle, changes={"drivetrain.driven": driven}, start=(1, 2, 3)).observation
    assert seen.pose.yaw > 3 + math.tau
    assert seen.odometry == pytest.approx(seen.pose, abs=0.02)


def test_the_files_calibration_applies():
    calibrated = circle(Bicycle, changes={"calibration.steering_gain": 0.9})
    assert radius(calibrated) == pytest.approx(1.5)


def test_the_obstacle_stop_guards_a_plant_in_a_map():
    simulation = Simulation(load_vehicle("racer"), ROOT / "examples" / "track.yaml", plant=Bicycle)
    for _ in range(500):
        seen = simulation.step(3.0)
    assert (seen.speed, seen.touched) == (0, False)
    assert "an obstacle is ahead" in seen.stopping


def test_each_verb_that_simulates_takes_a_plant():
    shutil.copy(EXAMPLE, "my_physics.py")
    Path("path.csv").write_text("x,y\n0,0\n1,0\n2,0\n")
    Path("commands.csv").write_text("time,speed,steering\n0,1,0\n")
    plant = "--plant", "my_physics:SingleTrack", "--json"
    for verb in (
        ["demo"],
        ["drive", "commands.csv"],
        ["follow", "path.csv"],
        ["prove", "straight"],
    ):
        folder = json.loads(ackermann(*verb, *plant))["out"]
        assert "SingleTrack" in Path(folder, "report.html").read_text("utf-8")
        refusal = ackermann(*verb, *plant, "--true", "radius_scale=1.1", status=2)
        assert "the plant decides how its car moves" in refusal


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (None, "must return"),
        (((0, 0), (0, 0, 0), 0), "must return"),
        (((0, 0, 0), (math.nan, 0, 0), 0), "not finite"),
    ],
)
def test_a_wrong_result_is_named(result, words):
    broken = type("Broken", (Bicycle,), {"step": lambda *_: result})
    with pytest.raises(AckermannError, match=words):
        circle(broken)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"plant": math.sin}, "must be a class"),
        ({"plant": Bicycle, "view": True}, "only MuJoCo has a viewer"),
        ({"plant": Bicycle, "truth": TrueCar(noise=True, lag_scale=2)}, "^lag_scale=2"),
    ],
)
def test_what_a_plant_cannot_do_is_refused(options, words):
    with pytest.raises(AckermannError, match=words):
        Simulation(load_vehicle(), **options)
