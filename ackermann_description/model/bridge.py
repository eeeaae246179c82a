"""The settings of ros_gz_bridge, which brings a model's sensors from Gazebo to ROS."""

from collections.abc import Iterable

from ackermann_description.model.gazebo_sensors import Output
from ackermann_description.platforms import Platform

_MESSAGES = {
    "truth": ("nav_msgs/msg/Odometry", "Odometry"),
    "scan": ("sensor_msgs/msg/LaserScan", "LaserScan"),
    "points": ("sensor_msgs/msg/PointCloud2", "PointCloudPacked"),
    "imu": ("sensor_msgs/msg/Imu", "IMU"),
    "gps": ("sensor_msgs/msg/NavSatFix", "NavSat"),
    **dict.fromkeys(("image", "depth"), ("sensor_msgs/msg/Image", "Image")),
    **dict.fromkeys(("info", "depth_info"), ("sensor_msgs/msg/CameraInfo", "CameraInfo")),
}
_COSTLY = ("image", "depth", "info", "depth_info", "points")


def bridge_settings(
    outputs: Iterable[Output], namespace: str, platform: Platform
) -> list[dict[str, object]]:
    """The content of its `config_file`: the true pose, and each of these outputs."""
    prefix = f"/{namespace}" if namespace else ""
    truth = Output("truth", f"{prefix}/ground_truth", "ground_truth")
    return [topic_settings(output, platform) for output in (truth, *outputs)]


def topic_settings(output: Output, platform: Platform) -> dict[str, object]:
    return {
        "gz_topic_name": output.gazebo_topic,
        "ros_topic_name": output.ros_topic,
        "gz_type_name": platform.message(_MESSAGES[output.kind][1]),
        "ros_type_name": _MESSAGES[output.kind][0],
        "direction": "GZ_TO_ROS",
        "lazy": output.kind in _COSTLY,  # Gazebo need not render what nobody reads.
        **({"frame_id": output.frame} if output.frame and platform.bridge_sets_frames else {}),
    }
