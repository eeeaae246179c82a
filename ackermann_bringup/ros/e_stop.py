"""The topic `e_stop`, publisher by publisher, and the latch that outlasts a restart."""

import math
import os
import threading
import time
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool

from ackermann_bringup.ros.subscriptions import Mailbox, has_latched_publisher
from ackermann_kinematics.supervisor.supervisor import Supervisor

TOPIC = "e_stop"
_DEPTH = 400  # messages, so that a heartbeat cannot push a `true` out of the queue during a stall
_DISCOVERY = 1.0  # s in which a publisher that already runs is found, and then as long to hear it
_GRAPH_LAG = 0.25  # s by which the graph may learn of a publisher after its first message


@dataclass
class _Sender:
    """Which of the graph's publishers may be behind the id that some messages came with."""

    pressed_at: float = -math.inf
    suspects: set[bytes] = field(default_factory=set)
    """Those that were present when it said `true`."""
    last_company: set[bytes] = field(default_factory=set)
    """Those that were present at its last message, though it may just have left."""
    among: set[bytes] = field(default_factory=set)
    """Those that were present at the message before, of which it surely is one."""


class EStopInput:
    """Passes each publisher's word to the supervisor."""

    def __init__(self, node: Node, supervisor: Supervisor) -> None:
        self._node, self._supervisor = node, supervisor
        self._mailboxes = [Mailbox(node, Bool, TOPIC, QoSProfile(depth=_DEPTH))]
        self._listened_by = time.monotonic() + _DISCOVERY
        self._publisher_count = 0
        self._senders: dict[Hashable, _Sender] = defaultdict(_Sender)

    @property
    def has_listened(self) -> bool:
        """Whether a stop that was latched before the start would have been heard by now."""
        return time.monotonic() > self._listened_by

    def collect(self, now: float) -> None:
        if len(self._mailboxes) == 1:
            self._look_for_latched_publisher()
        heard = set()
        for mailbox in self._mailboxes:
            for name, pressed in mailbox.collect_bools():
                self._supervisor.emergency_stop(pressed, now, name)
                heard.add(name)
                if pressed:
                    self._senders[name].pressed_at = time.monotonic()
        if self._supervisor.e_stop.pressing:
            self._note_company(heard)

    def forget_the_gone(self) -> None:
        """Let go for each publisher that said `true`, and has since left the graph.

        Fast DDS signs a message with the graph's own id. Cyclone DDS has another for it, so there
        a sender is gone once the other senders account for all its suspects that remain.
        """
        pressing, present = self._supervisor.e_stop.pressing, self._present()
        for name in pressing & self._senders.keys():
            suspects = self._senders[name].suspects
            left = ({name} if name in suspects else suspects) & present
            others = (each.among for other, each in self._senders.items() if other != name)
            if sum(bool(among) and among <= left for among in others) >= len(left):
                pressing.discard(name)

    def _note_company(self, heard: set[bytes]) -> None:
        lately = time.monotonic() - _GRAPH_LAG
        just_pressed = [each for each in self._senders.values() if each.pressed_at > lately]
        present = self._present() if heard or just_pressed else set()
        for sender in just_pressed:
            sender.suspects |= present
        for name in heard:
            sender = self._senders[name]
            sender.among, sender.last_company = sender.last_company, present

    def _present(self) -> set[bytes]:
        publishers = self._node.get_publishers_info_by_topic(TOPIC)
        return {bytes(each.endpoint_gid[:16]) for each in publishers}

    def _look_for_latched_publisher(self) -> None:
        before = self._publisher_count
        self._publisher_count = self._node.count_publishers(self._mailboxes[0].topic)
        if self._publisher_count != before and has_latched_publisher(self._node, TOPIC):
            latched = QoSProfile(depth=_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            self._mailboxes.append(Mailbox(self._node, Bool, TOPIC, latched))
            self._listened_by = time.monotonic() + _DISCOVERY


class LatchFile:
    """A file that exists for as long as a real car's emergency stop is latched."""

    def __init__(self, node: Node) -> None:
        home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
        car = f"domain_{node.context.get_domain_id()}{node.get_namespace()}"
        self.path = home / "ackermann_bringup" / car / "e_stop.latched"
        self.latched = self.path.exists()
        self.problem = ""

    def keep(self, latched: bool) -> None:
        if latched == self.latched:
            return
        self.latched, self.problem = latched, ""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if latched:
                self.path.touch()
            else:
                self.path.unlink(missing_ok=True)
        except OSError as error:
            self.problem = f"a restart would forget the emergency stop's state: {error}"
        # The power is often cut next. Ticks must not wait for the disk.
        threading.Thread(target=os.sync, daemon=True).start()
