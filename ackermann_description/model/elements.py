"""Small edits to the XML of a URDF."""

import math
from collections.abc import Callable, Container, Iterable, Mapping
from xml.etree.ElementTree import Element, SubElement

from ackermann_description.reading.robot import Array, roll_pitch_yaw, transform

BASE_FRAME = "base_footprint"
OPTICAL = transform(rpy=(-math.pi / 2, 0, -math.pi / 2))
"""The transform from a camera's frame to its optical frame: z forward, x right and y down."""


def spaced(values: Iterable[float]) -> str:
    """Format numbers for an XML attribute."""
    return " ".join(f"{round(value, 9) + 0.0:.10g}" for value in values)


def names(robot: Element, *tags: str) -> set[str]:
    """Return the names of the elements with these tags; by default, of the links and joints.

    Gazebo does not allow a link and a joint to have the same name.
    """
    return {each.get("name", "") for each in robot if each.tag in (tags or ("link", "joint"))}


def unused(name: str, taken: Container[str], prefix: str) -> str:
    """Return `name`, with `prefix` added until it is not taken."""
    while name in taken:
        name = f"{prefix}_{name}"
    return name


def rename_links(robot: Element, new_names: Mapping[str, str]) -> None:
    places = {"link": "name", "joint/parent": "link", "joint/child": "link", "gazebo": "reference"}
    places["gazebo/plugin/wheel"] = "link_name"
    for path, attribute in places.items():
        for each in robot.findall(path):
            if (name := each.get(attribute, "")) in new_names:
                each.set(attribute, new_names[name])


def fix(robot: Element, parent: str, child: str, origin: Array, name: str = "") -> None:
    """Add a fixed joint."""
    name = unused(name or f"{child}_joint", names(robot), "fixed")
    joint = SubElement(robot, "joint", name=name, type="fixed")
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    SubElement(joint, "origin", xyz=spaced(origin[:3, 3]), rpy=spaced(roll_pitch_yaw(origin)))


def add_frame(robot: Element, parent: str, name: str, origin: Array) -> Element:
    """Add an empty link on a fixed joint, and return the link."""
    link = SubElement(robot, "link", name=name)
    fix(robot, parent, name, origin)
    return link


def remove(parent: Element, unwanted: Callable[[Element], bool]) -> None:
    parent[:] = [child for child in parent if not unwanted(child)]


def put(parent: Element, path: str, text: object) -> None:
    """Set the text at a path such as `noise/type`, and create any missing element of that path."""
    for tag in path.split("/"):
        found = parent.find(tag)
        parent = SubElement(parent, tag) if found is None else found
    parent.text = str(text)
