"""Finds the joints that a model commands, with ros2_control, a transmission or a Gazebo plugin."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

_DRIVE_TAG = re.compile(r"((rear_)?(left|right)|actuated_?wheel)_?joint|joint_name", re.IGNORECASE)


def commanded_joints(xml: Element) -> set[str]:
    return _listed(xml) | plugin_joints(xml)


def plugin_joints(xml: Element) -> set[str]:
    """Return every name in the plugins, except in those that only report joint states."""
    return {name for _, name in _plugin_tags(xml)}


def driving_joints(xml: Element) -> set[str]:
    """Return the commanded joints, without the wheels that a drive plugin only reads."""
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
