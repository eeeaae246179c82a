"""The path monitor checks the rest of a plan against each new costmap."""

from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.navigation.fit import FittedPlan
from ackermann_kinematics.navigation.obstacle_map import Grid, obstacles_near
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.polyline import stations

_ROOMY = 5.0  # margins; a path with this much clearance is left as it is
_NOISE = 1.5  # cells by which a wall may seem to come nearer
_APPROACH = 0.5  # car lengths by which an obstacle must come nearer to count as oncoming


class Blockage(NamedTuple):
    """The place at which an obstacle blocks the plan."""

    before_goal: float
    """The distance from here to the goal along the plan, in m."""
    pose: Pose
    """The first pose of the plan at which the car has too little clearance."""
    oncoming: bool
    """Whether the obstacle has come towards the car since it was first seen."""


class PathMonitor:
    """Finds obstacles that block one plan, and new ones that have come into view beside it."""

    def __init__(self, car: Car, margin: float, fitted: FittedPlan) -> None:
        self.blockage: Blockage | None = None
        self.cramped = False
        """Whether the plan has less clearance than it had when it was fitted."""
        self._car, self._roomy, self._clearance = car, _ROOMY * margin, fitted.clearance
        self._accepted = self._latest = fitted.obstacles
        self._checked: Grid | None = None
        self._first_before_goal = 0.0

    def check(self, grid: Grid, follower: Follower) -> None:
        """Update `blockage` and `cramped`. The same costmap is checked only once."""
        if grid is self._checked:
            return
        ahead = follower.poses_ahead()
        self._checked, self._latest = grid, obstacles_near(self._car, grid, ahead)
        clearances = self._latest.clearances(ahead, self._roomy)
        # The lidar may see a wall one cell nearer. With the full clearance, that would block.
        blocked = clearances < self._clearance / 2
        was_blocked, self.blockage, self.cramped = bool(self.blockage), None, False
        if blocked.any():
            first = blocked.argmax()
            before_goal = follower.remaining - stations(ahead[:, :2])[first]
            if not was_blocked:
                self._first_before_goal = before_goal
            approach = (before_goal - self._first_before_goal) / self._car.footprint.length
            self.blockage = Blockage(before_goal, Pose(*ahead[first]), approach > _APPROACH)
        elif (near := clearances < self._roomy - _NOISE * grid.cell).any():
            lost_room = self._accepted.clearances(ahead[near], self._roomy) - clearances[near]
            self.cramped = lost_room.max() > _NOISE * grid.cell

    def accept_room(self) -> None:
        """From now on, the plan is cramped only if it loses more clearance."""
        self.cramped, self._accepted = False, self._latest
