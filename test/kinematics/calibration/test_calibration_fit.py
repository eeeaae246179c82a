"""The truth comes back, within its intervals."""

import math
from dataclasses import replace

import numpy as np
import pytest
from known_drive import TOLERANCES, check, fitted, mounted
from synthetic import TRUTH, synthetic_log


@pytest.mark.parametrize(
    "truth",
    [
        TRUTH,
        replace(TRUTH, slip_gain=0.4, steering_offset=-0.04),
        replace(TRUTH, steering_delay=0.6, speed_scale=0.9),
    ],
)
def test_the_truth_comes_back_and_predicts_held_out_data(truth):
    findings = fitted(synthetic_log(truth=truth))
    check(findings, truth=truth)
    assert findings.values["delay_plus_lag"].value == pytest.approx(
        truth.steering_delay + truth.steering_lag, abs=0.005
    )
    for comparison in findings.comparisons.values():
        before, after = comparison.errors
        assert after < before / 5


@pytest.mark.long
def test_intervals_hold_the_truth():
    found = [fitted(synthetic_log(seed=seed)).values for seed in range(8)]
    inside = [
        values[name].low <= getattr(TRUTH, name) <= values[name].high
        for values in found
        for name in TOLERANCES
    ]
    assert np.mean(inside) >= 0.9
    assert max(values["steering_gain"].margin for values in found) < 0.02


def test_reversing():
    check(fitted(mounted(synthetic_log(speed=lambda time: math.sin(0.4 * time)), 0.3, 0)))


def test_a_command_from_minus_one_to_one():
    log = synthetic_log()
    findings = fitted(log | {"steering": log["steering"] / 0.45})
    check(findings, truth=replace(TRUTH, steering_gain=0.45 * TRUTH.steering_gain))
