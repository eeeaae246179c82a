"""Ackermann geometry.

`steering` is the angle δ of the equivalent bicycle: that of a wheel in the middle of the steered
axle, or of the front axle if both steer. It is positive when the vehicle turns left.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ackermann_kinematics.axles import Axle, SteeringLayout, Wheel
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.settings import Section, setting

RIGHT_ANGLE = 1.57
"""What stands for 90°, in rad. At exactly 90°, a speed and a steering could not give a turn."""
_CLEARANCE = 0.95  # Half the wider track may be at most this share of the turning radius.


@dataclass(frozen=True)
class Geometry(Section):
    """The car's dimensions. Wheels go front before rear, and left before right."""

    wheelbase: float = setting(0.5, "From the rear axle to the front axle", "m", 0.1, 5)
    front_track: float = setting(
        0.3, "From kingpin to kingpin", "m", 0.05, 3, scales_with="rear_track"
    )
    rear_track: float = setting(0.3, "Between the middles of the rear tyres", "m", 0.05, 3)
    wheel_radius: float = setting(0.06, "From the axle to the ground", "m", 0.01, 1)
    wheel_width: float = setting(0.03, "Across a tyre", "m", 0.002, 0.6, scales_with="wheel_radius")
    layout: SteeringLayout = field(default=SteeringLayout())
    """`Car` takes it from the `steering` section."""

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
    def axles(self) -> tuple[Axle, Axle]:
        return self.layout.axles(self.wheelbase, self.front_track, self.rear_track)

    @cached_property
    def front(self) -> Axle:
        return self.axles[0]

    @cached_property
    def rear(self) -> Axle:
        return self.axles[1]

    @cached_property
    def steered_axles(self) -> tuple[Axle, ...]:
        return tuple(axle for axle in self.axles if axle.steered)

    @cached_property
    def wheels(self) -> tuple[Wheel, ...]:
        return self.front.wheels + self.rear.wheels

    @cached_property
    def steered_wheels(self) -> tuple[Wheel, ...]:
        return tuple(wheel for wheel in self.wheels if wheel.steered)

    @cached_property
    def widest_track(self) -> float:
        return max(self.front.track, self.rear.track)

    @cached_property
    def effective_wheelbase(self) -> float:
        """L of κ = tan δ / L. It is shorter than the wheelbase if both axles steer."""
        return abs(self.steered_axles[0].x)

    @property
    def widest_steering(self) -> float:
        """The steering that puts the turning centre just outside the inner wheels."""
        return self.steering_for(2 * _CLEARANCE / self.widest_track)

    @property
    def steering_reach(self) -> float:
        """The most steering that the wheels can be set for. A single wheel has no bound."""
        return math.inf if self.layout.single_wheel else self.widest_steering

    @property
    def widest_reading(self) -> float:
        """A steering joint that reads more than this is wrong. A single wheel can pass 90°."""
        return math.pi if self.layout.single_wheel else math.pi / 2

    def curvature(self, steering: float) -> float:
        """κ = tan δ / L, in 1/m."""
        if abs(steering) > RIGHT_ANGLE:
            steering = math.copysign(RIGHT_ANGLE, steering)
        return math.tan(steering) / self.effective_wheelbase

    def steering_for(self, curvature: float) -> float:
        return math.atan(curvature * self.effective_wheelbase)

    @cached_property
    def ruling_x(self) -> float:
        """The point whose speed the limits hold for. Its speed is called the ruling speed.

        It is the base frame, unless there is a single steered wheel. Then it is that wheel,
        because near 90° the base frame hardly moves.
        """
        return self.steered_axles[0].x if self.layout.single_wheel else 0.0

    def advance(self, steering: float) -> float:
        """The base frame's speed, as a share of the ruling speed."""
        return math.cos(clamp(steering, RIGHT_ANGLE)) if self.ruling_x else 1.0

    def turn(self, steering: float) -> float:
        """The yaw rate over the ruling speed, in 1/m."""
        curvature = self.curvature(steering)
        return curvature * self.advance(steering) if self.ruling_x else curvature

    def steering_for_turn(self, turn: float) -> float:
        """The inverse of `turn`, as far as there is one."""
        if self.ruling_x:
            return math.asin(clamp(turn * self.effective_wheelbase, 1.0))
        return self.steering_for(turn)

    def axle_angle(self, axle: Axle, steering: float) -> float:
        """That of a wheel in its middle. A rear axle steers to the right in a left turn."""
        ratio = axle.x / self.effective_wheelbase
        return ratio * steering if abs(ratio) == 1 else math.atan(ratio * math.tan(steering))

    def wheel_angles(self, steering: float, percent: float = 100.0) -> tuple[float, ...]:
        """Of the steered wheels: δ + p · (ideal - δ), where ideal = atan(xκ / (1 - yκ))."""
        curvature, share, angles = self.curvature(steering), percent / 100, []
        if percent == 100 and not self.ruling_x:
            return tuple([wheel.angle(curvature) for wheel in self.steered_wheels])
        for axle in self.steered_axles:
            middle = self.axle_angle(axle, steering)
            for wheel in axle.wheels:
                ideal = wheel.angle(curvature) if wheel.y else middle
                angles.append(middle + share * (ideal - middle))
        return tuple(angles)

    def steering_of(self, *angles: float) -> float:
        """The δ of the steered wheels' angles. Those of the first steered axle are enough."""
        first, *others = self.steered_axles
        angle = _middle_angle(angles[:2])
        if not (others and angles[2:]):
            return angle if first.x > 0 else -angle
        gap = math.tan(angle) - math.tan(_middle_angle(angles[2:]))
        return self.steering_for(gap / self.wheelbase)

    def wheel_speeds(
        self, wheels: Iterable[Wheel], speed: float, steering: float
    ) -> tuple[float, ...]:
        """How fast these wheels roll on their own circles, in rad/s."""
        spin, curvature = speed / self.wheel_radius, self.curvature(steering)
        return tuple([spin * wheel.travel(curvature) for wheel in wheels])

    def rear_wheel_speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        return self.wheel_speeds(self.rear.wheels, speed, steering)

    def front_wheel_speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        return self.wheel_speeds(self.front.wheels, speed, steering)


def _middle_angle(angles: Sequence[float]) -> float:
    """Of one axle's wheels, by the mean of their cotangents: exact at 0% and 100%."""
    left, right = angles[0], angles[-1]
    if left == right or left * right <= 0:
        # With toe or noise about straight ahead, the cotangents would cancel.
        return (left + right) / 2
    tan_left, tan_right = math.tan(left), math.tan(right)
    return math.atan(2 * tan_left * tan_right / (tan_left + tan_right))
