"""Faults in the wheels' rolling joints, shapes and names."""

import math
import re
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Joint
from ackermann_description.reading.wheels import UrdfWheel, off_axis
from ackermann_tools.check.finding import Finding, triple

_MAX_TOE, _MAX_CAMBER = 0.05, 0.2  # rad
_MAX_RUNOUT = 0.05  # of the radius
_ENDLESS = 1000 * math.tau  # rad between a wheel's stops, which it will never reach
_SIDES = {"left": "left", "right": "right"}
_SIDES_IN_SHORT = dict.fromkeys(("l", "fl", "rl", "bl", "lf", "lb"), "left") | dict.fromkeys(
    ("r", "fr", "rr", "br", "rf", "rb"), "right"
)


def wheel_faults(car: Layout) -> Iterator[Finding]:
    yield from _frame_faults(car)
    for wheel in car.wheels:
        if wheel.rolling:
            yield from _rolling_faults(wheel, wheel.rolling)
        yield from _collision_faults(car, wheel)
        for joint in wheel.joints:
            yield from _effort_faults(joint)
    for axle in (car.front, car.rear):
        if len(axle.wheels) == 2:
            yield from _swapped_names(*axle.wheels)


def named_side(name: str) -> str | None:
    """Return the side that a name says, as in `front_left`, `RightWheel` or `wheel_fl`."""
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]
    for known in (_SIDES, _SIDES_IN_SHORT):
        if sides := {known[word] for word in words if word in known}:
            return sides.pop() if len(sides) == 1 else None
    return None


def _frame_faults(car: Layout) -> Iterator[Finding]:
    root = car.robot.links[car.robot.root].rotation
    if not np.allclose(root, np.eye(3), atol=0.01):
        yield Finding(
            "base-frame",
            f"link {car.robot.root}",
            f"the car's front is along ({triple(root[0])}) and its top along ({triple(root[2])}),"
            " where ROS expects x and z",
            "Odometry and Nav2 move the car one way while it drives another.",
            "Hang it from a new root link, by a fixed joint with"
            f' rpy="{triple(Rotation.from_matrix(root).as_euler("xyz"))}".',
        )


def _rolling_faults(wheel: UrdfWheel, joint: Joint) -> Iterator[Finding]:
    place, (toe, left, camber) = f"joint {joint.name}", joint.driven_axis
    if abs(toe) > _MAX_TOE or abs(camber) > _MAX_CAMBER:
        problem = f"turns about ({triple(joint.axis.round(2))}) of the car, not across it"
        fix = f'Write <axis xyz="{triple(joint.rotation[1].round(3))}"/>.'
        yield Finding("wheel-axis", place, problem, "The wheel tumbles or scrubs as it turns.", fix)
        return
    if left < 0:
        symptom = "A positive speed rolls this wheel backwards, so the car spins or reverses."
        fix = f'Write <axis xyz="{triple(-joint.own_axis)}"/>.'
        yield Finding("wheel-axis", place, "its axis points right, not left", symptom, fix)
    travel = joint.limit.get("upper", 0) - joint.limit.get("lower", 0)
    if joint.kind == "revolute" and travel < _ENDLESS:
        problem, symptom = "is a revolute joint, with stops", "The car stops when it reaches them."
        yield Finding("wheel-locked", place, problem, symptom, 'Write type="continuous".')
    if tyre := wheel.tyre:
        place = f"link {wheel.link}"
        part = "collision" if tyre.shape.collides else "visual"
        if tyre.axis is not None and abs(tyre.axis @ joint.axis) < math.cos(_MAX_TOE):
            x, y, z = joint.own_axis
            rpy = triple((-math.asin(y), math.atan2(x, z), 0))
            problem, fix = (
                f"its {part} is not square to the axle",
                f'Give its <origin> rpy="{rpy}".',
            )
            if tyre.shape.kind == "cylinder":
                yield Finding("tyre-shape", place, problem, "The wheel flops end over end.", fix)
        elif (offset := off_axis(wheel.centre, joint)) > _MAX_RUNOUT * tyre.radius:
            problem = f"the middle of its {part} is {offset:.3g} m off the axle"
            fix = "Move its <origin> onto the joint's axis."
            yield Finding("tyre-shape", place, problem, "The car bounces once per revolution.", fix)


def _collision_faults(car: Layout, wheel: UrdfWheel) -> Iterator[Finding]:
    place = f"link {wheel.link}"
    links = car.robot.body(wheel.link) if wheel.rolling else {wheel.link}
    kinds = {shape.kind for shape in car.robot.shapes if shape.collides and shape.link in links}
    size = f'radius="{wheel.tyre.radius:.3g}" length="{wheel.tyre.width:.2g}"' if wheel.tyre else ""
    cylinder = f"<cylinder {size}/>" if size else "a <cylinder> of the tyre's size"
    fix = f"Make its collision {cylinder}, along the axle."
    if kinds and not wheel.rolling:
        yield Finding(
            "wheel-locked",
            place,
            "has no joint to roll on",
            "In a simulator the wheel drags along the ground.",
            "Hang it from a continuous joint whose axis points left.",
        )
    for kind in sorted(kinds & {"mesh", "box"}):
        if kind == "mesh" or not kinds & {"cylinder", "sphere"}:
            symptom = "It rolls on corners, so the car shakes, drifts and simulates slowly."
            yield Finding("wheel-collision", place, f"its collision is a {kind}", symptom, fix)
    is_physical = car.robot.inertials and any(shape.collides for shape in car.robot.shapes)
    if not kinds and is_physical and not car.robot.lost(wheel.link, "collision"):
        yield Finding("wheel-collision", place, "has no collision", "It sinks into the floor.", fix)


def _effort_faults(joint: Joint) -> Iterator[Finding]:
    if zero := [name for name in ("effort", "velocity") if joint.limit.get(name) == 0]:
        yield Finding(
            "joint-limit",
            f"joint {joint.name}",
            f"its <limit> has {' and '.join(zero)} 0",
            "Where limits are enforced, the joint ignores its commands.",
            "Write the motor's torque in N·m as effort, and its top speed in rad/s as velocity.",
        )


def _swapped_names(left: UrdfWheel, right: UrdfWheel) -> Iterator[Finding]:
    for on_left, on_right in zip(left.joints, right.joints, strict=False):
        if (named_side(on_left.name), named_side(on_right.name)) == ("right", "left"):
            yield Finding(
                "sides-swapped",
                f"joint {on_left.name}, joint {on_right.name}",
                "each is on the other side from the one that its name says",
                "The inner wheel gets the outer one's command, and the tyres scrub.",
                "Swap the two names, or the signs of y in their origins: left is +y.",
            )
