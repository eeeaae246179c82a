"""A model as a car: its two axles, its dimensions and how far it can steer."""

import math
from dataclasses import dataclass

import numpy as np

from ackermann_description.reading.robot import Array, Joint, Robot, transform
from ackermann_description.reading.wheels import Wheel, ground_wheels
from ackermann_kinematics.errors import AckermannError

SIDEWAYS = 1.5  # rad; a stop this far out says nothing of the steering
_ALIGNED = 0.99  # the cosine between two axes that count as one
_NEARLY_SQUARE = 0.3  # rad; axles this near to an axis of the model are only askew
_Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # as CAD programs export
_HALF_TURN = np.diag([-1.0, -1, 1])


@dataclass(frozen=True)
class Axle:
    wheels: tuple[Wheel, ...]
    """Left and right, or one alone."""

    @property
    def centre(self) -> Array:
        return np.asarray(np.mean([wheel.centre for wheel in self.wheels], axis=0))

    @property
    def steers(self) -> bool:
        return any(wheel.steering for wheel in self.wheels)

    @property
    def track(self) -> float:
        """Between the middles of the tyres; zero for one wheel."""
        return float(self.wheels[0].centre[1] - self.wheels[-1].centre[1])

    @property
    def kingpin_track(self) -> float:
        """Between the steering axes, at the height of the hubs."""
        return _pivot_y(self.wheels[0]) - _pivot_y(self.wheels[-1])

    @property
    def radius(self) -> float | None:
        radii = [wheel.radius for wheel in self.wheels if wheel.radius]
        return sum(radii) / len(radii) if radii else None


@dataclass(frozen=True)
class Layout:
    robot: Robot
    """Seen with x forward, y to the left and z up."""
    front: Axle
    rear: Axle

    @property
    def wheels(self) -> tuple[Wheel, ...]:
        return self.front.wheels + self.rear.wheels

    @property
    def has_four_wheels(self) -> bool:
        return len(self.front.wheels) == len(self.rear.wheels) == 2

    @property
    def steered(self) -> Axle:
        return self.rear if self.rear.steers and not self.front.steers else self.front

    @property
    def unsteered(self) -> Axle:
        return self.rear if self.steered is self.front else self.front

    @property
    def wheelbase(self) -> float:
        return float(self.front.centre[0] - self.rear.centre[0])

    def footprint(self, wheel_radius: float) -> Array:
        """The transform into `base_footprint`, on the ground under the rear axle's middle."""
        return transform(np.array([0, 0, wheel_radius]) - self.rear.centre)

    @property
    def steers_in_parallel(self) -> bool:
        """Whether one joint sets the angle of every steered wheel."""
        joints = [wheel.steering[0] for wheel in self.steered.wheels if wheel.steering]
        return len({joint.leader or joint.name for joint in joints}) == 1

    def reach(self, joint: Joint) -> tuple[float, float]:
        """How far the stops let a steering joint turn, anticlockwise and clockwise from above."""
        limit, scale = joint.limit, 1.0
        if "upper" not in limit and joint.leader in self.robot.joints:
            limit, scale = self.robot.joints[joint.leader].limit, joint.multiplier
        if joint.kind == "continuous" and "upper" not in limit:
            return math.inf, math.inf
        scale *= math.copysign(1, joint.axis[2])
        ends = [scale * limit.get(end, 0.0) for end in ("lower", "upper")]
        return max(ends), -min(ends)

    def inner_angle(self, steering: float) -> float:
        """The inner wheel's angle, at this angle of the equivalent bicycle."""
        return math.atan2(math.tan(steering), 1 - self._spread * math.tan(steering))

    def outer_angle(self, steering: float) -> float:
        return -self.inner_angle(-steering)

    @property
    def inner_stops(self) -> dict[Joint, float]:
        """Each steering joint's stop in the turn in which its wheel is the inner one."""
        sides = zip(self.steered.wheels * 2, (0, 1), strict=False)
        stops: dict[Joint, float] = {}
        for joint, side in ((wheel.steering[0], side) for wheel, side in sides if wheel.steering):
            stops[joint] = min(stops.get(joint, math.inf), self.reach(joint)[side])
        return stops

    @property
    def max_angle(self) -> float | None:
        """Of the equivalent bicycle, with the inner wheel at its stop; None without stops."""
        stop = min(self.inner_stops.values(), default=math.inf)
        if not 0 < stop < SIDEWAYS:
            return None
        return math.atan(1 / (1 / math.tan(stop) + self._spread))

    @property
    def turning_radius(self) -> float | None:
        """Of the middle of the axle that does not steer."""
        return self.wheelbase / math.tan(self.max_angle) if self.max_angle else None

    @property
    def _spread(self) -> float:
        """cot δ - cot(inner)."""
        return 0.0 if self.steers_in_parallel else self.steered.kingpin_track / self.wheelbase / 2


