"""Lets a lidar in Gazebo see out of a solid shape around it, such as a cabin."""

import math
from collections.abc import Iterator
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from ackermann_description.model.elements import add_frame, names, put, unused
from ackermann_description.model.lidar_target import ENCLOSURE_FLAG, hide_from
from ackermann_description.model.running_gear import XACRO
from ackermann_description.reading.robot import UrdfShape
from ackermann_description.reading.sensors import Sensor, read_sensors
from ackermann_description.reading.urdf import read_robot


def open_enclosures(robot: Element) -> Iterator[str]:
    """Hide each visual that encloses a lidar from the lidars, and yield a note about it."""
    tree = read_robot(robot, XACRO, meshes=False)
    lidars = [each for each in read_sensors(tree) if each.kind.startswith("lidar")]
    links = {link.get("name"): link for link in robot.findall("link")}
    for shape in tree.shapes:
        inside = [lidar for lidar in lidars if _blinds(shape, lidar)]
        if inside and shape.xml is not None:
            # Gazebo takes flags only for a whole link, so the visual gets its own link.
            name = unused(f"{shape.link}_enclosure", names(robot), "own")
            links[shape.link].remove(shape.xml)
            add_frame(robot, shape.link, name, np.eye(4)).append(shape.xml)
            gazebo = SubElement(robot, "gazebo", reference=name)
            put(gazebo, "visual/visibility_flags", ENCLOSURE_FLAG)
            hide_from(robot, "lidar", ENCLOSURE_FLAG)
            yield (
                f"The lidar on {inside[0].frame} is inside a {shape.kind} of the link {shape.link},"
                " so lidars see through that."
            )


def _blinds(shape: UrdfShape, lidar: Sensor) -> bool:
    """Whether a visual encloses the lidar. A housing within the minimum range does not count."""
    if shape.collides or not shape.size.all():
        return False
    x, y, z = abs(shape.rotation.T @ (lidar.position - shape.position)) / (shape.size / 2)
    depth = {"box": max(x, y, z), "cylinder": max(math.hypot(x, y), z)}
    reach = np.linalg.norm((shape.corners - lidar.position)[:, :2], axis=1).max()
    is_inside = depth.get(shape.kind, math.hypot(x, y, z)) < 1
    return bool(is_inside and reach > (lidar.number("*/range/min") or 0.0))
