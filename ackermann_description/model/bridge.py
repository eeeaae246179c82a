"""The settings of ros_gz_bridge, which brings a model's sensors from Gazebo to ROS."""

from collections.abc import Sequence
from typing import NamedTuple

from ackermann_description.model.gazebo_sensors import Output
from ackermann_description.platforms import Platform
from ackermann_description.yaml_text import yaml_text

EXACT_FIXES = "ground_truth/gps"
"""The topic of Gazebo's exact GPS fixes, before a receiver's errors are added."""

_MESSAGES = {
    "truth": ("nav_msgs/msg/Odometry", "Odometry"),
    "scan": ("sensor_msgs/msg/LaserScan", "LaserScan"),
    "points": ("sensor_msgs/msg/PointCloud2", "PointCloudPacked"),
    "imu": ("sensor_msgs/msg/Imu", "IMU"),
    "gps": ("sensor_msgs/msg/NavSatFix", "NavSat"),
    **dict.fromkeys(("image", "depth"), ("sensor_msgs/msg/Image", "Image")),
    **dict.fromkeys(("info", "depth_info"), ("sensor_msgs/msg/CameraInfo", "CameraInfo")),
}
_EXPENSIVE = ("image", "depth", "info", "depth_info", "points")


class Bridge(NamedTuple):
    """The settings of one `parameter_bridge` node."""

    name: str
    file_name: str
    config: str
    """The text of its `config_file`."""
    parameters: dict[str, str]


def bridges(outputs: Sequence[Output], namespace: str, platform: Platform) -> list[Bridge]:
    """Return the bridges for the true pose and for these sensor outputs.

    On Humble a bridge can set only one frame for all its topics. A topic whose frame must be
    corrected therefore gets its own bridge.
    """
    prefix = f"/{namespace}" if namespace else ""
    truth = Output("truth", f"{prefix}/ground_truth", "ground_truth")
    apart = [each for each in outputs if each.frame and not platform.bridge_sets_frames]
    shared = [_topic(each, platform) for each in (truth, *outputs) if each not in apart]
    found = [Bridge("sensor_bridge", "bridge.yaml", yaml_text(shared), {})]
    for number, output in enumerate(apart, 1):
        name = f"cloud_bridge_{number}"
        config = f"# For a bridge of its own, with override_frame_id set to {output.frame}\n"
        config += yaml_text([_topic(output, platform)])
        found.append(Bridge(name, f"{name}.yaml", config, {"override_frame_id": output.frame}))
    return found


def _topic(output: Output, platform: Platform) -> dict[str, object]:
    return {
        "gz_topic_name": output.gazebo_topic,
        "ros_topic_name": output.ros_topic,
        "gz_type_name": platform.message(_MESSAGES[output.kind][1]),
        "ros_type_name": _MESSAGES[output.kind][0],
        "direction": "GZ_TO_ROS",
        "lazy": output.kind in _EXPENSIVE,  # Gazebo need not render what nobody reads.
        **({"frame_id": output.frame} if output.frame and platform.bridge_sets_frames else {}),
    }
