"""The emergency stops' topics, and the file that keeps a latched stop across a restart."""

import os
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

from ackermann_bringup.ros.subscriptions import has_latched_publisher
from ackermann_kinematics.supervisor.supervisor import Supervisor

_DEPTH = 400  # messages; so a heartbeat cannot push a `true` out of the queue during a pause
_LATCHED = QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_DISCOVERY = 1.0  # s to discover a running publisher, and again to receive its message


class EStopInput:
    """Passes each stop's messages, and its number of publishers, to the supervisor."""

    def __init__(self, node: Node, supervisor: Supervisor, now: Callable[[], float]) -> None:
        self._node, self._supervisor, self._now = node, supervisor, now
        self._topics = {
            name: self._subscribe(name, stop.topic, _DEPTH)
            for name, stop in supervisor.car.e_stops.items()
        }
        self._counts = dict.fromkeys(self._topics, 0)
        self._latched_stops: set[str] = set()
        self._discovery_ends = time.monotonic() + _DISCOVERY

    @property
    def discovery_finished(self) -> bool:
        """Whether a stop that was latched before the start would have been received by now."""
        return time.monotonic() > self._discovery_ends

    def count_publishers(self, now: float) -> None:
        for name, topic in self._topics.items():
            before, self._counts[name] = self._counts[name], self._node.count_publishers(topic)
            self._supervisor.on_e_stop_publishers(self._counts[name], now, name)
            changed = self._counts[name] != before and name not in self._latched_stops
            if changed and has_latched_publisher(self._node, topic):
                self._subscribe(name, self._supervisor.car.e_stops[name].topic, _LATCHED)
                self._latched_stops.add(name)
                if not self.discovery_finished:
                    self._discovery_ends = time.monotonic() + _DISCOVERY

    def _subscribe(self, name: str, topic: str, qos: QoSProfile | int) -> str:
        """Subscribe, and return the topic's full name after any remapping."""
        callback = partial(self._on_message, name)
        return str(self._node.create_subscription(Bool, topic, callback, qos).topic_name)

    def _on_message(self, name: str, message: Bool) -> None:
        self.count_publishers(now := self._now())
        self._supervisor.on_e_stop(message.data, now, name)


class LatchFile:
    """A file that exists while a real car's stop is latched. It lists the pressed stops."""

    def __init__(self, node: Node) -> None:
        home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
        car = f"domain_{node.context.get_domain_id()}{node.get_namespace()}"
        self.path = home / "ackermann_bringup" / car / "e_stop.latched"
        self.pressed = self.path.read_text().split() if self.path.exists() else None
        """The names of the pressed stops, or None if no stop is latched."""
        self.problem = ""

    def save(self, pressed: list[str] | None) -> None:
        if pressed == self.pressed:
            return
        self.pressed, self.problem = pressed, ""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if pressed is None:
                self.path.unlink(missing_ok=True)
            else:
                self.path.write_text("\n".join(pressed))
        except OSError as error:
            self.problem = f"a restart would forget the emergency stop's state: {error}"
        # The power is often cut next, so flush the disk. A thread does it, since ticks must not
        # wait.
        threading.Thread(target=os.sync, daemon=True).start()
