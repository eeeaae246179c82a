"""The collision check. It allows a step only if the car can then still brake on the same arc."""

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
from ackermann_kinematics.supervisor.obstacles.swept_path import FreeDistance, SweptPath

_STEERING_FRACTION = 0.85  # of emergency braking; the maximum that a new steering angle may need
_RESTART = 0.5  # margins of extra room to start from rest, so that noise does not move the car
_SLOWEST = 0.02  # m/s; the car stops instead of approaching more slowly
_DIGITS = 9  # of a speed, so that the creeping speed comes out exactly


class Scene(NamedTuple):
    """The inputs of the collision check."""

    car: Car
    footprint: PaddedFootprint
    motion: MotionEstimate
    obstacles: Points
    """The obstacle points, in the car's frame."""
    lidars: Sequence[Coverage]
    stamp_uncertainty: float
    """How much older than their stamps the scans may be, in s."""
    tyres: PlausibleTyres
    seen_at: float
    """The time of the oldest of the lidars' latest scans."""


class SpeedCap(NamedTuple):
    """The motion that the limiter must aim for instead of the command, and the reason."""

    motion: Motion
    emergency: bool
    reason: Inhibit
    distance: float | None
    """The distance from the body to the obstacle in m, if an obstacle is the reason."""


class CheckResult(NamedTuple):
    """The outputs of the collision check. `cap` is None if the step is safe."""

    cap: SpeedCap | None
    unseen: Inhibit | None
    """The reason to report if a stop would end in space that no lidar covers."""
    path: SweptPath
    length: float
    """The length of a stop along `path`, in m."""


def check(scene: Scene, last: Motion, step: Motion, asked: Motion) -> CheckResult:
    """Check the limiter's `step` from `last` towards `asked`. The step's speed must not be zero."""
    car, motion, speed = scene.car, scene.motion, abs(step.speed)
    tightest = max(step.steering, motion.steering, key=abs)
    hardest = emergency_deceleration(car, step.speed, tightest)
    planned = planned_braking(car, hardest, max(0.0, abs(motion.speed) - abs(last.speed)))
    planned = planned._replace(reaction=planned.reaction + scene.stamp_uncertainty)
    slowest = car.drivetrain.at_least_min_speed(_SLOWEST)
    at_rest = not last.speed and planned.excess < _SLOWEST
    reserve = _RESTART * car.margin if at_rest else 0.0
    look = _Lookahead(
        scene,
        planned.distance(max(speed, slowest)) + reserve,
        planned.distance(slowest) + car.margin,
        planned.distance(car.creep_speed_at(tightest)) + reserve,
        partial(scene.tyres.fan, stop=planned, hardest=hardest, seen_at=scene.seen_at),
    )

    path = look.path(step)
    room, seen = look.along(path)
    way = "ahead" if step.speed > 0 else "behind"
    unseen_space = Cause.UNSEEN_SPACE(way) if seen < look.length else None
    if room.free >= look.length:
        return CheckResult(None, unseen_space, path, look.length)

    allowed = round(planned.speed_within(max(0.0, room.free - reserve)), _DIGITS)
    allowed = math.copysign(allowed, step.speed) if allowed >= slowest else 0.0
    sudden = planned._replace(deceleration=_STEERING_FRACTION * hardest).distance(speed) > room.free
    brakes = abs(allowed) < abs(last.speed)
    hold = last.speed**2 and brakes and sudden and look.must_hold_steering(last, step, asked, room)
    # Half of the reaction time is used, so that noise does not make a planned stop an emergency.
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
    return CheckResult(cap, unseen_space, path, look.length)


class _Lookahead(NamedTuple):
    """Measures the free distance along the arcs that the car could take in one tick."""

    scene: Scene
    length: float
    """The length of the planned stop, in m."""
    near_miss_allowance: float
    """The distance that counts as free before a near miss: just enough to pass it slowly."""
    creep_allowance: float
    """The distance that counts as free in unseen space: just enough to creep."""
    fan: Callable[[Motion], Fan | None]

    def path(self, motion: Motion) -> SweptPath:
        """The path that the car sweeps if this motion is commanded now."""
        car, estimate = self.scene.car, self.scene.motion
        size, lagging = car.geometry, estimate.lagging_steering(car)
        lag = car.calibration.steering_delay + car.steering.lag
        return SweptPath(
            self.scene.footprint,
            math.copysign(1, motion.speed),
            lag * max(abs(motion.speed), abs(estimate.speed)),
            size.curvature(lagging),
            size.curvature(motion.steering),
            self.fan(motion),
            size.advance(lagging),
            size.advance(motion.steering),
        )

    def along(self, path: SweptPath) -> tuple[FreeDistance, float]:
        """The free distance along this path, and the distance that the lidars cover."""
        scene = self.scene
        room = path.free_distance(scene.obstacles, self.length, self.near_miss_allowance)
        seen = self._seen_distance(path, min(self.length, room.free - scene.footprint.margin))
        if (sight := max(seen, self.creep_allowance)) < room.free:
            room = FreeDistance(sight, min(sight, room.to_touch))
        return room, seen

    def must_hold_steering(
        self, last: Motion, step: Motion, asked: Motion, room: FreeDistance
    ) -> bool:
        """Whether the steering must wait while the car brakes.

        It need not wait if the new arc has more room, or if only the new arc can avoid a crash.
        """
        car = self.scene.car
        if step.steering == last.steering:
            return False
        sharpest = car.cornering_steering(last.speed)
        goal = Motion(last.speed, clamp(asked.steering, min(sharpest, car.steering.max_angle)))
        held, swerve = (self.along(self.path(each))[0] for each in (last, goal))
        # One step may gain a little room, although the commanded arc ends in the obstacle.
        to_touch = min(room.to_touch, swerve.to_touch)
        if room.free > held.free and to_touch >= min(held.to_touch, self.length):
            return False
        shortest = last.speed**2 / (2 * emergency_deceleration(car, *last))
        return held.to_touch + car.margin > shortest or swerve.to_touch < shortest

    def _seen_distance(self, path: SweptPath, horizon: float) -> float:
        _, footprint, motion, obstacles, lidars, *_ = self.scene
        # A shortcut for the usual case: a lidar sees all round, and no obstacle hides the path.
        radius = horizon + footprint.margin + footprint.radius
        all_round = any(lidar.surrounds(footprint.padded, motion.pose, radius) for lidar in lidars)
        if horizon <= 0 or (all_round and not path.bounds(horizon).contains(obstacles).any()):
            return math.inf
        return path.seen_distance(horizon, motion.pose, lidars)
