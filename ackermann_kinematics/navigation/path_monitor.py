"""Checks the rest of a plan against each new costmap."""

from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.navigation.fit import Fit
from ackermann_kinematics.navigation.obstacle_map import Grid, obstacles_near
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.polyline import stations

_ROOMY = 5.0  # margins; a path with this much room is left as it is
_NOISE = 1.5  # cells by which a wall may seem to come nearer
_APPROACH = 0.5  # car lengths by which a block must come nearer to count as oncoming


class Block(NamedTuple):
    before_goal: float
    """The length of the plan behind it, in m."""
    pose: Pose
    """The first on the plan at which the car does not fit."""
    oncoming: bool
    """Whether it has come towards the car since it was first seen."""


class PathMonitor:
    """Finds what blocks one plan, and what has come into view beside it."""

    def __init__(self, car: Car, margin: float, found: Fit) -> None:
        self.block: Block | None = None
        self.cramped = False
        """Whether the plan has less room than it had when it was fitted."""
        self._car, self._roomy, self._clearance = car, _ROOMY * margin, found.clearance
        self._accepted = self._latest = found.obstacles
        self._checked: Grid | None = None
        self._first_before_goal = 0.0

    def check(self, grid: Grid, follower: Follower) -> None:
        """This costs nothing for a costmap that has been checked before."""
        if grid is self._checked:
            return
        ahead = follower.poses_ahead()
        self._checked, self._latest = grid, obstacles_near(self._car, grid, ahead)
        clearances = self._latest.clearances(ahead, self._roomy)
        # Half, or a wall that the lidar sees one cell nearer would block a path beside it.
        blocked = clearances < self._clearance / 2
        was_blocked, self.block, self.cramped = bool(self.block), None, False
        if blocked.any():
            first = blocked.argmax()
            before_goal = follower.remaining - stations(ahead[:, :2])[first]
            if not was_blocked:
                self._first_before_goal = before_goal
            approach = (before_goal - self._first_before_goal) / self._car.footprint.length
            self.block = Block(before_goal, Pose(*ahead[first]), approach > _APPROACH)
        else:
            lost_room = self._accepted.clearances(ahead, self._roomy) - clearances
            self.cramped = lost_room.max() > _NOISE * grid.cell

    def accept_room(self) -> None:
        """Count the plan as cramped again only if it loses more room."""
        self.cramped, self._accepted = False, self._latest
