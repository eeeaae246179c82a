"""The same car on the most extreme tyres that it may have. Their stops span the fan."""

import math
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.supervisor.obstacles.braking import BrakingModel
from ackermann_kinematics.supervisor.obstacles.fan import Fan, offsets
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate, PoseHistory
from ackermann_kinematics.tyres import Tyres
from ackermann_kinematics.vehicle_model import VehicleModel

_SOFT, _FIRM = 0.25, 0.05  # rad for each g: a model car's softest tyres, and a road car's
_STIFFNESS_ERROR = 0.3  # the share by which a stated stiffness may be wrong
_BRAKING_EFFECT = 2.0  # times the moved load's, since braking also uses up the rear tyres' grip
_STEERING_ERRORS = 3.0  # standard deviations by which the wheels may stand off their command
_MOST_TRANSFER = 0.7  # of an axle's load
_NEGLIGIBLE = 0.25  # of the margin
_BRAKING_SPEEDS = (7 / 8, 5 / 8, 3 / 8, 1 / 8)  # of the speed: the mean of each quarter of a stop


class Axles(NamedTuple):
    """Their compliances, and whether those change as braking moves load between them."""

    front: float
    rear: float
    feel_load: bool


class _Phase(NamedTuple):
    """A part of a stop."""

    slowing: float
    speed: float
    angle: float
    duration: float


def extreme_axles(tyres: Tyres) -> list[Axles]:
    """The first two run wide, by understeer and by sideslip. The others turn in as they brake."""
    if not tyres.stiffness_known:
        return [
            Axles(_SOFT, 0.0, False),
            Axles(_SOFT, _SOFT, False),
            Axles(_FIRM, _FIRM, True),
            Axles(_SOFT, _SOFT, True),
        ]
    front, rear = tyres.compliances
    softer, firmer = 1 / (1 - _STIFFNESS_ERROR), 1 / (1 + _STIFFNESS_ERROR)
    return [
        Axles(softer * front, rear, False),
        Axles(softer * front, softer * rear, False),
        Axles(firmer * front, rear, True),
        Axles(front, softer * rear, True),
    ]


def loaded_model(car: Car, axles: Axles, slowing: float) -> VehicleModel:
    """Slowing forwards, in m/s², moves load to the front, and more load makes a tyre stiffer."""
    moved = 2 * slowing * car.body.centre_of_mass_height / (GRAVITY * car.geometry.wheelbase)
    moved = clamp(_BRAKING_EFFECT * moved, _MOST_TRANSFER) if axles.feel_load else 0.0
    return VehicleModel(car.geometry, axles.front / (1 + moved), axles.rear / (1 - moved))


