"""`await_standstill`: ends when the car has stopped, so that the launch can then end the rest."""

import math

from control_msgs.msg import SteeringControllerStatus
from rclpy.node import Node

from ackermann_bringup.ros.messages import LATEST, seconds
from ackermann_bringup.ros.process import ros_process, spin_until
from ackermann_description.model.controllers import STEERING_CONTROLLER

TIMEOUT = 10.0  # s; an emergency stop from 30 m/s takes less
_SILENCE = 2.0  # s in which a running controller is sure to be heard
_SLIDE = 0.5  # s that the car may need after its wheels are told to stop


def await_standstill(node: Node) -> None:
    """Return once the controller has commanded zero for a while, or if no controller runs."""
    driven_at = still_for = math.nan

    def on_state(state: SteeringControllerStatus) -> None:
        nonlocal driven_at, still_for
        now = seconds(state.header.stamp)
        if math.isnan(driven_at) or any(abs(speed) > 0 for speed in state.linear_velocity_command):
            driven_at = now
        still_for = now - driven_at

    topic = f"{STEERING_CONTROLLER}/controller_state"
    node.create_subscription(SteeringControllerStatus, topic, on_state, LATEST)
    if spin_until(node, lambda: still_for >= 0, _SILENCE):
        spin_until(node, lambda: still_for > _SLIDE, TIMEOUT)


def main() -> None:
    with ros_process():
        await_standstill(Node("await_standstill"))
