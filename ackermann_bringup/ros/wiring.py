"""Searches the ROS graph for common mistakes in how a car's topics are connected."""

from collections.abc import Iterator

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from ackermann_kinematics.car import Car
from ackermann_kinematics.lidar import Lidar3d

_TAKES_TURNS = {"behavior_server"}  # Nav2's recoveries never publish while its controller does.


def wiring_mistakes(node: Node, car: Car) -> Iterator[str]:
    sources = car.sources
    for source in sources.values():
        senders = []
        for publisher in node.get_publishers_info_by_topic(source.topic):
            sent = publisher.topic_type.rpartition("/")[2]
            if sent != source.type:
                right = [each.topic for each in sources.values() if each.type == sent]
                remedy = f"send it to {right[0]}" if right else "no source takes that type"
                yield (
                    f"{source.topic} takes {source.type},"
                    f" but {publisher.node_name} sends {sent}; {remedy}"
                )
            elif publisher.node_name not in _TAKES_TURNS:
                senders.append(publisher.node_name)
        if len(senders) > 1:
            yield (
                f"{source.topic} has {len(senders)} publishers ({', '.join(sorted(senders))}),"
                " whose commands would alternate; give each a source of its own"
            )
    for topic in (stop.topic for stop in car.e_stops.values()):
        publishers = node.get_publishers_info_by_topic(topic)
        for publisher in publishers:
            unreliable = publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT
            if unreliable or publisher.topic_type != "std_msgs/msg/Bool":
                yield f"{topic} from {publisher.node_name} is ignored; it must be a reliable Bool"
        if len(publishers) > 1:
            names = ", ".join(sorted(each.node_name for each in publishers))
            yield (
                f"{topic} has {len(publishers)} publishers ({names}), so `false` on it does not"
                " count; give each its own entry under e_stops"
            )
    for name, lidar in car.enabled_lidars.items():
        kind = "PointCloud2" if isinstance(lidar, Lidar3d) else "LaserScan"
        for publisher in node.get_publishers_info_by_topic(lidar.topic):
            if publisher.topic_type != f"sensor_msgs/msg/{kind}":
                yield f"{name}.topic takes {kind}, but {lidar.topic} has {publisher.topic_type}"
