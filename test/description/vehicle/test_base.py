"""The section on a driver that the car came with."""

import math

import pytest

from ackermann_description.vehicle.parts import Base
from ackermann_kinematics.errors import SettingError


@pytest.mark.parametrize("speed", [0.8, -0.8, 0])
def test_each_drivers_odometry_gives_the_rear_axles_speed(speed):
    # A frame ahead of the rear axle also moves sideways in a turn, which adds no speed.
    assert Base().speed_of(speed, 0.3 * speed) == speed
    assert Base(odometry_speed="negated", publishes_tf=False).speed_of(-speed, 0) == speed
    limo = speed * math.cos(0.4), abs(speed) * math.sin(0.4)
    assert Base(odometry_speed="magnitude").speed_of(*limo) == pytest.approx(speed)


def test_the_transform_of_a_driver_with_a_negated_speed_is_refused():
    with pytest.raises(SettingError, match="moves the wrong way"):
        Base(odometry_speed="negated")
