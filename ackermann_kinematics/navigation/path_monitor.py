"""Checks the rest of a plan against each new costmap."""

from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.navigation.fit import Fit
from ackermann_kinematics.navigation.obstacle_map import Grid, obstacles_near
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.polyline import stations, written

_ROOMY = 5.0  # margins; a path with this much room is left as it is
_NOISE = 1.5  # cells by which a wall may seem to come nearer


class Block(NamedTuple):
    before_goal: float
    """The length of the plan behind it, in m."""
    place: str


class PathMonitor:
    """Finds what blocks one plan, and what has come into view beside it."""

    def __init__(self, car: Car, margin: float, found: Fit) -> None:
        self.block: Block | None = None
        self.cramped = False
        """Whether the plan has less room than it had when it was fitted."""
        self._car, self._roomy, self._clearance = car, _ROOMY * margin, found.clearance
        self._accepted = self._latest = found.obstacles
        self._checked: Grid | None = None

    def check(self, grid: Grid, follower: Follower) -> None:
        """This costs nothing for a costmap that has been checked before."""
        if grid is self._checked:
            return
        ahead = follower.poses_ahead()
        self._checked, self._latest = grid, obstacles_near(self._car, grid, ahead)
        clearances = self._latest.clearances(ahead, self._roomy)
        # Half, or a wall that the lidar sees one cell nearer would block a path beside it.
        blocked = clearances < self._clearance / 2
        self.block, self.cramped = None, False
        if blocked.any():
            first = blocked.argmax()
            before_goal = follower.remaining - stations(ahead[:, :2])[first]
            self.block = Block(before_goal, written(*ahead[first, :2]))
        else:
            lost_room = self._accepted.clearances(ahead, self._roomy) - clearances
            self.cramped = lost_room.max() > _NOISE * grid.cell

    def accept_room(self) -> None:
        """Count the plan as cramped again only if it loses more room."""
        self.cramped, self._accepted = False, self._latest
