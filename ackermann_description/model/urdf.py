"""The vehicle's URDF, from the xacro files."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import xacro

from ackermann_description.model.joint_limits import joint_limits
from ackermann_description.vehicle.parts import Base, Hardware
from ackermann_description.vehicle.vehicle import SETTINGS, Vehicle
from ackermann_kinematics.errors import SettingError

Target = Literal["gazebo", "hardware"]

_XACRO = Path(__file__).parent / "xacro" / "car.urdf.xacro"


def robot_urdf(
    vehicle: Vehicle,
    target: Target = "gazebo",
    namespace: str = "",
    controllers_file: Path = Path("controllers.yaml"),
    remappings: Sequence[tuple[str, str]] = (),
) -> str:
    """The model. For Gazebo it also has trim joints, sensors, and plugins with `remappings`."""
    arguments = {key: value for key, value in vehicle.settings().items() if key in SETTINGS}
    arguments |= {f"joints.{name}": value for name, value in asdict(joint_limits(vehicle)).items()}
    arguments |= {
        "target": target,
        "prefix": f"/{namespace}" if namespace else "",
        "controllers_file": str(controllers_file),
    }
    mappings = {key: str(value) for key, value in arguments.items()}
    robot = ElementTree.fromstring(xacro.process_file(str(_XACRO), mappings=mappings).toxml())
    if target == "hardware":
        _add_hardware_parameters(robot, vehicle)
        if vehicle.base.odometry_topic:
            _add_base_frame(robot, vehicle.base)
    for ros in robot.findall("gazebo/plugin/ros"):
        for name, new_name in remappings:
            ElementTree.SubElement(ros, "remapping").text = f"{name}:={new_name}"
    ElementTree.indent(robot)
    # ROS passes a description through YAML parsers, to which ": " and " #" are syntax.
    text = ElementTree.tostring(robot, encoding="unicode")
    return re.sub(r":(?=\s)|(?<=\s)#", lambda found: f"&#{ord(found[0])};", text) + "\n"


def _add_hardware_parameters(robot: ElementTree.Element, vehicle: Vehicle) -> None:
    """They are added to the finished tree, where xacro cannot take their text for code."""
    car = "ros2_control[@name='car']"
    joints = {joint.attrib["name"]: joint for joint in robot.findall(f"{car}/joint")}
    [hardware] = robot.findall(f"{car}/hardware")
    # Without this, the mock's wheels report a speed and never turn.
    mock = {"calculate_dynamics": "true"} if vehicle.hardware.plugin == Hardware.plugin else {}
    for key, value in {**mock, **vehicle.hardware.parameters}.items():
        joint, _, name = key.partition(".")
        if joint.endswith("_joint") and name and joint not in joints:
            raise SettingError(f"hardware.parameters.{key}", f"the joints are {', '.join(joints)}")
        owner, name = (joints[joint], name) if joint in joints else (hardware, key)
        ElementTree.SubElement(owner, "param", name=name).text = value


def _add_base_frame(robot: ElementTree.Element, base: Base) -> None:
    """Join the model to an existing driver's frame, so that every frame has one parent."""
    if base.frame == "base_footprint":
        return
    for element in robot.iter():
        for attribute in ("name",) if element.tag == "link" else ("link",):
            if element.get(attribute) == base.frame:
                element.set(attribute, f"model_{base.frame}")
    ends, offset = ["base_footprint", base.frame], base.frame_x
    if base.publishes_tf:
        ends, offset = ends[::-1], -offset
    ElementTree.SubElement(robot, "link", name=base.frame)
    joint = ElementTree.SubElement(robot, "joint", name="driver_frame_joint", type="fixed")
    ElementTree.SubElement(joint, "parent", link=ends[0])
    ElementTree.SubElement(joint, "child", link=ends[1])
    ElementTree.SubElement(joint, "origin", xyz=f"{offset} 0 0")
