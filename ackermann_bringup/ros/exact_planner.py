"""Nav2's two planning actions, passed on to its planner, with paths that end on the goal itself.

Smac ends a path on the middle of a cell and at a whole heading, and `FollowPath` carries no goal.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import ComputePathThroughPoses, ComputePathToPose
from nav_msgs.msg import Path
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.node import Node

from ackermann_bringup.ros.messages import pose_of
from ackermann_bringup.ros.pose_source import PoseSource
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.polyline import written

MAP_FRAME = "map"
_ACTIONS = {
    "compute_path_to_pose": ComputePathToPose,
    "compute_path_through_poses": ComputePathThroughPoses,
}


class ExactPlanner:
    """Serves the actions under the node's name. `is_there` tells a goal that needs no planner."""

    def __init__(self, node: Node, poses: PoseSource, is_there: Callable[[Pose], bool]) -> None:
        self._node, self._poses, self._is_there = node, poses, is_there
        for name, kind in _ACTIONS.items():
            plan = partial(self._plan, kind, ActionClient(node, kind, name))
            ActionServer(
                node, kind, f"~/{name}", plan, cancel_callback=lambda _: CancelResponse.ACCEPT
            )

    async def _plan(self, kind: Any, planner: ActionClient, handle: Any) -> Any:
        result = kind.Result()
        try:
            result.path = await self._path(planner, handle.request)
        except AckermannError as problem:
            self._node.get_logger().error(f"No plan: {problem}")
        if handle.is_cancel_requested:
            handle.canceled()
        elif result.path.poses:
            handle.succeed()
        else:
            handle.abort()
        return result

    async def _path(self, planner: ActionClient, request: Any) -> Path:
        goals = request.goals if hasattr(request, "goals") else [request.goal]
        if not goals:
            raise AckermannError("the route has no pose")
        map_origin, _ = self._poses.origin_of(MAP_FRAME, goals[-1].header.frame_id)
        goal = pose_of(goals[-1].pose).seen_from(map_origin)
        end = _on_map(goal)
        if len(goals) == 1 and not request.use_start and self._is_there(goal):
            return Path(header=end.header, poses=[end])  # Smac finds no path within one cell.
        if not planner.server_is_ready():
            raise AckermannError("planner_server does not answer")
        sent = await planner.send_goal_async(request)
        answer = await sent.get_result_async() if sent.accepted else None
        if answer is None or answer.status != GoalStatus.STATUS_SUCCEEDED:
            raise AckermannError(
                f"the car cannot get to {written(goal.x, goal.y)}; planner_server says why above"
            )
        path: Path = answer.result.path
        path.poses[-1] = end
        return path


def _on_map(pose: Pose) -> PoseStamped:
    message = PoseStamped()
    message.header.frame_id = MAP_FRAME
    position, orientation = message.pose.position, message.pose.orientation
    position.x, position.y = pose.x, pose.y
    orientation.z, orientation.w = math.sin(pose.yaw / 2), math.cos(pose.yaw / 2)
    return message
