"""Faults in `<ros2_control>` blocks and transmissions, and in joints that mimic another."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ackermann_description.platforms import Platform
from ackermann_description.reading.commands import plugin_joints
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Joint
from ackermann_tools.check.control_block import hardware_plugins, virtual_joints
from ackermann_tools.check.finding import Finding
from ackermann_tools.check.names import closest, nearest, repeated

_PARTS = ("hardware", "joint", "sensor", "gpio", "transmission", "properties")
_INTERFACES = ("position", "velocity", "effort")
_NO_HARDWARE = "The hardware fails to load, and no controller starts."


def control_faults(car: Layout, platform: Platform) -> Iterator[Finding]:
    reads_urdf = platform.control_reads_urdf_joints
    yield from _listing_faults(car, set() if reads_urdf else virtual_joints(car))
    for block in car.robot.xml.findall("ros2_control"):
        yield from _block_faults(block)
        if reads_urdf:
            yield from _urdf_joint_faults(car, block)
    if _is_for_gazebo(car.robot.xml):
        yield from _mimic_faults(car, platform)


def _listing_faults(car: Layout, virtual: set[str]) -> Iterator[Finding]:
    xml, joints = car.robot.xml, car.robot.joints
    for joint in joints.values():
        if joint.leader and joint.leader not in joints:
            problem = f"mimics {joint.leader}, which is not a joint"
            fix = nearest(joint.leader, joints.keys() - {joint.name})
            yield Finding("unknown-joint", f"joint {joint.name}", problem, "It never moves.", fix)
    for block in ("ros2_control", "transmission"):
        names = [joint.get("name", "") for joint in xml.findall(f"{block}/joint")]
        for name in (name for name in names if name not in joints.keys() | virtual):
            problem, symptom = f"lists {name}, which is not a joint", "Its controller cannot start."
            yield Finding("unknown-joint", f"<{block}>", problem, symptom, nearest(name, joints))
        forgotten = _forgotten_twins(car, names)
        for name in repeated(names):
            fix = f"Change one to {forgotten.pop(name)}." if name in forgotten else "Remove one."
            symptom = "The hardware fails to load, or one wheel is never driven."
            yield Finding("listed-twice", f"<{block}>", f"lists {name} twice", symptom, fix)
        for name, twin in forgotten.items():
            problem, symptom = f"lists {name}, but not {twin}", "Only one side is driven or read."
            yield Finding("not-listed", f"<{block}>", problem, symptom, f"Add {twin}.")


def _forgotten_twins(car: Layout, names: list[str]) -> dict[str, str]:
    """Map each listed joint to the one across the axle, if that is neither listed nor a mimic."""
    return {
        joint.name: twin.name
        for axle in (car.front, car.rear)
        for wheel, other in zip(axle.wheels, reversed(axle.wheels), strict=True)
        if len(wheel.joints) == len(other.joints)
        for joint, twin in zip(wheel.joints, other.joints, strict=True)
        if joint.name in names and twin.name not in names and not twin.leader
    }


def _block_faults(block: Element) -> Iterator[Finding]:
    lacks = [f"a {name}" for name in ("name", "type") if name not in block.attrib]
    if not block.findtext("hardware/plugin", "").strip():
        lacks.append("a <hardware> with a <plugin>")
    if lacks:
        fix = 'Write <ros2_control name="car" type="system">, with <hardware><plugin>…</plugin>.'
        problem = f"lacks {' and '.join(lacks)}"
        yield Finding("refused", "<ros2_control>", problem, _NO_HARDWARE, fix)
    for part in (each for each in block if each.tag not in _PARTS):
        problem, fix = f"holds <{part.tag}>", f"Use only {', '.join(_PARTS[:-1])} there."
        yield Finding("refused", "<ros2_control>", problem, _NO_HARDWARE, fix)
    for joint in block.findall("joint"):
        for each in joint.findall("command_interface") + joint.findall("state_interface"):
            # Hardware may have interfaces of any name, so only a likely typo is a fault.
            name = each.get("name", "")
            meant = closest(name, _INTERFACES, cutoff=0.85) if name else '"position" or the like'
            if meant and meant != name:
                yield Finding(
                    "refused",
                    f"<ros2_control> joint {joint.get('name')}",
                    f"has a <{each.tag}> with the name {name!r}",
                    "The controller that needs it fails to activate.",
                    f"Name it {meant}.",
                )


def _urdf_joint_faults(car: Layout, block: Element) -> Iterator[Finding]:
    listed = {each.get("name", ""): each for each in block.findall("joint")}
    for joint in (car.robot.joints[name] for name in listed if name in car.robot.joints):
        place, entry = f"<ros2_control> joint {joint.name}", listed[joint.name]
        if joint.kind == "fixed":
            yield Finding("refused", place, "is a fixed joint", _NO_HARDWARE, "Remove it there.")
        elif not joint.leader or entry.get("mimic", "").lower() == "false":
            continue
        elif entry.find("command_interface") is not None:
            fix = 'Remove its <command_interface>; or, to command it, give it mimic="false".'
            yield Finding("mimic", place, "both mimics and takes commands", _NO_HARDWARE, fix)
        elif joint.leader not in listed:
            problem = f"mimics {joint.leader}, which is not in that block"
            yield Finding("mimic", place, problem, _NO_HARDWARE, f"Add {joint.leader}.")


def _is_for_gazebo(xml: Element) -> bool:
    """Whether the model is for Gazebo. On real hardware, a linkage may move a mimic joint."""
    if hardware_plugins(xml):
        return xml.find("gazebo/plugin/parameters") is not None
    return xml.find("gazebo") is not None


def _mimic_faults(car: Layout, platform: Platform) -> Iterator[Finding]:
    reads_urdf = platform.control_reads_urdf_joints
    for wheel in car.wheels:
        for joint in (each for each in wheel.joints if each.leader):
            if joint.leader not in car.robot.joints:
                continue
            leader, steers = car.robot.joints[joint.leader], joint is not wheel.rolling
            if _is_moved(car, joint, reads_urdf) or not (steers or _is_moved(car, leader, False)):
                continue
            how = f', with <param name="mimic">{joint.leader}</param>'
            yield Finding(
                "mimic",
                f"joint {joint.name}",
                f"follows {joint.leader} by <mimic> alone, which {platform.gazebo} ignores",
                "The wheel swings freely." if steers else "The wheel is not driven.",
                f"List it in <ros2_control>{'' if reads_urdf else how}, or command it too.",
            )


def _is_moved(car: Layout, joint: Joint, by_urdf_mimic: bool) -> bool:
    """Whether ros2_control or a plugin moves this joint."""
    for entry in car.robot.xml.findall("ros2_control/joint"):
        if entry.get("name") == joint.name:
            if by_urdf_mimic:
                follows = entry.get("mimic", "").lower() != "false"
            else:
                follows = entry.find("param[@name='mimic']") is not None
            return follows or entry.find("command_interface") is not None
    return joint.name in plugin_joints(car.robot.xml)
