"""Ackermann geometry. `steering` is always the angle δ of the equivalent bicycle, left positive."""

import math
from dataclasses import dataclass

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting

_CLEARANCE = 0.95  # Half the wider track may be at most this share of the turning radius.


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
        tangent = math.tan(steering)
        spread = tangent * self.front_track / (2 * self.wheelbase)
        share = percent / 100
        return (
            steering + share * (math.atan2(tangent, 1 - spread) - steering),
            steering + share * (math.atan2(tangent, 1 + spread) - steering),
        )

    def steering_of(self, left: float, right: float) -> float:
        """The δ of two wheel angles, by the mean of their cotangents: exact at 0% and 100%."""
        if left * right <= 0:
            # Toe or noise about straight ahead, where the cotangents would cancel.
            return (left + right) / 2
        tan_left, tan_right = math.tan(left), math.tan(right)
        return math.atan(2 * tan_left * tan_right / (tan_left + tan_right))

    def rear_wheel_speeds(self, speed: float, steering: float) -> tuple[float, float]:
        """v · (1 ∓ κ · rear_track / 2) / r, in rad/s."""
        spread = self.curvature(steering) * self.rear_track / 2
        spin = speed / self.wheel_radius
        return spin * (1 - spread), spin * (1 + spread)

    def front_wheel_speeds(self, speed: float, steering: float) -> tuple[float, float]:
        """How fast the front wheels roll on their own circles, in rad/s."""
        spread = self.curvature(steering) * self.front_track / 2
        spin, tangent = speed / self.wheel_radius, math.tan(steering)
        return spin * math.hypot(1 - spread, tangent), spin * math.hypot(1 + spread, tangent)
