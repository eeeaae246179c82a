"""A model's links and joints, all in one frame and with every joint at zero."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]

_VERTICAL = 1e-9


def transform(xyz: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Array:
    """Return the 4×4 transform of a URDF's `<origin>`."""
    pose = np.eye(4)
    pose[:3, 3] = xyz
    if np.any(rpy):
        pose[:3, :3] = Rotation.from_euler("xyz", rpy).as_matrix()
    return pose


def roll_pitch_yaw(pose: Array) -> tuple[float, float, float]:
    """Return the angles of a transform. The roll is zero if it looks straight up or down."""
    level = math.hypot(pose[0, 0], pose[1, 0])
    pitch = math.atan2(-pose[2, 0], level)
    if level < _VERTICAL:
        return 0.0, pitch, math.atan2(-pose[0, 1], pose[1, 1])
    return math.atan2(pose[2, 1], pose[2, 2]), pitch, math.atan2(pose[1, 0], pose[0, 0])


@dataclass(frozen=True, eq=False)
class Placed:
    """Anything that has a pose in the model."""

    pose: Array
    """A 4×4 transform."""

    @property
    def position(self) -> Array:
        return self.pose[:3, 3]

    @property
    def rotation(self) -> Array:
        return self.pose[:3, :3]


@dataclass(frozen=True, eq=False)
class UrdfShape(Placed):
    """The bounding box of a collision or a visual. A mesh that was not read has a size of zero."""

    link: str
    kind: str
    size: Array
    collides: bool
    vertices: Array | None = None
    """A mesh's vertices, relative to the middle of its box."""
    xml: Element | None = None

    @property
    def corners(self) -> Array:
        signs = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
        return np.asarray(self.position + (signs * self.size) @ self.rotation.T)


@dataclass(frozen=True, eq=False)
class Inertial(Placed):
    link: str
    mass: float
    inertia: Array
    """The 3×3 inertia tensor in its own frame, in kg·m²."""


@dataclass(frozen=True, eq=False)
class Joint(Placed):
    name: str
    kind: str
    parent: str
    child: str
    own_axis: Array
    """A unit vector in the joint's frame, as the model gives it."""
    limit: dict[str, float]
    leader: str = ""
    """The joint that it mimics, by `multiplier`."""
    multiplier: float = 1.0

    @property
    def turns(self) -> bool:
        return self.kind in ("revolute", "continuous")

    @property
    def axis(self) -> Array:
        return np.asarray(self.rotation @ self.own_axis)

    @property
    def driven_axis(self) -> Array:
        """The axis about which a positive command turns it, also if that goes to its leader."""
        return -self.axis if self.multiplier < 0 else self.axis


_P = TypeVar("_P", bound=Placed)


@dataclass(frozen=True, eq=False)
class Robot:
    """The tree of links of a URDF."""

    xml: Element
    root: str
    links: dict[str, Placed]
    joints: dict[str, Joint]
    shapes: list[UrdfShape]
    inertials: list[Inertial]
    unreadable: dict[Element, str]
    """Each visual, collision and inertial that is left out for a bad number, and the reason."""

    def turned(self, rotation: Array) -> "Robot":
        """Return the same robot, rotated as a whole."""
        turn = np.eye(4)
        turn[:3, :3] = rotation

        def moved(part: _P) -> _P:
            return replace(part, pose=turn @ part.pose)

        return replace(
            self,
            links={name: moved(link) for name, link in self.links.items()},
            joints={name: moved(joint) for name, joint in self.joints.items()},
            shapes=[moved(shape) for shape in self.shapes],
            inertials=[moved(inertial) for inertial in self.inertials],
        )

    @cached_property
    def chains(self) -> dict[str, tuple[Joint, ...]]:
        """For each link, the joints that move it, from the root outwards."""
        chains: dict[str, tuple[Joint, ...]] = {self.root: ()}
        for joint in self.joints.values():
            chain = chains[joint.parent]
            chains[joint.child] = chain if joint.kind == "fixed" else (*chain, joint)
        return chains

    def body(self, link: str) -> set[str]:
        """Return the links that are fixed to this one. A simulator merges them into one body."""
        return {name for name, chain in self.chains.items() if chain == self.chains[link]}

    def moved_by(self, joint: Joint) -> set[str]:
        return {name for name, chain in self.chains.items() if joint in chain}

    def lost(self, link: str, tag: str) -> bool:
        """Whether a link has such a part that could not be read."""
        links = (each for each in self.xml.findall("link") if each.get("name") == link)
        return any(part in self.unreadable for each in links for part in each.findall(tag))

    def mass(self, links: Iterable[str]) -> float:
        links = set(links)
        return sum(each.mass for each in self.inertials if each.link in links)
