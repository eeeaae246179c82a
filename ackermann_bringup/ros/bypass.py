"""Searches the ROS graph for nodes that could drive the wheels without the supervisor."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rclpy.node import Node, NodeNameNonExistentError
from rclpy.topic_endpoint_info import TopicEndpointInfo

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit

# Hidden nodes begin with _, as those of `ros2 topic` do.
_TOOLS = re.compile(r"_|rosbag2|rviz|rqt|plotjuggler|foxglove|rosbridge")
_NOT_YET_NAMED = "_NODE_NAME_UNKNOWN_"
_FEEDBACK = {"nav_msgs/msg/Odometry", "sensor_msgs/msg/JointState"}


class Bypasses(NamedTuple):
    drivers: list[Inhibit]
    """Nodes that read the supervisor's input directly, so that the supervisor cannot stop them."""
    rivals: list[Inhibit]
    """Nodes that also publish commands to the base."""
    doubts: list[str]
    """Warnings about nodes that may be harmless."""


def check_base_topic(node: Node, vehicle: Vehicle) -> None:
    """Refuse a base topic that is also a command source. Only a node knows their full names."""
    output = node.resolve_topic_name(vehicle.base.command_topic)
    for name, source in vehicle.sources.items():
        if node.resolve_topic_name(source.topic) == output:
            raise SettingError(
                "base.command_topic",
                f"is {output}, which is also the topic of sources.{name}, so commands would bypass"
                " the supervisor; remap the driver's topic, or give the car a namespace:=",
            )


def find_bypasses(node: Node, vehicle: Vehicle, base_topic: str) -> Bypasses:
    """Find the bypasses. `base_topic` is the command topic of the base's driver, or empty."""
    found = Bypasses([], [], [])
    driver_missing = base_topic and not any(_listeners(node, vehicle, base_topic))
    for source in vehicle.sources.values():
        for listener in _listeners(node, vehicle, source.topic):
            name, topic = _full_name(listener), node.resolve_topic_name(source.topic)
            # If no driver listens on the base's topic, this listener is probably the driver.
            if driver_missing or _reports_motion(node, listener):
                found.drivers.append(Cause.DRIVER_BYPASSES(name, topic))
            else:
                found.doubts.append(
                    f"{name} listens on {topic}, where the emergency stop has no effect;"
                    " if it moves nothing, name it in commands.observers"
                )
    if base_topic:
        for publisher in _others(node, node.get_publishers_info_by_topic(base_topic)):
            found.rivals.append(Cause.RIVAL_COMMANDS(_full_name(publisher), base_topic))
    if driver_missing:
        found.doubts.append(f"no driver is listening on {base_topic}")
    return found


def _listeners(node: Node, vehicle: Vehicle, topic: str) -> Iterator[TopicEndpointInfo]:
    """The topic's subscribers, except those that are known to be harmless."""
    observers = vehicle.commands.observers.replace(",", " ").split()
    for each in _others(node, node.get_subscriptions_info_by_topic(topic)):
        named = each.node_name in observers or _full_name(each) in observers
        if not (named or _TOOLS.match(each.node_name)):
            yield each


def _others(node: Node, endpoints: Iterable[TopicEndpointInfo]) -> Iterator[TopicEndpointInfo]:
    ours = {(node.get_namespace(), name) for name in (node.get_name(), "actuator_watchdog")}
    for each in endpoints:
        if each.node_name != _NOT_YET_NAMED and (each.node_namespace, each.node_name) not in ours:
            yield each


def _reports_motion(node: Node, listener: TopicEndpointInfo) -> bool:
    name, namespace = listener.node_name, listener.node_namespace
    try:
        published = node.get_publisher_names_and_types_by_node(name, namespace)
    except NodeNameNonExistentError:  # It has just ended.
        return False
    return any(_FEEDBACK.intersection(types) for _, types in published)


def _full_name(endpoint: TopicEndpointInfo) -> str:
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"
