"""The wheels that drive and brake, and how fast each turns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ackermann_kinematics.axles import Axle, Wheel
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.joints import Joints


@dataclass(frozen=True)
class DrivenWheels:
    """`which` is rear, front or all. Wheels go in the order of `axles`, and left before right."""

    geometry: Geometry
    names: Joints
    which: str

    @cached_property
    def axles(self) -> tuple[Axle, ...]:
        """The driven axles. The main one is first: one that does not steer, or else the rear."""
        size = self.geometry
        driven = (axle for axle in (size.rear, size.front) if self.which in (axle.name, "all"))
        return tuple(sorted(driven, key=lambda axle: axle.steered))

    @cached_property
    def wheels(self) -> dict[str, Wheel]:
        """The driven wheels, by the names of their joints."""
        return {self.names.rolling_of(it): it for axle in self.axles for it in axle.wheels}

    @cached_property
    def joints(self) -> tuple[str, ...]:
        return tuple(self.wheels)

    @cached_property
    def main_joints(self) -> tuple[str, ...]:
        """The joints of the main axle, which odometry reads."""
        return self.joints[: len(self.axles[0].wheels)]

    def speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        """The speed of each driven wheel in rad/s, when the base frame moves at `speed`."""
        return self.geometry.wheel_speeds(self.wheels.values(), speed, steering)

    def rim_ratio(self, steering: float, joint: str) -> float:
        """The rim speed of this joint's wheel, for each m/s of the base frame.

        As through differentials, the motor turns at the mean of all driven wheels.
        """
        curvature = self.geometry.curvature(steering)
        if joint != self.names.motor:
            return self.wheels[joint].travel(curvature)
        return sum(wheel.travel(curvature) for wheel in self.wheels.values()) / len(self.wheels)

    def base_speed(self, rim_speeds: Mapping[str, float], steering: float) -> float:
        """The base frame's speed from that of any driven wheels, or its travel from theirs.

        A wheel that turns backwards, inside the turning centre, counts for as much as the others.
        """
        curvature, rolled, ratios = self.geometry.curvature(steering), 0.0, 0.0
        for joint, rim_speed in rim_speeds.items():
            wheel = self.wheels.get(joint)
            ratio = wheel.travel(curvature) if wheel else self.rim_ratio(steering, joint)
            rolled, ratios = rolled + (rim_speed if ratio >= 0 else -rim_speed), ratios + abs(ratio)
        return rolled / ratios

    def rim_speeds(self, speed: float, yaw_rate: float, steering: float) -> dict[str, float]:
        """What the encoders would show for this motion of the base frame, in m/s, by joint.

        The motor's is enough, unless the base frame can stay in place while the wheels turn.
        """
        if not self.geometry.ruling_x:
            return {self.names.motor: speed * self.rim_ratio(steering, self.names.motor)}
        curvature, speeds = self.geometry.curvature(steering), {}
        for joint, wheel in self.wheels.items():
            along, across = speed - wheel.y * yaw_rate, wheel.x * yaw_rate
            way = along + across * wheel.x * curvature
            speeds[joint] = math.copysign(math.hypot(along, across), way)
        return speeds

    def as_fixed_pair(self, spins: Sequence[float], steering: float) -> tuple[float, float]:
        """Convert the main axle's wheel speeds to those of a pair at the base frame."""
        size, main = self.geometry, self.axles[0]
        if not main.steered:
            return spins[0], spins[1]
        curvature = size.curvature(steering)
        half_track = (size.rear.track or size.front.track) / 2
        return (
            spins[0] * (1 - half_track * curvature) / main.wheels[0].travel(curvature),
            spins[-1] * (1 + half_track * curvature) / main.wheels[-1].travel(curvature),
        )
