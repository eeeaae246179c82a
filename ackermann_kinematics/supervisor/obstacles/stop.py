"""The rule: take a step only if the car can still brake from it, with its steering held."""

import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.obstacles.creep import Creep
from ackermann_kinematics.supervisor.obstacles.dead_reckoning import DeadReckoning
from ackermann_kinematics.supervisor.obstacles.lookout import Lookout
from ackermann_kinematics.supervisor.obstacles.outline import Outline
from ackermann_kinematics.supervisor.obstacles.plane import Points
from ackermann_kinematics.supervisor.obstacles.sweep import Room, Sweep

_PLANNED_SHARE = 0.7  # of emergency braking: the most that an ordinary stop counts on
_STEERING_SHARE = 0.85  # of emergency braking: the most that a change of steering may call for
_RESTART = 0.5  # margins of room that a car at rest needs, so that noise does not nudge it on
_SLOWEST = 0.02  # m/s; a slower approach ends


class Restraint(NamedTuple):
    """What the limiter must be asked instead."""

    motion: Motion
    emergency: bool
    reason: str
    distance: float | None
    """From the body to the obstacle, if one is the reason."""


class ObstacleStop:
    """Each tick, call `follow` with how the car has moved, then `restrain` with its next step."""

    def __init__(self, car: Car) -> None:
        self.lookout = Lookout()
        self.sweep: tuple[Sweep, float] | None = None
        """The way that the last tick checked, and the length of a stop on it."""
        self._car, self._outline = car, Outline(car)
        self._reckoning: DeadReckoning | None = None
        self._creep, self._creeping = Creep(), False
        self._restraint: Restraint | None = None
        self._now = self._excess = 0.0

    @property
    def status(self) -> str:
        if not self._car.obstacles.stop:
            return "unguarded: obstacles.stop is false"
        if not self.lookout.has_lidar:
            return "unguarded: no scan has arrived"
        if self._creeping:
            return "unguarded: a person creeps on against an obstacle"
        if self._restraint and self._restraint.distance is not None:
            return f"{self._restraint.reason}, {self._restraint.distance:.2f} m away"
        return self.lookout.blindness(self._car, self._now) or "guarded"

    def follow(self, car: Car, now: float, wheels: Motion, sent: Motion) -> None:
        """`wheels` has their speed since the last tick, and their angle now."""
        if car is not self._car:
            self._car, self._outline = car, Outline(car)
        self._now, self.sweep = now, None
        if car.obstacles.stop and self.lookout.has_lidar:
            self._reckoning = self._reckoning or DeadReckoning(car, now, wheels.steering)
            self._reckoning.advance(car, now, wheels, sent.steering)
            self._excess = max(0.0, abs(wheels.speed) - abs(sent.speed))
        elif self._reckoning:
            self._reckoning = None
            self.lookout.forget()

    def restrain(self, last: Motion, step: Motion, asked: float, manual: bool) -> Restraint | None:
        """Judge the step from `last`, which a source has caused by asking for a speed."""
        car, reckoning = self._car, self._reckoning
        if not reckoning:
            return None
        restraint = self._for_obstacles(reckoning, last, step)
        if asked * step.speed > 0 or not asked:
            blocked = restraint is not None and not restraint.motion.speed
            self._creeping = self._creep.update(car, self._now, asked, manual, blocked)
        self._restraint = self._for_blindness(None if self._creeping else restraint, step, manual)
        return self._restraint

    def _for_blindness(
        self, restraint: Restraint | None, step: Motion, manual: bool
    ) -> Restraint | None:
        """Without fresh scans, only a person drives, and only slowly."""
        blindness = self.lookout.blindness(self._car, self._now)
        speed, steering = restraint.motion if restraint else step
        most = self._car.obstacles.creep_speed if manual else 0.0
        if not blindness or abs(speed) <= most:
            return restraint
        slower = Motion(math.copysign(most, speed), steering)
        return Restraint(slower, bool(restraint and restraint.emergency), blindness, None)

    def _for_obstacles(
        self, reckoning: DeadReckoning, last: Motion, step: Motion
    ) -> Restraint | None:
        car, outline, speed = self._car, self._outline, abs(step.speed)
        if not speed:
            self.lookout.look(reckoning, outline, None)
            return None
        ordinary, hardest = car.braking(*step), car.braking(*step, emergency=True)
        planned = min(ordinary, _PLANNED_SHARE * hardest)
        reaction = car.obstacles.reaction_time + car.tick
        needed = self._stopping_distance(max(speed, _SLOWEST), planned, reaction)
        needed += 0.0 if last.speed else _RESTART * outline.margin

        sweep = self._sweep(reckoning, step)
        self.sweep, way = (sweep, needed), sweep.bounds(needed)
        self.lookout.look(reckoning, outline, way)
        points = self.lookout.points(reckoning)
        room = Room()
        if np.count_nonzero(way.holds(points)):
            room = sweep.room(points, needed, reckoning.steering)
        reason = "an obstacle is ahead" if step.speed > 0 else "an obstacle is behind"
        if (sight := self._sight(sweep)) < room.free:
            room, reason = Room(sight, sight, sight), "the lidar sees no farther"
        if room.free >= needed:
            return None

        allowed = self._speed_within(room.free, planned, reaction) if last.speed else 0.0
        allowed = math.copysign(allowed, step.speed) if allowed >= _SLOWEST else 0.0
        steering = step.steering
        too_sudden = self._stopping_distance(speed, _STEERING_SHARE * hardest, reaction) > room.free
        if last.speed and too_sudden and self._must_hold(reckoning, points, last, step, room):
            steering = last.steering
        too_near = self._stopping_distance(abs(last.speed), ordinary, reaction / 2) > room.free
        return Restraint(Motion(allowed, steering), too_near, reason, room.gap)

    def _must_hold(
        self, reckoning: DeadReckoning, points: Points, last: Motion, step: Motion, room: Room
    ) -> bool:
        """Whether the steering would leave a better arc, on which the car can still stop."""
        if step.steering == last.steering:
            return False
        horizon = room.free + self._outline.length
        held = self._sweep(reckoning, last).room(points, horizon, reckoning.steering)
        shortest = last.speed**2 / (2 * self._car.braking(*last, emergency=True))
        better = held.free > room.free or min(held.to_touch, horizon) > room.to_touch
        return better and held.to_touch + self._outline.margin > shortest

    def _sweep(self, reckoning: DeadReckoning, motion: Motion) -> Sweep:
        car = self._car
        lag = car.calibration.steering_delay + car.steering.lag
        return Sweep(
            self._outline,
            math.copysign(1, motion.speed),
            lag * (abs(motion.speed) + self._excess),
            car.geometry.curvature(reckoning.lagging_steering(car)),
            car.geometry.curvature(motion.steering),
        )

    def _sight(self, sweep: Sweep) -> float:
        """How far the car can go before its margin leaves the lidar's range."""
        if not (scan := self.lookout.latest):
            return math.inf
        body = self._outline.body
        ahead = body.front - scan.mount.x if sweep.direction > 0 else scan.mount.x - body.back
        return max(0.0, scan.range_max - ahead - self._outline.margin)

    def _stopping_distance(self, speed: float, braking: float, reaction: float) -> float:
        """(v + e) · (T + v / 2a), where e is how much faster the car goes than it was told."""
        return (speed + self._excess) * (reaction + speed / (2 * braking))

    def _speed_within(self, distance: float, braking: float, reaction: float) -> float:
        """The inverse of `_stopping_distance`."""
        late, excess = braking * reaction, self._excess / 2
        return math.sqrt((late - excess) ** 2 + 2 * braking * distance) - late - excess
