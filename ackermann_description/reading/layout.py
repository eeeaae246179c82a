"""A model as a car: its two axles, which of them steer and drive, and how far it can steer."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from ackermann_description.reading.axles import UrdfAxle, caster_swivels, find_axles, is_towed
from ackermann_description.reading.commands import driving_joints
from ackermann_description.reading.robot import Array, Joint, Robot, transform
from ackermann_description.reading.wheels import UrdfWheel, ground_wheels
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geometry import Geometry

SIDEWAYS = 1.5  # rad; a pair's stop beyond this does not limit the steering
_ALIGNED = 0.99  # the cosine between two axes that count as one
_NEARLY_SQUARE = 0.3  # rad; axles this near to an axis of the model are only misaligned
_LOCKED = 0.05  # rad; a joint with no more travel is meant to hold its wheel straight
_SAME_STOP = 0.01  # rad
_LOAD_ROLLER = 0.75  # of a single wheel's radius; a pair of smaller wheels has no motor
_Y_UP = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])  # as CAD programs export
_HALF_TURN = np.diag([-1.0, -1, 1])
_REAR = re.compile("rear|back", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """The car that was found in a user's model."""

    robot: Robot
    """The model, rotated so that x is forward, y is left and z is up."""
    front: UrdfAxle
    rear: UrdfAxle
    supports: tuple[UrdfWheel, ...] = ()
    """The casters and rollers, which carry weight and do not guide the car."""
    steering_axle: str = "front"
    rear_ratio: float = 1.0
    """These two have the same meaning as in a vehicle file."""

    @property
    def axles(self) -> dict[str, UrdfAxle]:
        return {"front": self.front, "rear": self.rear}

    @property
    def wheels(self) -> tuple[UrdfWheel, ...]:
        return self.front.wheels + self.rear.wheels

    @property
    def places(self) -> dict[str, tuple[UrdfAxle, int]]:
        """Each wheel's axle and the index of its side, by the wheel's name in the vehicle model."""
        return {
            "centre" if axle.is_single else f"{end}_{name}": (axle, side)
            for end, axle in self.axles.items()
            for side, name in enumerate(("left", "right")[: len(axle.sides)])
        }

    @property
    def tyres(self) -> list[UrdfWheel]:
        """All wheels, including twins."""
        return [wheel for side in self.front.sides + self.rear.sides for wheel in side]

    @property
    def steered_axles(self) -> list[UrdfAxle]:
        return [it for end, it in self.axles.items() if self.steering_axle in (end, "both")]

    @property
    def steered(self) -> UrdfAxle:
        """The axle whose angle is the car's steering angle."""
        return self.steered_axles[0]

    @property
    def unsteered(self) -> UrdfAxle:
        """The other axle. It is the rear one if both steer."""
        return self.rear if self.steered is self.front else self.front

    @property
    def commanded_axles(self) -> list[UrdfAxle]:
        """The axles that the model drives. The unsteered one comes first."""
        names = driving_joints(self.robot.xml)
        return [
            axle
            for axle in (self.unsteered, self.steered)
            if any(it.rolling and it.rolling.name in names for side in axle.sides for it in side)
        ]

    @property
    def driven_axles(self) -> list[UrdfAxle]:
        """The commanded axles or, if there are none, those that such a vehicle usually drives."""
        if commanded := self.commanded_axles:
            return commanded
        if self.steering_axle == "both":
            return [self.rear, self.front]
        has_rollers = (self.unsteered.radius or math.inf) < _LOAD_ROLLER * (
            self.steered.radius or 0
        )
        return [self.steered if self.steered.is_single and has_rollers else self.unsteered]

    @property
    def wheelbase(self) -> float:
        return float(self.front.centre[0] - self.rear.centre[0])

    def track(self, axle: UrdfAxle) -> float:
        """Return an axle's track as in a vehicle file: between the kingpins, if it steers."""
        return (round(axle.kingpin_track, 6) if axle in self.steered_axles else 0) or axle.track

    def to_base_frame(self, geometry: Geometry) -> Array:
        """Return the transform into `base_footprint`.

        The ground is under the axle whose wheels are nearest to our wheels in size.
        """
        radius = geometry.wheel_radius
        alike = min(
            (self.rear, self.front), key=lambda it: round(abs((it.radius or 0) - radius), 3)
        )
        x, y = self.rear.centre[0] - geometry.rear.x, self.unsteered.centre[1]
        return transform((-x, -y, radius - alike.centre[2]))

    def arm(self, axle: UrdfAxle) -> float:
        """Return the distance from a steered axle to the base frame, in m."""
        if self.steering_axle != "both":
            return self.wheelbase
        return (
            self.wheelbase * (self.rear_ratio if axle is self.rear else 1) / (1 + self.rear_ratio)
        )

    def reach(self, joint: Joint) -> tuple[float, float]:
        """Return how far a steering joint can turn anticlockwise and clockwise, seen from above."""
        limit, scale = joint.limit, 1.0
        if "upper" not in limit and joint.leader in self.robot.joints:
            limit, scale = self.robot.joints[joint.leader].limit, joint.multiplier
        if joint.kind == "continuous" and "upper" not in limit:
            return math.inf, math.inf
        scale *= math.copysign(1, joint.axis[2])
        ends = [scale * limit.get(end, 0.0) for end in ("lower", "upper")]
        return max(ends), -min(ends)

    def inner_angle(self, axle: UrdfAxle, steering: float) -> float:
        """Return the magnitude of an axle's inner wheel angle at this steering angle, in rad."""
        sin, cos = math.sin(steering), math.cos(steering)
        return math.atan2(self.arm(axle) * sin, self.arm(self.steered) * cos - _spread(axle) * sin)

    def outer_angle(self, axle: UrdfAxle, steering: float) -> float:
        return -self.inner_angle(axle, -steering)

    def inner_stops(self, axle: UrdfAxle) -> dict[Joint, float]:
        """Return each steering joint's stop for the turn in which its wheel is the inner one."""
        # In a left turn, the front wheels turn anticlockwise, and the rear ones clockwise.
        ways = zip(axle.wheels * 2, (0, 1) if axle is self.front else (1, 0), strict=False)
        stops: dict[Joint, float] = {}
        for joint, way in ((wheel.steering[0], way) for wheel, way in ways if wheel.steering):
            stops[joint] = min(stops.get(joint, math.inf), self.reach(joint)[way])
        return stops

    def usable_stop(self, axle: UrdfAxle) -> float | None:
        """Return the inner wheel's stop, if it limits the steering. A single wheel may pass 90°."""
        stop = min(self.inner_stops(axle).values(), default=0.0)
        return stop if stop > 0 and (stop < SIDEWAYS or axle.is_single) else None

    @property
    def turning_radius(self) -> float | None:
        """The radius of the base frame's circle with an inner wheel at its stop, in m."""
        radii = [
            self.arm(axle) * math.tan(max(0.0, math.pi / 2 - stop)) + _spread(axle)
            for axle in self.steered_axles
            if (stop := self.usable_stop(axle))
        ]
        return max(radii, default=None)

    @property
    def max_angle(self) -> float | None:
        """The steering angle that gives the turning radius, in rad."""
        radius = self.turning_radius
        return None if radius is None else math.atan2(self.arm(self.steered), radius)


