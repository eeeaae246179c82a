"""The car on MuJoCo, judged by its true pose and measured joints."""

import math
from dataclasses import asdict

import numpy as np
import pytest
from steady_circles import UNKNOWN_TYRES
from support import fit_circle

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.simulation.embedded import Simulation, simulate
from ackermann_tools.simulation.true_car import TrueCar

PERCENT = "steering.ackermann_percent"


def run(*legs, vehicle="default", changes={}, **truth):
    return simulate(
        load_vehicle(vehicle, changes), Replay.of_segments(legs, 0.02), TrueCar(**truth)
    )


def circle(speed, radius, **options):
    steady = run((8, Command(speed, speed / radius)), **options).between(4, 8)
    return fit_circle(steady["x"], steady["y"])


def odometry_error(log):
    return np.hypot(log["x"] - log["odom_x"], log["y"] - log["odom_y"])


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("speed", [0.5, 1, -0.5])
def test_the_one_metre_circle_from_rest(speed, side):
    x, y, radius = circle(speed, side)
    assert radius == pytest.approx(1, rel=0.005)
    assert math.hypot(x, y - side) < 0.03


def test_without_waiting_for_the_steering_the_circle_is_misplaced():
    x, y, _ = circle(0.5, 1, changes={"steering.tolerance": 2})
    assert math.hypot(x, y - 1) > 0.12


@pytest.mark.parametrize(
    ("vehicle", "size", "speed", "radius"),
    [
        ("racer", (), 1.9, 1.0),
        ("cart", (), 2.2, 3.5),
        ("default", (0.15, 0.1, 0.02), 0.5, 0.3),
        ("default", (3, 1.6, 0.33), 2, 6),
    ],
)
def test_other_cars_drive_their_own_circles(vehicle, size, speed, radius):
    keys = ("geometry.wheelbase", "geometry.rear_track", "geometry.wheel_radius")
    changes = dict(zip(keys, size, strict=False)) | UNKNOWN_TYRES
    assert circle(speed, radius, vehicle=vehicle, changes=changes)[2] == pytest.approx(
        radius, rel=0.01
    )


@pytest.mark.parametrize(("vehicle", "speed", "radius"), [("racer", 3.4, 3.0), ("cart", 4.6, 15.0)])
def test_the_presets_tyres_slip_and_a_twist_still_gives_its_circle(vehicle, speed, radius):
    tyres = load_vehicle(vehicle).tyres
    true_tyres = {key: value for key, value in asdict(tyres).items() if "stiffness" in key}
    legs = (12, Command(speed, speed / radius))
    known, unknown = (
        run(legs, vehicle=vehicle, changes=changes, **true_tyres).between(8, 12)
        for changes in ({}, UNKNOWN_TYRES)
    )
    error, uncorrected = (fit_circle(e["x"], e["y"])[2] / radius - 1 for e in (known, unknown))
    assert abs(error) < 0.03
    assert abs(error) < uncorrected / 3


@pytest.mark.parametrize(
    ("changes", "degrees"),
    [
        ({PERCENT: 100}, (22.22, 18.17)),
        ({PERCENT: 50}, (21.11, 19.08)),
        ({PERCENT: 0}, (20, 20)),
        ({"geometry.front_track": 0.2}, (21.43, 18.74)),
    ],
)
def test_wheel_angles_at_twenty_degrees(changes, degrees):
    log = run((3, Command(0.8, steering=math.radians(20))), changes=changes).between(2.5, 3)
    assert np.degrees(log["left_steering"]) == pytest.approx(degrees[0], abs=0.1)
    assert np.degrees(log["right_steering"]) == pytest.approx(degrees[1], abs=0.1)


def test_a_twist_in_reverse_turns_the_way_that_it_says():
    assert run((4, Command(-1, 0.5))).between(3, 4)["true_yaw_rate"] == pytest.approx(
        0.5, abs=0.005
    )


def test_lock_to_lock_at_a_standstill_neither_sticks_nor_moves_the_car():
    legs = [(0.6, Command(0, steering=side)) for side in [1, -1] * 20]
    log = run(*legs, changes={"steering.max_rate": 4})
    assert (np.diff((log["left_steering"] > 0.605).astype(int)) == 1).sum() == 20
    assert (np.diff((log["right_steering"] < -0.605).astype(int)) == 1).sum() == 20
    assert np.hypot(log["x"], log["y"]).max() < 0.001


