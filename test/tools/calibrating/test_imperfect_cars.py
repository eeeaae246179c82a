"""The first cars of the campaign in benchmarks/calibration.py."""

import numpy as np
import pytest
from imperfect_cars import outcome

from ackermann_kinematics.calibration.stiffness import TYRES


def test_the_official_drive_mends_imperfect_cars():
    cars = [outcome(seed) for seed in range(10)]
    assert np.mean([inside for car in cars for inside in car.inside.values()]) >= 0.9
    assert np.mean([car.has_gain_and_offset for car in cars]) >= 0.8
    ratios = [car.after / car.before for car in cars]
    assert max(ratios) <= 1.1
    assert np.median(ratios) < 0.5


def test_a_brisk_drive_finds_the_tyres_of_imperfect_cars():
    cars = [outcome(seed, "brisk") for seed in range(3)]
    assert all(car.inside[name] for car in cars for name in TYRES)
    assert sum(car.after for car in cars) < sum(car.before for car in cars) / 2


def test_the_official_drive_shows_a_servo_that_is_slow():
    car = outcome(65)  # Its servo makes 0.27 rad/s of the file's 0.5.
    assert car.inside["steering_rate"]
    assert car.after < car.before / 2


@pytest.mark.parametrize("seed", [124, 225], ids=["one speed", "one side"])
def test_a_drive_that_hides_the_gain_gives_only_what_is_right(seed):
    car = outcome(seed, "other")
    assert not car.has_gain_and_offset
    assert car.inside["speed_scale"]
