"""Ackermann geometry. `steering` is always the angle δ of the equivalent bicycle, left positive."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting

_CLEARANCE = 0.95  # Half the wider track may be at most this share of the turning radius.


class Wheel(NamedTuple):
    """A wheel's place, in m from the base frame. It is steered unless it is abreast of that."""

    x: float
    y: float

    @property
    def steered(self) -> bool:
        return bool(self.x)

    def angle(self, curvature: float) -> float:
        """The one at which its axle points at the turning centre."""
        return math.atan2(self.x * curvature, 1 - self.y * curvature) if self.steered else 0.0

    def travel(self, curvature: float) -> float:
        """How far it rolls for each metre of the base frame."""
        along = 1 - self.y * curvature
        return math.hypot(along, self.x * curvature) if self.steered else along


@dataclass(frozen=True)
class Geometry(Section):
    """The car's dimensions. Pairs are returned as (left, right)."""

    wheelbase: float = setting(0.5, "From the rear axle to the front axle", "m", 0.1, 5)
    front_track: float = setting(
        0.3, "From kingpin to kingpin", "m", 0.05, 3, scales_with="rear_track"
    )
    rear_track: float = setting(0.3, "Between the middles of the rear tyres", "m", 0.05, 3)
    wheel_radius: float = setting(0.06, "From the axle to the ground", "m", 0.01, 1)
    wheel_width: float = setting(0.03, "Across a tyre", "m", 0.002, 0.6, scales_with="wheel_radius")

    def __post_init__(self) -> None:
        super().__post_init__()
        if 2 * self.wheel_radius >= self.wheelbase:
            raise SettingError(
                "wheel_radius",
                f"wheels of {self.wheel_radius:g} m overlap on a wheelbase of {self.wheelbase:g} m;"
                " give the radius, not the diameter, in metres",
            )
        if self.wheel_width >= min(self.front_track, self.rear_track):
            raise SettingError("wheel_width", "must be less than both tracks, or the tyres overlap")

    @cached_property
    def front_wheels(self) -> tuple[Wheel, Wheel]:
        half = self.front_track / 2
        return Wheel(self.wheelbase, half), Wheel(self.wheelbase, -half)

    @cached_property
    def rear_wheels(self) -> tuple[Wheel, Wheel]:
        return Wheel(0.0, self.rear_track / 2), Wheel(0.0, -self.rear_track / 2)

    @property
    def widest_steering(self) -> float:
        """The steering that puts the turning centre just outside the inner wheels."""
        return self.steering_for(2 * _CLEARANCE / max(self.front_track, self.rear_track))

    def curvature(self, steering: float) -> float:
        """κ = tan δ / L, in 1/m."""
        return math.tan(steering) / self.wheelbase

    def steering_for(self, curvature: float) -> float:
        return math.atan(curvature * self.wheelbase)

    def wheel_angles(self, steering: float, percent: float = 100.0) -> tuple[float, float]:
        """δ + p · (ideal - δ), where ideal = atan(Lκ / (1 ∓ κ · front_track / 2))."""
        curvature, share, (left, right) = self.curvature(steering), percent / 100, self.front_wheels
        return (
            steering + share * (left.angle(curvature) - steering),
            steering + share * (right.angle(curvature) - steering),
        )

    def steering_of(self, left: float, right: float) -> float:
        """The δ of two wheel angles, by the mean of their cotangents: exact at 0% and 100%."""
        if left * right <= 0:
            # Toe or noise about straight ahead, where the cotangents would cancel.
            return (left + right) / 2
        tan_left, tan_right = math.tan(left), math.tan(right)
        return math.atan(2 * tan_left * tan_right / (tan_left + tan_right))

    def wheel_speeds(
        self, wheels: Iterable[Wheel], speed: float, steering: float
    ) -> tuple[float, ...]:
        """How fast these wheels roll on their own circles, in rad/s."""
        spin, curvature = speed / self.wheel_radius, self.curvature(steering)
        return tuple(spin * wheel.travel(curvature) for wheel in wheels)

    def rear_wheel_speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        """v · (1 ∓ κ · rear_track / 2) / r."""
        return self.wheel_speeds(self.rear_wheels, speed, steering)

    def front_wheel_speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        return self.wheel_speeds(self.front_wheels, speed, steering)
