"""Two ways of listening that rclpy does not offer."""

from collections.abc import Callable, Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.messages import EVERY

_LOOK_EVERY = 0.25  # s


def subscribe_reliably(node: Node, kind: type, topic: str, callback: Callable[[Any], None]) -> None:
    """Hear every message, and also one that was latched before this node started.

    That takes a second, latched subscription, so a message may come twice. It is made only once
    there is such a publisher, since every other would warn of it.
    """
    latched = DurabilityPolicy.TRANSIENT_LOCAL

    def look() -> None:
        publishers = node.get_publishers_info_by_topic(topic)
        if any(each.qos_profile.durability == latched for each in publishers):
            node.create_subscription(
                kind, topic, callback, QoSProfile(depth=10, durability=latched)
            )
            timer.cancel()

    node.create_subscription(kind, topic, callback, 10)
    timer = steady_timer(node, _LOOK_EVERY, look)


class _NeverCalled(ReentrantCallbackGroup):
    def can_execute(self, _: object) -> bool:
        return False


class Mailbox:
    """Messages wait here until they are collected.

    Waking rclpy's executor costs several times what a message does, which counts on a fast topic.
    """

    def __init__(self, node: Node, kind: type, topic: str) -> None:
        self._kind = kind
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, EVERY, callback_group=_NeverCalled()
        )

    def collect(self) -> Iterator[Any]:
        with self._subscription.handle:
            while taken := self._subscription.handle.take_message(self._kind, False):
                yield taken[0]
