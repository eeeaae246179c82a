"""The obstacle stop as the supervisor sees it: the rule, a lidar that fails, and creeping."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.obstacles.creep import Creep
from ackermann_kinematics.supervisor.obstacles.dead_reckoning import DeadReckoning
from ackermann_kinematics.supervisor.obstacles.lookout import Lookout
from ackermann_kinematics.supervisor.obstacles.plane import Points
from ackermann_kinematics.supervisor.obstacles.rule import Restraint, Rule


class ObstacleStop:
    """Each tick, call `follow` with how the car has moved, then `restrain` with its next step."""

    def __init__(self, car: Car) -> None:
        self.lookout = Lookout()
        self._car, self._now = car, 0.0
        self._reckoning: DeadReckoning | None = None
        self._rule: Rule | None = None
        self._restraint: Restraint | None = None
        self._creep, self._creeping = Creep(), False

    @property
    def blindness(self) -> str:
        """Why a car that should be guarded has no fresh scan; empty if it has one."""
        return self.lookout.blindness(self._car, self._now) if self._rule else ""

    @property
    def status(self) -> str:
        if not self._car.obstacles.stop:
            return "unguarded: obstacles.stop is false"
        if not self._rule:
            return "unguarded: no scan has arrived"
        if self._creeping:
            return "unguarded: a person creeps on against an obstacle"
        if self._restraint and self._restraint.distance is not None:
            return f"{self._restraint.reason}, {self._restraint.distance:.2f} m away"
        return self.blindness or "guarded"

    def swept_outlines(self) -> list[Points]:
        """The corners of the car with its margin, at places from here to the end of a stop."""
        if not (self._rule and self._rule.checked):
            return []
        sweep, length = self._rule.checked
        return sweep.outlines(length)

    def follow(
        self, car: Car, now: float, sent: Motion, speed: float | None, steering: float
    ) -> None:
        """Take what was sent since the last tick, and the wheels' speed (if known) and angle."""
        self._car, self._now = car, now
        if not (car.obstacles.stop and self.lookout.has_lidar):
            if self._rule:
                self.lookout.forget()
            self._rule = self._reckoning = None
            return
        self._reckoning = self._reckoning or DeadReckoning(car, now, Motion(sent.speed, steering))
        self._reckoning.advance(car, now, sent, speed, steering)
        if not self._rule or self._rule.car is not car:
            self._rule = Rule(car, self.lookout, self._reckoning)

    def restrain(self, last: Motion, step: Motion, asked: Motion, manual: bool) -> Restraint | None:
        """Judge the limiter's step from `last` towards what a source has asked."""
        if not self._rule:
            return None
        restraint = self._rule.judge(last, step, asked)
        if asked.speed * step.speed > 0 or not asked.speed:
            blocked = restraint is not None and not restraint.motion.speed
            self._creeping = self._creep.update(self._car, self._now, asked.speed, manual, blocked)
        restraint = self._slow_if_blind(None if self._creeping else restraint, step, manual)
        if step.speed or not asked.speed:  # A tick in which a held car cannot try says nothing.
            self._restraint = restraint
        return restraint

    def _slow_if_blind(
        self, restraint: Restraint | None, step: Motion, manual: bool
    ) -> Restraint | None:
        """Without fresh scans, only a person drives, and only slowly."""
        speed, steering = restraint.motion if restraint else step
        most = self._car.drivetrain.lifted(self._car.obstacles.creep_speed) if manual else 0.0
        if abs(speed) <= most or not (blindness := self.blindness):
            return restraint
        slower = Motion(math.copysign(most, speed), steering)
        return Restraint(slower, bool(restraint and restraint.emergency), blindness, None)
