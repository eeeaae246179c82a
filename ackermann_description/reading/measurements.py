"""Measures the dimensions, the masses and the steering of a model, for a vehicle file."""

import itertools
import math
import statistics
from collections.abc import Iterator

import numpy as np

from ackermann_description.model.joint_limits import STOP_MARGIN
from ackermann_description.reading.axles import UrdfAxle
from ackermann_description.reading.friction import cornering_stiffness, friction
from ackermann_description.reading.layout import Layout, check_no_trailer
from ackermann_description.reading.robot import Array, UrdfShape
from ackermann_description.reading.wheels import Tyre
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geometry import RIGHT_ANGLE
from ackermann_kinematics.limits import GRAVITY, PAIR_LOCK
from ackermann_kinematics.settings import Value
from ackermann_kinematics.tyres import MOST_STIFFNESS

Measurements = Iterator[tuple[str, float | None]]

_PROTRUSION = 0.02  # as a fraction; lights and bumpers may stick out this far
_STYLES = {
    ("rear", False): "forklift",
    ("rear", True): "forklift",
    ("front", True): "tugger",
    ("both", False): "rover",
}
"""Our body style in the embedded simulator, by the steered axle and whether it is a single wheel.
"""


def check_describable(car: Layout) -> None:
    """Refuse a car whose steering a vehicle file cannot describe."""
    for end, axle in car.axles.items():
        joints = [joint for wheel in axle.wheels for joint in wheel.steering]
        if shared := [each for each in joints if joints.count(each) > 1 and any(car.reach(each))]:
            raise AckermannError(
                f"its whole {end} axle pivots on {shared[0].name}, as with articulated steering or"
                " a trailer; a vehicle file describes one rigid body, with a kingpin for each wheel"
            )
    check_no_trailer([*car.tyres, *car.supports])
    if car.steering_axle != "both":
        return
    if car.front.is_single or car.rear.is_single:
        raise AckermannError(
            "both of its axles steer, and one has a single wheel; a vehicle file describes that"
            " only with four wheels, so add --set steering.axle=front or rear to hold one straight"
        )
    for front, rear in itertools.product(car.front.steering, car.rear.steering):
        tied = (front.leader or front.name) == (rear.leader or rear.name)
        if tied and front.driven_axis[2] * rear.driven_axis[2] > 0:
            raise AckermannError(
                f"{rear.name} turns the same way as {front.name}, which is crab steering: it moves"
                " the car sideways, and a vehicle file describes only steering that turns it"
            )


def has_running_gear(car: Layout) -> bool:
    """Whether our running gear can carry this car. Its unsteered axle must have two wheels."""
    return not car.unsteered.is_single


def dimensions(car: Layout, driven: str) -> Measurements:
    """Yield the wheelbase, the tracks and the wheel radius. `driven` is `drivetrain.driven`."""
    yield "geometry.wheelbase", car.wheelbase
    for end, axle in car.axles.items():
        yield f"geometry.{end}_track", None if axle.is_single else car.track(axle)
    yield "geometry.wheel_radius", _driving(car, driven).radius


def measurements(car: Layout, driven: str) -> Measurements:
    """Yield each setting's name and value. The value is None if the model does not give it."""
    yield from dimensions(car, driven)
    axle = _driving(car, driven)
    tyres = [wheel.tyre for wheel in axle.wheels if wheel.tyre and wheel.tyre.axis is not None]
    yield "geometry.wheel_width", _tyre_width(car, tyres[0]) if tyres else None
    yield "steering.max_angle", _max_angle(car)
    grips = [min(pair) for wheel in car.wheels if (pair := friction(car.robot, wheel))]
    yield "tyres.friction", statistics.median(grips) if grips else None
    yield from _stiffnesses(car)
    yield from _body(car, axle)


def arrangement(car: Layout) -> dict[str, Value]:
    """Return the settings that say which wheels steer and drive, except for the defaults."""
    driven = [end for end, axle in car.axles.items() if axle in car.driven_axles]
    settings: dict[str, Value] = {}
    if car.commanded_axles or driven != ["rear"]:
        settings["drivetrain.driven"] = "all" if driven[1:] else driven[0]
    if car.steering_axle != "front":
        settings["steering.axle"] = car.steering_axle
    if car.steered.is_single:
        settings["steering.single_wheel"] = True
    if car.rear_ratio != 1:
        settings["steering.rear_ratio"] = car.rear_ratio
    if style := _STYLES.get((car.steering_axle, car.steered.is_single)):
        settings["body.style"] = style
    return settings


