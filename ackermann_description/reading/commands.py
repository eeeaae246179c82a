"""Which joints a model commands: by ros2_control, by a transmission or by a plugin of Gazebo."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

_DRIVE_TAG = re.compile(r"((rear_)?(left|right)|actuated_?wheel)_?joint|joint_name", re.IGNORECASE)


def commanded_joints(xml: Element) -> set[str]:
    return _listed(xml) | plugin_joints(xml)


def plugin_joints(xml: Element) -> set[str]:
    """All that is named by a plugin that does more than report joints."""
    return {name for _, name in _plugin_tags(xml)}


def driving_joints(xml: Element) -> set[str]:
    """Fewer, since a drive plugin also names the wheels that it only reads."""
    return _listed(xml) | {name for tag, name in _plugin_tags(xml) if _DRIVE_TAG.fullmatch(tag)}


def _listed(xml: Element) -> set[str]:
    joints = xml.findall("ros2_control/joint[command_interface]")
    joints += [
        joint
        for joint in xml.findall("transmission/joint")
        if "State" not in joint.findtext("hardwareInterface", "")
    ]
    return {joint.get("name", "") for joint in joints}


def _plugin_tags(xml: Element) -> Iterator[tuple[str, str]]:
    for plugin in xml.findall("gazebo/plugin"):
        if "state" not in plugin.get("filename", "").lower():
            yield from ((each.tag, (each.text or "").strip()) for each in plugin.iter())
