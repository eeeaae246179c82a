"""The settings of a trip to a goal."""

import math
from dataclasses import dataclass

from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.settings import Section, setting


@dataclass(frozen=True)
class Navigation(Section):
    """The defaults suit the default car. For other cars, they come from the vehicle file."""

    speed: float = setting(1.0, "Maximum speed", "m/s", 0.02, 30)
    margin: float = setting(0.05, "Minimum clearance from the costmap's obstacles", "m", 0.001, 5)
    xy_goal_tolerance: float = setting(
        0.025, "A goal is reached only within this distance", "m", 0.001, 5
    )
    yaw_goal_tolerance: float = setting(
        0.03, "A goal is reached only within this heading error", "rad", 0.001, 3.2
    )
    block_timeout: float = setting(
        3.0, "How long the car waits at an obstacle before the path fails", "s", 0, 3600
    )
    pose_timeout: float = setting(
        0.3, "The car stops while its pose is older than this", "s", 0.01, 10
    )

    def relative_error(self, pose: Pose, goal: Pose) -> float:
        """The pose's error divided by the tolerance. The goal is reached at 1 or less."""
        return max(
            math.dist(pose[:2], goal[:2]) / self.xy_goal_tolerance,
            abs(wrapped(pose.yaw - goal.yaw)) / self.yaw_goal_tolerance,
        )
