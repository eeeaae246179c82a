"""Reads the sensors of a model that was written for Gazebo Classic, Fortress or Harmonic."""

import copy
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ackermann_description.model.elements import put
from ackermann_description.reading.robot import Array, Placed, Robot, transform
from ackermann_description.reading.topics import ros_name, ros_topics, text_of
from ackermann_description.reading.urdf import numbers

CAMERAS = ("camera", "depth_camera")
FRAME_TAGS = ("frameName", "frame_name", "frameId", "ignition_frame_id", "gz_frame_id")

_KINDS = {
    **dict.fromkeys(("ray", "gpu_ray", "lidar", "gpu_lidar"), "lidar"),
    **dict.fromkeys(("camera", "multicamera"), "camera"),
    **dict.fromkeys(("depth", "depth_camera", "rgbd", "rgbd_camera"), "depth_camera"),
    **dict.fromkeys(("gps", "navsat"), "gps"),
    "imu": "imu",
}
_RANGE_FINDER = re.compile(r"sonar|_range\b|sensor_msgs/(msg/)?Range")
_PLUGIN_SENSOR = re.compile(r"gazebo_ros_(gps|imu)\b")
_PLUGIN_RANGE = (
    (max, ("min_range", "min_depth", "pointCloudCutoff")),
    (min, ("max_range", "max_depth", "pointCloudCutoffMax")),
)
_SAME_PLACE = 0.03  # m; a lidar's rays often start a little above its frame
_SAME_DIRECTION = 0.01  # rad


@dataclass(frozen=True, eq=False)
class Sensor(Placed):
    name: str
    kind: str
    """The section of the vehicle file for this kind of sensor, or empty if there is none."""
    link: str
    frame: str
    """The frame that the model names. It need not be a link."""
    topics: dict[str, str]
    xml: Element
    """A copy of `source`, with its plugin's limits. Of a multicamera, it has only one camera."""
    source: Element

    def number(self, *paths: str) -> float | None:
        text = text_of(self.xml, *paths)
        return float(numbers(text, 1, f"<{paths[0]}> of {self.name}")[0]) if text else None

    def true_frame(self, robot: Robot) -> str:
        """Return its frame, or a new name if that frame is a link in another place."""
        link = robot.links.get(self.frame)
        if link is None or frame_matches(self.kind, self.pose, link.pose):
            return self.frame
        return f"{self.name}_frame"


def frame_matches(kind: str, pose: Array, frame: Array) -> bool:
    """Whether a frame is at a sensor's pose. For a camera or a GPS, only the position counts."""
    turned = kind not in (*CAMERAS, "gps") and abs(pose - frame)[:3, :3].max() > _SAME_DIRECTION
    return not turned and bool(np.linalg.norm((pose - frame)[:3, 3]) < _SAME_PLACE)


def read_sensors(robot: Robot) -> list[Sensor]:
    """Return the sensors on the robot's links. Each camera of a stereo pair is one sensor."""
    return [
        sensor
        for link, element in sensor_elements(robot.xml)
        if link in robot.links
        for sensor in _sensors(robot, link, element)
    ]


def sensor_elements(xml: Element) -> Iterator[tuple[str, Element]]:
    """Yield each `<sensor>` with its link.

    A Classic plugin that acts as a sensor is wrapped in one.
    """
    for gazebo in xml.findall("gazebo"):
        yield from ((gazebo.get("reference", ""), each) for each in gazebo.findall("sensor"))
        for plugin in gazebo.findall("plugin"):
            if kind := plugin_sensor(plugin):
                sensor = Element("sensor", name=plugin.get("name", kind), type=kind)
                SubElement(sensor, "update_rate").text = text_of(plugin, "updateRate") or "10"
                sensor.append(plugin)
                yield text_of(plugin, "bodyName"), sensor


def plugin_sensor(plugin: Element) -> str:
    """Return the kind of sensor that a plugin outside any `<sensor>` simulates, if any."""
    found = _PLUGIN_SENSOR.search(plugin.get("filename", ""))
    return found[1] if found else ""


def is_classic(plugin: Element) -> bool:
    """Whether a plugin is for Gazebo Classic. Newer plugins are named after their C++ class."""
    return "::" not in plugin.get("name", "")


def _sensors(robot: Robot, link: str, element: Element) -> Iterator[Sensor]:
    plugin = next(filter(is_classic, element.findall("plugin")), None)
    kind = _kind(element, plugin)
    frame = text_of(plugin, *FRAME_TAGS) or text_of(element, "camera/optical_frame_id", *FRAME_TAGS)
    eyes: Sequence[Element | None] = (
        element.findall("camera") if element.get("type") == "multicamera" else []
    )
    for eye in eyes or [None]:
        own, side = copy.deepcopy(element), "" if eye is None else eye.get("name", "")
        pose = robot.links[link].pose @ _pose(element)
        if eye is not None:
            own[:] = [each for each in own if each.tag != "camera"] + [copy.deepcopy(eye)]
        if (camera := own.find("camera")) is not None:
            pose = pose @ _pose(camera)
        if plugin is not None:
            _apply_plugin(kind, own, plugin)
        name = ros_name(f"{element.get('name') or kind} {side}".strip().replace("/", "_"))
        topics = ros_topics(kind, element, plugin, side) if kind else {}
        yield Sensor(pose, name, kind, link, frame.lstrip("/") or link, topics, own, element)


def _apply_plugin(kind: str, sensor: Element, plugin: Element) -> None:
    """Copy a Classic plugin's range limits and noise into its sensor."""

    def stated(element: Element, *paths: str) -> list[float]:
        texts = {path: text_of(element, path) for path in paths}
        return [numbers(text, 1, f"a sensor's <{at}>")[0] for at, text in texts.items() if text]

    if kind.startswith("lidar"):
        rays = "lidar" if sensor.find("lidar") is not None else "ray"
        ends = f"{rays}/range/min", f"{rays}/range/max"
        own = [stated(sensor, path) for path in ends]
        if added := stated(plugin, "gaussian_noise", "gaussianNoise"):
            path = f"{rays}/noise/stddev"
            put(sensor, path, math.hypot(*added, *stated(sensor, path)))
    elif kind == "depth_camera":
        ends = "camera/depth_camera/clip/near", "camera/depth_camera/clip/far"
        own = [stated(sensor, f"camera/clip/{end}") for end in ("near", "far")]
    else:
        return
    for path, limits, (tighter, tags) in zip(ends, own, _PLUGIN_RANGE, strict=True):
        if cuts := stated(plugin, *tags):
            put(sensor, path, tighter(cuts + limits))


def _kind(sensor: Element, plugin: Element | None) -> str:
    kind = _KINDS.get(sensor.get("type", ""), "")
    if kind != "lidar":
        return kind
    if plugin is not None and _RANGE_FINDER.search(
        f"{plugin.get('filename')} {text_of(plugin, 'output_type')}"
    ):
        return ""
    layers = text_of(sensor, "*/scan/vertical/samples") or "1"
    return "lidar_3d" if numbers(layers, 1, "a lidar's vertical <samples>")[0] > 1 else kind


def _pose(element: Element) -> Array:
    pose = numbers(text_of(element, "pose") or "0 0 0 0 0 0", 6, "a sensor's <pose>")
    return transform(pose[:3], pose[3:])
