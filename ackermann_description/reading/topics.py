"""The ROS topics of a sensor, by the rules of Gazebo and of Gazebo Classic's plugins.

A sensor has one or more outputs, such as `image` and `info`. Topics are relative to the car.
"""

import posixpath
import re
from xml.etree.ElementTree import Element

_SOLE_OUTPUT = {"lidar": "scan", "lidar_3d": "points"}
_INFO = {"image": "info", "depth": "depth_info"}
_ROS1_TAGS = {
    "image": ("imageTopicName", "image_raw"),
    "info": ("cameraInfoTopicName", "camera_info"),
    "depth": ("depthImageTopicName", "depth/image_raw"),
    "depth_info": ("depthImageCameraInfoTopicName", "depth/camera_info"),
    "points": ("pointCloudTopicName", "points"),
}


def text_of(element: Element | None, *paths: str) -> str:
    """Return the text of the first of these children that has any."""
    found = [element.findtext(path, "").strip() for path in paths] if element is not None else []
    return next(filter(None, found), "")


def gazebo_topics(kind: str, topic: str) -> dict[str, str]:
    """Return where Gazebo publishes each output of a sensor with this `<topic>`."""
    if kind == "camera":
        return {"image": topic, "info": _beside(topic)}
    if kind == "depth_camera":
        info = f"{topic}/camera_info"
        images = {"image": f"{topic}/image", "depth": f"{topic}/depth_image"}
        return {**images, "info": info, "depth_info": info, "points": f"{topic}/points"}
    return {_SOLE_OUTPUT.get(kind, kind): f"{topic}/points" if kind == "lidar_3d" else topic}


def ros_topics(kind: str, sensor: Element, plugin: Element | None, eye: str = "") -> dict[str, str]:
    """Return each output's topic.

    `plugin` is the sensor's Classic plugin, and `eye` one camera of several.
    """
    holder = sensor if plugin is None else plugin
    if plugin is None:
        topics = _native(kind, sensor)
    elif kind in ("camera", "depth_camera"):
        topics = _classic_camera(kind, sensor, plugin, eye)
    else:
        topic = text_of(plugin, "topicName") or "~/out"
        topics = {_SOLE_OUTPUT.get(kind, kind): topic}
    topics = _remapped(topics, holder)
    if plugin is None:
        topics |= {_INFO[each]: _beside(topics[each]) for each in _INFO if each in topics}
    namespace, node = text_of(holder, "ros/namespace", "robotNamespace"), holder.get("name", "")
    return {
        output: ros_name(posixpath.join(namespace, topic.replace("~", node)))
        for output, topic in topics.items()
    }


def ros_name(text: str) -> str:
    """Return the most similar relative name that ROS 2 accepts."""
    words = (re.sub(r"\W|^(?=\d)", "_", word, flags=re.ASCII) for word in text.split("/") if word)
    return "/".join(words)


def _beside(image: str) -> str:
    return posixpath.join(posixpath.dirname(image), "camera_info")


def _native(kind: str, sensor: Element) -> dict[str, str]:
    topic = text_of(sensor, "topic").replace("__default_topic__", "")
    if not topic:
        topic = sensor.get("name", kind) + ("/image_raw" if kind == "camera" else "")
    if sensor.get("type") == "depth_camera":
        return {"depth": topic, "points": f"{topic}/points"}
    return gazebo_topics(kind, topic)


def _classic_camera(kind: str, sensor: Element, plugin: Element, eye: str) -> dict[str, str]:
    folder = text_of(plugin, "cameraName", "camera_name") or sensor.get("name", kind)
    outputs = _ROS1_TAGS if kind == "depth_camera" else ("image", "info")
    tags = {output: _ROS1_TAGS[output] for output in outputs}
    return {
        output: posixpath.join(folder, eye, text_of(plugin, tag) or default)
        for output, (tag, default) in tags.items()
    }


def _remapped(topics: dict[str, str], holder: Element) -> dict[str, str]:
    rules = holder.findall("ros/remapping") + holder.findall("ros/argument")
    pairs = [re.findall(r"(\S+):=(\S+)", rule.text or "") for rule in rules]
    names = {old.lstrip("/"): new for found in pairs for old, new in found}
    return {output: names.get(topic.lstrip("/"), topic) for output, topic in topics.items()}
