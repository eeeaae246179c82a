"""Differences between the left and the right side of a car."""

from collections.abc import Collection, Iterator

import numpy as np

from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Joint, Robot
from ackermann_description.reading.wheels import UrdfWheel
from ackermann_tools.check.finding import Finding

_MAX_MISMATCH = 0.02  # of a radius, or of the wheelbase
_MAX_RATIO = 1.5  # of masses, inertias and limits, which CAD programs do not mirror exactly
_PULLS = "The car pulls to one side."


def symmetry_faults(car: Layout, blamed: Collection[str]) -> Iterator[Finding]:
    """Compare the two sides. `blamed` are the places whose masses already have a finding."""
    for left, right in (axle.wheels for axle in (car.front, car.rear) if len(axle.wheels) == 2):
        yield from _unlike_wheels(car, left, right)
        if len(left.chain) == len(right.chain):
            for twins in zip(left.chain, right.chain, strict=True):
                yield from _unlike_limits(*twins)
                if not any(f"link {joint.child}" in blamed for joint in twins):
                    yield from _unlike_bodies(car.robot, *twins)
    offset = car.front.centre[1] - car.rear.centre[1]
    # A stacker's drive wheel is often to one side, with a caster on the other.
    if abs(offset) > _MAX_MISMATCH * car.wheelbase and not (car.steered.is_single and car.supports):
        yield Finding(
            "asymmetry",
            ", ".join(f"link {wheel.link}" for wheel in car.front.wheels),
            f"the front axle's middle is {abs(offset):.3g} m to the side of the rear axle's",
            "The car leans, and turns differently to the left and to the right.",
            "Give the left and right joints of each axle opposite y.",
        )


def _unlike_wheels(car: Layout, left: UrdfWheel, right: UrdfWheel) -> Iterator[Finding]:
    place = f"link {left.link}, link {right.link}"
    if left.radius and right.radius and abs(left.radius / right.radius - 1) > _MAX_MISMATCH:
        problem = f"their radii are {left.radius:.4g} and {right.radius:.4g} m"
        yield Finding("asymmetry", place, problem, _PULLS, "Give both the same radius.")
    for name, gap in zip("xz", (left.centre - right.centre)[::2], strict=True):
        if abs(gap) > _MAX_MISMATCH * car.wheelbase:
            problem = f"their middles are {abs(gap):.3g} m apart in {name}"
            yield Finding("asymmetry", place, problem, _PULLS, f"Give both joints the same {name}.")


def _unlike_limits(left: Joint, right: Joint) -> Iterator[Finding]:
    for name in ("effort", "velocity"):
        ours, theirs = (joint.limit.get(name, 0.0) for joint in (left, right))
        if _are_unlike(ours, theirs):
            yield Finding(
                "asymmetry",
                f"joint {left.name}, joint {right.name}",
                f"the {name} of their <limit> is {ours:g} and {theirs:g}",
                "At that limit, one side lags behind the other.",
                f"Give both the same {name}.",
            )


def _unlike_bodies(robot: Robot, left: Joint, right: Joint) -> Iterator[Finding]:
    """Compare the parts that two joints move.

    If the masses differ, the inertias are not reported.
    """
    bodies = [robot.body(joint.child) for joint in (left, right)]
    masses = [robot.mass(body) for body in bodies]
    inertias = [
        sum(float(np.trace(each.inertia)) for each in robot.inertials if each.link in body)
        for body in bodies
    ]
    if _are_unlike(*masses):
        problem = "their masses are {:.4g} and {:.4g} kg".format(*masses)
    elif _are_unlike(*inertias):
        problem = "their sums of ixx, iyy and izz are {:.4g} and {:.4g}".format(*inertias)
    else:
        return
    yield Finding(
        "asymmetry",
        f"link {left.child}, link {right.child}",
        problem,
        "One side follows its commands later, so left and right turns differ.",
        "Give both the same <inertial>.",
    )


def _are_unlike(one: float, other: float) -> bool:
    """Whether two values differ too much. A zero is reported by another check."""
    return 0 < _MAX_RATIO * min(one, other) < max(one, other)
