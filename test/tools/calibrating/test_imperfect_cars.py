"""The first cars of the campaign in benchmarks/calibration.py."""

import numpy as np
from imperfect_cars import outcome


def test_the_official_drive_mends_imperfect_cars():
    cars = [outcome(seed) for seed in range(10)]
    assert np.mean([inside for car in cars for inside in car.inside.values()]) >= 0.9
    assert np.mean([car.has_gain_and_offset for car in cars]) >= 0.8
    ratios = [car.after / car.before for car in cars]
    assert max(ratios) <= 1.1
    assert np.median(ratios) < 0.5
