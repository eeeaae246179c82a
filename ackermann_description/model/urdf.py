"""The vehicle's URDF: our running gear, the user's own model and additions, and the sensors."""

import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ackermann_description.model.controllers import set_up_hardware, set_up_plugin
from ackermann_description.model.elements import BASE_FRAME, fix, names, rename_links, unused
from ackermann_description.model.enclosures import open_enclosures
from ackermann_description.model.extra import add_extra, check_joined
from ackermann_description.model.gazebo_sensors import Output, convert_sensors
from ackermann_description.model.lidar_target import add_lidar_target
from ackermann_description.model.mounts import misplaced_sensors, mount_sensors
from ackermann_description.model.own_model import attach_model
from ackermann_description.model.paint import split_by_material
from ackermann_description.model.running_gear import Target, running_gear
from ackermann_description.platforms import HUMBLE, Platform
from ackermann_description.reading.robot import transform
from ackermann_description.reading.source import xacro_arguments
from ackermann_description.vehicle.parts import FILE_SETTINGS, Base
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError


class CarModel(NamedTuple):
    """A generated URDF, with what the launch needs to know about it."""

    urdf: str
    outputs: list[Output]
    """The topics of its sensors in Gazebo."""
    notes: list[str]
    """What could not be carried over from the user's files, and where the vehicle file differs."""


def car_model(
    vehicle: Vehicle,
    target: Target = "gazebo",
    namespace: str = "",
    controllers_file: Path = Path("controllers.yaml"),
    remappings: Sequence[tuple[str, str]] = (),
    renders: Callable[[], bool] = lambda: True,
    platform: Platform = HUMBLE,
    for_rviz: bool = False,
) -> CarModel:
    """Generate the vehicle's URDF.

    For Gazebo, the plugins get the `remappings`. Lidars and cameras are included only if
    `renders()` is true.
    """
    arguments = _checked_arguments(vehicle)
    robot = running_gear(vehicle, target, namespace)
    for plugin in robot.findall("gazebo/plugin[ros]"):
        set_up_plugin(plugin, vehicle, controllers_file, remappings, platform)
    if target == "hardware":
        set_up_hardware(robot, platform)
    notes = []
    if vehicle.model.urdf:
        notes += attach_model(robot, vehicle, target, arguments)
    elif for_rviz:
        split_by_material(robot)
    if vehicle.model.extra:
        notes += add_extra(robot, vehicle, target, arguments)
    mount_sensors(robot, vehicle)
    if vehicle.model.extra:
        check_joined(robot, Path(vehicle.model.extra))
    notes += misplaced_sensors(robot, vehicle)
    outputs, sensor_notes = convert_sensors(robot, namespace, renders, platform)
    if vehicle.model.urdf:
        notes += open_enclosures(robot)
    if target == "gazebo" and namespace:  # Only such a car can share its world with another.
        add_lidar_target(robot, vehicle, namespace)
    platform.rename_systems(robot)
    if target == "hardware" and vehicle.base.odometry_topic:
        _add_base_frame(robot, vehicle.base)
    return CarModel(_text(robot), outputs, notes + sensor_notes)


def robot_urdf(vehicle: Vehicle, target: Target = "gazebo") -> str:
    """Return only the URDF's text, for a car without a namespace."""
    return car_model(vehicle, target).urdf


def _checked_arguments(vehicle: Vehicle) -> dict[str, str]:
    """Check that the user's files exist, and return the arguments for xacro."""
    for key in FILE_SETTINGS:
        if (name := str(vehicle.settings()[key])) and not Path(name).is_file():
            raise SettingError(key, f"there is no file {name}; paths start at the vehicle file")
    try:
        return xacro_arguments(shlex.split(vehicle.model.arguments))
    except ValueError as error:
        raise SettingError("model.arguments", str(error)) from None


def _add_base_frame(robot: ElementTree.Element, base: Base) -> None:
    """Join the model to an existing driver's frame, so that every frame has one parent."""
    if base.frame == BASE_FRAME:
        return
    rename_links(robot, {base.frame: unused(base.frame, names(robot), "model")})
    ElementTree.SubElement(robot, "link", name=base.frame)
    ends, offset = (BASE_FRAME, base.frame), base.frame_x
    if base.publishes_tf:
        ends, offset = (base.frame, BASE_FRAME), -offset
    fix(robot, *ends, transform((offset, 0, 0)), "driver_frame_joint")


def _text(robot: ElementTree.Element) -> str:
    ElementTree.indent(robot)
    # ROS passes a description through YAML parsers, to which ": " and " #" are syntax.
    text = ElementTree.tostring(robot, encoding="unicode")
    return re.sub(r":(?=\s)|(?<=\s)#", lambda found: f"&#{ord(found[0])};", text) + "\n"
