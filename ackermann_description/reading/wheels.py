"""Finds the wheels of a model from their shape and their joints, and never from their names."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ackermann_description.reading.robot import Array, Joint, Robot, UrdfShape
from ackermann_kinematics.geometry import Geometry

_UPRIGHT = 0.8  # The minimum z of a steering axis. It allows for caster and kingpin inclination.
_ROUNDNESS = 0.92  # A tyre mesh's smallest diameter over its largest; an octagon just passes.
_TREAD = 0.8  # of the radius; a mesh's vertices beyond it are the tyre's
_LARGEST_RADIUS = 2 * Geometry.declared()["wheel_radius"].high  # Larger is a mesh in millimetres.


@dataclass(frozen=True, eq=False)
class Tyre:
    """A round shape, with its size in m."""

    shape: UrdfShape
    centre: Array
    radius: float
    width: float
    axis: Array | None
    """The axis of the shape, or None for a sphere."""


@dataclass(frozen=True, eq=False)
class UrdfWheel:
    """A part of a user's model that may be a wheel."""

    link: str
    centre: Array
    tyre: Tyre | None
    """None if the link has no round shape that can be measured."""
    rolling: Joint | None
    chain: tuple[Joint, ...]

    @property
    def radius(self) -> float | None:
        return self.tyre.radius if self.tyre else None

    @property
    def steering(self) -> list[Joint]:
        """Its upright joints, from the body outwards. All after the first are trim joints."""
        return [joint for joint in self.chain if joint is not self.rolling and _upright(joint)]

    @property
    def joints(self) -> list[Joint]:
        return self.steering + ([self.rolling] if self.rolling else [])


def ground_wheels(robot: Robot) -> list[UrdfWheel]:
    """Return every part on the ground that could be a wheel. The model's z must be up.

    One wheel may appear several times: as its collision, its visual and its hub.
    """
    wheels = list(_round_parts(robot))
    rolled = {wheel.rolling for wheel in wheels}
    wheels += [
        UrdfWheel(joint.child, joint.position, None, joint, robot.chains[joint.child])
        for joint in robot.joints.values()
        if joint.kind == "continuous" and not _upright(joint) and joint not in rolled
    ]
    if not robot.shapes:
        # In a model of frames alone, a steered wheel may be no more than its steering joint.
        wheels += [
            UrdfWheel(joint.child, joint.position, None, None, robot.chains[joint.child])
            for joint in filter(_upright, robot.joints.values())
        ]
    if not wheels:
        return []
    rolling = [wheel for wheel in wheels if wheel.rolling] or wheels
    # The lower half leaves out a steering wheel or a tilting lidar, whatever its size.
    spread = np.ptp([wheel.centre for wheel in rolling], axis=0).max()
    low = statistics.median(wheel.centre[2] for wheel in rolling) + spread / 20
    radii = [wheel.radius for wheel in rolling if wheel.radius and wheel.centre[2] <= low]
    usual = max((radius for radius in radii if radius > spread / 30), default=spread / 8)
    bottoms = {wheel: wheel.centre[2] - (wheel.radius or usual) for wheel in wheels}
    ground = min(bottoms[wheel] for wheel in rolling)
    return [
        wheel
        for wheel in wheels
        # A part with a rolling joint may hang clear of the ground, as on a suspension.
        if abs(bottoms[wheel] - ground) <= usual * (0.75 if wheel.rolling else 0.2)
    ]


def _upright(joint: Joint) -> bool:
    return joint.turns and bool(abs(joint.axis[2]) > _UPRIGHT)


def _round_parts(robot: Robot) -> Iterator[UrdfWheel]:
    for tyre in filter(None, map(_tyre, robot.shapes)):
        centre, chain = tyre.centre, robot.chains[tyre.shape.link]
        through = [
            joint
            for joint in chain
            if joint.turns and off_axis(centre, joint) < tyre.radius and not _upright(joint)
        ]
        on_edge = tyre.axis is not None and abs(tyre.axis[2]) < 0.5 and tyre.width < 4 * tyre.radius
        # An upright joint that spins a wheel without end is an axle that points the wrong way.
        spinning = [joint for joint in chain[-1:] if joint.kind == "continuous" and on_edge]
        rolling = next(reversed(through or spinning), None)
        if rolling or on_edge:
            yield UrdfWheel(tyre.shape.link, centre, tyre, rolling, chain)


def off_axis(point: Array, joint: Joint) -> float:
    """Return the distance from a point to a joint's axis."""
    offset = point - joint.position
    return float(np.linalg.norm(offset - (offset @ joint.axis) * joint.axis))


def _tyre(shape: UrdfShape) -> Tyre | None:
    size = shape.size
    if shape.kind == "box" or not 0 < size.max() < 2 * _LARGEST_RADIUS:
        return None
    if shape.vertices is None:
        axis = shape.rotation[:, 2] if shape.kind == "cylinder" else None
        return Tyre(shape, shape.position, float(size[0] / 2), float(size[2]), axis)
    for along in range(3):
        from_axle = np.linalg.norm(np.delete(shape.vertices, along, axis=1), axis=1)
        radius = float(from_axle.max())
        if np.delete(size, along).min() > 2 * radius * _ROUNDNESS:
            # A hub or a motor may stick out of the mesh, so the tread gives the middle.
            tread = shape.vertices[from_axle > _TREAD * radius, along]
            axis = shape.rotation[:, along]
            centre = shape.position + axis * (tread.min() + tread.max()) / 2
            return Tyre(shape, centre, radius, float(np.ptp(tread)), axis)
    return None
