"""The obstacle stop as the supervisor sees it: the lidars, their memory, and the check."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit
from ackermann_kinematics.supervisor.obstacles.braking import longest_stop
from ackermann_kinematics.supervisor.obstacles.check import Scene, SpeedCap, Verdict, check
from ackermann_kinematics.supervisor.obstacles.lidar_monitor import LidarMonitor
from ackermann_kinematics.supervisor.obstacles.memory import ObstacleMemory
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.plane import Points, seen_from
from ackermann_kinematics.supervisor.obstacles.plausible_tyres import PlausibleTyres

_REMEMBERED = 8.0  # car lengths beyond the longest stop; dead reckoning is not trusted farther
_AT_REST = 1e-3  # m/s


class ObstacleStop:
    """Each tick, call `update` with how the car has moved, then `check` with its next step."""

    def __init__(self, car: Car, require_lidars: bool) -> None:
        self.lidars = {name: LidarMonitor(car, name, require_lidars) for name in car.enabled_lidars}
        self.override_until = -math.inf
        self._car, self._now, self._footprint = car, 0.0, PaddedFootprint(car)
        self._memory = ObstacleMemory(sloped=car.terrain.max_slope > 0)
        self._motion = MotionEstimate(car)
        self._tyres = PlausibleTyres(car, self._motion)
        self._verdict: Verdict | None = None
        self._overridden = False

    @property
    def blindness(self) -> list[Inhibit]:
        """One for each lidar that should guard the car, and does not see."""
        return [it for each in self._guarding if (it := each.blindness(self._car, self._now))]

    @property
    def status(self) -> str:
        """`guarded` only while the whole way to a stop is seen to be free."""
        if not self._car.obstacles.stop:
            return "unguarded: obstacles.stop is false"
        if not self._guarding:
            return f"unguarded: {'no scan has arrived' if self.lidars else 'the car has no lidar'}"
        if self._overridden:
            return f"unguarded: {Cause.OVERRIDDEN()}"
        if blindness := self.blindness:
            return f"blind: {blindness[0]}"
        cap, unseen = self._verdict[:2] if self._verdict else (None, None)
        if cap and cap.distance is not None:
            return f"{cap.reason}, {cap.distance:.2f} m away"
        return str(cap.reason if cap else unseen or "guarded")

    def swept_footprints(self) -> list[Points]:
        """The corners of the car with its margin, at places from here to the end of a stop."""
        return self._verdict.sweep.outlines(self._verdict.length) if self._verdict else []

    def on_stall(self, now: float) -> None:
        for lidar in self.lidars.values():
            lidar.on_stall(now)

    def update(
        self, car: Car, now: float, sent: Motion, speed: float | None, steering: float
    ) -> None:
        """Take what was sent since the last tick, and the wheels' speed (if known) and angle."""
        if car is not self._car:
            self._car, self._footprint = car, PaddedFootprint(car)
        self._now, footprint = now, self._footprint
        if not self.lidars:
            return
        self._motion.advance(car, now, sent, speed, steering)
        if guarding := self._guarding:
            self._tyres.follow(car, sent.speed)
        for monitor in guarding:
            for view, scan in monitor.views(car, now, self._motion, footprint):
                radius = longest_stop(car) + _REMEMBERED * footprint.length
                self._memory.add(view, scan, monitor.lidar, footprint, radius, self._tyres.doubt)
                self._memory.rule_out_lag(view, monitor.lidar, self._motion.lag + self._stamp_doubt)
        if self._overridden:
            self._memory.forget(footprint.body, self._motion.pose)  # The car has driven through it.

    def override(self, manual: bool) -> Inhibit | None:
        """Why this source may only creep, if it has overridden the stop."""
        return Cause.OVERRIDDEN() if manual and self._now < self.override_until else None

    def check(self, last: Motion, step: Motion, asked: Motion, manual: bool) -> SpeedCap | None:
        """Judge the limiter's step from `last` towards what a source has asked."""
        # A car that is still faster than that must first be braked as ever.
        slow = abs(step.speed) <= self._car.creep_speed
        self._overridden = slow and self.override(manual) is not None
        if self._overridden or not self._guarding:
            self._verdict = None
        elif step.speed:
            self._verdict = check(self._scene(), last, step, asked)
            return self._verdict.cap
        elif not asked.speed and abs(self._motion.speed) < _AT_REST:
            self._verdict = None
        return None

    def _scene(self) -> Scene:
        car, motion, guarding, doubt = self._car, self._motion, self._guarding, self._stamp_doubt
        speed = motion.speed * car.geometry.advance(motion.steering)
        points = self._memory.possible_points(speed, motion.lag + doubt)
        return Scene(
            car,
            self._footprint,
            motion,
            seen_from(motion.pose, points),
            [each.coverage for each in guarding],
            doubt,
            self._tyres,
            min(each.seen_at(car, self._now) for each in guarding),
        )

    @property
    def _stamp_doubt(self) -> float:
        return max(each.stamp_doubt for each in self._guarding)

    @property
    def _guarding(self) -> list[LidarMonitor]:
        return [each for each in self.lidars.values() if each.guards and self._car.obstacles.stop]