def find_layout(robot: Robot) -> Layout:
    """The front is the end that steers, unless the model's frame and its axles both say not."""
    for upright in (robot, robot.turned(_Y_UP)):
        aligned = upright.turned(_heading(ground_wheels(upright)))
        if len(axles := _axles(ground_wheels(aligned))) >= 2:
            break
    if len(axles) != 2:
        raise AckermannError(
            f"has {len(axles) if axles[1:] else 'fewer than two'} axles on the ground, and a car"
            " has two; a wheel is a cylinder, or a link on a level continuous joint"
        )
    layout = Layout(aligned, *axles)
    x_is_forward = aligned.links[aligned.root].rotation[0, 0] > _ALIGNED
    rolls_forward = sum(w.rolling.driven_axis[1] for w in layout.wheels if w.rolling) > 0
    if layout.steered is layout.rear and not (x_is_forward and rolls_forward):
        reverse = aligned.turned(_HALF_TURN)
        return Layout(reverse, *_axles(ground_wheels(reverse)))
    return layout


def _heading(wheels: list[Wheel]) -> Array:
    """The turn about z that lays most axles along y."""
    axes = [wheel.rolling.axis for wheel in wheels if wheel.rolling]
    axes += [wheel.tyre.axis for wheel in wheels if wheel.tyre and wheel.tyre.axis is not None]
    # Doubling an angle makes opposite axes alike. The model's own y settles a tie.
    yaw = float(np.angle(1e-3 + sum(complex(axis[1], -axis[0]) ** 2 for axis in axes))) / 2
    square = round(yaw / (math.pi / 2)) * math.pi / 2
    yaw = square if abs(yaw - square) < _NEARLY_SQUARE else yaw
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def _axles(wheels: list[Wheel]) -> list[Axle]:
    """From front to rear."""
    if not wheels:
        return []
    centres = np.array([wheel.centre for wheel in wheels])
    length, width, _ = np.ptp(centres, axis=0)
    middle, beside = centres[:, 1].min() + width / 2, max(width / 4, length / 100)
    rows: list[list[Wheel]] = []
    for wheel in sorted(wheels, key=lambda wheel: -wheel.centre[0]):
        if not rows or rows[-1][-1].centre[0] - wheel.centre[0] > max(length, width) / 5:
            rows.append([])
        rows[-1].append(wheel)
    axles = []
    for row in rows:
        left = [wheel for wheel in row if wheel.centre[1] > middle + beside]
        right = [wheel for wheel in row if wheel.centre[1] < middle - beside]
        sides = (left, right) if left and right else (row,)
        axles.append(Axle(tuple(max(side, key=_likeness) for side in sides)))
    # A wheel alone among pairs is a drive shaft, or a stand-in for a bicycle controller.
    pairs = [axle for axle in axles if len(axle.wheels) == 2]
    return pairs if len(pairs) >= 2 else axles


def _likeness(wheel: Wheel) -> tuple[bool, bool, float, int]:
    """Of several parts in one place, the tyre is the one that rolls, collides and is largest."""
    collides = bool(wheel.tyre and wheel.tyre.shape.collides)
    return bool(wheel.rolling), collides, wheel.radius or 0.0, len(wheel.chain)


def _pivot_y(wheel: Wheel) -> float:
    if not wheel.steering:
        return float(wheel.centre[1])
    joint = wheel.steering[-1]  # Any before it may turn the whole axle.
    rise = wheel.centre[2] - joint.position[2]
    return float(joint.position[1] + rise * joint.axis[1] / joint.axis[2])
