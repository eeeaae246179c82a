"""The rule: take a step only if the car can still brake from it, with its steering held."""

import math
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.supervisor.obstacles.braking import Braking, EmergencyBraking
from ackermann_kinematics.supervisor.obstacles.dead_reckoning import DeadReckoning
from ackermann_kinematics.supervisor.obstacles.lookout import Lookout
from ackermann_kinematics.supervisor.obstacles.outline import Outline
from ackermann_kinematics.supervisor.obstacles.sweep import Headway, Sweep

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


class Rule:
    """For one set of settings."""

    def __init__(self, car: Car, lookout: Lookout, reckoning: DeadReckoning) -> None:
        self.car, self.outline = car, Outline(car)
        self.checked: tuple[Sweep, float] | None = None
        """The way that the last step would have taken, and the length of a stop on it."""
        self._lookout, self._reckoning = lookout, reckoning
        self._emergency = EmergencyBraking(car)
        self._slowest = car.drivetrain.lifted(_SLOWEST)
        self._squeeze = 0.0
        """The room that a near miss leaves: just enough to pass it slowly."""

    def judge(self, last: Motion, step: Motion, asked: Motion) -> Restraint | None:
        """None if the step from `last` leaves a stop in hand."""
        car, reckoning, speed = self.car, self._reckoning, abs(step.speed)
        if not speed:
            self.checked, margin = None, self.outline.margin
            self._lookout.look(reckoning, self.outline, self.outline.body.grown(margin, margin))
            return None
        hardest = self._emergency.at(step.speed, max(step.steering, reckoning.steering, key=abs))
        ordinary = min(car.limits.max_decel, hardest)
        reaction = car.obstacles.reaction_time + car.tick
        excess = max(0.0, abs(reckoning.speed) - abs(last.speed))
        planned = Braking(min(ordinary, _PLANNED_SHARE * hardest), reaction, excess)
        needed = planned.distance(max(speed, self._slowest))
        self._squeeze = planned.distance(self._slowest) + self.outline.margin
        if not last.speed and excess < _SLOWEST:
            needed += _RESTART * self.outline.margin

        room, reason = self._look_along(self._sweep(step), needed)
        if room.free >= needed:
            return None
        if not last.speed:
            return Restraint(Motion(0.0, step.steering), False, reason, room.gap)

        allowed = planned.speed_within(room.free)
        allowed = math.copysign(allowed, step.speed) if allowed >= self._slowest else 0.0
        sudden = Braking(_STEERING_SHARE * hardest, reaction, excess).distance(speed) > room.free
        hold = sudden and self._must_hold(last, step, asked, room, needed)
        # With only half of the reaction time, so that noise on a planned stop is no emergency.
        emergency = Braking(ordinary, reaction / 2, excess).distance(abs(last.speed)) > room.free
        steering = last.steering if hold else step.steering
        return Restraint(Motion(allowed, steering), emergency, reason, room.gap)

    def _look_along(self, sweep: Sweep, length: float) -> tuple[Headway, str]:
        """The room on this way, and what ends it."""
        self.checked, room = (sweep, length), Headway()
        if self._lookout.look(self._reckoning, self.outline, sweep.bounds(length)):
            room = self._room(sweep, length)
        if (sight := self._lookout.sight(self.outline, sweep.direction)) < room.free:
            return Headway(sight, sight, sight), "the lidar sees no farther"
        return room, "an obstacle is ahead" if sweep.direction > 0 else "an obstacle is behind"

    def _must_hold(
        self, last: Motion, step: Motion, asked: Motion, room: Headway, length: float
    ) -> bool:
        """Whether the steering must wait: it gains nothing, and is no swerve from a crash."""
        if step.steering == last.steering:
            return False
        held = self._room(self._sweep(last), length)
        if room.free > held.free and room.to_touch >= min(held.to_touch, length):
            return False
        shortest = last.speed**2 / (2 * self._emergency.at(*last))
        if held.to_touch + self.outline.margin > shortest:
            return True
        sharpest = self.car.geometry.steering_for(self.car.max_lateral_accel / last.speed**2)
        swerve = clamp(asked.steering, min(sharpest, self.car.steering.max_angle))
        return self._room(self._sweep(Motion(last.speed, swerve)), length).to_touch < shortest

    def _room(self, sweep: Sweep, length: float) -> Headway:
        return sweep.room(self._lookout.points(self._reckoning), length, self._squeeze)

    def _sweep(self, motion: Motion) -> Sweep:
        car, reckoning = self.car, self._reckoning
        lag = car.calibration.steering_delay + car.steering.lag
        return Sweep(
            self.outline,
            math.copysign(1, motion.speed),
            lag * max(abs(motion.speed), abs(reckoning.speed)),
            car.geometry.curvature(reckoning.lagging_steering(car)),
            car.geometry.curvature(motion.steering),
        )
