"""What the car may do."""

from dataclasses import dataclass

from ackermann_kinematics.settings import Section, setting

GRAVITY = 9.81


@dataclass(frozen=True)
class Steering(Section):
    """The steering's reach and speed."""

    max_angle: float = setting(
        0.5236, "Full lock, of the equivalent bicycle", "rad", 0.05, 1.2, live=True
    )
    max_rate: float = setting(0.5, "How fast that angle may change", "rad/s", 0.05, 20, live=True)
    ackermann_percent: float = setting(
        100.0, "0 steers the wheels in parallel, 100 ideally", "%", 0, 100, live=True
    )
    lag: float = setting(0.04, "The servo's time constant", "s", 0, 1)
    tolerance: float = setting(
        0.1,
        "Speed is held down while the wheels are farther than this from their target,"
        " and to zero at twice as far",
        "rad",
        0.01,
        2.4,
        live=True,
    )


@dataclass(frozen=True)
class Limits(Section):
    """Limits on speed and acceleration."""

    max_speed: float = setting(2.0, "Top speed, forward", "m/s", 0, 30, live=True)
    max_reverse_speed: float = setting(
        1.0, "Top speed in reverse, up to `max_speed`; 0 forbids reversing", "m/s", 0, 30, live=True
    )
    max_accel: float = setting(1.0, "Gaining speed", "m/s²", 0.01, 100, live=True)
    max_decel: float = setting(2.0, "Braking", "m/s²", 0.01, 100, live=True)
    max_lateral_accel: float = setting(
        1.0, "Cornering; the car slows down to keep its arc", "m/s²", 0.01, 100, live=True
    )
    emergency_decel: float = setting(
        4.0, "Braking in an emergency stop, at least `max_decel`", "m/s²", 0.01, 100, live=True
    )

    def top_speed(self, direction: float) -> float:
        """How fast the car may go in the direction of this sign."""
        return self.max_speed if direction >= 0 else min(self.max_speed, self.max_reverse_speed)
