"""The car's masses and footprint."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ackermann_kinematics.settings import Section, setting


class Footprint(NamedTuple):
    """The rectangle around the body and the tyres, in m from the base frame. `tail` is negative."""

    tail: float
    nose: float
    half_width: float

    @property
    def length(self) -> float:
        return self.nose - self.tail

    @property
    def size(self) -> float:
        """The longer of its length and its width."""
        return max(self.length, 2 * self.half_width)

    @property
    def radius(self) -> float:
        """The distance from the base frame to the farthest corner."""
        return math.hypot(max(self.nose, -self.tail), self.half_width)


@dataclass(frozen=True)
class Body(Section):
    """The masses and the outer dimensions of the car."""

    mass: float = setting(
        5.0, "Mass without the wheels", "kg", 0.02, 6000, scales_with="wheelbase", power=3
    )
    wheel_mass: float = setting(
        0.3, "Mass of one wheel", "kg", 0.002, 100, scales_with="wheel_radius", power=2
    )
    centre_of_mass_height: float = setting(
        0.072,
        "Height of the centre of mass above the ground, without the wheels",
        "m",
        0.005,
        3,
        scales_with="wheel_radius",
    )
    front_overhang: float = setting(
        0.09,
        "Distance from the front axle to the nose, or to the tips of the forks",
        "m",
        0,
        2,
        scales_with="wheel_radius",
    )
    rear_overhang: float = setting(
        0.09, "Distance from the rear axle to the tail", "m", 0, 2, scales_with="wheel_radius"
    )
    width: float = setting(0.0, "Width of the body; 0 if it fits between the wheels", "m", 0, 4)
    style: str = setting(
        "car", "Appearance of the generated model", choices=("car", "forklift", "tugger", "rover")
    )
