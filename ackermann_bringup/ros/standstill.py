"""Waiting until the steering controller tells the wheels to stand."""

import math
import time

from control_msgs.msg import SteeringControllerStatus
from rclpy.node import Node

from ackermann_bringup.ros.messages import LATEST, seconds
from ackermann_bringup.ros.process import spin_until
from ackermann_description.model.controllers import STEERING_CONTROLLER

_NO_PROGRESS = 3.0  # s; by then a running controller has been heard, and any brake has shown
_SLIDE = 0.5  # s that the car may need after its wheels are told to stop


def await_standstill(node: Node) -> None:
    """Return once zero has been commanded for a while, however long the braking takes.

    It also returns if no controller runs, or if the speed has stopped falling.
    """
    slowest, progressed_at = math.inf, time.monotonic()
    driven_at = still_for = math.nan

    def on_state(state: SteeringControllerStatus) -> None:
        nonlocal slowest, progressed_at, driven_at, still_for
        now, speed = seconds(state.header.stamp), abs(sum(state.linear_velocity_command))
        if math.isnan(driven_at) or speed > 0:
            driven_at = now
        still_for = now - driven_at
        if not 0 < slowest <= speed:
            slowest, progressed_at = speed, time.monotonic()

    topic = f"{STEERING_CONTROLLER}/controller_state"
    node.create_subscription(SteeringControllerStatus, topic, on_state, LATEST)
    spin_until(node, lambda: still_for > _SLIDE or time.monotonic() > progressed_at + _NO_PROGRESS)
