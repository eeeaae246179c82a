"""The `nav2_follower` node: Nav2's `FollowPath`, served by `ackermann_kinematics.navigation`."""

import math
from typing import Any

import numpy as np
from nav2_msgs.action import FollowPath
from nav2_msgs.msg import Costmap, SpeedLimit
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from ackermann_bringup.ros.driver_node import DriverNode
from ackermann_bringup.ros.exact_planner import MAP_FRAME, ExactPlanner
from ackermann_bringup.ros.messages import LATCHED, pose_of
from ackermann_bringup.ros.pose_source import PoseSource
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.navigation.trip import Trip
from ackermann_kinematics.pose import Pose, wrapped

_LETHAL = 254  # the cost of a cell that holds an obstacle
_FEEDBACK_PERIOD = 0.1  # s


class Nav2FollowerNode(DriverNode):
    def __init__(self) -> None:
        super().__init__("nav2_follower")
        declared = Navigation.declared().items()
        self._settings = Navigation(
            **{name: self.fixed(name, float(each.default), each.help) for name, each in declared}
        )
        self._poses = PoseSource(self, "odom")
        self._pose: Pose | None = None
        self._trip: Trip | None = None
        self._handle: Any = None
        self._outcome = Future()
        self._costmap: Costmap | None = None
        self._costmap_seen: Costmap | None = None
        self._speed_limit, self._fed_back_at = math.inf, -math.inf
        self._braking = False
        self.create_subscription(Costmap, "global_costmap/costmap_raw", self._on_costmap, LATCHED)
        self.create_subscription(SpeedLimit, "speed_limit", self._on_speed_limit, 1)
        ExactPlanner(self, self._poses, self._is_there)
        ActionServer(self, FollowPath, "follow_path", self._follow, cancel_callback=self._cancel)

    def command(self, now: float, sent: Motion) -> Command | None:
        now += self.vehicle.tick  # This command takes effect at the supervisor's next tick.
        odometry, pose, age = self._poses.at(now, MAP_FRAME)
        self._pose = pose if age <= self._settings.pose_timeout else None
        if self._trip is None:
            self._braking &= bool(sent.speed)
            return Command(0.0, steering=sent.steering) if self._braking else None
        self._braking = True
        if self._pose is None or self._costmap is None:
            missing = "costmap" if self._pose else "fresh pose"
            self.get_logger().warning(f"Standing: there is no {missing}.", throttle_duration_sec=2)
            return Command(0.0, steering=sent.steering)
        if self._costmap_seen is not self._costmap:
            self._costmap_seen = self._costmap
            self._trip.see(_grid(self._costmap), pose)
        self._trip.speed_limit, shunts = self._speed_limit, self._trip.shunts
        command = self._trip.command(now, odometry, pose, sent, age)
        self._report(now, self._trip, pose, sent, shunts)
        return command

    def halted(self, reason: str) -> None:
        self._end(reason)

    def _report(self, now: float, trip: Trip, pose: Pose, sent: Motion, shunts: int) -> None:
        if trip.arrived or trip.shunts > shunts:
            x, y, yaw = pose.seen_from(trip.goal)
            self.get_logger().info(
                f"{'Arrived' if trip.arrived else 'Shunting'}, {100 * math.hypot(x, y):.1f} cm"
                f" and {abs(wrapped(yaw)):.3f} rad from the goal by the localiser."
            )
        if trip.arrived or trip.failure:
            self._end(trip.failure)
        elif abs(now - self._fed_back_at) >= _FEEDBACK_PERIOD:
            self._fed_back_at = now
            feedback = FollowPath.Feedback(distance_to_goal=trip.remaining, speed=abs(sent.speed))
            self._handle.publish_feedback(feedback)

    async def _follow(self, handle: Any) -> FollowPath.Result:
        """Lasts as long as the goal, which a new one replaces without a stop."""
        if not self._outcome.done():
            self._outcome.set_result(False)
        outcome = self._outcome = Future()
        self._handle = handle
        try:
            self._take(handle.request.path)
        except AckermannError as refusal:
            self.get_logger().error(f"Refused: {refusal}")
            self._end()
        if handle.is_cancel_requested:
            self._cancel(handle)
        arrived = await outcome
        if handle.is_cancel_requested:
            handle.canceled()
        elif arrived:
            handle.succeed()
        else:
            handle.abort()
        return FollowPath.Result()

    def _take(self, message: Path) -> None:
        origin, _ = self._poses.origin_of(MAP_FRAME, message.header.frame_id)
        path = np.array([pose_of(each.pose).seen_from(origin) for each in message.poses])
        if self._trip:
            self._trip.take(path)
        else:
            self._trip = Trip(self.vehicle, self.vehicle.tracking, self._settings, path)
        self._costmap_seen = None

    def _cancel(self, handle: Any) -> CancelResponse:
        if handle is self._handle:
            self._end()
        return CancelResponse.ACCEPT

    def _end(self, failure: str = "") -> None:
        if self._trip and failure:
            self.get_logger().error(f"Stopped: {failure}")
        if not self._outcome.done():
            self._outcome.set_result(bool(self._trip and self._trip.arrived))
        self._trip = None

    def _is_there(self, goal: Pose) -> bool:
        settings = self._settings
        return self._pose is not None and settings.miss(self._pose, goal) <= settings.most_miss

    def _on_costmap(self, costmap: Costmap) -> None:
        self._costmap = costmap

    def _on_speed_limit(self, limit: SpeedLimit) -> None:
        unit = self._settings.speed / 100 if limit.percentage else 1.0
        self._speed_limit = unit * limit.speed_limit if limit.speed_limit > 0 else math.inf


def _grid(costmap: Costmap) -> Grid:
    about = costmap.metadata
    costs = np.frombuffer(costmap.data, np.uint8).reshape(about.size_y, about.size_x)
    return Grid(costs == _LETHAL, pose_of(about.origin)[:2], about.resolution)


def main() -> None:
    with ros_process():
        spin_until(Nav2FollowerNode(), interrupted.is_set)
