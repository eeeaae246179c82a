"""Finds the part of our running gear that carries each link of a user's model."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ackermann_description.model.elements import BASE_FRAME
from ackermann_description.reading.layout import Layout
from ackermann_description.reading.robot import Array, Robot, transform
from ackermann_description.reading.wheels import UrdfWheel
from ackermann_description.vehicle.vehicle import Vehicle

_LEFT = np.array([0.0, 1.0, 0.0])
_OTHER_SIZE = 0.1  # of our wheels' radius
_MAX_ASKEW = math.cos(0.3)  # An axis that is farther from y than this is not the axle.


class Placement(NamedTuple):
    """Where one link of the user's model goes."""

    carrier: str
    """The link of the running gear that moves it."""
    pose: Array
    """Its 4×4 transform in `base_footprint`."""


def placements(car: Layout, gear: Robot, vehicle: Vehicle) -> dict[str, Placement]:
    """Return the placement of each link of the model. `gear` is our running gear.

    A wheel's links are moved onto our axle, because otherwise the wheel would wobble. Along the
    axle, the wheel keeps its distance from the kingpin. A wheel that cannot roll with ours stays on
    the ground.
    """
    robot, to_base = car.robot, car.to_base_frame(vehicle.geometry)
    placed = {name: Placement(BASE_FRAME, to_base @ it.pose) for name, it in robot.links.items()}
    for ours in vehicle.geometry.wheels:
        axle, side = car.places[ours.name]
        wheel, hub = axle.wheels[side], gear.joints[vehicle.joints.rolling_of(ours)].child
        x, y, z = axle.hubs[side]
        kingpin = axle.kingpins[side] if ours.steered else y
        shift = transform(gear.links[hub].position - (x, kingpin, z))
        rolls = rolls_with_ours(axle.sides[side], vehicle.geometry.wheel_radius)
        if not rolls:
            shift[2, 3] = to_base[2, 3]
        if wheel.steering and ours.steered:
            knuckle = gear.chains[hub][-1].parent
            for name in robot.moved_by(wheel.steering[0]):
                placed[name] = Placement(knuckle, shift @ robot.links[name].pose)
        for twin in axle.sides[side] if rolls else ():
            for name in spinning_links(car, twin):
                placed[name] = Placement(hub, shift @ _upright(twin) @ robot.links[name].pose)
    return placed


def rolls_with_ours(twins: Sequence[UrdfWheel], radius: float) -> bool:
    """Whether a wheel can roll on our axle: it has our radius, and is not a row of rollers."""
    in_a_row = np.ptp([wheel.centre[0] for wheel in twins]) > _OTHER_SIZE * radius
    return not in_a_row and abs((twins[0].radius or radius) / radius - 1) <= _OTHER_SIZE


def spinning_links(car: Layout, wheel: UrdfWheel) -> set[str]:
    """Return the links that roll with a wheel. There are none if it is only a shape of the body."""
    robot, radius = car.robot, wheel.radius or 0.0
    others = [each for each in car.wheels if each is not wheel]
    if wheel.rolling and all(each.rolling is not wheel.rolling for each in others):
        return robot.moved_by(wheel.rolling)
    links = {wheel.link}
    for joint in robot.joints.values():
        links |= {joint.child} if joint.parent in links else set()
    centres = [shape.position for shape in robot.shapes if shape.link in links]
    # On a solid axle both wheels may be one link, so the distance along the axle does not count.
    on_axle = all(math.dist(each[::2], wheel.centre[::2]) <= radius for each in centres)
    return links if on_axle else set()


def _upright(wheel: UrdfWheel) -> Array:
    """Return the rotation about a wheel's centre that removes its camber and toe."""
    axes = [part.axis for part in (wheel.tyre, wheel.rolling) if part]
    axis = next((each for each in axes if each is not None and abs(each[1]) > _MAX_ASKEW), _LEFT)
    x, y, z = axis * np.sign(axis[1])
    turn = transform(rpy=(-math.asin(z), 0, 0)) @ transform(rpy=(0, 0, math.atan2(x, y)))
    return transform(wheel.centre) @ turn @ transform(-wheel.centre)
