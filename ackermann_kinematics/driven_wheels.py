"""The wheels that drive and brake, and how fast each turns."""

from dataclasses import dataclass
from functools import cached_property

from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.joints import Joints


@dataclass(frozen=True)
class DrivenWheels:
    """`axles` is rear, front or all. Wheels go left before right, and rear before front."""

    geometry: Geometry
    names: Joints
    axles: str

    @cached_property
    def joints(self) -> tuple[str, ...]:
        rear, front = self.names.rear_wheels, self.names.front_wheels
        return {"rear": rear, "front": front, "all": rear + front}[self.axles]

    @cached_property
    def main_pair(self) -> tuple[str, ...]:
        """The two that the steering controller drives, and that odometry goes by."""
        return self.joints[:2]

    @cached_property
    def main_track(self) -> float:
        return self.geometry.front_track if self.axles == "front" else self.geometry.rear_track

    def speeds(self, speed: float, steering: float) -> tuple[float, ...]:
        """Of each, in rad/s, when the middle of the rear axle moves at `speed`."""
        rear = () if self.axles == "front" else self.geometry.rear_wheel_speeds(speed, steering)
        front = () if self.axles == "rear" else self.geometry.front_wheel_speeds(speed, steering)
        return (*rear, *front)

    def share(self, steering: float, *joints: str) -> float:
        """The mean rim speed of these joints' wheels, for each m/s of the car.

        As through differentials, the motor turns at the mean of all driven wheels.
        """
        spins = dict(zip(self.joints, self.speeds(1.0, steering), strict=True))
        wheels = self.joints if self.names.motor in joints else joints
        return self.geometry.wheel_radius * sum(spins[name] for name in wheels) / len(wheels)

    def as_rear(self, left: float, right: float, steering: float) -> tuple[float, float]:
        """The rear wheels' speeds that go with these of the main pair."""
        if self.axles != "front":
            return left, right
        rear, front = self.geometry.rear_wheel_speeds(1.0, steering), self.speeds(1.0, steering)
        return left * rear[0] / front[0], right * rear[1] / front[1]
