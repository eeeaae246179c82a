"""Checks that the car does what was commanded, and finds its speed when it does not."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.supervisor.feedback import Feedback
from ackermann_kinematics.supervisor.feedback_monitor import FeedbackMonitor
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit
from ackermann_kinematics.supervisor.overruns import OverrunDetector

_READINGS_DRAIN = 0.03  # s after a stall, in which a reading may be an old one from a queue
_CONTROLLER_LATE = 2.5  # ticks
_ROUNDING = 1e-9  # s
_RESTING_SPEED = 0.15  # m/s


class DriveMonitor:
    """Call `update` once a tick. The attributes hold its findings."""

    def __init__(self, car: Car, time: OverrunDetector, controller: bool) -> None:
        self.feedback = Feedback(car)
        self.monitor = FeedbackMonitor(self.feedback)
        self.faults: list[Inhibit] = []
        """How the car fails to obey, or to report."""
        self.not_ready: Inhibit | None = None
        """Why the actuators cannot take any command."""
        self._time, self._controller = time, controller
        self._controller_ran_at = self._controller_ran_before = -math.inf
        self._unread: list[Inhibit] = []
        self._stalled = self._coasting = self._controller_missed_tick = False

    @property
    def awaits_speed(self) -> bool:
        """Whether a motor board's speed after a stall is about to be measured."""
        unknown = bool(self.feedback.wheels) and not self.feedback.has_speed
        return self._stalled and unknown and not self._controller and self._time.just_stalled

    def trusted_speed(self, car: Car, steering: float) -> float | None:
        """The measured speed, unless the readings are wrong or not wanted."""
        return self.feedback.speed(steering) if car.feedback.monitor and not self.faults else None

    def followable(self, speed: float, sent: float) -> float:
        """The asked speed, but no more than was sent while the controller may not be listening."""
        return clamp(speed, abs(sent)) if self._controller_missed_tick else speed

    def reset_faults(self) -> None:
        self.monitor.reset()
        self.faults = self._unread

    def on_controller_state(self) -> None:
        if self._controller_ran_at == -math.inf:
            self._controller_ran_before = self._time.now - _ROUNDING
        self._controller_ran_at = self._time.now

    def on_stall(self, duration: float) -> None:
        self._stalled = True
        self._controller_ran_at += duration
        self._controller_ran_before += duration
        self.feedback.restart(self._time.now + _READINGS_DRAIN)
        self.monitor.restart_timing()

    def update(self, car: Car, sent: Motion, wheels_at: float | None = None) -> Motion:
        """Take the motion that was last sent, and return the one that the limits start from."""
        now, watching = self._time.now, car.feedback.monitor
        silent = self.feedback.silent(now - car.feedback.timeout) if watching else []
        self._unread = [Cause.JOINTS_SILENT(", ".join(silent))] if silent else []
        if watching and (misnamed := self.feedback.misnamed()):
            self._unread.append(misnamed)
        measured = self.feedback.speed(sent.steering) if watching and not silent else None
        # By what the last tick knew, so that a silence counts even if it has only just ended.
        ran_at = self._controller_ran_before
        controller_silence = now - ran_at if self._controller else 0.0
        self._controller_missed_tick = self._controller and ran_at == self._controller_ran_at
        self._controller_ran_before = self._controller_ran_at
        inactive = controller_silence > car.commands.actuator_timeout

        speed = sent.speed
        if self._stalled and self._controller:
            # Its timeout has stopped the wheels. That stop is finished before any other move.
            speed, self._coasting = 0.0, bool(speed) or self._coasting
        elif measured is None:
            speed = 0.0 if self._stalled or inactive else speed
        elif self._stalled or controller_silence > _CONTROLLER_LATE * car.tick:
            speed = clamp(measured, abs(speed)) if measured * speed > 0 else 0.0
        self._stalled = False

        if not watching:
            self.monitor.reset()
        elif silent or inactive:
            self.monitor.restart_timing()
        else:
            self.monitor.update(now, car, sent, wheels_at)
        self.faults = [*self._unread, *self.monitor.faults.values()]

        if self._coasting:
            at_rest = measured is not None and abs(measured) < _RESTING_SPEED
            can_tell = watching and bool(self.feedback.wheels) and not self.faults
            self._coasting = can_tell and not at_rest
        self.not_ready = Cause.FINISHING_A_STOP() if self._coasting else None
        if inactive:
            self.not_ready = Cause.CONTROLLER_INACTIVE()
        return Motion(speed, sent.steering)
