"""Finds what ROS's URDF parser refuses or drops, and what Gazebo then cannot convert."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from ackermann_description.reading.mesh import is_lfs_pointer
from ackermann_description.reading.packages import PACKAGE_URL, find_file, find_package
from ackermann_description.reading.robot import Robot
from ackermann_tools.check.finding import Finding, Remark
from ackermann_tools.check.names import repeated

_BY_ROS = "robot_state_publisher and Gazebo refuse the model."
REFUSED_BY_GAZEBO = "Gazebo refuses the model."
_DROPPED = "ROS logs an error and drops the rest of the link, its collisions included."
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_MOMENTS = ("ixx", "ixy", "ixz", "iyy", "iyz", "izz")
_SHAPES = {
    "box": ("size",),
    "cylinder": ("radius", "length"),
    "sphere": ("radius",),
    "mesh": ("filename",),
}
_ATTRIBUTES = {
    "limit": ("effort", "velocity"),
    "safety_controller": ("k_velocity",),
    "mimic": ("joint",),
    "mass": ("value",),
    "inertia": _MOMENTS,
    "material": ("name",),
    **_SHAPES,
}
"""The attributes that a tag must have, anywhere in a link or a joint."""
_CHILDREN = {"inertial": ("mass", "inertia"), "visual": ("geometry",), "collision": ("geometry",)}
_COUNTS = dict.fromkeys(("xyz", "rpy", "size", "scale"), 3) | dict.fromkeys(
    "lower upper effort velocity damping friction multiplier offset value radius length k_position"
    f" k_velocity soft_lower_limit soft_upper_limit rising falling {' '.join(_MOMENTS)}".split(),
    1,
)
_READ = {"origin", "axis", "dynamics", "calibration", *_ATTRIBUTES}


def syntax_faults(robot: Robot, model: Path) -> Iterator[Finding]:
    xml = robot.xml
    if not xml.get("name"):
        yield Finding("refused", "<robot>", "has no name", _BY_ROS, 'Write <robot name="car">.')
    if xml.get("version", "1.0") != "1.0":
        problem = f"has the version {xml.get('version')}, which would be URDF's own"
        yield Finding("refused", "<robot>", problem, _BY_ROS, "Remove it.")
    for name in repeated(each.get("name", "") for each in xml.findall("material")):
        problem, fix = "is defined more than once", "Keep one."
        yield Finding("listed-twice", f"material {name}", problem, _BY_ROS, fix)
    for part in xml.findall("link") + xml.findall("joint"):
        place = f"{part.tag} {part.get('name', '')}".strip()
        symptom = _DROPPED if part.tag == "link" else _BY_ROS
        for problem, fix in _malformed(part):
            yield Finding("refused", place, problem, symptom, fix)
    yield from _conversion_faults(robot)
    yield from _spacing_faults(model)


def is_numbers(text: str, count: int) -> bool:
    """Whether urdfdom reads `count` numbers. Only spaces may separate them, or follow a list."""
    words = [word for word in text.split(" ") if word] if count > 1 else [text]
    return len(words) == count and all(map(_NUMBER.fullmatch, words))


def mesh_faults(robot: Robot, model: Path) -> Iterator[Finding | Remark]:
    for link in robot.xml.findall("link"):
        for part in ("collision", "visual"):
            for mesh in link.findall(f"{part}/geometry/mesh[@filename]"):
                file = find_file(name := mesh.attrib["filename"], model)
                if (file and not is_lfs_pointer(file)) or name.startswith("http"):
                    continue  # Found, or on the web.
                url, problem = PACKAGE_URL.search(name), f"its mesh {name} was not found"
                fix = "Correct its path."
                if file:
                    problem, fix = f"its mesh {name} is a Git LFS pointer", "Run git lfs pull."
                elif url and not find_package(url[1], model):
                    problem = f"its mesh is in the package {url[1]}, which was not found"
                    fix = "Source the workspace that has it, or put it beside this package."
                    if part == "visual":
                        yield Remark(
                            f"The package {url[1]} was not found, so its visuals are missing."
                        )
                        continue
                symptom = "The part is not drawn, or collides with nothing."
                yield Finding("missing-file", f"link {link.get('name')}", problem, symptom, fix)


def _spacing_faults(model: Path) -> Iterator[Finding]:
    """Find tabs and line breaks in numbers.

    Parsers turn them into spaces, so the text is searched.
    """
    text = re.sub(rb"(?s)<!--.*?-->", b"", model.read_bytes())
    if b"xacro" not in text and ".xacro" not in model.name:
        for name in re.findall(rb'\s(xyz|rpy|size|scale)="[^"\t\n]*[\d.][\t\r\n]', text):
            problem, fix = "has a tab or a line break after a number", "Use spaces."
            yield Finding("refused", f"an attribute {name.decode()}", problem, _BY_ROS, fix)


def _malformed(part: Element) -> Iterator[tuple[str, str]]:
    """Yield each problem of a link or a joint, and its fix."""
    if not part.get("name"):
        yield "has no name", "Give it one."
    if part.get("type") in ("revolute", "prismatic") and part.find("limit") is None:
        yield "has no <limit>", 'Add <limit lower="…" upper="…" effort="…" velocity="…"/>.'
    for each in _parsed(part):
        lacks = [name for name in _ATTRIBUTES.get(each.tag, ()) if name not in each.attrib]
        lacks += [f"<{tag}>" for tag in _CHILDREN.get(each.tag, ()) if each.find(tag) is None]
        if each.tag == "dynamics" and not each.attrib.keys() & {"damping", "friction"}:
            lacks.append("damping or friction")
        if lacks:
            yield f"its <{each.tag}> lacks {' and '.join(lacks)}", "Add what it lacks."
        if each.tag == "geometry" and not (len(each) and each[0].tag in _SHAPES):
            yield "its <geometry> has no shape that URDF knows", f"Use {', '.join(_SHAPES)}."
        for name, text in each.items() if each.tag in _READ else ():
            if name in _COUNTS and not is_numbers(text, _COUNTS[name]):
                wanted = "three numbers" if _COUNTS[name] > 1 else "a number"
                fix = f"Write {wanted}, with no unit, tab or space at the end."
                yield f"its <{each.tag} {name}> is {text!r}", fix


def _parsed(part: Element) -> list[Element]:
    """Return the elements that ROS's parser reads. It skips any other tag, with its content."""
    if part.tag == "joint":
        return [each for each in part if each.tag in _READ]
    return [each for child in part if child.tag in _CHILDREN for each in child.iter()]