class PlausibleTyres:
    """One dead reckoning for each of the extremes. Call `follow` after each step of `motion`."""

    def __init__(self, car: Car, motion: MotionEstimate) -> None:
        self._motion, self._sent_speed = motion, 0.0
        self._take(car)
        self._histories = [PoseHistory() for _ in self._models(0)]

    def follow(self, car: Car, sent_speed: float) -> None:
        if car is not self._car:
            self._take(car)
        motion = self._motion
        slowing = (self._sent_speed - sent_speed) / max(motion.elapsed, car.tick)
        self._sent_speed = sent_speed
        for model, history in zip(self._models(round(slowing)), self._histories, strict=True):
            history.step(model, motion.now, motion.elapsed, motion.mean_speed, motion.angle)

    @property
    def doubt(self) -> Twist:
        """By how much the estimate's twist may be wrong."""
        _, left, turn = self._motion.twist
        return Twist(
            left=max(abs(each.twist.left - left) for each in self._histories),
            turn=max(abs(each.twist.turn - turn) for each in self._histories),
        )

    def fan(self, step: Motion, stop: BrakingModel, hardest: float, seen_at: float) -> Fan | None:
        """Where they go in a stop from `step`, if that matters. It may brake at up to `hardest`.

        They have drifted apart since `seen_at`, when the obstacles were put in their places.
        """
        footprint, curvature = self._car.footprint, self._car.geometry.curvature(step.steering)
        if self._negligible(abs(step.speed), self._car.geometry.turn(step.steering), stop):
            return None
        phases = list(self._phases(step, stop, hardest))
        ways = [self._way(index, phases, seen_at) for index in range(len(self._histories))]
        leading = footprint.nose if step.speed > 0 else footprint.tail
        spans = [offsets(poses, leading, curvature) for poses in zip(*ways, strict=True)]
        travels = [*accumulate((abs(each.speed) * each.duration for each in phases), initial=0.0)]
        since_seen = abs(step.speed) * (self._motion.now - seen_at)
        driven = [since_seen + each for each in travels]
        travels = [each * self._car.geometry.advance(step.steering) for each in travels]
        asides = [self._by_steering_error(each) + self._by_slope(each) for each in driven]
        rightmost = [min(span) - aside for span, aside in zip(spans, asides, strict=True)]
        leftmost = [max(span) + aside for span, aside in zip(spans, asides, strict=True)]
        return Fan(curvature, travels, rightmost, leftmost, footprint.length)

    def _by_steering_error(self, travel: float) -> float:
        """How far aside an offset or play in the steering takes the car over this travel."""
        error = _STEERING_ERRORS * self._car.odometry.steering_error
        return self._car.geometry.curvature(error) * travel**2 / 2

    def _by_slope(self, travel: float) -> float:
        """How far aside the tyres slip over this travel, as they hold the car across a slope."""
        if not (load := self._car.terrain.pull / GRAVITY):
            return 0.0
        bend = travel**2 / (2 * self._car.geometry.wheelbase)
        return load * max(
            max(front, rear) * travel + abs(front - rear) * bend
            for front, rear, _ in self._extremes
        )

    def _take(self, car: Car) -> None:
        self._extremes = extremes = extreme_axles(car.tyres)
        self._car, self._softest = car, max(max(each.front, each.rear) for each in extremes)
        self._loaded: dict[int, list[VehicleModel]] = {}

    def _models(self, slowing: int) -> list[VehicleModel]:
        if slowing not in self._loaded:
            self._loaded[slowing] = [loaded_model(self._car, it, slowing) for it in self._extremes]
        return self._loaded[slowing]

    def _negligible(self, speed: float, curvature: float, stop: BrakingModel) -> bool:
        """Over s, a slip angle α takes a car α s aside by sideslip, and α s² / 2L by understeer."""
        car, reach = self._car, stop.distance(speed) + self._car.footprint.length
        speed += stop.excess
        turn = max(speed * abs(curvature), *(abs(each.twist.turn) for each in self._histories))
        slip = self._softest * speed * turn / GRAVITY
        by_slip = slip * (reach + reach**2 / (2 * car.geometry.wheelbase))
        travel = reach - car.footprint.length
        aside = by_slip + self._by_steering_error(travel) + self._by_slope(travel)
        return aside < _NEGLIGIBLE * car.margin

    def _phases(self, step: Motion, stop: BrakingModel, hardest: float) -> Iterator[_Phase]:
        """The reaction, then the braking. The wheels reach the step's steering late."""
        car, way = self._car, math.copysign(1, step.speed)
        quarter = abs(step.speed) / stop.deceleration / len(_BRAKING_SPEEDS)
        parts = [(0.0, 1.0, stop.reaction), *((hardest, it, quarter) for it in _BRAKING_SPEEDS)]
        lag = car.calibration.steering_delay + car.steering.lag
        behind = self._motion.lagging_steering(car) - step.steering
        for slowing, share, duration in parts:
            speed = share * (step.speed + way * stop.excess)
            steering = step.steering + behind * (lag / duration if lag < duration else 1.0)
            yield _Phase(way * slowing, speed, car.wheel_angle(Motion(speed, steering)), duration)
            lag = max(0.0, lag - duration)

    def _way(self, index: int, phases: list[_Phase], seen_at: float) -> Iterator[Pose]:
        """Where one of them is now and after each phase, in the frame of the estimate's pose."""
        history, motion = self._histories[index], self._motion
        since_seen = history.pose.seen_from(history.pose_at(seen_at))
        pose = since_seen.seen_from(motion.pose.seen_from(motion.pose_at(seen_at)))
        twist = history.twist
        yield pose
        for slowing, speed, angle, duration in phases:
            model = self._models(round(slowing))[index]
            twist = model.next_twist(twist, speed * model.geometry.advance(angle), angle, duration)
            pose = pose.moved(twist, duration)
            yield pose
