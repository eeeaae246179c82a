"""Finds where the settings of a controller, or of a drive plugin, disagree with the model."""

import math
import re
from collections.abc import Iterable, Iterator

from ackermann_description.reading.axles import UrdfAxle
from ackermann_description.reading.layout import Layout
from ackermann_tools.check.control_block import joints_with, virtual_joints
from ackermann_tools.check.finding import Finding
from ackermann_tools.check.names import nearest, repeated
from ackermann_tools.check.parameters import Group, Parameter
from ackermann_tools.check.steering_faults import beyond_the_stops
from ackermann_tools.check.wheel_faults import named_side

_TOLERANCE = 0.01
_SYMPTOMS = {
    "wheelbase": "The car turns wider or tighter than commanded, and odometry is wrong in turns.",
    "track": "The two sides get the wrong speeds and angles, so the tyres scrub in turns.",
    "wheel radius": "The car drives at the wrong speed, and odometry has the wrong scale.",
}
_STEERING_LIMITS = ("steering_limit", "max_steer", "max_steering_angle", "max_steer_angle")
_OF_JOINTS = re.compile(r"(\w+_)?(joint(_names?)?|(joints|wheels)(_state)?_names)|joints")


def is_for_a_controller(car: Layout, group: Group) -> bool:
    return any(
        name in dimensions(car) or name in _STEERING_LIMITS or _OF_JOINTS.fullmatch(name)
        for name in group
    )


def controller_faults(car: Layout, group: Group, known: bool = False) -> Iterator[Finding]:
    """Compare settings with the model.

    Unless the software is `known`, a dimension may belong to any axle that its name allows.
    """
    sizes = dimensions(car, group)
    for name, parameter in group.items():
        if name == "steering_track_width" and parameter.number == 0:
            continue  # The controller then takes the traction track.
        if name in sizes:
            others = () if known else _of_either_axle(car, name)
            yield from dimension_faults(parameter.place, parameter.number, *sizes[name], *others)
        elif name in _STEERING_LIMITS and 0 < parameter.number < math.pi / 2:
            steering = parameter.number
            if name == "steering_limit":
                # Gazebo's own plugin turns on a radius of wheelbase / sin(limit).
                steering = math.atan(math.sin(steering))
            yield from beyond_the_stops(car, steering, parameter.place)
        elif _OF_JOINTS.fullmatch(name):
            yield from _joint_faults(car, parameter, group)


def dimension_faults(
    place: str, stated: float, quantity: str, *measured: float | None
) -> Iterator[Finding]:
    """Yield a fault unless `stated` is near one of the `measured` values.

    The first is the best one.
    """
    known = [value for value in measured if value]
    if known and not any(abs(stated / value - 1) <= _TOLERANCE for value in known):
        problem = f"is {stated:g}, but the model's {quantity} is {known[0]:.4g} m"
        yield Finding(
            "dimension", place, problem, _SYMPTOMS[quantity], f"Write {_double(known[0])}."
        )


def true_value(car: Layout, name: str, group: Group) -> str:
    """Return the text that a setting should have, according to the model."""
    if size := dimensions(car, group).get(name, ("", None))[1]:
        return _double(size)
    if pair := _pair(car, name, group):
        return f"[{', '.join(side[0] for side in pair)}]"
    if (side := named_side(name)) and (joints := _for_tag(car, name)):
        return joints[0 if side == "left" else -1]
    return "…"


def _for_tag(car: Layout, tag: str) -> list[str]:
    """Return the left and the right joint for a tag of Gazebo's own plugin."""
    if "steering" in tag:
        return [wheel.steering[0].name for wheel in car.steered.wheels if wheel.steering]
    return [wheel.rolling.name for wheel in car.unsteered.wheels if wheel.rolling]


def _double(value: float) -> str:
    """Format a number with a decimal point. ROS reads 1 as an integer, and refuses it."""
    return repr(float(f"{value:.4g}"))


def dimensions(car: Layout, group: Group = {}) -> dict[str, tuple[str, float | None, float | None]]:
    """Return the model's dimensions, by their names in ros2_controllers and in Gazebo's plugins.

    Each value is the name of the quantity, and up to two ways to measure it.
    """
    steered, (driven, *also_driven) = car.steered, car.driven_axles
    # To a controller, the front steers and the rear drives, unless `front_steering` is false.
    front, rear = (driven, steered) if _steers_at_the_rear(group) else (steered, driven)
    names: dict[str, tuple[str, float | None, float | None]] = {
        "wheelbase wheel_base wheel_separation_h": ("wheelbase", car.wheelbase, None),
        "front_wheel_track": ("track", front.kingpin_track, front.track),
        "rear_wheel_track": ("track", rear.kingpin_track, rear.track),
        "steering_track_width kingpin_width": ("track", steered.kingpin_track, steered.track),
        "traction_track_width wheel_track wheel_separation": (
            "track",
            driven.track,
            also_driven[0].track if also_driven else None,
        ),
        "front_wheels_radius front_wheel_radius": ("wheel radius", front.radius, None),
        "rear_wheels_radius rear_wheel_radius": ("wheel radius", rear.radius, None),
        "traction_wheels_radius traction_wheel_radius wheel_radius": (
            "wheel radius",
            driven.radius,
            steered.radius,
        ),
    }
    return {name: value for aliases, value in names.items() for name in aliases.split()}


