"""Checks that each Gazebo plugin loads, and that it reads the tags that it is given."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element

from ackermann_description.platforms import PLATFORMS, Platform
from ackermann_description.reading.layout import Layout
from ackermann_tools.check.control_block import hardware_plugins
from ackermann_tools.check.controller_faults import controller_faults, dimensions, true_value
from ackermann_tools.check.finding import Finding, Remark
from ackermann_tools.check.names import closest, ignored
from ackermann_tools.check.parameters import Group, Parameter
from ackermann_tools.check.syntax_faults import REFUSED_BY_GAZEBO
from ackermann_tools.check.upstream import CONTROL_PLUGIN, known_systems

_CONTROL_NAMES = (
    f"gz_ros2_control::{CONTROL_PLUGIN}",
    "ign_ros2_control::IgnitionROS2ControlPlugin",
)
_GAZEBO_HARDWARE = ("gz_ros2_control/GazeboSimSystem", "ign_ros2_control/IgnitionSystem")
_CONTROL = f'<plugin filename="gz_ros2_control-system" name="{_CONTROL_NAMES[0]}">'
_OF_THE_WORLD = ("Sensors", "Imu", "NavSat", "Contact")
_DRIVEN, _STEERED = ("left_joint", "right_joint"), ("left_steering_joint", "right_steering_joint")
_NEEDS = {
    "AckermannSteering": (*_DRIVEN, *_STEERED),
    "DiffDrive": _DRIVEN,
    "JointController": ("joint_name",),
    "JointPositionController": ("joint_name",),
    CONTROL_PLUGIN: ("parameters",),
}
_ACKERMANN_DEFAULTS = {
    "wheel_base": "1",
    "wheel_separation": "1",
    "kingpin_width": "0.8",
    "wheel_radius": "0.2",
    "steering_limit": "0.5",
}
_UNUSED_IF_STEERING_ONLY = (*_DRIVEN, "kingpin_width", "wheel_radius")
_SYSTEM_AFTER_CLASSIC = {
    "ackermann": "AckermannSteering",
    "diff_drive": "DiffDrive",
    "joint_state": "JointStatePublisher",
    "p3d": "OdometryPublisher",
}
_SENSOR_AFTER_CLASSIC = {
    "laser|_ray|velodyne": "gpu_lidar",
    "kinect|depth": "rgbd_camera",
    "camera": "camera",
    "imu": "imu",
    "gps": "navsat",
}
_NOT_LOADED = "The car spawns, but that part does nothing."


def plugin_faults(car: Layout, platform: Platform) -> Iterator[Finding | Remark]:
    xml, loaded = car.robot.xml, []
    for plugin in xml.findall("plugin"):
        place, fix = f"plugin {plugin.get('name')}", "Put it inside <gazebo>."
        yield Finding("plugin", place, "is outside <gazebo>", _NOT_LOADED, fix)
    for gazebo in xml.findall("gazebo"):
        for plugin in gazebo.iter("plugin"):
            name, filename = plugin.get("name", ""), plugin.get("filename", "")
            group = _tags(plugin)
            if not (name and filename):
                symptom, fix = REFUSED_BY_GAZEBO, "Give it both."
                place = f"plugin {name or filename}"
                yield Finding("refused", place, "lacks a name or a filename", symptom, fix)
            elif _is_classic(name, filename):
                yield _classic(filename, platform)
                if "gazebo_ros_ackermann_drive" in filename:
                    group.pop("max_steering_angle", None)  # In that plugin, it is the hand wheel's.
            elif system := _system(name, filename, platform):
                loaded.append(system)
                on_model = "reference" not in gazebo.attrib and plugin in gazebo
                yield from _loading_faults(system, plugin, on_model, platform)
                yield from _tag_faults(car, system, group, platform)
                continue
            else:
                yield Remark(f"The plugin {filename} is unknown, so its tags were not checked.")
            yield from controller_faults(car, group)
    yield from _hardware_faults(xml, CONTROL_PLUGIN in loaded, platform)


def _tags(plugin: Element) -> Group:
    name = plugin.get("name", "").rpartition("::")[2]
    return {
        tag: Parameter(
            tag,
            f"plugin {name}: <{tag}>",
            tuple((each.text or "").strip() for each in plugin if each.tag == tag),
        )
        for tag in dict.fromkeys(each.tag for each in plugin)
    }


def _library(filename: str) -> str:
    """Return a library's name as Gazebo looks it up, without a version number."""
    stem = PurePosixPath(filename).name.removeprefix("lib").removesuffix(".so")
    return re.sub(r"(gazebo|sim)\d+-", r"\1-", stem)


def _is_classic(name: str, filename: str) -> bool:
    """Whether a plugin is for Classic. There its name is free text, and now it is a class name."""
    if _library(filename).startswith(("ign", "gz")):
        return False
    return "gazebo_ros" in filename or ("::" not in name and not name[0].isupper())


