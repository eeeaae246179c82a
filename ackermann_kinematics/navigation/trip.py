"""One trip to a goal: takes a planner's paths, drives them, waits at a block, and parks."""

import contextlib
import math
from dataclasses import replace

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation import route
from ackermann_kinematics.navigation.fit import Fit, fit
from ackermann_kinematics.navigation.obstacle_map import Grid, ObstacleMap
from ackermann_kinematics.navigation.pose_blend import PoseBlend
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.polyline import Array, stations, written
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.tracking.speeds import braking_speed

_MOST_SHUNTS = 3
_SETTLING = 0.2  # s at rest before the goal is judged, so that the pose has caught up
_HELD = 0.5  # s in which the car has not moved off
_STRAYED = 0.1  # turning radii from the path, beyond which the way back must be checked too
_STAND_OFF = 1.2  # turning radii before a block, so that a new path has room to go round it
_ROOMY = 5.0  # margins; a path with this much room is left as it is
_NOISE = 1.5  # cells by which a wall may seem to come nearer
_ABRUPT = 0.6  # of the car's speed; it stops before it takes a path that starts slower


class Trip:
    """Call `command` at about the control rate, until `arrived` or `failure` is set."""

    def __init__(self, car: Car, tracking: Tracking, settings: Navigation, path: Array) -> None:
        self.arrived = False
        self.failure = ""
        self.speed_limit = math.inf
        self._car, self._settings = car, settings
        # The blended pose is smooth, and a second filter would only lag as the car brakes.
        self._tracking = replace(tracking, pose_smoothing=0.0)
        self._obstacles = self._fitted_to = ObstacleMap(car)
        self._blend: PoseBlend | None = None
        self._follower: Follower | None = None
        self._clearance = 0.0
        self._stop: Command | None = None
        self._free_at = self._moved_at = self._asked_at = math.nan
        self.take(path)

    @property
    def remaining(self) -> float:
        """The distance to the goal along the path, in m."""
        return self._follower.remaining if self._follower else 0.0

    def take(self, path: Array) -> None:
        """Drive these rows of x, y and yaw from now on. The last is the goal."""
        if not len(path) or not np.isfinite(path).all():
            raise AckermannError("the path is empty, or has a pose that is not finite")
        self._path = route.with_headings(path, self._car.turning_radius)
        self._unfitted: Array | None = self._path
        self.goal = Pose(*self._path[-1])
        self.shunts, self._must_stop, self._cramped = 0, False, False
        self._block: tuple[float, str] | None = None

    def see(self, grid: Grid, pose: Pose) -> None:
        """Take the map as it is now, and look for a block on the rest of the path."""
        tail, nose, _ = self._car.outline
        reach = nose - tail + 2 * self._car.turning_radius
        edges = grid.edges(np.vstack([pose, self._path])[:, :2], reach)
        obstacles = self._obstacles = ObstacleMap(self._car, edges)
        self._block = None
        if self._follower and self._unfitted is None:
            ahead, roomy = self._follower.poses_ahead(), _ROOMY * self._settings.margin
            clearances = obstacles.clearances(ahead, roomy)
            # Half, or a wall that the lidar sees one cell nearer would block a path beside it.
            for index in np.flatnonzero(clearances < self._clearance / 2)[:1]:
                beyond = self.remaining - stations(ahead[:, :2])[index]
                self._block = beyond, written(*ahead[index, :2])
            lost_room = self._fitted_to.clearances(ahead, roomy) - clearances
            self._cramped = not self._block and lost_room.max() > _NOISE * grid.cell

    def command(
        self, now: float, odometry: Pose, located: Pose, sent: Motion, age: float = 0.0
    ) -> Command:
        """Given the car's pose by odometry and on the map, `age` old, and the last motion sent."""
        if self._blend is None:
            self._blend = PoseBlend(self._car.turning_radius, odometry, located)
            self._free_at = self._moved_at = self._asked_at = now
        pose = self._blend.update(odometry, located)
        if sent.speed:
            self._moved_at = now
        if self._follower and self._unfitted is None and self._off_path(self._follower):
            self._refit(self._follower.poses_ahead())
        elif self._follower and self._unfitted is None and self._cramped:
            self._make_room(self._follower, pose, sent, age)
        if self._unfitted is not None and not (self._must_stop and sent.speed):
            self._fit(self._unfitted, pose, sent, age)
        if self._follower and self._unfitted is None and not (self.arrived or self.failure):
            self._stop = None
            return self._drive(now, self._follower, pose, sent, age)
        self._free_at = self._asked_at = now
        self._stop = self._stop or Command(0.0, steering=sent.steering)
        return self._stop

    def _off_path(self, follower: Follower) -> bool:
        jumped = self._blend is not None and self._blend.jumped
        return jumped or abs(follower.offset) > _STRAYED * self._car.turning_radius

    def _fit(self, poses: Array, pose: Pose, sent: Motion, age: float) -> None:
        """Start a plan from the car's pose, without a stop if the car can take it at its speed."""
        radius, pose = self._car.turning_radius, self._present(pose, sent, age)
        ahead = route.still_ahead(poses, pose, radius)
        if not sent.speed and len(ahead) == 1 and self._settings.miss(pose, self.goal) <= 1:
            self.arrived = True
            return
        try:
            found = self._fitted(ahead, pose, sent)
        except AckermannError as problem:
            self._must_stop = True
            if not sent.speed and stations(ahead[:, :2])[-1] < radius:
                self._end(pose, str(problem))
            elif not sent.speed:
                self.failure = str(problem)  # On a lap, the car starts on its goal.
            return
        self._must_stop = _is_abrupt(found, sent)
        if not self._must_stop:
            self._adopt(found)

    def _make_room(self, follower: Follower, pose: Pose, sent: Motion, age: float) -> None:
        """Move the path away from what has come into view beside it, if that needs no stop.

        A planner knows only the near face of a new obstacle, and cuts close behind that.
        """
        self._cramped, self._fitted_to = False, self._obstacles
        ahead = self._ending_on_goal(follower.poses_ahead())
        with contextlib.suppress(AckermannError):
            found = self._fitted(ahead, self._present(pose, sent, age), sent)
            if not _is_abrupt(found, sent):
                self._adopt(found)

    def _present(self, pose: Pose, sent: Motion, age: float) -> Pose:
        travel = sent.speed * age
        return pose.advanced(travel, 0.0, travel * self._car.geometry.curvature(sent.steering))

    def _fitted(self, poses: Array, pose: Pose, sent: Motion) -> Fit:
        curvature = self._car.geometry.curvature(sent.steering)
        return fit(self._car, self._settings, self._obstacles, poses, pose, sent.speed, curvature)

    def _adopt(self, found: Fit) -> None:
        if self._follower:
            self._follower.follow(found.plan, relocated=True)
        else:
            self._follower = Follower(self._car, self._tracking, found.plan)
        self._clearance, self._unfitted, self._block = found.clearance, None, None
        self._cramped, self._fitted_to = False, self._obstacles

    def _drive(
        self, now: float, follower: Follower, pose: Pose, sent: Motion, age: float
    ) -> Command:
        follower.speed_limit = self.speed_limit
        if self._block:
            room = self.remaining - self._block[0] - _STAND_OFF * self._car.turning_radius
            follower.speed_limit = min(self.speed_limit, braking_speed(self._car, room))
        else:
            self._free_at = now
        command = follower.command(now, pose, sent, age)
        if sent.speed * command.speed > 0 or not command.speed:
            self._asked_at = now

        timeout = self._settings.block_timeout
        if follower.lost:
            self.failure = follower.lost
        elif self._block and now - self._free_at > timeout:
            self.failure = f"the path is blocked at {self._block[1]}"
        elif now - self._asked_at > timeout:
            self.failure = f"the supervisor has held the car for {timeout:g} s; see `diagnostics`"
        elif follower.finished and now - self._moved_at >= _SETTLING:
            self._shunt(follower, pose)
        elif now - self._asked_at > _HELD and follower.to_next_stop < self._settings.margin:
            self._asked_at = now
            self._shunt(follower, pose)  # The obstacle stop has ended this move a little early.
        return command

    def _shunt(self, follower: Follower, pose: Pose) -> None:
        """Go on from where a move has ended, unless that is on the goal."""
        if self._settings.miss(pose, self.goal) <= 1 or self.shunts == _MOST_SHUNTS:
            self._end(pose, f"{_MOST_SHUNTS} more shunts have not brought the car onto the goal")
        else:
            self.shunts += 1
            self._refit(follower.poses_ahead(skipping=follower.to_next_stop))

    def _refit(self, ahead: Array) -> None:
        self._unfitted = self._ending_on_goal(ahead)

    def _ending_on_goal(self, poses: Array) -> Array:
        return np.vstack([poses[:-1], self.goal])

    def _end(self, pose: Pose, problem: str) -> None:
        self.arrived = self._settings.miss(pose, self.goal) <= self._settings.most_miss
        self.failure = "" if self.arrived else problem


def _is_abrupt(found: Fit, sent: Motion) -> bool:
    return found.plan.segments[0].speed_at(0.0) < _ABRUPT * abs(sent.speed)
