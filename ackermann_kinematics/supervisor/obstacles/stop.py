"""The obstacle stop's interface to the supervisor.

It joins the lidars, the memory and the check.
"""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit
from ackermann_kinematics.supervisor.obstacles.braking import longest_stop
from ackermann_kinematics.supervisor.obstacles.check import CheckResult, Scene, SpeedCap, check
from ackermann_kinematics.supervisor.obstacles.lidar_monitor import LidarMonitor
from ackermann_kinematics.supervisor.obstacles.memory import ObstacleMemory
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.plane import Points, seen_from
from ackermann_kinematics.supervisor.obstacles.plausible_tyres import PlausibleTyres

_REMEMBERED = 8.0  # car lengths beyond the longest stop; dead reckoning is not trusted farther
_AT_REST = 1e-3  # m/s


class ObstacleStop:
    """Limits the speed so that the car can always stop before an obstacle.

    In each tick, call `update` with how the car has moved, and then `check` with its next step.
    """

    def __init__(self, car: Car, require_lidars: bool) -> None:
        self.lidars = {name: LidarMonitor(car, name, require_lidars) for name in car.enabled_lidars}
        self.override_until = -math.inf
        self._car, self._now, self._footprint = car, 0.0, PaddedFootprint(car)
        self._memory = ObstacleMemory(sloped=car.terrain.max_slope > 0)
        self._motion = MotionEstimate(car)
        self._tyres = PlausibleTyres(car, self._motion)
        self._result: CheckResult | None = None
        self._overridden = False

    @property
    def blindness(self) -> list[Inhibit]:
        """One reason for each lidar that should guard the car and is blind."""
        return [it for each in self._guarding if (it := each.blindness(self._car, self._now))]

    @property
    def status(self) -> str:
        """The text for diagnostics. It is `guarded` only if the whole stop is seen to be free."""
        if not self._car.obstacles.stop:
            return "unguarded: obstacles.stop is false"
        if not self._guarding:
            return f"unguarded: {'no scan has arrived' if self.lidars else 'the car has no lidar'}"
        if self._overridden:
            return f"unguarded: {Cause.OVERRIDDEN()}"
        if blindness := self.blindness:
            return f"blind: {blindness[0]}"
        cap, unseen = self._result[:2] if self._result else (None, None)
        if cap and cap.distance is not None:
            return f"{cap.reason}, {cap.distance:.2f} m away"
        return str(cap.reason if cap else unseen or "guarded")

    def swept_footprints(self) -> list[Points]:
        """The corners of the footprint with its margin, at poses from here to the end of a stop."""
        return self._result.path.footprints(self._result.length) if self._result else []

    def on_stall(self, now: float) -> None:
        for lidar in self.lidars.values():
            lidar.on_stall(now)

    def update(
        self, car: Car, now: float, sent: Motion, speed: float | None, steering: float
    ) -> None:
        """Advance the dead reckoning, and add the new scans to the memory.

        `sent` is the last command. `speed` is the wheels' measured speed, or None, and `steering`
        is the angle that they have reached.
        """
        if car is not self._car:
            self._car, self._footprint = car, PaddedFootprint(car)
        self._now, footprint = now, self._footprint
        if not self.lidars:
            return
        self._motion.advance(car, now, sent, speed, steering)
        if guarding := self._guarding:
            self._tyres.update(car, sent.speed)
        for monitor in guarding:
            for view, scan in monitor.views(car, now, self._motion, footprint):
                radius = longest_stop(car) + _REMEMBERED * footprint.length
                lidar, lag = monitor.lidar, self._motion.lag + self._stamp_uncertainty
                self._memory.add(view, scan, lidar, footprint, radius, self._tyres.twist_error)
                self._memory.rule_out_lag(view, lidar, lag)
        if self._overridden:
            self._memory.forget(footprint.body, self._motion.pose)  # The car has driven through it.

    def override(self, manual: bool) -> Inhibit | None:
        """The reason why this source may only creep, if it has overridden the obstacle stop."""
        return Cause.OVERRIDDEN() if manual and self._now < self.override_until else None

    def check(self, last: Motion, step: Motion, asked: Motion, manual: bool) -> SpeedCap | None:
        """Check the limiter's `step` from `last` towards `asked`. None means that it is safe."""
        # An override takes effect only when the car has slowed to the creep speed.
        slow = abs(step.speed) <= self._car.creep_speed
        self._overridden = slow and self.override(manual) is not None
        if self._overridden or not self._guarding:
            self._result = None
        elif step.speed:
            self._result = check(self._scene(), last, step, asked)
            return self._result.cap
        elif not asked.speed and abs(self._motion.speed) < _AT_REST:
            self._result = None
        return None

    def _scene(self) -> Scene:
        car, motion, guarding = self._car, self._motion, self._guarding
        uncertainty = self._stamp_uncertainty
        speed = motion.speed * car.geometry.advance(motion.steering)
        points = self._memory.possible_points(speed, motion.lag + uncertainty)
        return Scene(
            car,
            self._footprint,
            motion,
            seen_from(motion.pose, points),
            [each.coverage for each in guarding],
            uncertainty,
            self._tyres,
            min(each.seen_at(car, self._now) for each in guarding),
        )

    @property
    def _stamp_uncertainty(self) -> float:
        return max(each.stamp_uncertainty for each in self._guarding)

    @property
    def _guarding(self) -> list[LidarMonitor]:
        stop = self._car.obstacles.stop
        return [each for each in self.lidars.values() if each.guards] if stop else []
