"""The settings of the path follower."""

from dataclasses import dataclass

from ackermann_kinematics.settings import Section, setting


@dataclass(frozen=True)
class Tracking(Section):
    """How a path is followed. The default tracker needs no tuning."""

    max_error: float = setting(
        1.0,
        "The car stops if it is farther from its path than this",
        "m",
        0.01,
        50,
        scales_with="wheelbase",
    )
    max_uncertainty: float = setting(
        0.15,
        "The car waits while its position's 95% bound is over this. The default needs RTK",
        "m",
        0.01,
        100,
    )
    pose_smoothing: float = setting(
        0.3, "Time constant of the filter on position; it adds no delay", "s", 0, 5
    )
    look_ahead: float = setting(
        0.0, "Pure pursuit's look-ahead distance; 0 adapts it to the car and its speed", "m", 0, 50
    )
    look_ahead_time: float = setting(
        0.0, "This time × the speed is added to the look-ahead distance", "s", 0, 10
    )
    stanley_gain: float = setting(2.0, "Stanley's gain on the cross-track error", "1/s", 0.01, 50)
