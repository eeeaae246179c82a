"""Ends all goals at an emergency stop, a fault or a take-over, so that none resumes afterwards."""

import math
import time

from action_msgs.srv import CancelGoal
from rclpy.client import Client
from rclpy.node import Node
from std_msgs.msg import String

from ackermann_bringup.ros.messages import LATCHED

_NAV2_ACTIONS = (
    "follow_waypoints",
    "navigate_through_poses",
    "navigate_to_pose",
    "follow_path",
    "backup",
    "drive_on_heading",
)
_CANCEL_EVERY = 0.25  # s; a goal that is sent during the stop must end too


class HaltPublisher:
    """Publishes on `~/halted` why the car is halted, and cancels Nav2's goals while it is."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(String, "~/halted", LATCHED)
        self._publisher.publish(String())
        self._reason = ""
        self._cancelled_at = -math.inf
        self._clients: list[Client] = []

    def update(self, reason: str) -> None:
        if changed := reason != self._reason:
            self._reason = reason
            self._publisher.publish(String(data=reason))
        if changed or (reason and time.monotonic() > self._cancelled_at + _CANCEL_EVERY):
            self._cancel_goals()

    def _cancel_goals(self) -> None:
        # The clients are created only when needed, since each slows every turn of the executor.
        self._clients = self._clients or [
            self._node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
            for action in _NAV2_ACTIONS
        ]
        self._cancelled_at = time.monotonic()
        for client in self._clients:
            if client.service_is_ready():
                client.call_async(CancelGoal.Request())  # No id and no stamp means all goals.
