"""The rear wheels' mismatch and track, and odometry's noise."""

import math
from dataclasses import replace

import numpy as np
import pytest
from known_drive import fitted
from synthetic import TRACK, TRUTH, WHEELBASE, cruise, synthetic_log, weave

from ackermann_kinematics.calibration.findings import Estimate
from ackermann_kinematics.car import Car
from ackermann_kinematics.odometry.settings import OdometryModel


def with_wheels(log, mismatch, track):
    speed = np.array([cruise(time) for time in log["time"]]) / TRUTH.speed_scale
    spread = log["yaw_rate"] * track / 2 / TRUTH.speed_scale
    left, right = (speed - spread) / (1 - mismatch / 2), (speed + spread) / (1 + mismatch / 2)
    return log | {"speed": (left + right) / 2, "wheel_difference": right - left}


def test_mismatch_and_effective_track():
    values = fitted(with_wheels(synthetic_log(), 0.02, 0.33)).values
    assert values["radius_mismatch"].value == pytest.approx(0.02, abs=0.001)
    assert values["effective_track"].value == pytest.approx(0.33, rel=0.01)


def test_wheels_that_follow_the_command_give_no_track():
    log = synthetic_log()
    commanded = TRACK * log["speed"] * np.tan(log["steering"]) / WHEELBASE
    assert (
        "once more" in fitted(log | {"wheel_difference": commanded}).values["effective_track"].why
    )


def test_swapped_wheels_are_named_and_a_solid_axle_has_no_track():
    assert "swapped" in fitted(with_wheels(synthetic_log(), 0, -TRACK)).faults[0]
    assert "solid" in fitted(with_wheels(synthetic_log(), 0, 0)).values["effective_track"].why


@pytest.mark.parametrize("source", ["sensor", "command"])
def test_odometry_noise_is_told_from_the_jitter_of_the_reference(source):
    truth = replace(TRUTH, steering_gain=1.0, steering_offset=0.0, steering_delay=0.0)
    log = synthetic_log(speed=lambda _: 1.0, truth=truth, seconds=120)
    per_row = np.random.default_rng(1).normal(size=(2, len(log["time"]))) / math.sqrt(1 / 50)
    log["speed"] += 0.01 * per_row[0] / truth.speed_scale
    angle = np.array([weave(time - truth.steering_lag - 0.01) for time in log["time"]])
    log["measured_steering"] = angle + 0.006 * per_row[1]
    if source == "command":
        log["steering"] += 0.006 * per_row[1]
    values = fitted(log, Car(odometry=OdometryModel(source))).values
    assert values["wheel_noise"].value == pytest.approx(0.01, rel=0.25)
    # The wheels' noise turns into heading too, by 0.01 × a typical tangent of 0.25.
    assert values["steering_noise"].value == pytest.approx(0.0065, rel=0.25)


def test_jitter_alone_is_not_odometry_noise():
    log = synthetic_log()
    log["x"] += np.random.default_rng(2).normal(0, 0.01, len(log["x"]))
    assert not isinstance(fitted(log).values["wheel_noise"], Estimate)
