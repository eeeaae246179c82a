"""The wheels that drive and brake, and how fast each turns."""

from dataclasses import dataclass
from functools import cached_property

from ackermann_kinematics.geometry import Geometry, Wheel
from ackermann_kinematics.joints import Joints


@dataclass(frozen=True)
class DrivenWheels:
    """`axles` is rear, front or all. Wheels go left before right, and rear before front."""

    geometry: Geometry
    names: Joints
    axles: str

    @cached_property
    def wheels(self) -> dict[str, Wheel]:
        """By the names of their joints."""
        rear = dict(zip(self.names.rear_wheels, self.geometry.rear_wheels, strict=True))
        front = dict(zip(self.names.front_wheels, self.geometry.front_wheels, strict=True))
        return {"rear": rear, "front": front, "all": rear | front}[self.axles]

    @cached_property
    def joints(self) -> tuple[str, ...]:
        return tuple(self.wheels)

    @cached_property
    def main_pair(self) -> tuple[str, ...]:
        """The two that the steering controller drives, and that odometry goes by."""
        return self.joints[:2]

    @cached_property
    def main_track(self) -> float:
        left, right = (self.wheels[name] for name in self.main_pair)
        return left.y - right.y

    def speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        """Of each, in rad/s, when the base frame moves at `speed`."""
        return self.geometry.wheel_speeds(self.wheels.values(), speed, steering)

    def share(self, steering: float, *joints: str) -> float:
        """The mean rim speed of these joints' wheels, for each m/s of the car.

        As through differentials, the motor turns at the mean of all driven wheels.
        """
        names = self.joints if self.names.motor in joints else joints
        curvature = self.geometry.curvature(steering)
        return sum(self.wheels[name].travel(curvature) for name in names) / len(names)

    def as_rear(self, left: float, right: float, steering: float) -> tuple[float, float]:
        """The rear wheels' speeds that go with these of the main pair."""
        if self.axles != "front":
            return left, right
        rear, front = self.geometry.rear_wheel_speeds(1.0, steering), self.speeds(1.0, steering)
        return left * rear[0] / front[0], right * rear[1] / front[1]
