"""Forwards Nav2's `backup` and `drive_on_heading`, at a speed that is high enough to move the car.

The commander's default of 0.025 m/s is within the supervisor's dead-band, so the car would not
move.
"""

import math
from functools import partial
from typing import Any

from action_msgs.msg import GoalStatus
from nav2_msgs.action import BackUp, DriveOnHeading
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from ackermann_bringup.ros.nav2_results import RESULT_TIMEOUT, end_goal


class StraightMoves:
    """Serves the two actions by calling the real ones, which are remapped to `behavior_server/`."""

    def __init__(self, node: Node, min_speed: float) -> None:
        self._node, self._min_speed = node, min_speed
        self._passed_on: dict[bytes, Any] = {}
        group = ReentrantCallbackGroup()
        for name, kind in {"backup": BackUp, "drive_on_heading": DriveOnHeading}.items():
            server = ActionClient(node, kind, f"behavior_server/{name}", callback_group=group)
            ActionServer(
                node,
                kind,
                name,
                partial(self._move, kind, server),
                callback_group=group,
                cancel_callback=self._cancel,
                result_timeout=RESULT_TIMEOUT,
            )

    async def _move(self, kind: Any, server: ActionClient, handle: Any) -> Any:
        goal, key = handle.request, bytes(handle.goal_id.uuid)
        if 0 < abs(goal.speed) < self._min_speed:
            goal.speed = math.copysign(self._min_speed, goal.speed)
        sent = server.server_is_ready() and await server.send_goal_async(
            goal, lambda message: handle.publish_feedback(message.feedback)
        )
        if not (sent and sent.accepted):
            self._node.get_logger().error(problem := "behavior_server is not active")
            return end_goal(handle, kind.Result(), problem)
        self._passed_on[key] = sent
        if handle.is_cancel_requested:
            sent.cancel_goal_async()
        answer = await sent.get_result_async()
        del self._passed_on[key]
        if answer.status == GoalStatus.STATUS_SUCCEEDED:
            return end_goal(handle, answer.result)
        code = getattr(answer.result, "error_code", 0) or "UNKNOWN"
        return end_goal(handle, answer.result, "behavior_server has stopped the move", code)

    def _cancel(self, handle: Any) -> CancelResponse:
        if sent := self._passed_on.get(bytes(handle.goal_id.uuid)):
            sent.cancel_goal_async()
        return CancelResponse.ACCEPT