def _conversion_faults(robot: Robot) -> Iterator[Finding]:
    if not robot.inertials:
        return  # It is only for display.
    for joint in robot.joints.values():
        place = f"joint {joint.name}"
        if joint.parent == "world" and joint.kind == "fixed":
            problem, fix = "fixes the car to the world", "Remove it, and the link world."
            yield Finding("pinned", place, problem, "The car never moves.", fix)
        elif joint.kind in ("floating", "planar"):
            problem, fix = f"is {joint.kind}, which Gazebo cannot convert", "Remove it."
            yield Finding("refused", place, problem, REFUSED_BY_GAZEBO, fix)
        elif joint.kind != "fixed" and (joint.name == "world" or _names_a_body(robot, joint.name)):
            problem, fix = "has the name of a link, or of the world", "Rename the joint."
            yield Finding("refused", place, problem, REFUSED_BY_GAZEBO, fix)
    for element in robot.xml.findall("joint"):
        if element.get("type") != "fixed" and any(
            "xyz" not in axis.attrib for axis in element.findall("axis")
        ):
            place, fix = f"joint {element.get('name')}", "Give it the direction."
            yield Finding("refused", place, "its <axis> lacks xyz", REFUSED_BY_GAZEBO, fix)


def _names_a_body(robot: Robot, name: str) -> bool:
    """Whether a link keeps this name in Gazebo.

    A link on a fixed joint is merged into its parent.
    """
    moving = [joint.child for joint in robot.joints.values() if joint.kind != "fixed"]
    return name in (robot.root, *moving)