def _classic(library: str, platform: Platform) -> Finding:
    successors = {"control": f"{_CONTROL}, with the hardware {_GAZEBO_HARDWARE[0]}"}
    bridged = ", and bridge its topic with ros_gz_bridge"
    for old, system in _SYSTEM_AFTER_CLASSIC.items():
        successors[old] = f'filename="{platform.system(system)["filename"]}"{bridged}'
    for old, sensor in _SENSOR_AFTER_CLASSIC.items():
        successors[old] = f'a <sensor type="{sensor}"> with no plugin{bridged}'
    successors[""] = f"a system that is built for {platform.gazebo}"
    successor = next(new for old, new in successors.items() if re.search(old, library.lower()))
    symptom = f"{platform.gazebo} cannot load it: the car spawns, but that part does nothing."
    problem, fix = "is for Gazebo Classic", f"Use {successor}."
    return Finding("classic-plugin", f"plugin {library}", problem, symptom, fix)


def _spellings(system: str, platform: Platform) -> tuple[list[str], list[str]]:
    """Return the libraries and the names that load a system, best first.

    Each Gazebo also accepts the names of the other.
    """
    if system == CONTROL_PLUGIN:
        prefixes = "gz", platform.gazebo_command[0]
        return [f"{each}_ros2_control-system" for each in prefixes], list(_CONTROL_NAMES)
    both = [each.system(system) for each in (platform, *PLATFORMS.values())]
    return [each["filename"] for each in both], [each["name"] for each in both]


def _system(name: str, filename: str, platform: Platform) -> str | None:
    """Return the known system that the library or the name refers to."""
    spellings = {system: _spellings(system, platform) for system in known_systems(platform)}
    meant = [system for system, (files, _) in spellings.items() if _library(filename) in files]
    meant += [system for system, (_, names) in spellings.items() if name in names]
    return meant[0] if meant else None


def _loading_faults(
    system: str, plugin: Element, on_model: bool, platform: Platform
) -> Iterator[Finding]:
    (files, names), place = _spellings(system, platform), f"plugin {system}"
    name, filename = plugin.attrib["name"], plugin.attrib["filename"]
    if _library(filename) not in files or name not in names:
        problem = f"{platform.gazebo} has no {name} in {filename}"
        fix = f'Write filename="{files[0]}" name="{names[0]}".'
        yield Finding("plugin", place, problem, _NOT_LOADED, fix)
    if not on_model and system not in _OF_THE_WORLD:
        problem = "is on a link or a sensor, and works only on the model"
        fix = "Move it to a <gazebo> that has no reference."
        yield Finding("plugin", place, problem, _NOT_LOADED, fix)


def _tag_faults(car: Layout, system: str, group: Group, platform: Platform) -> Iterator[Finding]:
    known, place = known_systems(platform)[system], f"plugin {system}"
    read = {tag: each for tag, each in group.items() if tag in known}
    defaults = _ACKERMANN_DEFAULTS if system == "AckermannSteering" else {}
    absent = [tag for tag in (*_NEEDS.get(system, ()), *defaults) if tag not in read]
    if any(not read[tag].is_off for tag in ("steering_only", "use_actuator_msg") if tag in read):
        absent = [tag for tag in absent if tag not in _UNUSED_IF_STEERING_ONLY]
    for tag in (tag for tag in group if tag not in known):
        meant = closest(tag, set(known) - set(read))
        yield ignored(group[tag].place, f"{platform.gazebo}'s plugin", meant and f"<{meant}>")
        absent = [each for each in absent if each != meant]
    for tag in absent:
        if tag not in defaults:
            problem, fix = f"has no <{tag}>", f"Add <{tag}>{true_value(car, tag, read)}</{tag}>."
            yield Finding("missing-setting", place, problem, _NOT_LOADED, fix)
        elif tag in dimensions(car) or car.max_angle:
            read[tag] = Parameter(tag, f"{place}: <{tag}>, by default", (defaults[tag],))
    yield from controller_faults(car, read, known=True)


def _hardware_faults(xml: Element, controlled: bool, platform: Platform) -> Iterator[Finding]:
    hardware, symptom = hardware_plugins(xml), "The car spawns, but no controller starts."
    for name in hardware:
        place = f"<ros2_control> hardware {name}"
        meant = closest(name, _GAZEBO_HARDWARE, cutoff=0.8)
        if name.startswith("gazebo_ros2_control/"):
            yield _classic(name, platform)
        elif name in _GAZEBO_HARDWARE:
            if not controlled:
                fix = f"Add {_CONTROL} to a <gazebo>, with the controllers' file as <parameters>."
                yield Finding("plugin", place, "is loaded by no plugin", symptom, fix)
        elif meant or (controlled and name.startswith(("mock_components/", "fake_components/"))):
            fix = f"Write {_GAZEBO_HARDWARE[0]}."
            yield Finding("plugin", place, "is not one that Gazebo can load", symptom, fix)
    if controlled and xml.find("ros2_control") is None:
        problem, fix = "finds no <ros2_control> block", "Add one that lists the joints."
        yield Finding("plugin", f"plugin {CONTROL_PLUGIN}", problem, symptom, fix)
    if controlled and platform.description_passes_as_yaml:
        for each in xml.iter():
            if any(re.search(r":\s", text) for text in (each.text or "", *each.attrib.values())):
                problem = "holds a colon and a space, which gz_ros2_control takes for YAML"
                yield Finding("refused", f"<{each.tag}>", problem, symptom, "Remove either.")
