"""The `nav2_follower` node: serves Nav2's `FollowPath` action with our predictive tracker."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from lifecycle_msgs.msg import State, TransitionEvent
from nav2_msgs.action import FollowPath, Wait
from nav2_msgs.msg import SpeedLimit
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.costmaps import Costmaps
from ackermann_bringup.ros.driver_node import DriverNode
from ackermann_bringup.ros.exact_planner import ExactPlanner
from ackermann_bringup.ros.heading_action import HeadingAction
from ackermann_bringup.ros.messages import pose_of
from ackermann_bringup.ros.nav2_results import RESULT_TIMEOUT, end_goal
from ackermann_bringup.ros.pose_source import PoseReading, PoseSource
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.transforms import MAP_FRAME
from ackermann_description.navigation.sizing import needs_no_planner
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.heading_finder import HeadingFinder
from ackermann_kinematics.navigation.outage import OutageTimer
from ackermann_kinematics.navigation.replanning import FailureCause
from ackermann_kinematics.navigation.route import stage
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.navigation.trip import Trip
from ackermann_kinematics.pose import Pose, wrapped

_FEEDBACK_PERIOD = 0.1  # s
_SUPERVISOR_CHECK = 1.0  # s
_ERROR_CODES = {
    FailureCause.NO_POSE: "TF_ERROR",
    FailureCause.NO_HEADING: "TF_ERROR",
    FailureCause.NO_COSTMAP: "CONTROLLER_TIMED_OUT",
    FailureCause.INVALID_PATH: "INVALID_PATH",
    FailureCause.BLOCKED: "PATIENCE_EXCEEDED",
    FailureCause.NO_PROGRESS: "FAILED_TO_MAKE_PROGRESS",
    FailureCause.GOAL_MISSED: "NO_VALID_CONTROL",
    FailureCause.INTERRUPTED: "UNKNOWN",
}


class Nav2FollowerNode(DriverNode):
    def __init__(self) -> None:
        super().__init__("nav2_follower")
        declared = Navigation.declared().items()
        self._settings = Navigation(
            **{name: self.fixed(name, float(each.default), each.help) for name, each in declared}
        )
        speed_info = self.fixed("speed_filter_info", "", "The topic that names a speed mask")
        self._reach = self.fixed("planning_reach", math.inf, "The longest plan, in m")
        self._costmaps = Costmaps(self, speed_info, self._settings.speed)
        self._poses = PoseSource(self, self._settings.pose_timeout)
        self._located, self._outage = PoseReading(), OutageTimer()
        self._optimiser = ThreadPoolExecutor(1)
        self._trip: Trip | None = None
        self._handle: Any = None
        self._outcome = Future()
        self._speed_limit, self._fed_back_at = math.inf, -math.inf
        self._braking, self._may_retry = False, True
        self.create_subscription(SpeedLimit, "speed_limit", self._on_speed_limit, 1)
        self.create_subscription(
            TransitionEvent, "planner_server/transition_event", self._on_transition, 10
        )
        steady_timer(self, _SUPERVISOR_CHECK, self._check_supervisor)
        self._planner = ExactPlanner(
            self, self._poses.transforms, self._is_near, self._within_reach
        )
        self._heading = HeadingAction(
            self,
            self._costmaps,
            lambda: HeadingFinder(self.vehicle, self.vehicle.tracking, self._settings),
        )
        ActionServer(self, Wait, "~/may_retry", self._on_may_retry, result_timeout=RESULT_TIMEOUT)
        ActionServer(
            self,
            FollowPath,
            "follow_path",
            self._follow,
            cancel_callback=self._cancel,
            result_timeout=RESULT_TIMEOUT,
        )

    def command(self, now: float, sent: Motion) -> Command | None:
        now += self.vehicle.tick  # This command takes effect at the supervisor's next tick.
        odometry, pose, age, problem, uncertainty = self._located = self._poses.at(now, MAP_FRAME)
        self._outage.update(now, not problem)
        self._may_retry &= not self._outage.expired
        if self._outage.expired:
            self._heading.end(f"the pose was missing for too long: {problem}")
        if creep := self._heading.command(now, self._located, sent):
            self._braking = True
            return creep
        trip = self._trip
        if trip is None:
            self._braking &= bool(sent.speed)
            return Command(0.0, steering=sent.steering) if self._braking else None
        if problem:
            self.get_logger().warning(f"Waiting for a pose: {problem}.", throttle_duration_sec=2)
        elif trip.waiting:
            self.get_logger().warning(f"Held up: {trip.waiting}.", throttle_duration_sec=5)
        trip.uncertainty = uncertainty
        trip.costmap, trip.speed_zones = self._costmaps.grid, self._costmaps.speed_zones
        trip.speed_limit, shunts, self._braking = self._speed_limit, trip.shunts, True
        command = trip.command(now, odometry, pose, sent, age)
        self._report(now, trip, pose, sent, shunts)
        return command

    def halted(self, reason: str) -> None:
        self._may_retry = False
        self._heading.end(reason)
        self._end(reason)

    def _report(self, now: float, trip: Trip, pose: Pose, sent: Motion, shunts: int) -> None:
        if trip.arrived or trip.shunts > shunts:
            x, y, yaw = pose.seen_from(trip.goal)
            self.get_logger().info(
                f"{'Arrived' if trip.arrived else 'Shunting'}, {100 * math.hypot(x, y):.1f} cm"
                f" and {abs(wrapped(yaw)):.3f} rad from the goal by the localiser."
            )
        if trip.detour:
            self._planner.prefer_detour(trip.detour, trip.goal)
        if trip.cause:
            self._end(trip.failure, trip.cause)
        elif trip.arrived and self._planner.is_a_stage(trip.goal):
            self._end("the path has ended at the costmap's edge", FailureCause.INVALID_PATH)
        elif trip.arrived:
            self._end()
        elif abs(now - self._fed_back_at) >= _FEEDBACK_PERIOD:
            self._fed_back_at = now
            feedback = FollowPath.Feedback(distance_to_goal=trip.remaining, speed=abs(sent.speed))
            self._handle.publish_feedback(feedback)

    async def _follow(self, handle: Any) -> FollowPath.Result:
        """Serve one goal until it ends. A new goal replaces it without stopping the car."""
        if not self._outcome.done():
            self._outcome.set_result(("a new path has replaced this one", FailureCause.INTERRUPTED))
        outcome = self._outcome = Future()
        self._handle, self._may_retry = handle, True
        try:
            self._set_path(handle.request.path)
        except AckermannError as refusal:
            self._end(str(refusal), FailureCause.INVALID_PATH)
        if handle.is_cancel_requested:
            self._cancel(handle)
        failure, cause = await outcome
        return end_goal(handle, FollowPath.Result(), failure, _ERROR_CODES[cause])

    def _set_path(self, message: Path) -> None:
        origin, _ = self._poses.transforms.lookup(MAP_FRAME, message.header.frame_id)
        path = np.array([pose_of(each.pose).seen_from(origin) for each in message.poses])
        if self._trip:
            self._trip.set_path(path)
        else:
            car = self.vehicle
            self._trip = Trip(car, car.tracking, self._settings, path, self._optimiser.submit)

    def _cancel(self, handle: Any) -> CancelResponse:
        if handle is self._handle:
            self._end("the goal was cancelled", log=False)
        return CancelResponse.ACCEPT

    def _end(
        self, failure: str = "", cause: FailureCause = FailureCause.INTERRUPTED, log: bool = True
    ) -> None:
        """End the current goal. An empty `failure` means that the car has arrived."""
        self._trip = None
        if not self._outcome.done() and self._handle:
            self._may_retry &= cause.may_retry
            self._outcome.set_result((failure, cause))
            if failure and log:
                self.get_logger().error(f"Stopped: {failure}")

    def _on_may_retry(self, handle: Any) -> Wait.Result:
        """Say whether Nav2 may plan again. Humble's trees cannot see why a path failed."""
        if self._may_retry:
            handle.succeed()
        else:
            handle.abort()
        return Wait.Result()

    def _is_near(self, goal: Pose) -> bool:
        pose, grid = self._located.pose, self._costmaps.grid
        if self._located.problem or grid is None:
            return False
        return needs_no_planner(self._settings, pose, goal, grid.cell)

    def _within_reach(self, goal: Pose) -> Pose:
        return goal if self._located.problem else stage(self._located.pose, goal, self._reach)

    def _on_speed_limit(self, limit: SpeedLimit) -> None:
        unit = self._settings.speed / 100 if limit.percentage else 1.0
        self._speed_limit = unit * limit.speed_limit if limit.speed_limit > 0 else math.inf

    def _on_transition(self, event: TransitionEvent) -> None:
        """End the goal when the planner is deactivated, since this node has no lifecycle itself."""
        if event.start_state.id == State.PRIMARY_STATE_ACTIVE:
            self._costmaps.forget()
            self._heading.end("Nav2 was paused or shut down")
            self._end("Nav2 was paused or shut down")

    def _check_supervisor(self) -> None:
        """End the goal if the supervisor has gone. Without its ticks, nothing else would."""
        if not self.count_publishers(self.resolve_topic_name("supervisor/sent")):
            self.halted("the supervisor does not run")


def main() -> None:
    with ros_process():
        spin_until(Nav2FollowerNode(), interrupted.is_set)
