"""Cars for the tests of the maths."""

from dataclasses import replace

from ackermann_kinematics.car import Car
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.lidar import Lidar
from ackermann_kinematics.limits import Limits, Steering
from ackermann_kinematics.tyres import Tyres

PLAIN = Car(tyres=Tyres(friction=1.2), lidar=Lidar(enabled=False))
"""The default car without a lidar, on a floor that grips for all its limits."""
SMALL = replace(
    PLAIN,
    geometry=Geometry(wheelbase=0.33, front_track=0.24, rear_track=0.24, wheel_radius=0.05),
    steering=Steering(max_angle=0.5, max_rate=5),
    limits=Limits(3, 3, 2, 2, 5),
)
"""A 1:10 car whose limits, but for its steering angle, are out of the way."""


def changed(car, **sections):
    """As in `changed(car, limits={"max_speed": 1})`."""
    return replace(
        car, **{name: replace(getattr(car, name), **new) for name, new in sections.items()}
    )
