"""The settings and the geometry of sloping ground."""

import math
from dataclasses import dataclass

from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.settings import Section, setting


@dataclass(frozen=True)
class Terrain(Section):
    """The ground that the car drives on."""

    max_slope: float = setting(
        0.0, "Steepest slope, in any direction; 0.17 is 10°, or 18%", "rad", 0, 0.5
    )

    @property
    def pull(self) -> float:
        """The component of gravity along the steepest slope, in m/s²."""
        return GRAVITY * math.sin(self.max_slope)

    @property
    def grade(self) -> float:
        """The rise per metre of the steepest slope."""
        return math.tan(self.max_slope)


def tilt_on_slope(slope: float, heading: float) -> tuple[float, float]:
    """The roll and pitch, as in a URDF, of a car whose yaw is `heading` from straight uphill."""
    roll = -math.asin(math.sin(slope) * math.sin(heading))
    return roll, -math.atan(math.tan(slope) * math.cos(heading))
