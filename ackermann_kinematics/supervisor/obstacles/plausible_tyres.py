"""Predicts stops on the most extreme tyres that the car may have. Those stops span the fan."""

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

_SOFT, _FIRM = 0.25, 0.05  # rad per g: the softest tyres of a model car, and a road car's tyres
_STIFFNESS_ERROR = 0.3  # the fraction by which a stated stiffness may be wrong
_BRAKING_EFFECT = 2.0  # times the load transfer, since braking also uses the rear tyres' grip
_STEERING_ERRORS = 3.0  # standard deviations by which the wheels may differ from their command
_MAX_TRANSFER = 0.7  # of an axle's load
_NEGLIGIBLE = 0.25  # of the margin
_BRAKING_SPEEDS = (7 / 8, 5 / 8, 3 / 8, 1 / 8)  # of the speed: the mean of each quarter of a stop


class TyreSet(NamedTuple):
    """The front and rear compliances in rad per g, and whether load transfer changes them."""

    front: float
    rear: float
    load_sensitive: bool


class _Phase(NamedTuple):
    """A part of a stop, with a constant deceleration, speed and wheel angle."""

    slowing: float
    speed: float
    angle: float
    duration: float


def extreme_tyres(tyres: Tyres) -> list[TyreSet]:
    """The four most extreme sets of tyres that the car may have.

    The first two make the car run wide, by understeer and by sideslip. The other two make it turn
    in while it brakes.
    """
    if not tyres.stiffness_known:
        return [
            TyreSet(_SOFT, 0.0, False),
            TyreSet(_SOFT, _SOFT, False),
            TyreSet(_FIRM, _FIRM, True),
            TyreSet(_SOFT, _SOFT, True),
        ]
    front, rear = tyres.compliances
    softer, firmer = 1 / (1 - _STIFFNESS_ERROR), 1 / (1 + _STIFFNESS_ERROR)
    return [
        TyreSet(softer * front, rear, False),
        TyreSet(softer * front, softer * rear, False),
        TyreSet(firmer * front, rear, True),
        TyreSet(front, softer * rear, True),
    ]


def loaded_model(car: Car, tyres: TyreSet, slowing: float) -> VehicleModel:
    """The vehicle model on these tyres, while the car slows down by `slowing` m/s².

    Braking while driving forwards moves load to the front, and more load makes a tyre stiffer.
    """
    moved = 2 * slowing * car.body.centre_of_mass_height / (GRAVITY * car.geometry.wheelbase)
    moved = clamp(_BRAKING_EFFECT * moved, _MAX_TRANSFER) if tyres.load_sensitive else 0.0
    return VehicleModel(car.geometry, tyres.front / (1 + moved), tyres.rear / (1 - moved))