def _of_either_axle(car: Layout, name: str) -> list[float | None]:
    """Return the values of each axle that a name allows. `wheel_track` allows both axles."""
    axles = [axle for end, axle in car.axles.items() if name.startswith((end, "wheel_"))]
    if name.endswith(("_separation", "_track")):
        return [track for axle in axles for track in (axle.track, axle.kingpin_track)]
    return [axle.radius for axle in axles] if name.endswith("_radius") else []


def _joint_faults(car: Layout, parameter: Parameter, group: Group) -> Iterator[Finding]:
    # A chained controller's name may come before a slash.
    joints, place = car.robot.joints, parameter.place
    names = [name if name in joints else name.split("/")[-1] for name in parameter.values if name]
    if virtual_joints(car).issuperset(names):
        return
    pair = _pair(car, parameter.name, group) if len(names) == 2 else None
    in_order = pair and f"Write [{', '.join(side[0] for side in pair)}]."
    if unknown := [name for name in names if name not in joints]:
        problem = f"names {' and '.join(unknown)}, which the model does not have"
        fix = in_order or nearest(unknown[0], joints)
        yield Finding("unknown-joint", place, problem, "It fails to start, or moves nothing.", fix)
    elif twice := repeated(names):
        symptom = "One wheel is never commanded, or the controller fails to start."
        fix = in_order or "Name each joint once."
        yield Finding("listed-twice", place, f"lists {twice[0]} twice", symptom, fix)
    elif pair and in_order and names[0] in pair[1] and names[1] in pair[0]:
        problem = "lists [left, right], and the controller takes [right, left]"
        symptom = (
            "The inner wheel gets the outer one's command: the tyres scrub, the car runs wide."
        )
        yield Finding("sides-swapped", place, problem, symptom, in_order)
    elif pair and in_order and not (names[0] in pair[0] and names[1] in pair[1]):
        problem, symptom = "does not list the joints that do this job", "The wrong joints move."
        yield Finding("wrong-joint", place, problem, symptom, in_order)
    elif wrong := _of_the_other_job(car, parameter.name, names):
        problem, symptom = f"names {wrong[0]}, which has another job", "The wrong joint moves."
        fix = f"Write {true_value(car, parameter.name, group)}."
        yield Finding("wrong-joint", place, problem, symptom, fix)
    elif side := named_side(parameter.name):
        yield from _side_faults(car, place, names, side)
    elif "state" not in parameter.name and (steered := steers(parameter.name, group)) is not None:
        yield from interface_faults(car, names, "position" if steered else "velocity")


def steers(name: str, group: Group) -> bool | None:
    """Whether a steering controller's list has steering joints or driven ones.

    None for other keys.
    """
    if name.startswith(("steering_joints", "traction_joints")):
        return name.startswith("steering")
    if re.fullmatch("(front|rear)_wheels(_state)?_names", name):
        return name.startswith("front") != _steers_at_the_rear(group)
    return None


def _steers_at_the_rear(group: Group) -> bool:
    return "front_steering" in group and group["front_steering"].is_off


def _pair(car: Layout, name: str, group: Group) -> list[list[str]] | None:
    """Return the joints that may be first and second in a list: the right, then the left."""
    if (steered := steers(name, group)) is None:
        return None
    axle: UrdfAxle = car.steered if steered else car.driven_axles[0]
    sides = [wheel.steering if steered else [wheel.rolling] for wheel in reversed(axle.wheels)]
    names = [[joint.name for joint in side if joint] for side in sides]
    return names if len(names) == 2 and all(names) else None


def _of_the_other_job(car: Layout, tag: str, names: list[str]) -> list[str]:
    """Return the steering joints in a plugin's tag for driven joints, or the reverse."""
    if not re.fullmatch("(left|right)(_steering)?_joint", tag):
        return []
    jobs = [[wheel.rolling] if "steering" in tag else wheel.steering for wheel in car.wheels]
    return [joint.name for joints in jobs for joint in joints if joint and joint.name in names]


def _side_faults(car: Layout, place: str, names: list[str], side: str) -> Iterator[Finding]:
    for axle in (car.front, car.rear):
        wheel, other = axle.wheels[0], axle.wheels[-1]
        if side == "right":
            wheel, other = other, wheel
        for wanted, wrong in zip(wheel.joints, other.joints, strict=False):
            if wrong.name in names and wrong is not wanted:
                problem = f"names {wrong.name}, which is not on the {side}"
                symptom = "That wheel gets the other side's command, and the tyres scrub in turns."
                yield Finding("sides-swapped", place, problem, symptom, f"Write {wanted.name}.")


def interface_faults(
    car: Layout, names: Iterable[str], interface: str, kind: str = "command"
) -> Iterator[Finding]:
    listed = car.robot.xml.findall("ros2_control/joint")
    lacking = car.robot.joints.keys() - joints_with(car, interface, kind)
    for name in (name for name in names if listed and name in lacking):
        yield Finding(
            "not-listed",
            f"<ros2_control> joint {name}",
            f"has no {interface} {kind}, which the controller needs",
            "The controller loads, but fails to activate.",
            f'Add <{kind}_interface name="{interface}"/>.',
        )
