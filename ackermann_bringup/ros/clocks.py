"""The sources of the supervisor's ticks and of its time: a timer, or Gazebo's joint states."""

import math
import time
from collections.abc import Callable
from typing import Protocol

from builtin_interfaces.msg import Time
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from rosgraph_msgs.msg import Clock as ClockMessage
from sensor_msgs.msg import JointState

from ackermann_bringup.ros.messages import LATEST, seconds
from ackermann_kinematics.errors import AckermannError

_SILENCE = 0.15  # s of the steady clock without a tick
_BACKLOG = 0.02  # s after a pause of this process, in which queued messages may still arrive
_LEFT_BEHIND = 0.5  # s of simulated time without a joint state
_CLOCK_BACKLOG = 0.5  # s of the steady clock in which a late bridge may still deliver old times
_PAUSED = "time stands still; is the simulation paused?"


class Ticker(Protocol):
    def now(self) -> float:
        """The time in s that the timeouts and the limits use."""

    def stamp(self) -> Time:
        """The time for the stamps of messages."""

    def why_silent(self) -> str:
        """The likely reason why the ticks have stopped."""


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    """A timer that keeps running if the simulation is paused or the wall clock steps."""
    return node.create_timer(period, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


class TimerTicker:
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

    def why_silent(self) -> str:
        return _PAUSED if self._simulated else "the computer is overloaded"


class Lockstep:
    """Ticks on Gazebo's joint states, which come at the control rate.

    /clock comes at every physics step, and would cost more CPU than the rest of the node. So it is
    read only while the joint states are silent, to find out why.
    """

    def __init__(self, node: Node, joints: set[str], tick: Callable[[JointState], None]) -> None:
        self._node, self._joints, self._tick = node, joints, tick
        self._stamp = Time()
        self._first = self._latest = 0.0
        self._world_time = math.nan  # NaN: not received since the last tick
        self._behind_since = math.inf
        self._awake_at = self._ticked_at = self._backlog_until = -math.inf
        self._world_clock: Subscription | None = None
        node.create_subscription(JointState, "joint_states", self._on_joint_states, LATEST)

    def now(self) -> float:
        return self._latest - self._first

    def stamp(self) -> Time:
        return self._stamp

    def why_silent(self) -> str:
        running = self._world_time > self._latest + _LEFT_BEHIND
        return "joint_states has stopped" if running else _PAUSED

    def watch_for_reset(self) -> None:
        """End the node if Gazebo's time goes back. Call this at each turn of the executor."""
        silent = self._mark_awake() > self._ticked_at + _SILENCE
        if silent and self._latest and not self._world_clock:
            self._world_clock = self._node.create_subscription(
                ClockMessage, "/clock", self._on_world_clock, LATEST
            )
        elif self._world_clock and not silent:
            self._node.destroy_subscription(self._world_clock)
            self._world_clock = None

    def _on_world_clock(self, message: ClockMessage) -> None:
        now, self._world_time = time.monotonic(), seconds(message.clock)
        behind = self._world_time < self._latest - _LEFT_BEHIND
        self._behind_since = min(self._behind_since, now) if behind else math.inf
        if now > self._behind_since + _CLOCK_BACKLOG:
            raise AckermannError(
                "Gazebo's world was reset. Its controllers would sleep until time catches up,"
                " with the wheels at their last speed, so the launch ends. Start it again."
            )

    def _on_joint_states(self, message: JointState) -> None:
        stamp = seconds(message.header.stamp)
        # Other nodes may publish here too, with stamps from other clocks.
        if stamp <= self._latest or not message.velocity or not self._joints.issubset(message.name):
            return
        if (arrived := self._mark_awake()) >= self._backlog_until:
            self._stamp, self._latest = message.header.stamp, stamp
            self._first = self._first or stamp
            self._ticked_at, self._world_time, self._behind_since = arrived, math.nan, math.inf
            self._tick(message)

    def _mark_awake(self) -> float:
        before, self._awake_at = self._awake_at, time.monotonic()
        if self._awake_at > before + _SILENCE:
            self._backlog_until = self._awake_at + _BACKLOG
        return self._awake_at
