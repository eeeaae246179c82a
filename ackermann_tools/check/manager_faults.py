"""Checks that each controller of a controller manager gets the keys it needs, and reads them."""

import re
from collections.abc import Iterator, Sequence

from ackermann_description.platforms import PLATFORMS, Platform
from ackermann_description.reading.layout import Layout
from ackermann_tools.check.controller_faults import (
    controller_faults,
    dimension_faults,
    interface_faults,
    is_for_a_controller,
    steers,
    true_value,
)
from ackermann_tools.check.finding import Finding, Remark
from ackermann_tools.check.names import closest, ignored
from ackermann_tools.check.parameters import Group, Parameter, grouped, type_faults
from ackermann_tools.check.upstream import Controller, known_controllers

_MANAGER = "controller_manager"
_OF_ANY_NODE = ("qos_overrides.", "start_type_description_service")
_FAILS = "The controller fails to load, or never drives."


def manager_faults(
    car: Layout, parameters: Sequence[Parameter], platform: Platform
) -> Iterator[Finding | Remark]:
    """Check the `parameters` of all files. They must be in the order in which ROS loads them."""
    loaded = _loaded(parameters)
    yield from _gazebo_manager_faults(car, parameters)
    blocks = {
        node: {each.key: each for each in parameters if _may_be_one(each.node, node)}
        for node in loaded
    }
    untyped = grouped(p for p in parameters if not any(_may_be_one(p.node, n) for n in loaded))
    untyped = {name: group for name, group in untyped.items() if is_for_a_controller(car, group)}
    others = _of_other_cars(car, blocks | untyped)
    for name in others:
        yield Remark(f"{name} seems to be for another car, and was not checked.")
    for node in (node for node in loaded if node not in others):
        yield from _loaded_faults(car, node, loaded[node], blocks[node], platform)
    for name in (name for name in untyped if name not in others):
        yield from controller_faults(car, untyped[name])
        yield Remark(f"No {_MANAGER} gives {name} a type, so its keys are not known.")


def _loaded(parameters: Sequence[Parameter]) -> dict[str, Parameter]:
    """Map each controller's node to the parameter that gives its type."""
    loaded = {}
    for each in (each for each in parameters if each.name == "type" and "/" in each.text):
        namespace, _, name = each.node.rpartition("/")
        if each.key == "type":  # The spawner also takes it from the controller's own block.
            loaded[each.node] = each
        elif each.key.count(".") == 1 and (name.endswith(_MANAGER) or name == "**"):
            namespace = each.node if name == "**" else namespace
            loaded[f"{namespace}/{each.key.split('.')[0]}".lstrip("/")] = each
    return loaded


def _matches(pattern: str, node: str) -> bool:
    parts = {"**": "(/[^/]+)*", "*": "/[^/]+"}
    regex = "".join(parts.get(each, f"/{re.escape(each)}") for each in pattern.split("/"))
    return bool(re.fullmatch(regex, f"/{node}"))


def _may_be_one(block: str, node: str) -> bool:
    return _matches(block, node) or _matches(node, block)


def _gazebo_manager_faults(car: Layout, parameters: Sequence[Parameter]) -> Iterator[Finding]:
    rates = [each for each in parameters if each.key == "update_rate"]
    for rate in (each for each in rates if each.node.endswith(_MANAGER)):
        yield from type_faults(rate, "integer")
    for plugin in car.robot.xml.findall("gazebo/plugin[parameters]") if parameters else ():
        name = plugin.findtext("controller_manager_name", _MANAGER).strip()
        node = f"{plugin.findtext('ros/namespace', '').strip()}/{name}".strip("/")
        if "ros2_control-system" in plugin.get("filename", "") and not any(
            _matches(each.node, node) for each in rates
        ):
            yield Finding(
                "missing-setting",
                f"/{node}",
                "is the manager that Gazebo starts, and no block gives it an update_rate",
                "No controller starts.",
                f"Write update_rate: 100 under /**/{name}, which matches any namespace.",
            )


def _of_other_cars(car: Layout, blocks: dict[str, Group]) -> list[str]:
    """Return the blocks whose wheelbase or joints are another car's, if one block matches ours."""

    def matches_model(group: Group, tolerance: float) -> bool:
        unknown = any(each.kind == "unknown-joint" for each in controller_faults(car, group))
        return not unknown and abs(group["wheelbase"].number / car.wheelbase - 1) <= tolerance

    drives = {name: group for name, group in blocks.items() if "wheelbase" in group}
    ours = [name for name, group in drives.items() if matches_model(group, 0.01)]
    others = [name for name, group in drives.items() if ours and not matches_model(group, 0.1)]
    namespaces = {name.rpartition("/")[0] for name in others}
    namespaces -= {name.rpartition("/")[0] for name in drives if name not in others}
    return [name for name in blocks if name in others or name.rpartition("/")[0] in namespaces]


