"""Where a vehicle's wheels are, and which of them steer.

Places are in m from the base frame, which is the point that does not move sideways at low speed.
So a wheel is steered unless it is on the axle through that point.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Wheel(NamedTuple):
    name: str
    """Such as `front_left`, or `centre` for a single wheel."""
    x: float
    y: float

    @property
    def steered(self) -> bool:
        return bool(self.x)

    def angle(self, curvature: float) -> float:
        """The steering angle at which its axle points at the turning centre."""
        return math.atan2(self.x * curvature, 1 - self.y * curvature) if self.x else 0.0

    def travel(self, curvature: float) -> float:
        """How far it rolls for each metre of the base frame."""
        along = 1 - self.y * curvature
        return math.hypot(along, self.x * curvature) if self.x else along


@dataclass(frozen=True)
class Axle:
    """The front or the rear wheels. With no track, it has a single wheel."""

    name: str
    x: float
    track: float

    @property
    def steered(self) -> bool:
        return bool(self.x)

    @cached_property
    def wheels(self) -> tuple[Wheel, ...]:
        """Its wheels, left before right."""
        if not self.track:
            return (Wheel("centre", self.x, 0.0),)
        left = Wheel(f"{self.name}_left", self.x, self.track / 2)
        return left, Wheel(f"{self.name}_right", self.x, -self.track / 2)


class SteeringLayout(NamedTuple):
    """Which wheels steer, as the vehicle file's `steering` section says."""

    axle: str = "front"
    single_wheel: bool = False
    rear_ratio: float = 1.0

    @property
    def like_a_car(self) -> bool:
        """Whether a front pair alone steers."""
        return self.axle == "front" and not self.single_wheel

    def axles(self, wheelbase: float, front_track: float, rear_track: float) -> tuple[Axle, Axle]:
        """The front axle and the rear axle."""
        ahead = {"front": 1.0, "rear": 0.0, "both": 1 / (1 + self.rear_ratio)}[self.axle]
        front, rear = ahead * wheelbase, (ahead - 1) * wheelbase
        return (
            Axle("front", front, 0.0 if front and self.single_wheel else front_track),
            Axle("rear", rear, 0.0 if rear and self.single_wheel else rear_track),
        )
