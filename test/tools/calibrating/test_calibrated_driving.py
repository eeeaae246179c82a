"""How a simulated car drives once its file is calibrated."""

import math
from pathlib import Path

import numpy as np
import pytest
from support import ackermann, calibrated, fit_circle

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.calibration_drive import calibration_drive
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar

FAULTY = TrueCar(steering_gain=0.9, steering_offset=0.02, steering_delay=0.08, radius_scale=1.03)
LONG = pytest.mark.long


def saved(log):
    Path("log.csv").write_text(log.csv(), "utf-8")
    return "log.csv"


def drive_and_calibrate(truth):
    vehicle = load_vehicle("car.yaml")
    log = simulate(vehicle, calibration_drive(vehicle), truth)
    return calibrated(saved(log), "--vehicle", "car.yaml", "--write")


def circle_errors(truth, side):
    """Of the radius of a 1 m circle, and the worst of odometry round it."""
    vehicle = load_vehicle("car.yaml")
    laps = Replay.of_segments([(3 + math.tau / 0.5, Command(0.5, side * 0.5))], vehicle.tick)
    log = simulate(vehicle, laps, truth)
    steady = log.between(3, math.inf)
    drift = np.hypot(log["x"] - log["odom_x"], log["y"] - log["odom_y"])
    return np.array([abs(fit_circle(steady["x"], steady["y"])[2] - 1), drift.max()])


@pytest.mark.parametrize("source", ["command", pytest.param("sensor", marks=LONG)])
def test_the_loop_closes(source):
    ackermann("new", "car.yaml", "--set", f"odometry.steering_source={source}")
    before = [circle_errors(FAULTY, side) for side in (1, -1)]
    result = drive_and_calibrate(FAULTY)
    found = result["calibration"]
    assert found["steering_gain"] == pytest.approx(0.9, rel=0.02)
    assert found["steering_offset"] == pytest.approx(0.02, abs=0.002)
    assert found["speed_scale"] == pytest.approx(1.03, rel=0.02)
    assert result["delay_plus_lag"] == pytest.approx(0.08 + 0.04, abs=0.02)
    assert found["steering_delay"] == pytest.approx(0.08, abs=0.02)
    after = [circle_errors(FAULTY, side) for side in (1, -1)]
    assert (np.array(after) < np.array(before) / 5).all()

    written = Path("car.yaml").read_bytes()
    calibrated("log.csv", "--vehicle", "car.yaml", "--write")
    assert Path("car.yaml").read_bytes() == written


def test_a_drive_of_a_calibrated_car_gives_the_same_values_again():
    right = {
        "steering_gain": 0.9,
        "steering_offset": 0.02,
        "steering_delay": 0.08,
        "speed_scale": 1.03,
    }
    ackermann(
        "new", "car.yaml", *(f"--set=calibration.{key}={value}" for key, value in right.items())
    )
    found = drive_and_calibrate(FAULTY)["calibration"]
    assert found == pytest.approx(dict.fromkeys(found, 0) | right, abs=0.01)


@LONG
def test_parallel_steering_drives_a_true_circle_once_calibrated():
    ackermann("new", "car.yaml", "--set", "steering.ackermann_percent=0")
    assert circle_errors(TrueCar(), 1)[0] > 0.01
    assert drive_and_calibrate(TrueCar())["calibration"]["slip_gain"] > 0
    assert max(circle_errors(TrueCar(), side)[0] for side in (1, -1)) < 0.01


@pytest.mark.parametrize(
    ("preset", "changes", "room"),
    [
        ("default", {}, (6, 5)),
        pytest.param("racer", {}, (6, 5), marks=LONG),
        ("default", {"limits.max_reverse_speed": 0}, (9, 15)),
    ],
)
def test_the_drive_fits_its_room_and_shows_everything(preset, changes, room):
    vehicle = load_vehicle(preset, changes)
    log = simulate(vehicle, calibration_drive(vehicle), FAULTY)
    tail, nose, side = vehicle.footprint
    corners = np.array([[complex(x, y)] for x in (tail, nose) for y in (side, -side)])
    swept = (
        log["x"] + 1j * log["y"] + corners * np.exp(1j * log["yaw"])
    ) / vehicle.geometry.wheelbase
    assert np.ptp(swept.real) < room[0]
    assert np.ptp(swept.imag) < room[1]
    found = calibrated(saved(log), "--vehicle", preset)["calibration"]
    assert None not in found.values()
    assert found["steering_gain"] == pytest.approx(0.9, rel=0.02)


REAL_CAR = {
    "calibration.steering_gain": 0.7,
    "calibration.steering_offset": 0.04,
    "calibration.steering_asymmetry": 0.1,
    "calibration.steering_dead_zone": 0.03,
    "calibration.steering_delay": 0.15,
    "calibration.slip_gain": 0.4,
    "calibration.speed_scale": 1.1,
    "odometry.radius_mismatch": 0.02,
    "odometry.effective_track": 0.35,
}


@pytest.mark.parametrize("source", ["command", pytest.param("sensor", marks=LONG), "rear_wheels"])
def test_a_real_cars_file_drives_true_in_simulation(source):
    settings = REAL_CAR | {"odometry.steering_source": source}
    ackermann("new", "car.yaml", *(f"--set={key}={value}" for key, value in settings.items()))
    for side in (1, -1):
        assert (circle_errors(TrueCar(), side) < [0.005, 0.04]).all()
    assert circle_errors(TrueCar(keep_calibration=True), 1)[0] > 0.1


@LONG
def test_a_real_cars_file_passes_the_proving_ground():
    ackermann("prove", *(f"--set={key}={value}" for key, value in REAL_CAR.items()))
