"""The first cars of the campaign in benchmarks/calibration.py."""

import numpy as np
import pytest
from imperfect_cars import outcome

from ackermann_kinematics.calibration.stiffness import TYRES

LONG = pytest.mark.long


@pytest.mark.parametrize(
    ("count", "realistic"), [(2, True), *(pytest.param(10, it, marks=LONG) for it in (False, True))]
)
def test_the_official_drive_corrects_imperfect_cars(count, realistic):
    cars = [outcome(seed, realistic=realistic) for seed in range(count)]
    assert np.mean([inside for car in cars for inside in car.inside.values()]) >= 0.9
    assert np.mean([car.has_gain_and_offset for car in cars]) >= 0.8
    before, after = np.transpose([car.path_errors() for car in cars])
    assert max(after / before) <= 1.1
    assert np.median(after / before) < 0.5


@LONG
def test_a_brisk_drive_finds_the_tyres_of_imperfect_cars():
    cars = [outcome(seed, "brisk") for seed in range(3)]
    assert all(car.inside[name] for car in cars for name in TYRES)
    before, after = np.sum([car.path_errors() for car in cars], axis=0)
    assert after < before / 2


@LONG
def test_the_official_drive_shows_a_servo_that_is_slow():
    car = outcome(65)  # Its servo makes 0.27 rad/s of the file's 0.5.
    assert car.inside["steering_rate"]
    before, after = car.path_errors()
    assert after < before / 2


@pytest.mark.parametrize("seed", [124, 225], ids=["one speed", "one side"])
def test_a_drive_that_hides_the_gain_gives_only_what_is_right(seed):
    car = outcome(seed, "other")
    assert not car.has_gain_and_offset
    assert car.inside["speed_scale"]
