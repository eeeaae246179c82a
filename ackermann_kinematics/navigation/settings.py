"""The settings of a trip to a goal."""

import math
from dataclasses import dataclass

from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.settings import Section, setting


@dataclass(frozen=True)
class Navigation(Section):
    """The defaults suit the default car; Nav2's settings derive them for any other."""

    speed: float = setting(1.0, "Maximum speed", "m/s", 0.02, 30)
    margin: float = setting(0.05, "The least clearance from the costmap's obstacles", "m", 0.001, 5)
    xy_goal_tolerance: float = setting(
        0.025, "A goal is reached only within this distance", "m", 0.001, 5
    )
    yaw_goal_tolerance: float = setting(0.03, "The same for its heading", "rad", 0.001, 3.2)
    block_timeout: float = setting(
        3.0, "How long a block lasts before the path fails", "s", 0, 3600
    )
    pose_timeout: float = setting(0.3, "The oldest pose to drive by", "s", 0.01, 10)

    def miss(self, pose: Pose, goal: Pose) -> float:
        """How many tolerances the pose is from the goal."""
        return max(
            math.dist(pose[:2], goal[:2]) / self.xy_goal_tolerance,
            abs(wrapped(pose.yaw - goal.yaw)) / self.yaw_goal_tolerance,
        )
