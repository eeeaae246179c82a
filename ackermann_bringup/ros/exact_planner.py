"""Forwards Nav2's two planning actions to its planner, and makes each path end exactly on the goal.

Smac rounds the end of a path to a cell's centre and to one of its headings. The controller cannot
correct that, because `FollowPath` does not carry the goal.
"""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav_msgs.msg import Path
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.node import Node

from ackermann_bringup.ros.messages import pose_of
from ackermann_bringup.ros.nav2_results import RESULT_TIMEOUT, end_goal
from ackermann_bringup.ros.transforms import MAP_FRAME, Transforms, pose_on_map
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.polyline import format_point

_SAME_PLACE = 0.001  # m
_STAGES_KEPT = 4  # A path may still be driven when the next is planned.
_ACTIONS = {
    "compute_path_to_pose": ComputePathToPose,
    "compute_path_through_poses": ComputePathThroughPoses,
}


class _NoPlanError(AckermannError):
    def __init__(self, reason: str, code: str | int = "UNKNOWN") -> None:
        super().__init__(reason)
        self.code = code


class ExactPlanner:
    """Serves the planning actions under the node's name.

    `is_near` says whether a goal is so near that it needs no planner. `within_reach` returns the
    goal, or a pose on the way to it if the goal is outside the costmap.
    """

    def __init__(
        self,
        node: Node,
        transforms: Transforms,
        is_near: Callable[[Pose], bool],
        within_reach: Callable[[Pose], Pose],
    ) -> None:
        self._node, self._transforms = node, transforms
        self._is_near, self._within_reach = is_near, within_reach
        self._stages: deque[Pose] = deque(maxlen=_STAGES_KEPT)
        self._planners = {kind: ActionClient(node, kind, name) for name, kind in _ACTIONS.items()}
        self._detour: tuple[Pose, Pose] | None = None
        for name, kind in _ACTIONS.items():
            ActionServer(
                node,
                kind,
                f"~/{name}",
                partial(self._plan, kind),
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                result_timeout=RESULT_TIMEOUT,
            )

    def prefer_detour(self, via: Pose, goal: Pose) -> None:
        """Plan the next path through `via`, if that is possible and the goal is still the same."""
        self._detour = via, goal

    def is_a_stage(self, end: Pose) -> bool:
        """Whether this end of a path is only an intermediate goal, at the edge of the costmap."""
        return any(math.dist(end[:2], stage[:2]) < _SAME_PLACE for stage in self._stages)

    async def _plan(self, kind: Any, handle: Any) -> Any:
        try:
            path = await self._path(kind, handle.request)
        except _NoPlanError as problem:
            self._node.get_logger().error(f"No plan: {problem}")
            return end_goal(handle, kind.Result(), str(problem), problem.code)
        return end_goal(handle, kind.Result(path=path))

    async def _path(self, kind: Any, request: Any) -> Path:
        given = request.goals if hasattr(request, "goals") else [request.goal]
        if not given:
            raise _NoPlanError("the route has no pose", "NO_VIAPOINTS_GIVEN")
        *_, goal = poses = [self._on_map(each) for each in given]
        if hasattr(request, "goals") and any(self._within_reach(each) != each for each in poses):
            raise _NoPlanError(
                "without a map, poses to drive through must be within the costmap round the car;"
                " send each as a goal of its own, or as a waypoint"
            )
        if (stage := self._within_reach(goal)) != goal:
            goal, request.goal = stage, pose_on_map(stage)
            self._stages.append(stage)
        end = pose_on_map(goal)
        path = None
        if len(given) == 1 and not request.use_start:
            if self._is_near(goal):
                return Path(header=end.header, poses=[end])
            path = await self._by_detour(goal, request.planner_id)
        path = path or await self._ask(kind, request, goal)
        path.poses[-1], self._detour = end, None
        return path

    async def _by_detour(self, goal: Pose, planner_id: str) -> Path | None:
        if self._detour and math.dist(self._detour[1][:2], goal[:2]) < _SAME_PLACE:
            goals = [pose_on_map(each) for each in self._detour]
            request = ComputePathThroughPoses.Goal(goals=goals, planner_id=planner_id)
            with suppress(_NoPlanError):
                return await self._ask(ComputePathThroughPoses, request, goal)
        return None

    async def _ask(self, kind: Any, request: Any, goal: Pose) -> Path:
        planner = self._planners[kind]
        if not planner.server_is_ready():
            raise _NoPlanError("planner_server does not answer")
        sent = await planner.send_goal_async(request)
        if not sent.accepted:
            raise _NoPlanError("planner_server is not active")
        answer = await sent.get_result_async()
        if answer.status != GoalStatus.STATUS_SUCCEEDED:
            raise _NoPlanError(
                f"the car cannot get to {format_point(goal.x, goal.y)};"
                " planner_server says why above",
                getattr(answer.result, "error_code", 0) or "UNKNOWN",
            )
        return answer.result.path

    def _on_map(self, goal: PoseStamped) -> Pose:
        pose, turn = pose_of(goal.pose), goal.pose.orientation
        if not math.isfinite(sum(pose)) or not any((turn.x, turn.y, turn.z, turn.w)):
            raise _NoPlanError("a goal is not finite, or its quaternion is all zeros")
        try:
            origin, _ = self._transforms.lookup(MAP_FRAME, goal.header.frame_id)
        except AckermannError as problem:
            raise _NoPlanError(str(problem), "TF_ERROR") from None
        return pose.seen_from(origin)
