"""The first cars of the campaign in benchmarks/calibration.py."""

import numpy as np
import pytest
from imperfect_cars import outcome


def test_the_official_drive_mends_imperfect_cars():
    cars = [outcome(seed) for seed in range(10)]
    assert np.mean([inside for car in cars for inside in car.inside.values()]) >= 0.9
    assert np.mean([car.has_gain_and_offset for car in cars]) >= 0.8
    ratios = [car.after / car.before for car in cars]
    assert max(ratios) <= 1.1
    assert np.median(ratios) < 0.5


def test_the_official_drive_shows_a_servo_that_is_slow():
    car = outcome(65)  # Its servo makes 0.27 rad/s of the file's 0.5.
    assert car.inside["steering_rate"]
    assert car.after < car.before / 2


@pytest.mark.parametrize(
    "seed", [261, 124, 225], ids=["a slow servo", "a corner at full lock", "the other side"]
)
def test_what_a_drive_hides_does_not_make_the_car_worse(seed):
    car = outcome(seed, official=False)
    assert car.after <= 1.1 * car.before
