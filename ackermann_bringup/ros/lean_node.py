"""A node that uses little CPU each time that it wakes."""

from typing import Any

# The module that defines these two has another name in each release.
from rclpy.node import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription

from ackermann_bringup.ros.parameters import ConfiguredNode


class LeanNode(ConfiguredNode):
    """A node without rclpy's check for QoS mismatches, which costs CPU at every wake-up.

    The node at the other end of a mismatched topic still warns.
    """

    def create_publisher(self, *arguments: Any, **options: Any) -> Publisher:
        options["event_callbacks"] = PublisherEventCallbacks(use_default_callbacks=False)
        return super().create_publisher(*arguments, **options)

    def create_subscription(self, *arguments: Any, **options: Any) -> Subscription:
        options["event_callbacks"] = SubscriptionEventCallbacks(use_default_callbacks=False)
        return super().create_subscription(*arguments, **options)