def joint_names(car: Layout) -> dict[str, str]:
    """Return the settings that give our joints the names of the model's joints."""
    if not has_running_gear(car):
        return {}
    joints = {}
    for name, (axle, side) in car.places.items():
        wheel = axle.wheels[side]
        if wheel.steering and axle in car.steered_axles:
            joints[f"joints.{name}_steering"] = wheel.steering[0].name
        if wheel.rolling:
            joints[f"joints.{name}_wheel"] = wheel.rolling.name
    # A solid axle's joint belongs to two wheels, and Gazebo lets no joint have a link's name.
    used = [*joints.values(), *car.robot.links]
    return {key: name for key, name in joints.items() if used.count(name) == 1}


def _driving(car: Layout, driven: str) -> UrdfAxle:
    """Return the driven axle. Of two, it is the one that odometry reads."""
    return car.axles.get(driven, car.unsteered)


def _max_angle(car: Layout) -> float | None:
    """Invert `joint_limits`, so that the new car's joint stops are where the model has them."""
    inner = (car.usable_stop(car.steered) or 0.0) - STOP_MARGIN
    if inner <= 0:
        return None
    if car.steered.is_single:
        return min(inner, RIGHT_ANGLE)
    track = _widest_track(car) if car.steered is car.front else car.track(car.rear)
    return min(math.atan(1 / (1 / math.tan(inner) + track / car.arm(car.steered) / 2)), PAIR_LOCK)


def _stiffnesses(car: Layout) -> Measurements:
    """Yield the cornering stiffness of both axles, or of neither if no tyre slips noticeably."""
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


def _body(car: Layout, driven: UrdfAxle) -> Measurements:
    """Yield the settings of `body`. Masts, forks and casters count as part of the body."""
    robot = car.robot
    joints = [joint for wheel in car.tyres for joint in wheel.joints]
    body = set(robot.links).difference(*map(robot.moved_by, joints), (w.link for w in car.tyres))
    yield "body.mass", robot.mass(body) or None
    if robot.mass(body) > 0 and driven.radius:
        moment = sum(each.mass * each.position[2] for each in robot.inertials if each.link in body)
        ground = driven.centre[2] - driven.radius
        yield "body.centre_of_mass_height", moment / robot.mass(body) - ground
    rolling = [robot.moved_by(wheel.rolling) for wheel in car.tyres if wheel.rolling]
    if count := sum(bool(wheel.rolling) for wheel in car.wheels):
        yield "body.wheel_mass", robot.mass(set().union(*rolling)) / count or None
    shapes = [shape for shape in robot.shapes if shape.link in body]
    yield from _body_size(car, shapes + _tyres_beyond_ours(car, driven) if shapes else [])


def _tyres_beyond_ours(car: Layout, driven: UrdfAxle) -> list[UrdfShape]:
    """Return the tyres that are larger than ours, or farther out.

    The footprint must include them.
    """
    return [
        wheel.tyre.shape
        for wheel in car.tyres
        if wheel.tyre
        and (
            wheel.tyre.radius > (driven.radius or math.inf) * (1 + _PROTRUSION)
            or 2 * abs(wheel.centre[1] - car.unsteered.centre[1])
            > _widest_track(car) * (1 + _PROTRUSION)
        )
    ]


def _widest_track(car: Layout) -> float:
    return max(map(car.track, car.axles.values()))


def _tyre_width(car: Layout, tyre: Tyre) -> float:
    """Return the width of the widest cylinder of the tyre's radius.

    Its collision may be a thin disc.
    """
    own = [each for each in car.robot.shapes if each.link == tyre.shape.link]
    sizes = [each.size for each in own if each.kind == "cylinder"]
    return float(max([tyre.width, *(size[2] for size in sizes if size[0] == 2 * tyre.radius)]))


def _body_size(car: Layout, shapes: list[UrdfShape]) -> Measurements:
    """Yield the overhangs and the width.

    They come from the collisions. Where the visuals reach clearly farther, those are used, because
    lidars see visuals.
    """
    solid = {shape.link for shape in shapes if shape.collides}
    needed = [shape for shape in shapes if shape.collides or shape.link not in solid]
    if not needed or not all(shape.size.any() for shape in needed):
        return
    plain, whole = _extent(car, needed), _extent(car, shapes)
    ahead, behind, aside = np.where(
        whole > plain + _PROTRUSION * car.wheelbase, whole, plain
    ).tolist()
    yield "body.front_overhang", max(0, ahead - car.wheelbase)
    yield "body.rear_overhang", max(0, behind)
    yield "body.width", 2 * aside if 2 * aside > _widest_track(car) * (1 + _PROTRUSION) else 0


def _extent(car: Layout, shapes: list[UrdfShape]) -> Array:
    """Return how far shapes reach ahead of the rear axle's middle, behind it, and to the sides."""
    middle = (car.rear.centre[0], car.unsteered.centre[1], 0)
    x, y, _ = (np.vstack([shape.corners for shape in shapes]) - middle).T
    return np.array([x.max(), -x.min(), abs(y).max()])
