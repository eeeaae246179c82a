"""The settings of the path follower."""

from dataclasses import dataclass

from ackermann_kinematics.settings import Section, setting


@dataclass(frozen=True)
class Tracking(Section):
    """How a path is followed. The default tracker takes its gains from the car itself."""

    max_error: float = setting(
        1.0,
        "Farther from its path than this, the car stops",
        "m",
        0.01,
        50,
        scales_with="wheelbase",
    )
    max_uncertainty: float = setting(
        0.15,
        "With a position less certain than this, at 95%, the car waits. The default needs RTK",
        "m",
        0.01,
        100,
    )
    pose_smoothing: float = setting(
        0.3, "Time constant of the filter on position; it adds no delay", "s", 0, 5
    )
    look_ahead: float = setting(0.4, "Pure Pursuit's look-ahead at a standstill", "m", 0.05, 50)
    look_ahead_time: float = setting(0.8, "What each m/s adds to that look-ahead", "s", 0, 10)
    stanley_gain: float = setting(2.0, "Stanley's gain on cross-track error", "1/s", 0.01, 50)
