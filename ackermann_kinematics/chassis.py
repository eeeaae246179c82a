"""Forward and inverse kinematics of four kinds of wheeled base, with one interface."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.pose import Twist


class Chassis(Protocol):
    """Converts between the motion of the wheels and the motion of the body.

    Use wheel speeds in rad/s with a velocity, or wheel rotations in rad with a step.
    """

    def forward(self, wheels: Sequence[float]) -> Twist:
        """The motion of the body that these wheel values give."""

    def inverse(self, motion: Twist) -> tuple[float, ...]:
        """The wheel values that give this motion, as far as the base can make it."""


@dataclass(frozen=True)
class Ackermann:
    """A front-steered car. Its wheel values are rear left, rear right, and both steering angles."""

    geometry: Geometry

    def forward(self, wheels: Sequence[float]) -> Twist:
        rear_left, rear_right, left, right = wheels
        speed = self.geometry.wheel_radius * (rear_left + rear_right) / 2
        curvature = self.geometry.curvature(self.geometry.steering_of(left, right))
        return Twist(speed, 0.0, speed * curvature)

    def inverse(self, motion: Twist) -> tuple[float, ...]:
        curvature = motion.turn / motion.forward if motion.forward else 0.0
        steering = self.geometry.steering_for(curvature)
        rear = self.geometry.rear_wheel_speeds(motion.forward, steering)
        return rear + self.geometry.wheel_angles(steering)


class FixedWheels:
    """A base that does not steer. Each row maps (forward, left, turn) to one wheel's travel."""

    def __init__(self, rows: Sequence[Sequence[float]], wheel_radius: float) -> None:
        if not wheel_radius > 0:
            raise AckermannError(f"wheel_radius must be positive, not {wheel_radius}")
        self._to_wheels = np.array(rows, dtype=float) / wheel_radius
        self._to_body = np.linalg.pinv(self._to_wheels)

    def forward(self, wheels: Sequence[float]) -> Twist:
        return Twist(*(self._to_body @ np.asarray(wheels)).tolist())

    def inverse(self, motion: Twist) -> tuple[float, ...]:
        return tuple((self._to_wheels @ np.asarray(motion)).tolist())


def differential(track: float, wheel_radius: float) -> Chassis:
    """A differential drive. Its wheels are left and right."""
    return FixedWheels([(1, 0, -track / 2), (1, 0, track / 2)], wheel_radius)


def mecanum(wheelbase: float, track: float, wheel_radius: float) -> Chassis:
    """A base with four mecanum wheels, whose rollers form an X when seen from above.

    The wheels are front left, front right, rear left and rear right.
    """
    arm = (wheelbase + track) / 2
    return FixedWheels([(1, -1, -arm), (1, 1, arm), (1, 1, -arm), (1, -1, arm)], wheel_radius)


def omni(bearings: Sequence[float], distance: float, wheel_radius: float) -> Chassis:
    """A base with one omni wheel at each bearing. Each drives anticlockwise around the centre."""
    return FixedWheels([(-math.sin(at), math.cos(at), distance) for at in bearings], wheel_radius)