@pytest.mark.parametrize(("last", "waits"), [(Command(1, 1), 0.5), (Command(math.nan), 0)])
def test_it_brakes_in_time_and_comes_to_rest_on_its_arc(last, waits):
    log = run((3, Command(1, 1)), (0.02, last)).between(3, 9)
    assert log["time"][log["true_speed"] < 0.99][0] <= 3 + waits + 0.02 + 1e-9
    assert abs(log["true_speed"][-1]) < 1e-3
    assert np.hypot(log["x"], log["y"] - 1) == pytest.approx(1, abs=0.03)


def test_a_calibration_undoes_the_true_cars_faults_for_driving_and_for_odometry():
    truth = {
        "steering_gain": 0.9,
        "steering_offset": 0.02,
        "radius_scale": 1.03,
        "steering_delay": 0.08,
    }
    echo = {"odometry.steering_source": "command", "odometry.use_gyro": False}
    calibration = {
        f"calibration.{key}".replace("radius", "speed"): value for key, value in truth.items()
    }
    legs = (8, Command(0.8, 0.8)), (6, Command(0.8, -0.8))
    raw, calibrated = (
        run(*legs, changes=changes, **truth) for changes in (echo, echo | calibration)
    )
    assert odometry_error(raw).max() > 0.3
    assert odometry_error(calibrated).max() < 0.02
    assert calibrated.between(5, 8)["true_yaw_rate"] == pytest.approx(0.8, abs=0.003)


@pytest.mark.parametrize(("scale", "least", "most"), [(1, 0, 0.05), (-1, 0.3, 1)])
def test_a_gyro_corrects_the_steering_unless_it_is_reversed(scale, least, most):
    faults = {"steering_gain": 0.9, "gyro_bias": 0.03, "gyro_scale": scale, "noise": True}
    echo = {"odometry.steering_source": "command"}
    log = run((1, Command(0)), (6, Command(0.8, 0.8)), changes=echo, **faults)
    assert least < odometry_error(log).max() < most


def test_a_longer_true_wheelbase_widens_the_circle():
    assert circle(0.5, 1.5, wheelbase_scale=1.1)[2] == pytest.approx(1.65, rel=0.01)


def test_noise_is_seeded():
    first, again, other = (run((2, Command(1)), noise=True, seed=seed) for seed in (1, 1, 2))
    assert first.csv() == again.csv() != other.csv()


@pytest.mark.parametrize(
    ("legs", "patch"),
    [
        ([(2, Command(2))], {"patch_x": 0, "patch_size": 4}),
        ([(4, Command(1.5)), (1, Command(0))], {"patch_x": 8, "patch_size": 8}),
        ([(6, Command(1, 1))], {"patch_x": -2, "patch_y": 2, "patch_size": 4}),
    ],
    ids=["moving off", "braking", "cornering"],
)
def test_slip_on_a_patch_is_flagged_within_300_ms(legs, patch):
    log = run(*legs, noise=True, **patch)
    rim_speed = 0.06 * (log["left_wheel_speed"] + log["right_wheel_speed"]) / 2
    steered = rim_speed * np.tan((log["left_steering"] + log["right_steering"]) / 2) / 0.5
    sliding = (abs(rim_speed - log["true_speed"]) > 0.01) | (
        abs(steered - log["true_yaw_rate"]) > 0.04
    )
    began, flagged = log["time"][sliding][0], log["time"][log["slipping"] > 0][0]
    print(f"flagged after {flagged - began:.2f} s")
    assert 0 <= flagged - began <= 0.3


@pytest.mark.parametrize("percent", [pytest.param(100, marks=pytest.mark.long), 70])
def test_no_false_alarm_up_to_the_default_limits(percent):
    dice = np.random.default_rng(percent)
    legs = [
        (3, Command(dice.choice([-2, 0, 2, 2]), steering=dice.uniform(-0.7, 0.7)))
        for _ in range(25)
    ]
    log = run((3, Command(2)), *legs, changes={PERCENT: percent}, noise=True)
    assert log["true_speed"].max() > 1.99
    assert not log["slipping"].any()


def test_without_an_imu_the_rest_works():
    log = run((4, Command(1, 0.5)), changes={"imu.enabled": False})
    assert odometry_error(log).max() < 0.01


def test_steering_on_the_spot_does_not_teach_odometry_a_gyro_bias():
    simulation = Simulation(load_vehicle("default", {"geometry.wheelbase": 0.32}))
    for speed, steering, ticks in (0, 0.3, 5), (0.5, 0.3, 1000):
        for _ in range(ticks):
            simulation.step(speed, steering)
    assert simulation.log["odom_yaw"][-1] == pytest.approx(simulation.log["yaw"][-1], abs=0.003)
