"""Waits until the controllers command the wheels to stop."""

import math
import time
from functools import partial
from typing import Any

from rclpy.node import Node

from ackermann_bringup.ros.messages import LATEST, seconds
from ackermann_bringup.ros.outputs import state_type
from ackermann_bringup.ros.process import spin_until
from ackermann_description.model.drives import DRIVES, Drive

_NO_PROGRESS = 3.0  # s; by then a running controller has reported, and any braking has begun
_SLIDE = 0.5  # s that the car may slide after its wheels are commanded to stop


def await_standstill(node: Node) -> None:
    """Return once zero has been commanded for a while, however long the braking takes.

    It also returns if no controller runs, or if the speed has stopped falling.
    """
    progressed_at, driven_at, still_for = time.monotonic(), math.nan, math.nan
    slowest = dict.fromkeys(DRIVES, math.inf)
    moving: dict[Drive, bool] = {}

    def on_state(drive: Drive, state: Any) -> None:
        nonlocal progressed_at, driven_at, still_for
        now, speed = seconds(state.header.stamp), _commanded(drive, state)
        moving[drive] = speed > 0
        if math.isnan(driven_at) or speed > 0:
            driven_at = now
        still_for = now - driven_at
        if 0 < speed < slowest[drive] or not any(moving.values()):
            slowest[drive], progressed_at = speed or math.inf, time.monotonic()

    for each in DRIVES:
        node.create_subscription(
            state_type(each), each.state_topic, partial(on_state, each), LATEST
        )
    spin_until(node, lambda: still_for > _SLIDE or time.monotonic() > progressed_at + _NO_PROGRESS)


def _commanded(drive: Drive, state: Any) -> float:
    """A measure of the wheels' commanded speed. It is positive also if they turn opposite ways."""
    if drive.steers:
        speeds = state.linear_velocity_command
    else:
        speeds = state.twist.twist.linear.x, state.twist.twist.angular.z
    return math.fsum(abs(each) for each in speeds if math.isfinite(each))
