import math

import pytest
from cars import SMALL
from plant import STEERING, WHEELS

from ackermann_kinematics.odometry.odometry import Odometry


@pytest.mark.parametrize(
    ("gyro_unit", "accel_unit", "words"),
    [(1, 1, ""), (math.degrees(1), 1, "degrees"), (math.degrees(1), 1 / 9.81, "reports g")],
)
def test_an_imu_in_the_wrong_units_is_named_and_not_taken_for_slip(gyro_unit, accel_unit, words):
    odometry, curvature, bias = Odometry(SMALL), 0.5, 0.002
    for tick in range(300):
        time = tick / 50
        speed, accel = min(max(time - 1, 0), 1), float(1 < time <= 2)
        angle = math.atan(0.33 * curvature)
        joints = [(name, angle, math.nan) for name in STEERING]
        odometry.on_joint_states(time, joints + [(name, math.nan, speed / 0.05) for name in WHEELS])
        felt = (each * accel_unit for each in (accel, speed**2 * curvature, 9.81))
        odometry.on_imu(time, (speed * curvature + bias) * gyro_unit, *felt)
        assert not odometry.slipping, time
    assert words in odometry.imu_problem
    assert bool(words) == bool(odometry.imu_problem)
