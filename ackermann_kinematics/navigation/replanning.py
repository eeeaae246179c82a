"""The rules for planning again. Nav2's behaviour trees and `ackermann go` both use them."""

from enum import Enum, auto

FIRST_RETRIES = 1
"""Extra tries for a goal that has no path from the start. Each begins by clearing the costmap."""
NEW_PATHS = 12
"""How many new paths one goal may get, each after a path has failed."""
RETRIES = 10
"""Extra tries for each new path. They give an obstacle on the only way time to leave."""
PLAN_DELAY = 0.5
"""The wait before each try for a new path, in s."""
CLEAR_DELAY = 1.0
"""The wait between a try that has found no path and the clearing of the costmap, in s."""


class FailureCause(Enum):
    """Why a trip has failed."""

    NO_POSE = auto()
    NO_HEADING = auto()
    NO_COSTMAP = auto()
    INVALID_PATH = auto()
    BLOCKED = auto()
    NO_PROGRESS = auto()
    GOAL_MISSED = auto()
    INTERRUPTED = auto()

    @property
    def may_retry(self) -> bool:
        """Whether to plan again. After the other causes, only a new goal may move the car."""
        return self in (
            FailureCause.NO_HEADING,
            FailureCause.INVALID_PATH,
            FailureCause.BLOCKED,
            FailureCause.NO_PROGRESS,
        )
