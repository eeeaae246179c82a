"""Ackermann geometry: the angle and the speed of each wheel for a motion of the car.

`steering` is the angle δ of the bicycle model, in rad. It is the angle of an imaginary wheel in the
middle of the steered axle, or of the front axle if both steer. It is positive when the vehicle
turns left.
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
"""The angle used for 90°, in rad. At exactly 90°, speed and steering give no yaw rate."""
_CLEARANCE = 0.95  # Half the wider track may be at most this fraction of the turning radius.


@dataclass(frozen=True)
class Geometry(Section):
    """The car's dimensions. Wheels are listed front before rear, and left before right."""

    wheelbase: float = setting(0.5, "Distance from the rear axle to the front axle", "m", 0.1, 5)
    front_track: float = setting(
        0.3, "Distance between the front kingpins", "m", 0.05, 3, scales_with="rear_track"
    )
    rear_track: float = setting(0.3, "Distance between the middles of the rear tyres", "m", 0.05, 3)
    wheel_radius: float = setting(0.06, "Distance from the axle to the ground", "m", 0.01, 1)
    wheel_width: float = setting(
        0.03, "Width of a tyre", "m", 0.002, 0.6, scales_with="wheel_radius"
    )
    layout: SteeringLayout = field(default=SteeringLayout())
    """Which wheels steer. `Car` copies it from the `steering` section."""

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
        """The L in κ = tan δ / L, in m. It is shorter than the wheelbase if both axles steer."""
        return abs(self.steered_axles[0].x)

    @property
    def widest_steering(self) -> float:
        """The steering angle that puts the turning centre just outside the inner wheels."""
        return self.steering_for(2 * _CLEARANCE / self.widest_track)

    @property
    def steering_reach(self) -> float:
        """The maximum steering angle that the layout allows. A single wheel has no limit."""
        return math.inf if self.layout.single_wheel else self.widest_steering

    @property
    def widest_reading(self) -> float:
        """The largest plausible reading of a steering joint. A single wheel can pass 90°."""
        return math.pi if self.layout.single_wheel else math.pi / 2

    def curvature(self, steering: float) -> float:
        """The curvature κ = tan δ / L of the base frame's path, in 1/m."""
        if abs(steering) > RIGHT_ANGLE:
            steering = math.copysign(RIGHT_ANGLE, steering)
        return math.tan(steering) / self.effective_wheelbase

    def steering_for(self, curvature: float) -> float:
        """The steering angle δ = atan(L κ) that gives this curvature."""
        return math.atan(curvature * self.effective_wheelbase)

    @cached_property
    def ruling_x(self) -> float:
        """The x of the point to which the limits apply. Its speed is called the ruling speed.

        That point is normally the base frame. With a single steered wheel it is that wheel, because
        near 90° the base frame hardly moves.
        """
        return self.steered_axles[0].x if self.layout.single_wheel else 0.0

    def advance(self, steering: float) -> float:
        """The base frame's speed, as a fraction of the ruling speed."""
        return math.cos(clamp(steering, RIGHT_ANGLE)) if self.ruling_x else 1.0

    def turn(self, steering: float) -> float:
        """The yaw rate divided by the ruling speed, in 1/m."""
        curvature = self.curvature(steering)
        return curvature * self.advance(steering) if self.ruling_x else curvature

    def steering_for_turn(self, turn: float) -> float:
        """The inverse of `turn`. For a turn that is too tight, it gives the nearest angle."""
        if self.ruling_x:
            return math.asin(clamp(turn * self.effective_wheelbase, 1.0))
        return self.steering_for(turn)

    def axle_angle(self, axle: Axle, steering: float) -> float:
        """The angle of a wheel in the middle of this axle.

        A rear axle steers right to turn left.
        """
        ratio = axle.x / self.effective_wheelbase
        return ratio * steering if abs(ratio) == 1 else math.atan(ratio * math.tan(steering))

    def wheel_angles(self, steering: float, percent: float = 100.0) -> tuple[float, ...]:
        """The angle of each steered wheel, in rad, at the Ackermann percentage p.

        It is δ + p · (ideal - δ). For a wheel at (x, y), the ideal angle is atan(xκ / (1 - yκ)).
        """
        curvature, fraction, angles = self.curvature(steering), percent / 100, []
        if percent == 100 and not self.ruling_x:
            return tuple([wheel.angle(curvature) for wheel in self.steered_wheels])
        for axle in self.steered_axles:
            middle = self.axle_angle(axle, steering)
            for wheel in axle.wheels:
                ideal = wheel.angle(curvature) if wheel.y else middle
                angles.append(middle + fraction * (ideal - middle))
        return tuple(angles)

    def steering_of(self, *angles: float) -> float:
        """The steering angle δ for these wheel angles. Those of the first steered axle suffice."""
        first, *others = self.steered_axles
        angle = _middle_angle(angles[:2])
        if not (others and angles[2:]):
            return angle if first.x > 0 else -angle
        gap = math.tan(angle) - math.tan(_middle_angle(angles[2:]))
        return self.steering_for(gap / self.wheelbase)

    def wheel_speeds(
        self, wheels: Iterable[Wheel], speed: float, steering: float
    ) -> tuple[float, ...]:
        """The speed at which each of these wheels rolls on its own circle, in rad/s."""
        spin, curvature = speed / self.wheel_radius, self.curvature(steering)
        return tuple([spin * wheel.travel(curvature) for wheel in wheels])

    def rear_wheel_speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        return self.wheel_speeds(self.rear.wheels, speed, steering)

    def front_wheel_speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        return self.wheel_speeds(self.front.wheels, speed, steering)


def _middle_angle(angles: Sequence[float]) -> float:
    """The angle of a wheel in the middle of an axle, from the angles of the axle's wheels.

    It uses the mean of their cotangents, which is exact at 0% and at 100% Ackermann.
    """
    left, right = angles[0], angles[-1]
    if left == right or left * right <= 0:
        # With toe or noise about straight ahead, the cotangents would cancel.
        return (left + right) / 2
    tan_left, tan_right = math.tan(left), math.tan(right)
    return math.atan(2 * tan_left * tan_right / (tan_left + tan_right))
