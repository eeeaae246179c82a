"""Rewrites each sensor of a finished model, so that it works in Gazebo and its frame is in TF."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ackermann_description.model.elements import (
    OPTICAL,
    add_frame,
    names,
    put,
    remove,
    spaced,
    unused,
)
from ackermann_description.model.running_gear import XACRO
from ackermann_description.platforms import Platform
from ackermann_description.reading.robot import Robot, roll_pitch_yaw
from ackermann_description.reading.sensors import (
    CAMERAS,
    FRAME_TAGS,
    Sensor,
    is_classic,
    plugin_sensor,
    read_sensors,
)
from ackermann_description.reading.topics import gazebo_topics
from ackermann_description.reading.urdf import read_robot

RAY_SLOPE = 1 / 128
"""The maximum slope that ogre2 gives a level ray: half a pixel of its coarsest depth image."""
_RAY_TILT = 0.001  # rad; less than one pixel of its finest depth image
_RENDERED = ("lidar", "lidar_3d", *CAMERAS)
_TYPES = {
    "lidar": "gpu_lidar",
    "lidar_3d": "gpu_lidar",
    "depth_camera": "rgbd_camera",
    "gps": "navsat",
}
# Some releases stamp these with Gazebo's own name for the sensor, whatever frame it is given.
_IGNORE_THEIR_FRAME = ("lidar_3d", "depth_camera", "gps")
_CAMERA_DEFAULTS = {"horizontal_fov": 1.047, "image/width": 320, "image/height": 240}  # SDF's


class Output(NamedTuple):
    """One topic of a sensor."""

    kind: str
    """The kind of data, such as `scan`, `image` or `points`."""
    gazebo_topic: str
    ros_topic: str
    """The topic in ROS, relative to the car's namespace."""
    frame: str = ""
    """The correct frame, if Gazebo stamps the data with a wrong one."""


def model_name(namespace: str) -> str:
    """Return the car's name in Gazebo."""
    return namespace.replace("/", "_") or "car"


def convert_sensors(
    robot: Element, namespace: str, renders: Callable[[], bool], platform: Platform
) -> tuple[list[Output], list[str]]:
    """Rewrite the sensors in place, and return their topics and notes for the user."""
    tree = read_robot(robot, XACRO, meshes=False)
    sensors = read_sensors(tree)
    for gazebo in robot.findall("gazebo"):
        remove(gazebo, lambda each: each.tag == "sensor" or bool(plugin_sensor(each)))
    remove(robot, lambda each: each.tag == "gazebo" and not len(each))

    outputs: dict[str, Output] = {}
    notes = []
    if any(sensor.kind in _RENDERED for sensor in sensors) and not renders():
        sensors = [sensor for sensor in sensors if sensor.kind not in _RENDERED]
        notes.append(
            "Gazebo cannot render on this machine, so the car has no lidar and no camera."
            " They need OpenGL 3.3: a GPU driver, or Mesa under `xvfb-run`."
        )
    for sensor in (each for each in sensors if each.kind):
        readings = [topic for output, topic in sensor.topics.items() if "info" not in output]
        if taken := [topic for topic in readings if topic in outputs]:
            notes.append(f"The sensor {sensor.name} is left out: another publishes {taken[0]}.")
            continue
        others = {each.get("name", "") for each in robot.iter("sensor")}
        sensor = replace(sensor, name=unused(sensor.name, others, "other"))
        if (frame := sensor.true_frame(tree)) != sensor.frame:
            notes.append(
                f"The sensor {sensor.name} is not at {sensor.frame}, so its frame is {frame}."
            )
        added = _add(robot, tree, replace(sensor, frame=frame), namespace, platform)
        outputs = {each.ros_topic: each for each in added} | outputs
    if unknown := [sensor.name for sensor in sensors if not sensor.kind]:
        notes.append(f"Sensors of a kind that we cannot run are left out: {', '.join(unknown)}.")
    return list(outputs.values()), notes


