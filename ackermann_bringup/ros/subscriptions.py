"""Ways of listening that rclpy does not offer. No other module reaches below its public API."""

from collections.abc import Callable, Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.messages import EVERY

_LOOK_EVERY = 0.25  # s


def has_latched_publisher(node: Node, topic: str) -> bool:
    """Only then is a latched subscription worth making: every other publisher would warn of it."""
    publishers = node.get_publishers_info_by_topic(topic)
    latched = DurabilityPolicy.TRANSIENT_LOCAL
    return any(each.qos_profile.durability == latched for each in publishers)


def subscribe_reliably(node: Node, kind: type, topic: str, callback: Callable[[Any], None]) -> None:
    """Hear every message, and also one that was latched before. A message may come twice."""

    def look() -> None:
        if has_latched_publisher(node, topic):
            latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            node.create_subscription(kind, topic, callback, latched)
            timer.cancel()

    node.create_subscription(kind, topic, callback, 10)
    timer = steady_timer(node, _LOOK_EVERY, look)


class _NeverCalled(ReentrantCallbackGroup):
    def can_execute(self, _: object) -> bool:
        return False


class PolledSubscription:
    """Messages wait here until they are collected.

    Waking rclpy's executor costs several times what a message does, which counts on a fast topic.
    """

    def __init__(self, node: Node, kind: type, topic: str, qos: QoSProfile = EVERY) -> None:
        self._kind = kind
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=_NeverCalled()
        )

    @property
    def topic(self) -> str:
        """Its full name, after any remapping."""
        return str(self._subscription.topic_name)

    def collect(self, raw: bool = False) -> Iterator[Any]:
        """The messages, or with `raw` their bytes."""
        with self._subscription.handle:
            while taken := self._subscription.handle.take_message(self._kind, raw):
                yield taken[0]

    def discard(self) -> bool:
        """Drop the oldest message unread, and say whether there was one."""
        with self._subscription.handle:
            return bool(self._subscription.handle.take_message(self._kind, True))
