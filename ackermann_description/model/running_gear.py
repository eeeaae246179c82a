"""Our own model of a vehicle, from the xacro files: body, wheels, steering and ros2_control."""

from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import xacro

from ackermann_description.model.drives import drives
from ackermann_description.model.elements import names, rename_links, unused
from ackermann_description.model.joint_limits import joint_limits
from ackermann_description.vehicle.parts import Hardware
from ackermann_description.vehicle.vehicle import SETTINGS, Vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.joints import Joints

Target = Literal["gazebo", "hardware"]

XACRO = Path(__file__).parent / "xacro" / "car.urdf.xacro"


def setting_arguments(vehicle: Vehicle) -> dict[str, str]:
    """Return each setting as a xacro argument, under its dotted name."""
    settings = (vehicle.settings() | {"tyres.friction": vehicle.tyres.simulated_friction}).items()
    return {key: str(it) for key, it in settings if key in SETTINGS or key.startswith("lidars")}


def running_gear(vehicle: Vehicle, target: Target, namespace: str) -> Element:
    """Build our model.

    For Gazebo, it also has trim joints, plugins and the vehicle file's sensors.
    """
    limits = asdict(joint_limits(vehicle))
    arguments = {
        **setting_arguments(vehicle),
        **{f"joint_limits.{name}": str(value) for name, value in limits.items()},
        **{f"{axle.name}.x": str(axle.x) for axle in vehicle.geometry.axles},
        **{f"{axle.name}.track": str(axle.track) for axle in vehicle.geometry.axles},
        "drive_steers": str(any(drive.steers for drive in drives(vehicle))),
        "lidars": " ".join(["lidar", *(f"lidars.{name}" for name in vehicle.lidars)]),
        "lidars_3d": " ".join(["lidar_3d", *(f"lidars_3d.{name}" for name in vehicle.lidars_3d)]),
        "target": target,
        "prefix": f"/{namespace}" if namespace else "",
    }
    ours = tuple(item for item in arguments.items() if not item[0].startswith("model."))
    robot = ElementTree.fromstring(_expanded(ours))
    _name_joints(robot, vehicle.joints)
    if target == "hardware":
        _add_hardware_parameters(robot, vehicle)
    return robot


@lru_cache(maxsize=32)
def _expanded(arguments: tuple[tuple[str, str], ...]) -> str:
    """Run xacro. It is slow, and the embedded simulator builds the same car for each run."""
    return str(xacro.process_file(str(XACRO), mappings=dict(arguments)).toxml())


def _name_joints(robot: Element, joints: Joints) -> None:
    """Apply the `joints` section, and rename any link that then has the name of a joint."""
    new_names = {each.default: getattr(joints, key) for key, each in Joints.declared().items()}
    for joint in robot.iter("joint"):
        joint.set("name", new_names.get(joint.attrib["name"], joint.attrib["name"]))
    clashes = names(robot, "link") & names(robot, "joint")
    rename_links(robot, {name: unused(name, names(robot), "gear") for name in clashes})


def _add_hardware_parameters(robot: Element, vehicle: Vehicle) -> None:
    """Add `hardware.parameters`. This is done after xacro, which could evaluate them as code."""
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
