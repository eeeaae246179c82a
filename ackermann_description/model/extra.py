"""Adds `model.extra`, the user's own links and sensors, to a finished car."""

from collections.abc import Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from ackermann_description.model.elements import names, remove
from ackermann_description.model.looks import prepare_looks
from ackermann_description.model.running_gear import Target, setting_arguments
from ackermann_description.reading.sensors import is_classic, plugin_sensor, sensor_elements
from ackermann_description.reading.source import read_xml
from ackermann_description.reading.urdf import joint_ends, read_robot
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError


def add_extra(
    robot: Element, vehicle: Vehicle, target: Target, arguments: Mapping[str, str]
) -> list[str]:
    """Add the elements of `model.extra` to `robot`, and return notes for the user."""
    path = Path(vehicle.model.extra)
    extra = read_xml(path, {**setting_arguments(vehicle), "target": target, **arguments})
    added = [each.get("name", "") for each in extra if each.tag in ("link", "joint")]
    for name in added:
        if name in names(robot) or added.count(name) > 1:
            raise AckermannError(f"{path}: the car already has a {name}; choose another name")

    extra.extend(robot.findall("material"))  # Its visuals may use our colours.
    notes = prepare_looks(extra, path, target)
    unwanted = ("material",) if target == "gazebo" else ("material", "gazebo")
    remove(extra, lambda each: each.tag in unwanted)
    dropped = []
    for gazebo in extra.findall("gazebo"):
        classic = [
            it for it in gazebo.findall("plugin") if is_classic(it) and not plugin_sensor(it)
        ]
        dropped += [plugin.get("filename", "?") for plugin in classic]
        remove(gazebo, lambda each: each.tag == "material")
        remove(gazebo, classic.__contains__)
        if not vehicle.model.sensors:
            remove(gazebo, lambda each: each.tag == "sensor" or bool(plugin_sensor(each)))
    if dropped:
        notes.append(f"Plugins for Gazebo Classic are left out: {', '.join(dropped)}.")
    robot.extend(extra)
    return notes


def check_joined(robot: Element, path: Path) -> None:
    """Refuse parts of `model.extra` that are not joined to the car.

    Call it when all links exist.
    """
    links = names(robot, "link")
    used = [end for joint in robot.findall("joint") for end in joint_ends(joint)]
    for name in (*used, *(link for link, _ in sensor_elements(robot))):
        if name not in links:
            known = ", ".join(sorted(links))
            raise AckermannError(f"{path}: there is no link {name!r}; the car has {known}")
    whole = read_robot(robot, path, meshes=False)
    if whole.unreadable:
        raise AckermannError(f"{path}: {next(iter(whole.unreadable.values()))}")
    if loose := sorted(links - whole.links.keys()):
        raise AckermannError(
            f"{path}: the link {loose[0]} has no parent; join it to a link such as base_link"
        )