def _loaded_faults(
    car: Layout, node: str, kind: Parameter, group: Group, platform: Platform
) -> Iterator[Finding | Remark]:
    known = known_controllers(platform)
    if controller := known.get(kind.text):
        yield from _key_faults(car, node, controller, group, platform)
        return
    yield from controller_faults(car, group)
    package = kind.text.split("/")[0]
    of_package = [
        each for each in known if each.startswith(f"{package}/") and "forward" not in each
    ]
    if meant := next(iter(of_package), None) or closest(kind.text, known, cutoff=0.95):
        problem = f"{kind.text} does not exist"
        yield Finding("plugin", kind.place, problem, _FAILS, f"Write {meant}.")
    elif "broadcaster" not in kind.text:
        yield Remark(f"The controller {kind.text} is unknown, so its keys were not checked.")


def _key_faults(
    car: Layout, node: str, controller: Controller, group: Group, platform: Platform
) -> Iterator[Finding | Remark]:
    read = {key: each for key, each in group.items() if key in controller.keys}
    successors = _successors(read, platform)
    if old := [key for key in read if key in successors]:
        yield Remark(f"{platform.name.title()} warns of the old names {', '.join(old)}.")
    given = {*read, *(successors[key] for key in old)}
    absent = [key for key in controller.needs if key not in given]
    for key, each in group.items():
        if key in read:
            yield from type_faults(each, controller.keys[key])
        elif _matters(each):
            meant = _meant(key, set(controller.keys) - given - set(successors))
            yield ignored(each.place, f"{platform.name.title()}'s controller", meant)
            absent = [each for each in absent if each != meant]
    for key in absent:
        fix = f"Write {key}: {true_value(car, key, read)}."
        yield Finding("missing-setting", node, f"has no {key}", _FAILS, fix)
    yield from controller_faults(car, read, known=True)
    yield from _joint_list_faults(car, controller, read)
    if "steering_track_width" in controller.keys:
        yield from _steering_track_faults(car, node, read, successors)


def _successors(read: Group, platform: Platform) -> dict[str, str]:
    old_keys = {old: new for old, new in platform.controller_keys.items() if new}
    if "front_steering" not in read or not read["front_steering"].is_off:
        return old_keys
    ends = {"front": "rear", "rear": "front"}
    return {re.sub("front|rear", lambda end: ends[end[0]], old): n for old, n in old_keys.items()}


def _matters(parameter: Parameter) -> bool:
    """Whether an unread key is a fault.

    A block with a wildcard also holds the keys of other nodes.
    """
    if parameter.node.endswith("*") or parameter.key.startswith(_OF_ANY_NODE):
        return False
    # Where this switch is gone, commands are always stamped.
    return parameter.key != "use_stamped_vel" or parameter.is_off


def _meant(key: str, free: set[str]) -> str | None:
    """Return the key that the user probably meant by a typo, or by another release's name."""
    for platform in PLATFORMS.values():
        for old, new in platform.controller_keys.items():
            if new == key and old in free:
                return old
    return closest(key, free, cutoff=0.8)


def _joint_list_faults(car: Layout, controller: Controller, read: Group) -> Iterator[Finding]:
    if "joints" in read:
        named = read["interface_name"].text if "interface_name" in read else ""
        if interface := controller.interface or named:
            yield from interface_faults(car, read["joints"].values, interface)
    for key, each in read.items():
        if controller.joints and each.values and (steered := steers(key, read)) is not None:
            if len(each.values) != (count := controller.joints[not steered]):
                problem = f"lists {len(each.values)}, and this controller takes {count}"
                fix = f"Write {true_value(car, key, read)}." if count > 1 else "List one joint."
                yield Finding("wrong-joint", each.place, problem, _FAILS, fix)
            elif "state" in key or key.replace("_names", "_state_names") not in read:
                by_position = "position_feedback" in read and not read["position_feedback"].is_off
                interface = "position" if steered or by_position else "velocity"
                yield from interface_faults(car, each.values, interface, "state")


def _steering_track_faults(
    car: Layout, node: str, read: Group, successors: dict[str, str]
) -> Iterator[Finding]:
    """Check the default steering track, which is the track of the driven wheels."""
    tracks = {successors.get(key, key): each.number for key, each in read.items() if "track" in key}
    if not tracks.get("steering_track_width") and (driven := tracks.get("traction_track_width")):
        place, axle = f"{node}: steering_track_width, by default", car.steered
        yield from dimension_faults(place, driven, "track", axle.kingpin_track, axle.track)
