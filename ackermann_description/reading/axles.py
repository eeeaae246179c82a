"""Groups the wheels on the ground into the axles that guide a car.

Other wheels only carry weight.
"""

import math
from dataclasses import dataclass

import numpy as np

from ackermann_description.reading.commands import commanded_joints
from ackermann_description.reading.friction import friction
from ackermann_description.reading.robot import Array, Joint, Robot
from ackermann_description.reading.wheels import UrdfWheel, off_axis

_FULL_TURN = 6.2  # rad between a joint's stops, with room for a rounded π
_MIN_TRAIL, _MAX_TRAIL = 0.25, 3.0  # of a caster's radius, from its swivel axis to its axle
_SAME_SIZE = 0.03  # as a fraction
_SMALLER = 0.9  # of a steered wheel's radius, for a caster that is drawn without trail
_ROLLER = 0.5  # of the smallest wheel's radius


@dataclass(frozen=True)
class UrdfAxle:
    """The wheels of a user's model that are side by side."""

    sides: tuple[tuple[UrdfWheel, ...], ...]
    """The left and the right side, or one alone. Twin tyres or tandem rollers share a side."""

    @property
    def wheels(self) -> tuple[UrdfWheel, ...]:
        """One wheel for each side."""
        return tuple(side[0] for side in self.sides)

    @property
    def hubs(self) -> list[Array]:
        """The middle of each side."""
        return [np.mean([wheel.centre for wheel in side], axis=0) for side in self.sides]

    @property
    def kingpins(self) -> list[float]:
        """The y of each side's steering axis at the height of its hub, or else the hub's y."""
        return [_pivot_y(wheel, hub) for wheel, hub in zip(self.wheels, self.hubs, strict=True)]

    @property
    def centre(self) -> Array:
        return np.asarray(np.mean(self.hubs, axis=0))

    @property
    def is_single(self) -> bool:
        return len(self.sides) == 1

    @property
    def steering(self) -> list[Joint]:
        """The joint that steers each side, where it has one."""
        return [wheel.steering[0] for wheel in self.wheels if wheel.steering]

    @property
    def steers_in_parallel(self) -> bool:
        """Whether one joint sets the angle of every wheel."""
        return len({joint.leader or joint.name for joint in self.steering}) == 1

    @property
    def track(self) -> float:
        """The distance between the middles of the tyres, in m. It is zero for one wheel."""
        return float(self.hubs[0][1] - self.hubs[-1][1])

    @property
    def kingpin_track(self) -> float:
        return self.kingpins[0] - self.kingpins[-1]

    @property
    def radius(self) -> float | None:
        radii = [wheel.radius for wheel in self.wheels if wheel.radius]
        return sum(radii) / len(radii) if radii else None


def find_axles(robot: Robot, wheels: list[UrdfWheel]) -> list[UrdfAxle]:
    """Return the axles from front to rear. The robot's axles must lie along y."""
    swivels = caster_swivels(robot, wheels)
    wheels = [wheel for wheel in wheels if swivels.isdisjoint(wheel.steering)]
    if not wheels:
        return []
    length, width, _ = np.ptp([wheel.centre for wheel in wheels], axis=0)
    rows: list[list[UrdfWheel]] = []
    for wheel in sorted(wheels, key=lambda wheel: -wheel.centre[0]):
        if not rows or rows[-1][-1].centre[0] - wheel.centre[0] > max(length, width) / 5:
            rows.append([])
        rows[-1].append(wheel)
    return _guiding(robot, [_axle(row, max(width, length / 12)) for row in rows])


def caster_swivels(robot: Robot, wheels: list[UrdfWheel]) -> set[Joint]:
    """Return the joints of casters: upright and free, with a wheel that trails or is small."""
    held = commanded_joints(robot.xml) | {joint.leader for joint in robot.joints.values()}
    turning = [wheel for wheel in wheels if wheel.steering]
    free = [wheel for wheel in turning if _swings_freely(wheel.steering[0], held)]
    steered_radius = max((each.radius or 0.0 for each in turning if each not in free), default=0.0)
    swivels = set()
    for wheel in free:
        swivel, radius = wheel.steering[0], wheel.radius or _usual_radius(wheels)
        largest = max(each.radius or math.inf for each in free if each.steering[0] is swivel)
        trails = _trail(wheel) > _MIN_TRAIL * radius
        if (trails or largest < _SMALLER * steered_radius) and not is_towed(wheel, wheels):
            swivels.add(swivel)
    return swivels


def is_towed(wheel: UrdfWheel, wheels: list[UrdfWheel]) -> bool:
    """Whether a wheel is far behind an upright joint, as a trailer's wheel is behind the hitch."""
    radius = max(wheel.radius or 0.0, _usual_radius(wheels))
    return bool(wheel.steering) and _trail(wheel) > _MAX_TRAIL * radius


