"""Where the supervisor's ticks and its time come from."""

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
_BACKLOG = 0.02  # s after a stall of this process, in which old messages may come from a socket
_LEFT_BEHIND = 0.5  # s of simulated time without a joint state
_PAUSED = "time stands still; is the simulation paused?"


class Ticker(Protocol):
    def now(self) -> float:
        """The time that the watchdog and the limits go by."""

    def stamp(self) -> Time:
        """The time that messages are stamped by."""

    def why_silent(self) -> str:
        """Why there are no ticks."""


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    """A timer that neither a paused simulation nor a step of the wall clock can hold up."""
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

    /clock comes at every physics step, and would cost more than all else here. It is heard only
    while the joint states are silent, to learn why.
    """

    def __init__(self, node: Node, joints: set[str], tick: Callable[[JointState], None]) -> None:
        self._node, self._joints, self._tick = node, joints, tick
        self._stamp = Time()
        self._first = self._latest = 0.0
        self._world_time = math.nan  # not heard since the last tick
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
        """Call it at each turn of the executor. It ends the node if Gazebo's time goes back."""
        silent = self._note_awake() > self._ticked_at + _SILENCE
        if silent and self._latest and not self._world_clock:
            self._world_clock = self._node.create_subscription(
                ClockMessage, "/clock", self._on_world_clock, LATEST
            )
        elif self._world_clock and not silent:
            self._node.destroy_subscription(self._world_clock)
            self._world_clock = None

    def _on_world_clock(self, message: ClockMessage) -> None:
        before, self._world_time = self._world_time, seconds(message.clock)
        # Two readings, because one may have been overtaken by a joint state.
        if all(each < self._latest - _LEFT_BEHIND for each in (before, self._world_time)):
            raise AckermannError(
                "Gazebo's world was reset. Its controllers would sleep until time catches up,"
                " with the wheels at their last speed, so the launch ends. Start it again."
            )

    def _on_joint_states(self, message: JointState) -> None:
        stamp = seconds(message.header.stamp)
        # Other nodes may publish here too, by other clocks.
        if stamp <= self._latest or not message.velocity or not self._joints.issubset(message.name):
            return
        if (arrived := self._note_awake()) >= self._backlog_until:
            self._stamp, self._latest = message.header.stamp, stamp
            self._first = self._first or stamp
            self._ticked_at, self._world_time = arrived, math.nan
            self._tick(message)

    def _note_awake(self) -> float:
        before, self._awake_at = self._awake_at, time.monotonic()
        if self._awake_at > before + _SILENCE:
            self._backlog_until = self._awake_at + _BACKLOG
        return self._awake_at
