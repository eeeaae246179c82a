"""Play, understeer, end stops and the like are measured, and spoil nothing."""

import math
from dataclasses import replace

import pytest
from known_drive import STEERING, TOLERANCES, check, fitted, holds
from synthetic import TRUTH, synthetic_log, weave

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.car import Car


def test_understeer_does_not_pass_for_a_low_gain():
    findings = fitted(
        synthetic_log(
            speed=lambda time: 2 + 1.6 * math.sin(0.3 * time), truth=replace(TRUTH, understeer=0.1)
        )
    )
    check(findings)
    assert findings.values["understeer"].value == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize(
    ("effect", "size", "name"),
    [
        ("latency", 0.15, "reference_latency"),
        ("play", 0.02, "play"),
        ("dead_zone", 0.04, "steering_dead_zone"),
        ("steering_asymmetry", -0.12, "steering_asymmetry"),
        ("steering_lag", 0.2, "steering_lag"),
        ("servo_rate", 0.35, "steering_rate"),
    ],
)
def test_an_effect_is_measured_and_spoils_nothing(effect, size, name):
    findings = fitted(synthetic_log(truth=replace(TRUTH, **{effect: size}), seconds=60))
    check(findings)
    assert findings.values[name].value == pytest.approx(size, rel=0.1)
    assert holds(findings.values[name], size)
    assert all(holds(findings.values[each], getattr(TRUTH, each)) for each in TOLERANCES)


def test_a_clean_car_is_given_no_effects():
    values = fitted(synthetic_log()).values
    assert not values.keys() & {"play", "understeer", "steering_rate"}
    kept = [values[f"steering_{name}"].value for name in ("asymmetry", "dead_zone", "lag")]
    assert kept == [0, 0, 0.04]


def test_a_dead_zone_that_is_gone_is_taken_out_of_the_file():
    car = Car(calibration=Calibration(steering_dead_zone=0.03))
    assert fitted(synthetic_log(), car).values["steering_dead_zone"].value < 0.002


def obeying(steering):
    """The log of a car that is told to weave, and steers like this."""
    return synthetic_log(steering) | {"steering": synthetic_log()["steering"]}


@pytest.mark.parametrize(("right", "left"), [(-1, 0.2), (-0.3, 0.3)])
def test_an_end_stop_is_named_and_does_not_pass_for_a_low_gain(right, left):
    findings = fitted(obeying(lambda time: min(max(weave(time), right), left)))
    check(findings)
    assert f"To the left, the wheels follow commands only up to {left}." in findings.notes[0]


def test_a_linkage_that_slips_does_not_fit_the_model():
    findings = fitted(obeying(lambda time: weave(time) + 0.04 * (time > 15)))
    check(findings, STEERING)
    assert "does not fit" in findings.values["steering_gain"].why
