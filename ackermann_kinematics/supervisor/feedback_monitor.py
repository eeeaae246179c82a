"""Compares what was sent with what is measured, and names a mismatch that lasts.

A reading is compared with the whole range that was sent over the last `feedback.delay`, so a car
may respond late. A mismatch that is shrinking does not count, so it may also respond slowly.
"""

import math
from collections import defaultdict, deque
from collections.abc import Sequence

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.feedback import Feedback, WheelSensor
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit

_PERIOD = 0.05  # s between comparisons
_LASTING = 0.35  # s
_BLOCKED = 0.2  # of the speed that was sent
_SURE_TURN = 2.0  # rad; more than one count of a wheel with four magnets
_STARTING_SPEED = 0.5  # m/s; a sensorless motor may not start under this speed
_RISING = 1.05  # the factor by which the speed sent is still growing
_RUNAWAY_FACTOR, _RUNAWAY_SPEED = 1.5, 0.15  # times what was sent, plus m/s
_STEERING_FRACTION, _STEERING_ANGLE = 0.35, 0.07  # of what was sent, plus rad
_SPEED_PROGRESS = 0.05  # m/s by which a mismatch must shrink while it lasts
_STEERING_PROGRESS = 0.02  # rad, likewise


class _Mismatch:
    """Times one mismatch. The time starts again whenever the reading has made progress."""

    def __init__(self) -> None:
        self.travel = 0.0
        """How far the joint should have gone meanwhile."""
        self._since, self._reading, self._timed_at = math.inf, 0.0, 0.0

    def end(self) -> None:
        self._since = math.inf

    def duration(
        self, now: float, reading: float, progress: float, commanded: float = 0.0
    ) -> float:
        """`reading` is signed so that more is better. `commanded` is a speed."""
        self.travel += commanded * (now - self._timed_at)
        self._timed_at = now
        if self._since > now or reading > self._reading + progress:
            self._since, self._reading, self.travel = now, reading, 0.0
        return now - self._since


class FeedbackMonitor:
    """A fault stays until the joint is seen to follow again, and a runaway until `reset`."""

    def __init__(self, feedback: Feedback) -> None:
        self.faults: dict[tuple[str, str], Inhibit] = {}
        """What is wrong, by the kind of check and the joint."""
        self._feedback = feedback
        self._sent: deque[tuple[float, Motion]] = deque()
        self._mismatches: dict[tuple[str, str], _Mismatch] = defaultdict(_Mismatch)
        self._stuck_at: dict[str, float] = {}
        self._compared_at = -math.inf

    def reset(self) -> None:
        self.faults.clear()
        self.restart_timing()

    def restart_timing(self) -> None:
        self._mismatches.clear()

    def update(self, now: float, car: Car, sent: Motion, wheels_at: float | None = None) -> None:
        """Take the motion that has been sent up to now, and where a lagging servo should be."""
        self._sent.append((now, sent))
        if now - self._compared_at < _PERIOD:
            return
        self._compared_at = now
        while self._sent[0][0] < now - car.feedback.delay:
            self._sent.popleft()
        speeds, steerings = zip(*(motion for _, motion in self._sent), strict=True)
        steerings += () if wheels_at is None else (wheels_at,)
        for name, wheel in self._feedback.wheels.items():
            if wheel.has_speed:
                # Each wheel has its own speed in a turn; the inner one's may be next to nothing.
                ends = min(steerings), max(steerings)
                ratios = [
                    car.driven.rim_ratio(end, name) * car.geometry.advance(end) for end in ends
                ]
                self._check_blocked(now, car, name, wheel, speeds, _nearest_zero(ratios))
                fastest = max(map(abs, speeds)) * max(map(abs, ratios))
                self._check_runaway(now, car, name, wheel, fastest)
        if angles := self._feedback.wheel_angles:
            commands = [car.actuator_angle(motion) for _, motion in self._sent]
            commanded = [min(commands), max(commands)]
            expected = [car.calibration.true_angle(each) for each in commanded]
            if car.odometry.steering_source == "unknown":
                expected += commanded  # An echo shows the command, without the calibration.
            bounds = (car.geometry.wheel_angles(end(expected)) for end in (min, max))
            wheels = car.geometry.steered_wheels
            for steered, angle, *bound in zip(wheels, angles, *bounds, strict=True):
                nearest = min(max(angle, min(bound)), max(bound))
                self._check_steering(now, car, steered.name.replace("_", " "), angle, nearest)

    def _check_blocked(
        self,
        now: float,
        car: Car,
        name: str,
        wheel: WheelSensor,
        speeds: tuple[float, ...],
        ratio: float,
    ) -> None:
        key, radius = ("blocked", name), car.geometry.wheel_radius
        least = _nearest_zero(speeds)
        commanded = abs(least * ratio)
        measured = math.copysign(radius, least * ratio) * wheel.mean_speed
        if not commanded or abs(least) < car.drivetrain.min_speed:
            self._mismatches[key].end()
        elif measured > _BLOCKED * commanded:
            self._clear(key)
        else:
            lasted = self._mismatches[key].duration(now, measured, _SPEED_PROGRESS, commanded)
            sure = self._mismatches[key].travel > _SURE_TURN * radius
            starting = abs(least) < min(_STARTING_SPEED, abs(speeds[-1]) / _RISING)
            if lasted >= _LASTING and sure and not starting:
                self.faults.setdefault(
                    key, _blocked_cause(wheel, measured, commanded, radius)(name)
                )

    def _check_runaway(
        self, now: float, car: Car, name: str, wheel: WheelSensor, commanded: float
    ) -> None:
        key = ("runaway", name)
        measured = abs(wheel.mean_speed) * car.geometry.wheel_radius * car.calibration.speed_scale
        if measured <= _RUNAWAY_FACTOR * commanded + _RUNAWAY_SPEED:
            self._mismatches[key].end()  # That it is at rest now does not show that it will obey.
        elif self._mismatches[key].duration(now, -measured, _SPEED_PROGRESS) >= _LASTING:
            self.faults.setdefault(key, Cause.RUNAWAY(name, f"{measured:.1f}"))

    def _check_steering(
        self, now: float, car: Car, side: str, angle: float, commanded: float
    ) -> None:
        key, error = ("steering", side), angle - commanded
        if not abs(error) > _STEERING_FRACTION * abs(commanded) + _STEERING_ANGLE:
            # A command to stay where it is stuck does not show that it follows.
            if abs(angle - self._stuck_at.get(side, math.inf)) > _STEERING_ANGLE:
                self._clear(key)
            self._mismatches[key].end()
            return
        towards_command = -angle if error > 0 else angle
        lasted = self._mismatches[key].duration(now, towards_command, _STEERING_PROGRESS)
        if lasted >= _LASTING + car.calibration.steering_delay:
            self._stuck_at[side] = angle
            self.faults.setdefault(
                key, Cause.STEERING_STUCK(side, f"{angle:.2f}", f"{commanded:.2f}")
            )

    def _clear(self, key: tuple[str, str]) -> None:
        self._mismatches[key].end()
        self.faults.pop(key, None)


def _nearest_zero(values: Sequence[float]) -> float:
    """The value nearest to zero in the range that these span."""
    return max(min(values), 0.0) or min(max(values), 0.0)


def _blocked_cause(wheel: WheelSensor, measured: float, commanded: float, radius: float) -> Cause:
    if measured < -_BLOCKED * commanded:
        return Cause.WHEEL_REVERSED
    if abs(wheel.speed) * radius > _BLOCKED * commanded:
        return Cause.WHEEL_FROZEN
    return Cause.WHEEL_BLOCKED
