"""Faults in what the model tells Gazebo and ros2_control."""

import re
import statistics
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ackermann_description.reading.friction import friction, surface
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Robot
from ackermann_tools.check.control_block import virtual_joints
from ackermann_tools.check.finding import Finding, triple
from ackermann_tools.check.tree_faults import nearest, repeated

_FRAME_TAGS = ("ignition_frame_id", "gz_frame_id", "frame_name", "frameName")
_BRIDGED = ", and bridge its topic with ros_gz_bridge"
_SUCCESSORS = {
    "control": 'filename="gz_ros2_control-system", with hardware gz_ros2_control/GazeboSimSystem',
    "ackermann": f'filename="ignition-gazebo-ackermann-steering-system"{_BRIDGED}',
    "joint_state": f'filename="ignition-gazebo-joint-state-publisher-system"{_BRIDGED}',
    "p3d": f'filename="ignition-gazebo-odometry-publisher-system"{_BRIDGED}',
    "laser|_ray|velodyne": f'a <sensor type="gpu_lidar"> with no plugin{_BRIDGED}',
    "camera|kinect": f'a <sensor type="camera"> or "rgbd_camera" with no plugin{_BRIDGED}',
    "imu": f'a <sensor type="imu"> with no plugin{_BRIDGED}',
    "gps": f'a <sensor type="navsat"> with no plugin{_BRIDGED}',
    "": "a system that is built for Fortress",
}


def gazebo_faults(car: Layout) -> Iterator[Finding]:
    yield from _reference_faults(car.robot)
    yield from _classic_plugins(car.robot.xml)
    yield from _control_faults(car)
    if car.robot.xml.find("gazebo") is not None and any(each.collides for each in car.robot.shapes):
        yield from _friction_faults(car)


def _friction_faults(car: Layout) -> Iterator[Finding]:
    stated = {wheel: pair for wheel in car.wheels if (pair := friction(car.robot, wheel))}
    usual = statistics.median_high([pair for pair in stated.values() if min(pair) > 0] or [(1, 1)])
    fix = "Write <mu1>{:g}</mu1> and <mu2>{:g}</mu2> in its <gazebo reference>.".format(*usual)
    for wheel in car.wheels:
        place, pair = f"link {wheel.link}", stated.get(wheel)
        if pair is None:
            symptom = "It grips with Gazebo's default of 1, whatever the real tyre does."
            yield Finding("friction-missing", place, "has no friction of its own", symptom, fix)
        elif min(pair) <= 0 and wheel.rolling:
            symptom = "The wheel slides as if on ice."
            yield Finding("friction-missing", place, "its friction is zero", symptom, fix)
        elif pair[0] != pair[1] and not surface(car.robot, wheel, "fdir1") and wheel.tyre:
            axle = triple(wheel.tyre.shape.rotation[1].round(2))
            yield Finding(
                "friction-unequal",
                place,
                f"mu1 is {pair[0]:g} and mu2 is {pair[1]:g}, with no fdir1 to point them",
                "Friction follows the world's axes, so the grip depends on the car's heading.",
                f"Make them equal, or add <fdir1>{axle}</fdir1>, which sets mu1 along the axle.",
            )
    for left, right in (axle.wheels for axle in (car.front, car.rear) if len(axle.wheels) == 2):
        if left in stated and right in stated and stated[left] != stated[right]:
            yield Finding(
                "friction-unequal",
                f"link {left.link}, link {right.link}",
                f"mu1 and mu2 are {triple(stated[left])} on the left"
                f" and {triple(stated[right])} on the right",
                "The car pulls to one side as it speeds up or brakes.",
                fix.replace("its", "each"),
            )


def _reference_faults(robot: Robot) -> Iterator[Finding]:
    links = [link.get("name", "") for link in robot.xml.findall("link")]
    for gazebo in robot.xml.findall("gazebo[@reference]"):
        name, sensors = gazebo.attrib["reference"], gazebo.findall("sensor")
        if name not in links and name not in robot.joints:
            # A colour for a link that is gone does no harm.
            if any(child.tag not in ("material", "visual") for child in gazebo):
                yield Finding(
                    "unknown-link",
                    f'<gazebo reference="{name}">',
                    f"{'puts a sensor on' if sensors else 'is for'} a link that does not exist",
                    "Gazebo drops the sensor without a word, and its topic stays silent."
                    if sensors
                    else "Gazebo ignores these settings without a word.",
                    nearest(name, links),
                )
            continue
        for sensor in sensors:
            frames = [
                (each.text or "").strip() for each in sensor.iter() if each.tag in _FRAME_TAGS
            ]
            # A prefix before a slash may be added by robot_state_publisher.
            for frame in (
                each for each in frames if not {each, each.split("/")[-1]} & {"", *links}
            ):
                yield Finding(
                    "unknown-link",
                    f"sensor {sensor.get('name')}",
                    f"stamps its data with the frame {frame}, which is not a link",
                    "RViz and Nav2 drop its messages for want of a transform.",
                    f"Write {name}, the link that it is on.",
                )


def _classic_plugins(xml: Element) -> Iterator[Finding]:
    libraries = [
        plugin.get("filename", "")
        for plugin in xml.findall("gazebo//plugin")
        if "gazebo_ros" in plugin.get("filename", "") or "::" not in plugin.get("name", "")
    ]
    classic = [name for name in libraries if not re.match(r"(.*/)?(lib)?(ign|gz)", name)]
    hardware = [(each.text or "").strip() for each in xml.findall("ros2_control/hardware/plugin")]
    for name in classic + [name for name in hardware if name.startswith("gazebo_ros2_control/")]:
        successor = next(new for old, new in _SUCCESSORS.items() if re.search(old, name.lower()))
        yield Finding(
            "classic-plugin",
            f"plugin {name}",
            "is for Gazebo Classic",
            "Fortress cannot load it: the car spawns, but that part does nothing.",
            f"Use {successor}.",
        )


def _control_faults(car: Layout) -> Iterator[Finding]:
    xml, joints = car.robot.xml, car.robot.joints
    for joint in joints.values():
        if joint.leader and joint.leader not in joints:
            problem = f"mimics {joint.leader}, which is not a joint"
            fix = nearest(joint.leader, joints.keys() - {joint.name})
            yield Finding("unknown-joint", f"joint {joint.name}", problem, "It never moves.", fix)
    for block in ("ros2_control", "transmission"):
        names = [joint.get("name", "") for joint in xml.findall(f"{block}/joint")]
        for name in (name for name in names if name not in joints.keys() | virtual_joints(car)):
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
    """For each listed joint, the one across the axle that is neither listed nor a mimic."""
    return {
        joint.name: twin.name
        for axle in (car.front, car.rear)
        for wheel, other in zip(axle.wheels, reversed(axle.wheels), strict=True)
        if len(wheel.joints) == len(other.joints)
        for joint, twin in zip(wheel.joints, other.joints, strict=True)
        if joint.name in names and twin.name not in names and not twin.leader
    }
