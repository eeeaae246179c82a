"""What a drive cannot show is withheld, and a wrong sign or unit is named."""

import math
from dataclasses import replace

import numpy as np
import pytest
from known_drive import STEERING, TOLERANCES, check, fitted, mounted
from synthetic import TRUTH, cruise, synthetic_log, weave


def test_a_straight_gives_the_scale_but_no_steering():
    findings = fitted(synthetic_log(steering=lambda _: 0.0))
    check(findings, STEERING)
    assert "left and right" in findings.values["steering_gain"].why


def test_small_corrections_on_a_straight_give_no_gain():
    check(fitted(synthetic_log(steering=lambda time: 0.01 * math.sin(time))), STEERING)


def test_one_circle_shows_nothing():
    check(fitted(mounted(synthetic_log(steering=lambda _: 0.3), 0.3 + 0.1j, 0)), TOLERANCES)


def test_standing_still_shows_nothing():
    check(fitted(synthetic_log(speed=lambda _: 0.0)), TOLERANCES)
    check(fitted(synthetic_log(speed=lambda _: 0.0), without=["speed"]), TOLERANCES)


def test_one_angle_each_way_cannot_tell_the_gain_from_a_dead_zone():
    log = synthetic_log(
        steering=lambda time: 0.3 if time % 20 < 10 else -0.3,
        speed=lambda time: max(0.0, -math.cos(math.tau * time / 10) + 0.3),
    )
    findings = fitted(log)
    check(findings, STEERING)
    assert "gentle and tight" in findings.values["steering_gain"].why


def test_a_fast_drive_at_one_speed_gives_no_gain():
    log = synthetic_log(lambda time: weave(time) / 4, lambda _: 3.5, replace(TRUTH, understeer=0.1))
    findings = fitted(log)
    check(findings, STEERING)
    assert "at a steady 3.5 m/s" in findings.values["steering_gain"].why


@pytest.mark.parametrize(
    ("column", "factor", "withheld", "fault"),
    [
        ("steering", -1, STEERING, "turns right on a positive steering command"),
        ("speed", -1, TOLERANCES, "wheel speed's sign is reversed"),
        ("yaw", -1, TOLERANCES, "yaw's sign is reversed"),
        ("y", -1, TOLERANCES, "yaw's sign is reversed"),
        ("yaw", 180 / math.pi, TOLERANCES, "degrees"),
        ("steering", 180 / math.pi, STEERING, "not degrees"),
        ("speed", 3.6, TOLERANCES, "m/s"),
    ],
)
def test_a_wrong_sign_or_unit_is_named(column, factor, withheld, fault):
    log = synthetic_log()
    findings = fitted(log | {column: factor * log[column]})
    check(findings, withheld)
    assert fault in findings.faults[0]


def test_a_command_that_is_not_centred_gives_no_gain_without_its_offset():
    log = synthetic_log()
    findings = fitted(log | {"steering": log["steering"] + 0.5})
    check(findings, STEERING)
    assert "at a command of 0.48" in findings.faults[0]


def test_a_regular_weave_does_not_hide_a_reversed_sign_in_the_delay():
    log = synthetic_log(steering=lambda time: 0.3 * math.sin(4 * time))
    assert "reversed" in fitted(log | {"steering": -log["steering"]}).faults[0]


def test_a_command_that_the_car_did_not_follow_gives_nothing():
    log = synthetic_log()
    check(fitted(log | {"steering": 0.3 * np.sin(1.5 * log["time"])}), STEERING)


def test_commands_on_a_late_clock_give_no_delay():
    log = synthetic_log()
    findings = fitted(log | {"steering": np.array([weave(time - 0.5) for time in log["time"]])})
    check(findings, {"steering_delay"})


@pytest.mark.parametrize(
    ("steering", "speed", "effect", "named"),
    [
        (lambda time: 0.25 + weave(time) / 2, cruise, {"dead_zone": 0.04}, "dead zone"),
        (weave, lambda time: min(time, 1.5), {"understeer": 0.05}, "understeer"),
    ],
)
def test_an_effect_that_the_drive_hides_is_named(steering, speed, effect, named):
    findings = fitted(synthetic_log(steering, speed, replace(TRUTH, **effect)))
    check(findings, STEERING)
    assert named in findings.values["steering_offset"].why


def test_positions_in_millimetres_are_named():
    log = synthetic_log()
    findings = fitted(log | {name: 1000 * log[name] for name in "xy"})
    check(findings, TOLERANCES)
    assert "1040 times as far" in findings.faults[0]
