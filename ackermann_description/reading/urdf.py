"""Parses URDF into a `Robot`."""

import functools
import math
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from ackermann_description.reading.mesh import mesh_vertices
from ackermann_description.reading.packages import find_file
from ackermann_description.reading.robot import (
    Array,
    Inertial,
    Joint,
    Placed,
    Robot,
    UrdfShape,
    transform,
)
from ackermann_kinematics.errors import AckermannError

MAX_PARTS = 1000
_LARGEST_NUMBER = 1e30  # Beyond this, products overflow.
_JOINT_TYPES = ("fixed", "revolute", "continuous", "prismatic", "planar", "floating")
_USUAL_ROOTS = ("base_footprint", "base_link")


def read_robot(xml: Element, path: Path, meshes: bool = True) -> Robot:
    """Return the largest tree of links in a model.

    Measuring its `meshes` takes most of the time.
    """
    if len(xml.findall("link")) + len(xml.findall("joint")) > MAX_PARTS:
        raise AckermannError(f"{path}: has over {MAX_PARTS} links and joints; give just the car")
    links = {link.get("name", ""): link for link in xml.findall("link")}
    joints = [joint for joint in xml.findall("joint") if set(joint_ends(joint)) <= links.keys()]
    root = _root(list(links), joints)
    robot = Robot(xml, root, {root: Placed(np.eye(4))}, {}, [], [], {})

    @functools.cache
    def measure(name: str) -> Array | None:
        return mesh_vertices(file) if meshes and (file := find_file(name, path)) else None

    for element in _outwards(root, joints):
        try:
            joint = _joint(element, robot.links[joint_ends(element)[0]].pose)
        except AckermannError as error:
            raise AckermannError(f"{path}: joint {element.get('name')}: {error}") from None
        key = joint.name if joint.name not in robot.joints else f"{joint.name} {joint.child}"
        robot.joints[key], robot.links[joint.child] = joint, Placed(joint.pose)
    for name in robot.links:
        _read_parts(robot, links[name], measure)
    return robot


def numbers(text: str, count: int, what: str) -> Array:
    """Parse `count` numbers with spaces between them. `what` names them in an error."""
    try:
        values = np.array([float(word) for word in text.split()])
    except ValueError:
        values = np.array([])
    if len(values) != count or not (abs(values) < _LARGEST_NUMBER).all():
        wanted = "a number" if count == 1 else f"{count} numbers with spaces between"
        raise AckermannError(f"{what} is {text!r}; give {wanted}, with a decimal point and no unit")
    return values


def _attribute(parent: Element, tag: str, name: str, default: str) -> Array:
    found = parent.find(tag)
    text = default if found is None else found.get(name, default)
    return numbers(text, len(default.split()), f"<{tag} {name}>")


def _number(parent: Element, tag: str, name: str, default: str = "0") -> float:
    return float(_attribute(parent, tag, name, default)[0])


def _origin(parent: Element) -> Array:
    return transform(*(_attribute(parent, "origin", name, "0 0 0") for name in ("xyz", "rpy")))


def _name(parent: Element, tag: str, attribute: str) -> str:
    return next((each.get(attribute, "") for each in parent.findall(tag)), "")


def joint_ends(joint: Element) -> tuple[str, str]:
    return _name(joint, "parent", "link"), _name(joint, "child", "link")


def loop_joints(robot: Robot) -> list[Element]:
    """Return the joints that close a loop between two links of the tree."""
    own = {(joint.name, joint.parent, joint.child) for joint in robot.joints.values()}
    return [
        joint
        for joint in robot.xml.findall("joint")
        if set(joint_ends(joint)) <= robot.links.keys()
        and (joint.get("name", ""), *joint_ends(joint)) not in own
    ]


def _root(links: list[str], joints: list[Element]) -> str:
    """Return the link with the most descendants. In a loop, the usual roots are tried too."""
    ends = [joint_ends(joint) for joint in joints]
    children, parents = {child for _, child in ends}, Counter(parent for parent, _ in ends)
    candidates = [name for name in links if name not in children]
    candidates += [name for name in _USUAL_ROOTS if name in links]
    candidates += [name for name, _ in parents.most_common(1)]
    return max(candidates, key=lambda name: len(_outwards(name, joints)))


def _outwards(root: str, joints: list[Element]) -> list[Element]:
    """Return the joints below a link. Each comes after the joint of its parent."""
    ends = [(*joint_ends(joint), joint) for joint in joints]
    reached, ordered = [root], []
    for link in reached:
        for parent, child, joint in ends:
            if parent == link and child not in reached:
                reached.append(child)
                ordered.append(joint)
    return ordered


def _joint(joint: Element, parent_pose: Array) -> Joint:
    if (kind := joint.get("type", "")) not in _JOINT_TYPES:
        raise AckermannError(f"its type is {kind!r}; choose from {', '.join(_JOINT_TYPES)}")
    axis = _attribute(joint, "axis", "xyz", "1 0 0")
    if kind in ("revolute", "continuous") and not axis.any():
        raise AckermannError("its <axis> is 0 0 0; give the direction that it turns about")
    stated = [
        name for name in ("lower", "upper", "effort", "velocity") if _name(joint, "limit", name)
    ]
    return Joint(
        parent_pose @ _origin(joint),
        joint.get("name", ""),
        kind,
        *joint_ends(joint),
        own_axis=axis / (math.hypot(*axis) or 1),
        limit={name: _number(joint, "limit", name) for name in stated},
        leader=_name(joint, "mimic", "joint"),
        multiplier=_number(joint, "mimic", "multiplier", "1"),
    )


def _read_parts(robot: Robot, link: Element, measure: Callable[[str], Array | None]) -> None:
    """Read a link's shapes and inertial. A part with a bad number is left out, as ROS does."""
    name = link.get("name", "")
    for part in link.findall("collision") + link.findall("visual") + link.findall("inertial")[:1]:
        try:
            pose = robot.links[name].pose @ _origin(part)
            if part.tag == "inertial":
                robot.inertials.append(_inertial(part, name, pose))
            elif part.find("geometry/*") is not None:
                robot.shapes.append(_shape(part, name, pose, measure))
        except AckermannError as error:
            robot.unreadable[part] = f"link {name}: {error}"


def _shape(
    part: Element, link: str, pose: Array, measure: Callable[[str], Array | None]
) -> UrdfShape:
    geometry = next(filter(len, part.findall("geometry")))
    kind, centre, size, vertices = geometry[0].tag, np.eye(4), np.zeros(3), None
    if kind == "box":
        size = _attribute(geometry, kind, "size", "0 0 0")
    elif kind in ("cylinder", "sphere"):
        size += 2 * _number(geometry, kind, "radius")
        size[2] = _number(geometry, kind, "length", str(size[2]))
    elif kind == "mesh":
        scale = _attribute(geometry, kind, "scale", "1 1 1")
        if (vertices := measure(_name(geometry, kind, "filename"))) is not None:
            scaled = vertices * scale
            size = np.ptp(scaled, axis=0)
            centre[:3, 3] = scaled.min(axis=0) + size / 2
            vertices = scaled - centre[:3, 3]
    return UrdfShape(pose @ centre, link, kind, size, part.tag == "collision", vertices, part)


def _inertial(part: Element, link: str, pose: Array) -> Inertial:
    terms = [["i" + "".join(sorted(a + b)) for b in "xyz"] for a in "xyz"]
    inertia = np.array([[_number(part, "inertia", term) for term in row] for row in terms])
    return Inertial(pose, link, _number(part, "mass", "value"), inertia)
