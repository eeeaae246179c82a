"""When a goal is planned again. Nav2's behaviour trees and `ackermann go` both follow this."""

from enum import Enum, auto

FIRST_RETRIES = 1
"""For a goal that has no plan from the start. The costmap is cleared before each."""
NEW_PATHS = 12
"""For one goal, after paths that have failed."""
RETRIES = 10
"""For each new path, if there is no plan. What closes the only way has so long to leave."""
PLAN_DELAY = 0.5
"""Before each try for a new path, in s."""
CLEAR_DELAY = 1.0
"""From a try that has found no plan until the costmap is cleared, in s."""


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