def _swings_freely(joint: Joint, held: set[str]) -> bool:
    travel = joint.limit.get("upper", 0) - joint.limit.get("lower", 0)
    endless = joint.kind == "continuous" or travel > _FULL_TURN
    return endless and not joint.leader and joint.name not in held


def _trail(wheel: UrdfWheel) -> float:
    """Return the distance from a wheel's axle to the axis of its first upright joint, in m."""
    swivel = wheel.steering[0]
    if wheel.rolling is None or wheel.rolling is swivel:
        axle = wheel.tyre.axis if wheel.tyre else None
    else:
        axle = wheel.rolling.axis
    if axle is None:
        return off_axis(wheel.centre, swivel)
    return abs(float((wheel.centre - swivel.position) @ np.cross(axle, swivel.axis)))


def _usual_radius(wheels: list[UrdfWheel]) -> float:
    return float(np.ptp([wheel.centre for wheel in wheels], axis=0).max()) / 20


def _axle(row: list[UrdfWheel], width: float) -> UrdfAxle:
    """Split a row of wheels into its sides. `width` is that of the whole car."""
    least, most = (end(wheel.centre[1] for wheel in row) for end in (min, max))
    middle, beside = (least + most) / 2, (most - least) / 4
    left = [wheel for wheel in row if wheel.centre[1] > middle + beside]
    right = [wheel for wheel in row if wheel.centre[1] < middle - beside]
    steered = [wheel for wheel in row if wheel.steering]
    if steered and not any(wheel.steering for wheel in left + right):
        return UrdfAxle((_side(steered),))  # A drive wheel between two supports.
    on_one_kingpin = steered == row and len({wheel.steering[-1] for wheel in row}) == 1
    if most - least <= width / (2 if on_one_kingpin else 4):
        return UrdfAxle((_side(row),))
    return UrdfAxle((_side(left), _side(right)))


def _side(parts: list[UrdfWheel]) -> tuple[UrdfWheel, ...]:
    """Return the tyre among the parts in one place, followed by its twins."""
    tyre = max(parts, key=_likeness)
    equals = [
        each
        for each in parts
        if each is not tyre
        and (_likeness(each)[:2], each.steering) == (_likeness(tyre)[:2], tyre.steering)
        and each.radius
        and math.isclose(each.radius, tyre.radius or 0.0, rel_tol=_SAME_SIZE)
    ]
    return tyre, *equals


def _likeness(wheel: UrdfWheel) -> tuple[bool, bool, float, int]:
    """Rank a part as a tyre: the tyre is the part that rolls, collides and is largest."""
    collides = bool(wheel.tyre and wheel.tyre.shape.collides)
    return bool(wheel.rolling), collides, wheel.radius or 0.0, len(wheel.chain)


def _guiding(robot: Robot, axles: list[UrdfAxle]) -> list[UrdfAxle]:
    """Leave out shafts, skids and rollers, as long as two axles remain."""
    steering = [axle for axle in axles if axle.steering]
    lone = steering[0] if len(steering) == 1 and steering[0].is_single else None

    def is_shaft(axle: UrdfAxle) -> bool:
        """This also covers the dummy wheel of a bicycle controller."""
        return axle.is_single and axle is not lone

    def slides(axle: UrdfAxle) -> bool:
        grips = (min(friction(robot, wheel) or [1]) for wheel in axle.wheels if wheel.rolling)
        return not any(grips) and not axle.steering

    def steadies_the_lone_wheel(axle: UrdfAxle) -> bool:
        if lone is None or axle is lone:
            return False
        farthest = max(abs(each.centre[0] - lone.centre[0]) for each in axles)
        return bool(abs(axle.centre[0] - lone.centre[0]) < farthest / 2)

    def is_roller(axle: UrdfAxle) -> bool:
        smallest = min(each.radius or 0.0 for each in axles if each is not axle)
        return not axle.steering and (axle.radius or math.inf) < _ROLLER * smallest

    for is_support in (is_shaft, slides, steadies_the_lone_wheel, is_roller):
        if len(axles) > 2 and len(rest := [each for each in axles if not is_support(each)]) >= 2:
            axles = rest
    return axles


def _pivot_y(wheel: UrdfWheel, hub: Array) -> float:
    if not wheel.steering:
        return float(hub[1])
    joint = wheel.steering[-1]  # An earlier joint may turn the whole axle.
    rise = hub[2] - joint.position[2]
    return float(joint.position[1] + rise * joint.axis[1] / joint.axis[2])