class PlausibleTyres:
    """One dead reckoning for each extreme set of tyres. Call `update` after each `motion` step."""

    def __init__(self, car: Car, motion: MotionEstimate) -> None:
        self._motion, self._sent_speed = motion, 0.0
        self._set_car(car)
        self._histories = [PoseHistory() for _ in self._models(0)]

    def update(self, car: Car, sent_speed: float) -> None:
        if car is not self._car:
            self._set_car(car)
        motion = self._motion
        slowing = (self._sent_speed - sent_speed) / max(motion.elapsed, car.tick)
        self._sent_speed = sent_speed
        for model, history in zip(self._models(round(slowing)), self._histories, strict=True):
            history.step(model, motion.now, motion.elapsed, motion.mean_speed, motion.angle)

    @property
    def twist_error(self) -> Twist:
        """The maximum difference between the estimated twist and that on any of the tyres."""
        _, left, turn = self._motion.twist
        return Twist(
            left=max(abs(each.twist.left - left) for each in self._histories),
            turn=max(abs(each.twist.turn - turn) for each in self._histories),
        )

    def fan(self, step: Motion, stop: BrakingModel, hardest: float, seen_at: float) -> Fan | None:
        """The fan of a stop from `step`, with braking of up to `hardest`; None if negligible.

        It includes the drift since `seen_at`, the time at which the obstacles were measured.
        """
        footprint, curvature = self._car.footprint, self._car.geometry.curvature(step.steering)
        if self._negligible(abs(step.speed), self._car.geometry.turn(step.steering), stop):
            return None
        phases = list(self._phases(step, stop, hardest))
        stops = [
            self._poses_in_stop(index, phases, seen_at) for index in range(len(self._histories))
        ]
        leading = footprint.nose if step.speed > 0 else footprint.tail
        spans = [offsets(poses, leading, curvature) for poses in zip(*stops, strict=True)]
        travels = [*accumulate((abs(each.speed) * each.duration for each in phases), initial=0.0)]
        since_seen = abs(step.speed) * (self._motion.now - seen_at)
        driven = [since_seen + each for each in travels]
        travels = [each * self._car.geometry.advance(step.steering) for each in travels]
        asides = [self._by_steering_error(each) + self._by_slope(each) for each in driven]
        rightmost = [min(span) - aside for span, aside in zip(spans, asides, strict=True)]
        leftmost = [max(span) + aside for span, aside in zip(spans, asides, strict=True)]
        return Fan(curvature, travels, rightmost, leftmost, footprint.length)

    def _by_steering_error(self, travel: float) -> float:
        """The sideways deviation that steering offset or play causes over this travel."""
        error = _STEERING_ERRORS * self._car.odometry.steering_error
        return self._car.geometry.curvature(error) * travel**2 / 2

    def _by_slope(self, travel: float) -> float:
        """The sideways deviation over this travel, as the tyres hold the car across a slope."""
        if not (load := self._car.terrain.pull / GRAVITY):
            return 0.0
        curving = travel**2 / (2 * self._car.geometry.wheelbase)
        return load * max(
            max(front, rear) * travel + abs(front - rear) * curving
            for front, rear, _ in self._extremes
        )

    def _set_car(self, car: Car) -> None:
        self._extremes = extremes = extreme_tyres(car.tyres)
        self._car, self._softest = car, max(max(each.front, each.rear) for each in extremes)
        self._loaded: dict[int, list[VehicleModel]] = {}

    def _models(self, slowing: int) -> list[VehicleModel]:
        if slowing not in self._loaded:
            self._loaded[slowing] = [loaded_model(self._car, it, slowing) for it in self._extremes]
        return self._loaded[slowing]

    def _negligible(self, speed: float, curvature: float, stop: BrakingModel) -> bool:
        """Whether the fan is too narrow to matter.

        Over a distance s, a slip angle α causes a deviation of α s by sideslip, and of α s² / 2L by
        understeer.
        """
        car, reach = self._car, stop.distance(speed) + self._car.footprint.length
        speed += stop.excess
        turn = max(speed * abs(curvature), *(abs(each.twist.turn) for each in self._histories))
        slip = self._softest * speed * turn / GRAVITY
        by_slip = slip * (reach + reach**2 / (2 * car.geometry.wheelbase))
        travel = reach - car.footprint.length
        aside = by_slip + self._by_steering_error(travel) + self._by_slope(travel)
        return aside < _NEGLIGIBLE * car.margin

    def _phases(self, step: Motion, stop: BrakingModel, hardest: float) -> Iterator[_Phase]:
        """The phases of a stop: the reaction time, then the braking. The steering lags."""
        car, way = self._car, math.copysign(1, step.speed)
        quarter = abs(step.speed) / stop.deceleration / len(_BRAKING_SPEEDS)
        parts = [(0.0, 1.0, stop.reaction), *((hardest, it, quarter) for it in _BRAKING_SPEEDS)]
        lag = car.calibration.steering_delay + car.steering.lag
        behind = self._motion.lagging_steering(car) - step.steering
        for slowing, fraction, duration in parts:
            speed = fraction * (step.speed + way * stop.excess)
            steering = step.steering + behind * (lag / duration if lag < duration else 1.0)
            yield _Phase(way * slowing, speed, car.wheel_angle(Motion(speed, steering)), duration)
            lag = max(0.0, lag - duration)

    def _poses_in_stop(self, index: int, phases: list[_Phase], seen_at: float) -> Iterator[Pose]:
        """The poses on one set of tyres, now and after each phase, in the car's estimated frame."""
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