def find_layout(robot: Robot, steering_axle: str = "", rear_ratio: float = 0.0) -> Layout:
    """Find the car in a model.

    `steering_axle` and `rear_ratio` come from a vehicle file, and override what the model suggests.
    The first of them therefore decides which end is the front.
    """
    aligned = _aligned(robot)
    layout = _layout(aligned)
    if _faces_backwards(layout, steering_axle):
        layout = _layout(aligned.turned(_HALF_TURN))
    layout = replace(layout, steering_axle=steering_axle or layout.steering_axle)
    if layout.steering_axle == "both" and len(layout.wheels) == 4:
        return replace(layout, rear_ratio=rear_ratio or _rear_ratio(layout))
    return layout


def _spread(axle: UrdfAxle) -> float:
    """Return the sideways offset that the inner wheel's angle allows for, in m."""
    return 0.0 if axle.steers_in_parallel else axle.kingpin_track / 2


def _aligned(robot: Robot) -> Robot:
    """Rotate a model so that z is up and its two axles lie along y."""
    views = []
    for upright in (robot, robot.turned(_Y_UP)):
        views.append(aligned := upright.turned(_heading(ground_wheels(upright))))
        if (count := len(find_axles(aligned, ground_wheels(aligned)))) >= 2:
            break
    if count == 2:
        return aligned
    wheels = ground_wheels(seen := aligned if count > 2 else views[0])
    if count > 2:
        check_no_trailer(wheels)
    elif swivels := sorted(joint.name for joint in caster_swivels(seen, wheels)):
        raise AckermannError(
            f"steers no wheel: a caster swivels freely on {swivels[0]}, and a differential drive"
            " is not a car; if that joint steers, give it stops or list it in <ros2_control>"
        )
    raise AckermannError(
        f"has {count if count > 2 else 'fewer than two'} axles on the ground, and a car"
        " has two; a wheel is a cylinder, or a link on a level continuous joint"
    )


