"""The collision check: take a step only if the car can still brake from it, steering held."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit
from ackermann_kinematics.supervisor.obstacles.braking import (
    BrakingModel,
    emergency_deceleration,
    planned_braking,
)
from ackermann_kinematics.supervisor.obstacles.coverage import Coverage
from ackermann_kinematics.supervisor.obstacles.fan import Fan
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.plane import Points
from ackermann_kinematics.supervisor.obstacles.plausible_tyres import PlausibleTyres
from ackermann_kinematics.supervisor.obstacles.sweep import FreeDistance, Sweep

_STEERING_SHARE = 0.85  # of emergency braking: the most that a change of steering may call for
_RESTART = 0.5  # margins of room that a car at rest needs, so that noise does not nudge it on
_SLOWEST = 0.02  # m/s; a slower approach ends
_DIGITS = 9  # of a speed, so that the creeping speed comes out exactly


class Scene(NamedTuple):
    """All that the check knows."""

    car: Car
    footprint: PaddedFootprint
    motion: MotionEstimate
    obstacles: Points
    """In the car's frame."""
    lidars: Sequence[Coverage]
    stamp_doubt: float
    """By how much the scans may be older than they seem, in s."""
    tyres: PlausibleTyres
    seen_at: float
    """The time of the oldest of the lidars' latest scans."""


class SpeedCap(NamedTuple):
    """What the limiter must be asked instead."""

    motion: Motion
    emergency: bool
    reason: Inhibit
    distance: float | None
    """From the body to the obstacle, if one is the reason."""


class Verdict(NamedTuple):
    cap: SpeedCap | None
    unseen: Inhibit | None
    """If a stop would end in space that no lidar covers."""
    sweep: Sweep
    length: float
    """Of a stop along the sweep."""


def check(scene: Scene, last: Motion, step: Motion, asked: Motion) -> Verdict:
    """Judge the limiter's `step` from `last`, towards what was `asked`. The step has a speed."""
    car, motion, speed = scene.car, scene.motion, abs(step.speed)
    tightest = max(step.steering, motion.steering, key=abs)
    hardest = emergency_deceleration(car, step.speed, tightest)
    planned = planned_braking(car, hardest, max(0.0, abs(motion.speed) - abs(last.speed)))
    planned = planned._replace(reaction=planned.reaction + scene.stamp_doubt)
    slowest = car.drivetrain.at_least_min_speed(_SLOWEST)
    at_rest = not last.speed and planned.excess < _SLOWEST
    reserve = _RESTART * car.margin if at_rest else 0.0
    look = _Look(
        scene,
        planned.distance(max(speed, slowest)) + reserve,
        planned.distance(slowest) + car.margin,
        planned.distance(car.creep_speed_at(tightest)) + reserve,
        partial(scene.tyres.fan, stop=planned, hardest=hardest, seen_at=scene.seen_at),
    )

    sweep = look.sweep(step)
    room, seen = look.along(sweep)
    way = "ahead" if step.speed > 0 else "behind"
    unseen_space = Cause.UNSEEN_SPACE(way) if seen < look.length else None
    if room.free >= look.length:
        return Verdict(None, unseen_space, sweep, look.length)

    allowed = round(planned.speed_within(max(0.0, room.free - reserve)), _DIGITS)
    allowed = math.copysign(allowed, step.speed) if allowed >= slowest else 0.0
    sudden = planned._replace(deceleration=_STEERING_SHARE * hardest).distance(speed) > room.free
    brakes = abs(allowed) < abs(last.speed)
    hold = last.speed**2 and brakes and sudden and look.must_hold_steering(last, step, asked, room)
    # With only half of the reaction time, so that noise on a planned stop is no emergency.
    ordinary = BrakingModel(
        min(car.limits.max_decel, hardest), planned.reaction / 2, planned.excess
    )
    if room.gap is not None:
        reason = Cause.OBSTACLE(way)
    else:
        reason = Cause.SHORT_SIGHT() if abs(allowed) > car.creep_speed else Cause.UNSEEN_SPACE(way)
    cap = SpeedCap(
        Motion(allowed, last.steering if hold else step.steering),
        ordinary.distance(abs(last.speed)) > room.free,
        reason,
        room.gap,
    )
    return Verdict(cap, unseen_space, sweep, look.length)


class _Look(NamedTuple):
    """Looks along arcs for one tick. Distances are in m."""

    scene: Scene
    length: float
    """Of the stop that is planned."""
    near_miss_allowance: float
    """The room that a near miss leaves: just enough to pass it slowly."""
    creep_allowance: float
    """The room that unseen space leaves: just enough to creep."""
    fan: Callable[[Motion], Fan | None]

    def sweep(self, motion: Motion) -> Sweep:
        car, estimate = self.scene.car, self.scene.motion
        size, lagging = car.geometry, estimate.lagging_steering(car)
        lag = car.calibration.steering_delay + car.steering.lag
        return Sweep(
            self.scene.footprint,
            math.copysign(1, motion.speed),
            lag * max(abs(motion.speed), abs(estimate.speed)),
            size.curvature(lagging),
            size.curvature(motion.steering),
            self.fan(motion),
            size.advance(lagging),
            size.advance(motion.steering),
        )

    def along(self, sweep: Sweep) -> tuple[FreeDistance, float]:
        """The room on this way, and how far the lidars cover it."""
        scene = self.scene
        room = sweep.room(scene.obstacles, self.length, self.near_miss_allowance)
        seen = self._seen_distance(sweep, min(self.length, room.free - scene.footprint.margin))
        if (sight := max(seen, self.creep_allowance)) < room.free:
            room = FreeDistance(sight, min(sight, room.to_touch))
        return room, seen

    def must_hold_steering(
        self, last: Motion, step: Motion, asked: Motion, room: FreeDistance
    ) -> bool:
        """Whether the steering must wait: it gains nothing, and is no swerve from a crash."""
        car = self.scene.car
        if step.steering == last.steering:
            return False
        sharpest = car.cornering_steering(last.speed)
        goal = Motion(last.speed, clamp(asked.steering, min(sharpest, car.steering.max_angle)))
        held, swerve = (self.along(self.sweep(each))[0] for each in (last, goal))
        # One step may gain a little, on the way to an arc that ends in the obstacle.
        to_touch = min(room.to_touch, swerve.to_touch)
        if room.free > held.free and to_touch >= min(held.to_touch, self.length):
            return False
        shortest = last.speed**2 / (2 * emergency_deceleration(car, *last))
        return held.to_touch + car.margin > shortest or swerve.to_touch < shortest

    def _seen_distance(self, sweep: Sweep, horizon: float) -> float:
        _, footprint, motion, obstacles, lidars, *_ = self.scene
        # The usual case is quick: a lidar that looks all round, and nothing that casts a shadow.
        radius = horizon + footprint.margin + footprint.radius
        all_round = any(lidar.surrounds(footprint.padded, motion.pose, radius) for lidar in lidars)
        if horizon <= 0 or (all_round and not sweep.bounds(horizon).holds(obstacles).any()):
            return math.inf
        return sweep.seen_distance(horizon, motion.pose, lidars)
