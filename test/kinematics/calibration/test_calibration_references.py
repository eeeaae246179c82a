"""Any reference will do, wherever it is on the car, and through dropouts."""

import math
from dataclasses import replace

import numpy as np
import pytest
from known_drive import check, fitted, holds, mounted
from synthetic import TRUTH, cruise, synthetic_log, weave

from ackermann_kinematics.calibration.findings import Withheld


def held(values, rows):
    return np.repeat(values[::rows], rows)[: len(values)]


@pytest.mark.parametrize(("lever", "misalignment"), [(0.4, 0), (0.3 - 0.15j, 0.1), (-0.1, 1.57)])
def test_the_reference_may_be_anywhere_on_the_car(lever, misalignment):
    check(fitted(mounted(synthetic_log(), lever, misalignment)))


def test_a_pose_alone_gives_the_steering_but_not_its_delay():
    findings = fitted(mounted(synthetic_log(), 0.4, 0.2), without=["speed"])
    check(findings, {"speed_scale", "steering_delay"})
    assert "late reference" in findings.values["steering_delay"].why


def test_repeated_samples_add_no_delay():
    log = synthetic_log()
    check(fitted(log | {name: held(log[name], 10) for name in ("x", "y", "yaw")}))
    check(fitted(log | {"speed": held(log["speed"], 5)}))


def test_dropouts_frozen_poses_and_jumps():
    log = synthetic_log(seconds=40)
    for name in ("x", "y", "yaw"):
        log[name][300:400] = np.nan
        log[name][700:900] = log[name][700]
    log["x"][1200:] += 0.8
    log["yaw"][1000] += 2
    check(fitted({name: np.delete(values, slice(1500, 1650)) for name, values in log.items()}))


def test_a_gyro_gives_the_steering_despite_its_bias():
    truth = replace(TRUTH, speed_scale=1.0)
    log = synthetic_log(truth=truth)
    log["yaw_rate"] += 0.03
    check(fitted(log, without=["x", "y", "yaw"]), {"speed_scale"}, truth)


def test_a_gyro_that_never_rests_at_one_speed_cannot_show_the_offset():
    truth = replace(TRUTH, speed_scale=1.0)
    log = synthetic_log(speed=lambda _: 1.0, truth=truth)
    log["yaw_rate"] += 0.03
    findings = fitted(log, without=["x", "y", "yaw"])
    check(findings, {"speed_scale", "steering_offset", "steering_delay"}, truth)
    assert "stand still" in findings.values["steering_offset"].why


def test_a_late_gyro_is_timed_against_the_wheels():
    truth = replace(TRUTH, speed_scale=1.0, latency=0.12)
    log = synthetic_log(speed=lambda time: cruise(time) * math.sin(time) ** 2, truth=truth)
    check(fitted(log, without=["x", "y", "yaw"]), {"speed_scale"}, truth)


def test_a_late_wheel_speed_does_not_shorten_the_delay():
    log = synthetic_log()
    check(fitted(log | {"speed": np.interp(log["time"] - 0.1, log["time"], log["speed"])}))


@pytest.mark.parametrize(("ahead", "noise", "rows"), [(0, 0, 10), (0.3, 0.02, 10), (0.1, 0.01, 50)])
def test_positions_alone_give_gain_offset_and_scale(ahead, noise, rows):
    log = synthetic_log(lambda time: weave(0.7 * time), seconds=120, jitter=0)
    log = mounted(log, ahead, 0)
    for name, errors in zip("xy", np.random.default_rng(3).normal(size=(2, 6000)), strict=True):
        log[name] = np.where(np.arange(6000) % rows, np.nan, log[name] + noise * errors)
    values = fitted(log, without=["yaw", "yaw_rate"]).values
    for name, tolerance in (
        ("steering_gain", 0.03),
        ("steering_offset", 0.003),
        ("speed_scale", 0.015),
    ):
        assert values[name].value == pytest.approx(getattr(TRUTH, name), abs=tolerance), name
        assert holds(values[name], getattr(TRUTH, name)), name
    assert isinstance(values["steering_delay"], Withheld)


def test_a_coarse_encoder_keeps_its_repeats():
    log, count = synthetic_log(), 0.1  # 2 mm in each row
    counted = np.diff(np.round(np.cumsum(log["speed"]) / count), prepend=0) * count
    values = fitted(log | {"speed": counted}).values
    assert values["speed_scale"].value == pytest.approx(TRUTH.speed_scale, abs=0.001)
    assert values["reference_latency"].value == pytest.approx(0, abs=0.005)
