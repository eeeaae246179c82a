"""What a model tells of a vehicle file's dimensions, masses and steering."""

import math
import statistics
from collections.abc import Iterator

import numpy as np

from ackermann_description.model.joint_limits import STOP_MARGIN
from ackermann_description.reading.friction import cornering_stiffness, friction
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Array, Shape
from ackermann_description.reading.wheels import Tyre
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.tyres import MOST_STIFFNESS

Measurements = Iterator[tuple[str, float | None]]

_TRIM = 0.02  # as a share; lights and bumpers may stand out this far


def check_describable(car: Layout) -> None:
    """Refuse a car that does not steer as a vehicle file's does."""
    front, rear = (
        [joint for wheel in axle.wheels for joint in wheel.steering if any(car.reach(joint))]
        for axle in (car.front, car.rear)
    )
    ours = "a vehicle file describes only cars whose front wheels each turn on a kingpin"
    if front and rear:
        raise AckermannError(f"both of its axles steer ({front[0].name}, {rear[0].name}); {ours}")
    if rear:
        raise AckermannError(f"it steers with its rear wheels; {ours}")
    if shared := [joint for joint in front if front.count(joint) > 1]:
        raise AckermannError(f"its whole front axle pivots on {shared[0].name}; {ours}")


def dimensions(car: Layout) -> Measurements:
    yield "geometry.wheelbase", car.wheelbase
    yield "geometry.front_track", round(car.front.kingpin_track, 6) or car.front.track or None
    yield "geometry.rear_track", car.rear.track or None
    yield "geometry.wheel_radius", car.rear.radius


def measurements(car: Layout) -> Measurements:
    """By the setting's name; None for what the model does not tell."""
    yield from dimensions(car)
    tyres = [wheel.tyre for wheel in car.rear.wheels if wheel.tyre and wheel.tyre.axis is not None]
    yield "geometry.wheel_width", _tyre_width(car, tyres[0]) if tyres else None
    yield "steering.max_angle", _max_angle(car)
    grips = [min(pair) for wheel in car.wheels if (pair := friction(car.robot, wheel))]
    yield "tyres.friction", statistics.median(grips) if grips else None
    yield from _stiffnesses(car)
    yield from _body(car)


def joint_names(car: Layout) -> dict[str, str]:
    """The settings that give our joints the names of the model's, as far as it has them."""
    if not car.has_four_wheels:
        return {}
    corners = ("front_left", "front_right", "rear_left", "rear_right")
    joints = {}
    for corner, wheel in zip(corners, car.wheels, strict=True):
        if wheel.steering and wheel in car.front.wheels:
            joints[f"joints.{corner}_steering"] = wheel.steering[0].name
        if wheel.rolling:
            joints[f"joints.{corner}_wheel"] = wheel.rolling.name
    # A solid axle's joint is no wheel's own, and Gazebo lets no joint have a link's name.
    used = [*joints.values(), *car.robot.links]
    return {key: name for key, name in joints.items() if used.count(name) == 1}


def _max_angle(car: Layout) -> float | None:
    """The inverse of `joint_limits`, so that the new car's stops are where the model has them."""
    inner = min(car.inner_stops.values(), default=0) - STOP_MARGIN
    if not car.max_angle or inner <= 0:
        return None
    track = max(car.front.kingpin_track, car.rear.track)
    return math.atan(1 / (1 / math.tan(inner) + track / car.wheelbase / 2))


def _stiffnesses(car: Layout) -> Measurements:
    """Of both axles, or of neither if no tyre slips noticeably."""
    stiffnesses = {}
    for end, axle, other in (("front", car.front, car.rear), ("rear", car.rear, car.front)):
        moment = sum(it.mass * (it.position[0] - other.centre[0]) for it in car.robot.inertials)
        load = GRAVITY * moment / (axle.centre[0] - other.centre[0]) / len(axle.wheels)
        stiffnesses[end] = statistics.fmean(
            cornering_stiffness(car.robot, wheel, max(load, 0.0)) for wheel in axle.wheels
        )
    if min(stiffnesses.values()) <= MOST_STIFFNESS:
        for end, stiffness in stiffnesses.items():
            yield f"tyres.cornering_stiffness_{end}", min(stiffness, MOST_STIFFNESS)


def _body(car: Layout) -> Measurements:
    robot = car.robot
    joints = [joint for wheel in car.wheels for joint in wheel.joints]
    body = set(robot.links).difference(*map(robot.moved_by, joints), (w.link for w in car.wheels))
    yield "body.mass", robot.mass(body) or None
    if robot.mass(body) > 0 and car.rear.radius:
        moment = sum(each.mass * each.position[2] for each in robot.inertials if each.link in body)
        ground = car.rear.centre[2] - car.rear.radius
        yield "body.centre_of_mass_height", moment / robot.mass(body) - ground
    if rolling := car.rear.wheels[0].rolling:
        shared = sum(wheel.rolling is rolling for wheel in car.wheels)
        yield "body.wheel_mass", robot.mass(robot.moved_by(rolling)) / shared or None
    yield from _outline(car, [shape for shape in robot.shapes if shape.link in body])


def _tyre_width(car: Layout, tyre: Tyre) -> float:
    """Of the widest cylinder of the tyre's radius, since its collision may be a thin disc."""
    own = [each for each in car.robot.shapes if each.link == tyre.shape.link]
    sizes = [each.size for each in own if each.kind == "cylinder"]
    return float(max([tyre.width, *(size[2] for size in sizes if size[0] == 2 * tyre.radius)]))


def _outline(car: Layout, shapes: list[Shape]) -> Measurements:
    """By the collisions, or by the visuals where those reach clearly farther: lidars see them."""
    solid = {shape.link for shape in shapes if shape.collides}
    needed = [shape for shape in shapes if shape.collides or shape.link not in solid]
    if not needed or not all(shape.size.any() for shape in needed):
        return
    plain, whole = _extent(car, needed), _extent(car, shapes)
    ahead, behind, aside = np.where(whole > plain + _TRIM * car.wheelbase, whole, plain).tolist()
    yield "body.front_overhang", max(0, ahead - car.wheelbase)
    yield "body.rear_overhang", max(0, behind)
    yield "body.width", 2 * aside if 2 * aside > car.rear.track * (1 + _TRIM) else 0


def _extent(car: Layout, shapes: list[Shape]) -> Array:
    """How far they reach ahead of the rear axle's middle, behind it, and to either side."""
    x, y, _ = (np.vstack([shape.corners for shape in shapes]) - car.rear.centre).T
    return np.array([x.max(), -x.min(), abs(y).max()])
