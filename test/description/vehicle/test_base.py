"""The section on a driver that the car came with."""

import math

import pytest

from ackermann_description.vehicle.parts import Base
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import SettingError


@pytest.mark.parametrize("speed", [0.8, -0.8, 0])
def test_each_drivers_odometry_gives_the_rear_axles_speed(speed):
    # A frame ahead of the rear axle also moves sideways in a turn, which adds no speed.
    assert Base().speed_of(speed, 0.3 * speed) == speed
    assert Base(odometry_speed="negated", publishes_tf=False).speed_of(-speed, 0) == speed
    limo = speed * math.cos(0.4), abs(speed) * math.sin(0.4)
    assert Base(odometry_speed="magnitude").speed_of(*limo) == pytest.approx(speed)


@pytest.mark.parametrize(
    ("preset", "driven", "motion", "expected"),
    [
        ("default", "rear", (1, 1, 0.46), {"motor": 1}),
        ("forklift", "front", (-1, 0.5, -0.58), {"motor": -1}),
        # On a circle of 1 m, the wheels are 0.81 and 1.19 m beside its centre, and 0.25 m ahead.
        ("rover", "all", (1, 1, math.atan(0.25)), {"motor": (0.84770 + 1.21598) / 2}),
        ("tugger", "front", (0, 0.5, 1.57), {"centre_wheel": 0.55}),
        ("tugger", "front", (0, 0.5, -1.57), {"centre_wheel": -0.55}),
        ("tugger", "front", (-0.3, 0, 0), {"centre_wheel": -0.3}),
        ("tugger", "rear", (0, 1, 1.57), {"rear_left_wheel": -0.35, "rear_right_wheel": 0.35}),
    ],
)
def test_a_drivers_twist_gives_the_speeds_of_the_wheels(preset, driven, motion, expected):
    speeds = load_vehicle(preset, {"drivetrain.driven": driven}).driven.rim_speeds(*motion)
    assert speeds == pytest.approx({f"{name}_joint": it for name, it in expected.items()}, abs=1e-4)


def test_the_transform_of_a_driver_with_a_negated_speed_is_refused():
    with pytest.raises(SettingError, match="moves the wrong way"):
        Base(odometry_speed="negated")