def check_no_trailer(wheels: list[UrdfWheel]) -> None:
    if towed := [wheel for wheel in wheels if is_towed(wheel, wheels)]:
        raise AckermannError(
            f"bends at {towed[0].steering[0].name}, as with a trailer or articulated steering;"
            " a vehicle file describes one rigid body, so leave out any trailer"
        )


def _layout(robot: Robot) -> Layout:
    wheels = ground_wheels(robot)
    front, rear = find_axles(robot, wheels)
    hubs = [wheel.centre for side in front.sides + rear.sides for wheel in side]
    # The other parts of an axle's wheel, such as its hub and its visual, are near its middle.
    near = max(front.radius or 0.0, rear.radius or 0.0)
    supports = [it for it in wheels if all(math.dist(it.centre, hub) > near for hub in hubs)]
    layout = Layout(robot, front, rear, tuple(supports))
    front_turns, rear_turns = (
        any(max(layout.reach(joint)) > _LOCKED for joint in axle.steering)
        for axle in layout.axles.values()
    )
    if front_turns and rear_turns:
        return replace(layout, steering_axle="both")
    if rear_turns or (layout.rear.steering and not layout.front.steering):
        return replace(layout, steering_axle="rear")
    return layout


def _faces_backwards(layout: Layout, steering_axle: str) -> bool:
    """Whether -x is forward.

    The steered end is the front, unless frames, axes or names disagree.
    """
    x_ahead = layout.robot.links[layout.robot.root].rotation[0, 0]
    rolls = sum(wheel.rolling.driven_axis[1] for wheel in layout.wheels if wheel.rolling)
    if layout.steering_axle == "both" or not layout.steered.steering:
        return bool(abs(x_ahead) < 1 - _ALIGNED and rolls < -_ALIGNED)
    if steering_axle in layout.axles:
        return steering_axle != layout.steering_axle
    named_rear = all(_REAR.search(joint.name) for joint in layout.steered.steering)
    if layout.steering_axle == "front":
        return named_rear and bool(x_ahead < _ALIGNED)
    return not (named_rear or (x_ahead > _ALIGNED and rolls > _ALIGNED))


def _rear_ratio(layout: Layout) -> float:
    """Return the ratio at which both axles reach their stops together, or that `<mimic>` gives."""
    front, rear = (layout.usable_stop(axle) for axle in (layout.front, layout.rear))
    leaders = {joint.leader or joint.name: abs(joint.multiplier) for joint in layout.front.steering}
    for joint in (each for each in layout.rear.steering if leaders.get(each.leader)):
        gearing = abs(joint.multiplier) / leaders[joint.leader]
        if front is None:
            return min(1.0, gearing) or 1.0
        rear = min(rear or math.inf, gearing * front)
    if not (front and rear) or rear > front - _SAME_STOP:
        return 1.0
    # Each axle's arm is tan(stop) · (radius - spread), and the two make up the wheelbase.
    slopes = np.tan([front, rear])
    spreads = np.array([_spread(layout.front), _spread(layout.rear)])
    arms = slopes * ((layout.wheelbase + slopes @ spreads) / slopes.sum() - spreads)
    return min(1.0, float(arms[1] / arms[0]))


def _heading(wheels: list[UrdfWheel]) -> Array:
    """Return the rotation about z that lays most axles along y."""
    axes = [wheel.rolling.axis for wheel in wheels if wheel.rolling]
    axes += [wheel.tyre.axis for wheel in wheels if wheel.tyre and wheel.tyre.axis is not None]
    # Doubling an angle makes opposite axes alike. The model's own y settles a tie.
    yaw = float(np.angle(1e-3 + sum(complex(axis[1], -axis[0]) ** 2 for axis in axes))) / 2
    square = round(yaw / (math.pi / 2)) * math.pi / 2
    yaw = square if abs(yaw - square) < _NEARLY_SQUARE else yaw
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
