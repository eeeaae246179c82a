"""The settings that limit the steering, the speed and the acceleration."""

from dataclasses import dataclass

from ackermann_kinematics.axles import SteeringLayout
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.geometry import RIGHT_ANGLE
from ackermann_kinematics.settings import Section, setting

GRAVITY = 9.81
PAIR_LOCK = 1.2
"""The widest lock of a steered pair of wheels, in rad."""


@dataclass(frozen=True)
class Steering(Section):
    """Which wheels steer, how far and how fast."""

    max_angle: float = setting(
        0.5236,
        f"Maximum steering angle (full lock); over {PAIR_LOCK} only for a single wheel",
        "rad",
        0.05,
        1.571,
        live=True,
    )
    max_rate: float = setting(0.5, "How fast that angle may change", "rad/s", 0.05, 20, live=True)
    ackermann_percent: float = setting(
        100.0, "0 steers the wheels in parallel, 100 ideally", "%", 0, 100, live=True
    )
    lag: float = setting(0.04, "The servo's time constant", "s", 0, 1)
    tolerance: float = setting(
        0.1,
        "Steering error above which the speed is reduced; it is zero at twice this error",
        "rad",
        0.01,
        2.4,
        live=True,
    )
    axle: str = setting("front", "The axle that steers", choices=("front", "rear", "both"))
    single_wheel: bool = setting(False, "Whether that axle is one wheel, on the centre line")
    rear_ratio: float = setting(
        1.0, "If both steer: the tangent of the rear angle over that of the front", "", 0.05, 1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.single_wheel and self.axle == "both":
            raise SettingError(
                "single_wheel", "two single wheels would fall over; set the axle to front or rear"
            )
        if self.max_angle > PAIR_LOCK and not self.single_wheel:
            raise SettingError(
                "max_angle",
                f"{self.max_angle:g} is over the {PAIR_LOCK} rad that a pair of wheels can steer;"
                " for one steered wheel, set steering.single_wheel",
            )
        object.__setattr__(self, "max_angle", min(self.max_angle, RIGHT_ANGLE))

    @property
    def layout(self) -> SteeringLayout:
        return SteeringLayout(self.axle, self.single_wheel, self.rear_ratio)


@dataclass(frozen=True)
class Limits(Section):
    """Limits on speed and acceleration."""

    max_speed: float = setting(2.0, "Maximum speed, forward", "m/s", 0, 30, live=True)
    max_reverse_speed: float = setting(
        1.0,
        "Maximum speed in reverse, up to `max_speed`; 0 forbids reversing",
        "m/s",
        0,
        30,
        live=True,
    )
    max_accel: float = setting(1.0, "Maximum acceleration", "m/s²", 0.01, 100, live=True)
    max_decel: float = setting(2.0, "Maximum deceleration", "m/s²", 0.01, 100, live=True)
    max_lateral_accel: float = setting(
        1.0, "Maximum lateral acceleration; the car slows down for it", "m/s²", 0.01, 100, live=True
    )
    emergency_decel: float = setting(
        4.0, "Deceleration in an emergency stop; at least `max_decel`", "m/s²", 0.01, 100, live=True
    )

    def top_speed(self, direction: float) -> float:
        """How fast the car may go in the direction of this sign."""
        return self.max_speed if direction >= 0 else min(self.max_speed, self.max_reverse_speed)
