"""Brisk driving shows the tyres, and nothing else passes for them."""

import math
from dataclasses import replace

import numpy as np
import pytest
from imperfect_cars import true_stiffnesses
from known_drive import check, fitted, holds, mounted
from synthetic import TRUTH, WHEELBASE, G, racing, racing_weave, synthetic_log, weave

from ackermann_kinematics.axles import SteeringLayout
from ackermann_kinematics.calibration.findings import Withheld
from ackermann_kinematics.calibration.slip import BatchSingleTrack
from ackermann_kinematics.calibration.stiffness import TYRES
from ackermann_kinematics.car import Car
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.pose import Twist
from ackermann_kinematics.tyres import Tyres
from ackermann_kinematics.vehicle_model import VehicleModel


def on_tyres(front, rear, **more):
    understeer = (1 / front - 1 / rear) / (G * WHEELBASE)
    return replace(TRUTH, rear_compliance=1 / rear, understeer=understeer, **more)


def brisk(truth):
    return synthetic_log(racing_weave, racing, truth)


def stiffnesses(findings):
    return [findings.values[name].value for name in TYRES]


def has_no_tyres(findings):
    return all(isinstance(findings.values[name], Withheld) for name in TYRES)


@pytest.mark.parametrize("compliances", [(0.3, 0.1), (0.1, 0.3), (0, 0)])
@pytest.mark.parametrize("axle", ["front", "rear", "both"])
def test_the_fit_uses_the_model_that_the_car_drives_by(compliances, axle):
    size = Geometry(wheelbase=0.5, layout=SteeringLayout(axle, rear_ratio=0.6))
    times = np.arange(1000) * 0.01
    speeds, angles = 6 * np.sin(times), 0.2 * np.sin(3.1 * times)
    model, twists = VehicleModel(size, *compliances), [Twist(0, 0, 0)]
    for speed, angle in zip(speeds, angles, strict=True):
        twists.append(model.next_twist(twists[-1], speed, angle, 0.01))
    rolling = speeds * np.tan(angles) / size.effective_wheelbase
    at_once = BatchSingleTrack(speeds, *compliances, 1, size, 0.01).twists(rolling)
    assert np.array(at_once) == pytest.approx(np.transpose(twists)[1:, 1:], abs=1e-9)


@pytest.mark.parametrize("tyres", [(5, 8), (9, 8), (4, 40)])
def test_both_stiffnesses_come_back_and_their_lag_is_not_the_servos(tyres):
    findings = fitted(brisk(on_tyres(*tyres)))
    check(findings)
    assert 1 / np.array(stiffnesses(findings)) == pytest.approx(1 / np.array(tyres), abs=0.006)
    assert all(holds(findings.values[n], true) for n, true in zip(TYRES, tyres, strict=True))
    assert findings.values["delay_plus_lag"].value == pytest.approx(0.1, abs=0.01)
    before, after = findings.comparisons["yaw_rate"].errors
    assert after < before / 5


def test_tyres_that_soften_get_the_stiffness_of_the_brisk_turns():
    truth = on_tyres(5, 8, softening=2)
    log = brisk(truth)
    softened = true_stiffnesses(truth, log)
    assert softened[0] < 0.85 * 5
    assert stiffnesses(fitted(log)) == pytest.approx(softened, rel=0.08)


def test_where_and_how_the_reference_is_mounted_does_not_matter():
    log = mounted(brisk(on_tyres(5, 8)), 0.4 - 0.1j, 0.1)
    assert stiffnesses(fitted(log)) == pytest.approx([5, 8], rel=0.04)


def test_a_reference_behind_the_axle_is_not_sideslip():
    assert has_no_tyres(fitted(mounted(brisk(TRUTH), -0.3, 0.05)))
    at_one_speed = synthetic_log(lambda time: weave(time) / 2, lambda _: 3.5, on_tyres(5, 8))
    assert has_no_tyres(fitted(mounted(at_one_speed, -0.3, 0)))


def test_a_slow_drive_gives_no_tyres():
    findings = fitted(synthetic_log(truth=on_tyres(5, 8)))
    check(findings)
    assert "brisk" in findings.values[TYRES[0]].why


def test_a_gyro_gives_the_understeer_and_the_gain_but_no_tyres():
    truth = on_tyres(5, 8, speed_scale=1.0)
    log = synthetic_log(racing_weave, lambda time: racing(max(0, time - 2)), truth)
    findings = fitted(log, without=["x", "y", "yaw"])
    assert has_no_tyres(findings)
    assert findings.values["steering_gain"].value == pytest.approx(0.85, rel=0.02)
    assert findings.values["understeer"].value == pytest.approx(truth.understeer, rel=0.1)


@pytest.mark.parametrize("in_file", [(5, 8), (12, 3)])
def test_the_tyres_in_the_file_do_not_decide_the_result(in_file):
    findings = fitted(brisk(on_tyres(5, 8)), Car(tyres=Tyres(1, *in_file)))
    check(findings)
    assert stiffnesses(findings) == pytest.approx([5, 8], rel=0.04)


def test_gentle_turns_at_a_high_speed_give_the_gain():
    log = synthetic_log(
        lambda time: weave(time) / (1 + (6 - 5 * math.cos(0.2 * time)) ** 2 / 3),
        lambda time: 6 - 5 * math.cos(0.2 * time),
        on_tyres(20, 25),
        seconds=60,
    )
    assert fitted(log).values["steering_gain"].value == pytest.approx(0.85, rel=0.03)


def test_wheels_that_slip_as_they_pull_do_not_shorten_the_delay():
    log = brisk(on_tyres(5, 8))
    speeds = np.array([racing(time) for time in log["time"]])
    slip = 0.1 * np.gradient(speeds, log["time"]) / G
    findings = fitted(log | {"speed": speeds * (1 + slip) / TRUTH.speed_scale})
    assert findings.values["delay_plus_lag"].value == pytest.approx(0.1, abs=0.01)
