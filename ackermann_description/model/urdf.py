"""The vehicle's URDF, from the xacro files."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

import xacro

from ackermann_description.model.joint_limits import joint_limits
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
    for ros in robot.findall("gazebo/plugin/ros"):
        for name, new_name in remappings:
            ElementTree.SubElement(ros, "remapping").text = f"{name}:={new_name}"
    ElementTree.indent(robot)
    # ROS passes a description through YAML parsers, to which ": " and " #" are syntax.
    text = ElementTree.tostring(robot, encoding="unicode")
    return re.sub(r":(?=\s)|(?<=\s)#", lambda found: f"&#{ord(found[0])};", text) + "\n"


def _add_hardware_parameters(robot: ElementTree.Element, vehicle: Vehicle) -> None:
    """They are added to the finished tree, where xacro cannot take their text for code."""
    joints = {joint.attrib["name"]: joint for joint in robot.findall("ros2_control/joint")}
    [hardware] = robot.findall("ros2_control/hardware")
    for key, value in vehicle.hardware.parameters.items():
        joint, _, name = key.partition(".")
        if joint.endswith("_joint") and name and joint not in joints:
            raise SettingError(f"hardware.parameters.{key}", f"the joints are {', '.join(joints)}")
        owner, name = (joints[joint], name) if joint in joints else (hardware, key)
        ElementTree.SubElement(owner, "param", name=name).text = value
