"""Whatever limits a file asks for, the car on MuJoCo neither spins nor tips over."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from random_cars import Stint, drive_random_car, drive_stint, random_settings
from support import ackermann

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.grip import Grip
from ackermann_kinematics.motion import Command
from ackermann_tools.simulation import Simulation

FAST_RACER = """
geometry: {wheelbase: 0.3302, rear_track: 0.2413, wheel_radius: 0.0508, wheel_width: 0.0381}
steering: {max_angle: 0.4189, max_rate: 3.2}
limits: {max_speed: 8, max_accel: 5, max_decel: 6, max_lateral_accel: 10, emergency_decel: 8}
tyres: {friction: 1.0489}
body: {mass: 3.3, wheel_mass: 0.11}
"""
SEDAN = """
geometry: {wheelbase: 2.7, rear_track: 1.55, wheel_radius: 0.32}
limits: {max_speed: 30, max_accel: 3, max_decel: 6, max_lateral_accel: 6, emergency_decel: 8}
tyres: {friction: 1}
body: {mass: 1500}
"""
AT_20 = ("--vehicle", "racer", "--set", "limits.max_speed=20", "--set", "limits.max_decel=5.5")


def commands(speed, steering, bend_from, until):
    rows = [f"{t:.1f},{speed},{steering * (t >= bend_from)}" for t in np.arange(0, until, 0.2)]
    Path("commands.csv").write_text("\n".join(["time,speed,steering", *rows]))
    return "commands.csv"


def driven(*arguments):
    ackermann("drive", *arguments, "--out", "out")
    return np.genfromtxt("out/run.csv", delimiter=",", names=True)


@pytest.mark.parametrize(
    ("text", "wheelbase", "speed", "steering", "bend_from", "until"),
    [(FAST_RACER, 0.3302, 8, 0.02, 0, 4), (SEDAN, 2.7, 30, 0.015, 11, 15)],
    ids=["fast racer", "sedan"],
)
def test_the_watchdog_stops_a_fast_car_along_its_arc(
    text, wheelbase, speed, steering, bend_from, until
):
    Path("car.yaml").write_text(text)
    log = driven(commands(speed, steering, bend_from, until), "--vehicle", "car.yaml")
    stop = log[log["time"] >= until]
    length = np.hypot(np.diff(stop["x"]), np.diff(stop["y"])).sum()
    assert stop["true_speed"][0] == pytest.approx(speed, rel=0.01)
    assert np.ptp(stop["yaw"]) == pytest.approx(length * math.tan(steering) / wheelbase, rel=0.03)


def test_a_racer_stops_straight_from_20_metres_a_second():
    log = driven(commands(20, 0, 0, 9), *AT_20)
    assert log["true_speed"].max() == pytest.approx(20, rel=0.01)
    assert abs(log["yaw"]).max() < 0.01


@pytest.mark.parametrize("seed", [1, 24, 57, 82])
def test_a_random_car_stays_in_control(seed):
    """A part of benchmarks/grip.py. The last three tick at 10 Hz, and are tall or steer late."""
    outcome = drive_random_car(seed)
    assert outcome.severity < 1
    assert not outcome.false_alarm


@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.long), 32, 700089, 700162])
def test_a_random_car_with_other_steering_stays_in_control(seed):
    """Two have a slow servo. The last one's single driven wheel slips easily."""
    outcome = drive_random_car(seed, layouts=True)
    assert outcome.severity < 1
    assert not outcome.false_alarm


def test_a_small_car_with_much_grip_and_a_slow_tick_does_not_hop_as_it_starts():
    """Its grip alone would allow a step of 1.7 m/s in one tick."""
    vehicle = Vehicle.from_settings(random_settings(710022, layouts=True))
    start = Stint([(0.3, Command(0, steering=-0.025)), (0.6, Command(2, steering=-0.025))], True)
    assert drive_stint(vehicle, start).tilt < math.radians(1.5)


def test_a_tall_car_would_tip_over_if_its_steering_were_not_slowed(monkeypatch):
    tall = {"body.centre_of_mass_height": 0.4, "geometry.rear_track": 0.2, "tyres.friction": 2}
    quick = {"steering.max_rate": 20, "steering.lag": 0, "steering.tolerance": 2}
    vehicle = load_vehicle("default", tall | quick | {"limits.max_lateral_accel": 100})
    flicks = Stint([(2 / n, Command(2, steering=(-1) ** n)) for n in range(1, 8)], False)
    assert drive_stint(vehicle, flicks).severity < 1
    monkeypatch.setattr(Grip, "steering_rate", lambda *_: math.inf)
    assert drive_stint(vehicle, flicks).tilt > math.radians(45)


@pytest.mark.parametrize("speed", [math.nan, 1000.0])
def test_a_simulation_that_blows_up_is_an_error_and_leaves_no_file(speed):
    """Whether a real spin blows up depends on MuJoCo's version, so the state is set by hand."""
    simulation = Simulation(load_vehicle())
    simulation._car.physics.data.qvel[0] = speed
    with pytest.raises(AckermannError, match="became unstable"):
        simulation.step(1.0)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_keeps_its_limits_and_brakes_fully_in_its_hardest_turn(preset):
    vehicle = load_vehicle(preset)
    assert vehicle.undercut_limits() == []
    on_a_good_floor = vehicle.changed({"tyres.friction": vehicle.tyres.simulated_friction})
    assert on_a_good_floor.least_traction > vehicle.limits.max_decel


@pytest.mark.parametrize(
    "verb", ["demo", "drive commands.csv", "follow path.csv", "prove straight watchdog-stop"]
)
def test_each_verb_names_an_undercut_limit_once_and_needs_no_heartbeat(verb):
    commands(1, 0, 0, 2)
    Path("path.csv").write_text("x,y\n0,0\n1,0\n2,0\n")
    changes = ("--set", "limits.max_decel=9", "--set", "commands.heartbeat=0.5")
    printed = ackermann(*verb.split(), *changes, "--json")
    warning, result = printed.split("\n", 1)
    assert "limits.max_decel is 9 m/s², but this car's grip allows only 2.51, or more" in warning
    result = json.loads(result)
    assert result.get("passed") or result["distance"] > 1
