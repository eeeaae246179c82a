"""Where the supervisor's ticks and its time come from."""

import time
from collections.abc import Callable
from typing import Protocol

from builtin_interfaces.msg import Time
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.timer import Timer
from sensor_msgs.msg import JointState

from ackermann_bringup.ros.messages import LATEST, seconds


class Pace(Protocol):
    def now(self) -> float:
        """The time that the watchdog and the limits go by."""

    def stamp(self) -> Time:
        """The time that messages are stamped by."""


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    """A timer that neither a paused simulation nor a step of the wall clock can hold up."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class OwnClock:
    """Ticks on the steady clock, or on /clock under `use_sim_time`."""

    def __init__(self, node: Node, period: float, tick: Callable[[], None]) -> None:
        self._clock = node.get_clock()
        self._simulated = node.get_parameter("use_sim_time").value
        if self._simulated:
            node.create_timer(period, tick)
        else:
            steady_timer(node, period, tick)

    def now(self) -> float:
        return seconds(self.stamp()) if self._simulated else time.monotonic()

    def stamp(self) -> Time:
        return self._clock.now().to_msg()


class Lockstep:
    """Ticks on a simulator's joint states, which come at the control rate.

    /clock comes at every physics step, and listening to it would cost more than all else here.
    """

    def __init__(self, node: Node, tick: Callable[[], None]) -> None:
        self._stamp = Time()
        self._tick = tick
        node.create_subscription(JointState, "joint_states", self._on_joint_states, LATEST)

    def now(self) -> float:
        return seconds(self._stamp)

    def stamp(self) -> Time:
        return self._stamp

    def _on_joint_states(self, message: JointState) -> None:
        self._stamp = message.header.stamp
        self._tick()
