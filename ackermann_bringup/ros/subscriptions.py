"""Kinds of subscription that rclpy lacks. No other module uses rclpy's internal API."""

from collections.abc import Callable, Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.messages import EVERY

_CHECK_EVERY = 0.25  # s


def has_latched_publisher(node: Node, topic: str) -> bool:
    """Whether a publisher is latched. Other publishers would warn about a latched subscription."""
    publishers = node.get_publishers_info_by_topic(topic)
    latched = DurabilityPolicy.TRANSIENT_LOCAL
    return any(each.qos_profile.durability == latched for each in publishers)


def subscribe_reliably(node: Node, kind: type, topic: str, callback: Callable[[Any], None]) -> None:
    """Receive every message, including one that was latched earlier. A message may come twice."""

    def check() -> None:
        if has_latched_publisher(node, topic):
            latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            node.create_subscription(kind, topic, callback, latched)
            timer.cancel()

    node.create_subscription(kind, topic, callback, 10)
    timer = steady_timer(node, _CHECK_EVERY, check)


class _NeverCalled(ReentrantCallbackGroup):
    def can_execute(self, _: object) -> bool:
        return False


class PolledSubscription:
    """A subscription whose messages wait in its queue until they are collected.

    Waking rclpy's executor costs several times as much as reading a message, which matters on a
    fast topic.
    """

    def __init__(self, node: Node, kind: type, topic: str, qos: QoSProfile = EVERY) -> None:
        self._kind = kind
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=_NeverCalled()
        )

    @property
    def topic(self) -> str:
        """The topic's full name, after any remapping."""
        return str(self._subscription.topic_name)

    def collect(self, raw: bool = False) -> Iterator[Any]:
        """The waiting messages, oldest first. With `raw`, their bytes."""
        with self._subscription.handle:
            while taken := self._subscription.handle.take_message(self._kind, raw):
                yield taken[0]

    def discard(self) -> bool:
        """Drop the oldest message without reading it. Return whether there was one."""
        with self._subscription.handle:
            return bool(self._subscription.handle.take_message(self._kind, True))