def _add(
    robot: Element, tree: Robot, sensor: Sensor, namespace: str, platform: Platform
) -> list[Output]:
    """Add a sensor to the model, and return its topics.

    Gazebo merges fixed links into one. The sensor goes on that link, so that it keeps its pose.
    """
    chain = tree.chains[sensor.link]
    body = chain[-1].child if chain else tree.root
    pose = np.linalg.inv(tree.links[body].pose) @ sensor.pose
    frames = {sensor.frame: pose @ OPTICAL if sensor.kind in CAMERAS else pose}
    own_frame = f"{model_name(namespace)}/{body}/{sensor.name}"
    if sensor.kind in _IGNORE_THEIR_FRAME:
        frames[own_frame] = pose
    for name in frames.keys() - names(robot, "link"):
        add_frame(robot, body, name, frames[name])

    # Gazebo derives the topics of these two from one prefix, so the bridge renames them anyway.
    stem = sensor.kind in ("lidar_3d", "depth_camera")
    name = sensor.name if stem else next(iter(sensor.topics.values()))
    topic = f"/{namespace}/{name}" if namespace else f"/{name}"
    element = _modernised(sensor)
    put(element, "pose", spaced([*pose[:3, 3], *roll_pitch_yaw(pose)]))
    put(element, "topic", topic)
    put(element, platform.frame_tag, sensor.frame)
    SubElement(robot, "gazebo", reference=body).append(element)
    published = gazebo_topics(sensor.kind, topic)
    # A depth camera's cloud has x forward, and yet is stamped with the optical frame.
    true_frames = {"points": own_frame} if sensor.kind == "depth_camera" else {}
    return [
        Output(kind, published[kind], name, true_frames.get(kind, ""))
        for kind, name in sensor.topics.items()
    ]


def _modernised(sensor: Sensor) -> Element:
    element = sensor.xml
    element.attrib = {"name": sensor.name, "type": _TYPES.get(sensor.kind, sensor.kind)}
    remove(element, lambda each: each.tag in ("ros", "visualize", *FRAME_TAGS))
    remove(element, lambda each: each.tag == "plugin" and is_classic(each))
    for each in element:
        each.tag = {"ray": "lidar", "gps": "navsat"}.get(each.tag, each.tag)
    for noise in element.findall("lidar/noise") + element.findall("camera/noise"):
        put(noise, "type", "gaussian")
    for way in ("horizontal", "vertical"):
        paths = [f"lidar/scan/{way}/{end}_angle" for end in ("min", "max")]
        if any(angles := [sensor.number(path) or 0.0 for path in paths]):
            for path, angle in zip(paths, sorted(angles), strict=True):
                put(element, path, angle)
    if sensor.kind == "lidar":
        _keep_off_the_floor(sensor)
    if sensor.kind in CAMERAS:
        _complete_camera(sensor)
    return element


def _keep_off_the_floor(sensor: Sensor) -> None:
    """Tilt the rays of a long-range lidar slightly up.

    A level ray lies between two rows of ogre2's pixels, and gets the lower one. The lidar would
    then see the floor as a wall all around it.
    """
    paths = [f"lidar/scan/vertical/{end}_angle" for end in ("min", "max")]
    drop = RAY_SLOPE * (sensor.number("lidar/range/max") or 0.0)
    # Half of the lidar's height is a reserve for when the car pitches.
    if drop > sensor.pose[2, 3] / 2 and not any(sensor.number(path) for path in paths):
        put(sensor.xml, "lidar/scan/vertical/samples", 1)
        for path in paths:
            put(sensor.xml, path, math.copysign(_RAY_TILT, sensor.pose[2, 2]))


def _complete_camera(sensor: Sensor) -> None:
    view, width, height = (
        sensor.number(f"camera/{path}") or default for path, default in _CAMERA_DEFAULTS.items()
    )
    if sensor.xml.findtext("camera/image/format", "").strip() not in ("L8", "L16"):
        put(sensor.xml, "camera/image/format", "R8G8B8")  # Gazebo renders no other colours.
    [camera, *_] = sensor.xml.findall("camera")
    remove(camera, lambda each: each.tag in ("pose", "camera_info_topic"))
    if camera.find("lens/intrinsics") is None:
        # Without these, early Fortress releases describe another camera in camera_info.
        focal_length = width / 2 / math.tan(view / 2)
        values = {"fx": focal_length, "fy": focal_length, "cx": width / 2, "cy": height / 2, "s": 0}
        for name, value in values.items():
            put(camera, f"lens/intrinsics/{name}", value)
