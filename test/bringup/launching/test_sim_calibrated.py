"""A real car's calibrated file in Gazebo, whose car has none of those errors."""

import numpy as np
import pytest
from car_harness import simulated_car
from ros_harness import NO_RENDERING, Bench, after, pose_of, twist

# isort: split
from support import fit_circle

REAL_CAR = (
    "calibration.steering_gain=0.7 calibration.steering_offset=0.04 calibration.slip_gain=0.4"
    " calibration.speed_scale=1.2 calibration.steering_delay=0.15 steering.lag=0.2"
)


@pytest.mark.long
def test_it_drives_a_true_circle_at_the_true_speed():
    with Bench() as bench:
        car = simulated_car(bench, f"{NO_RENDERING} {REAL_CAR}")
        with car.commanded(twist(0.5, 0.5)):
            bench.until(lambda: car.speed == pytest.approx(0.5), "a steady turn")
            car.let_pass(1.0)
            start = car.now
            car.let_pass(3.0)
        truth = after(car.truth, start, start + 3.0)
    x, y, _ = np.array([pose_of(each) for each in truth]).T
    assert fit_circle(x, y)[2] == pytest.approx(1.0, abs=0.02)
    assert np.median([each.twist.twist.linear.x for each in truth]) == pytest.approx(0.5, rel=0.03)
