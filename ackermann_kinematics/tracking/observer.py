"""Estimates the car's pose and motion from its commands, and from poses that are noisy and late."""

import copy
import math
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.pose import Pose, Twist, wrapped
from ackermann_kinematics.tracking.motion_filter import MotionFilter
from ackermann_kinematics.tracking.situation import Forecast

_LONGEST_STEP = 0.25  # s; after a longer gap, a pose tells nothing about the steering
_LONGEST_INTERVAL = 3  # ticks; a longer gap counts as this in the mean interval
_AVERAGED = 20  # intervals
_SPEED_DISTANCE, _SPEED_TIME = 2.0, 0.1  # wheelbases and s, over which the motor's error is learnt
_LARGEST_SPEED_ERROR = 0.5
_ACCELERATION_TIME = 0.1  # s
_ROUNDING = 1e-6  # s


class _Step(NamedTuple):
    """One interval, with the speed that was sent and the mean steering angle."""

    duration: float
    speed: float
    angle: float


class Observer:
    """Filters each pose at the time of its measurement, and predicts from there to the present."""

    def __init__(
        self, car: Car, smoothing: float, now: float, pose: Pose, sent: Motion, age: float = 0.0
    ) -> None:
        self.speed = sent.speed
        """The speed that was last sent, in m/s."""
        self.angle = car.wheel_angle(sent)
        """The steering angle that the servo should have reached, in rad."""
        self.travel = 0.0
        """The distance driven since the previous update, in m. It is negative in reverse."""
        self.motion = MotionFilter(car, sent)
        self._car, self._smoothing, self._time = car, smoothing, now
        self._servo = car.steering_response(self.angle)
        self._poses_seen, self._interval = 1, car.tick
        self._speed_error = self._acceleration = 0.0
        self._filtered = self._measured = pose
        self._since_pose = deque([_Step(age, sent.speed, self.angle)])
        self.pose, self._twist = self._driven(pose, self.motion.twist, self._since_pose)

    @property
    def latency(self) -> float:
        """How much later commands act if ticks are missed, as on a busy computer, in s.

        The supervisor smooths each command over the gap before it. On average, it then holds the
        command for half a gap.
        """
        gap = max(0.0, self._interval - self._car.tick)
        return min(gap, self._car.commands.smoothing) + gap / 2

    def forget_pose(self) -> None:
        """Accept the next pose unfiltered, and learn nothing from the jump to it."""
        self._poses_seen = 0

    def update(self, now: float, measured: Pose, sent: Motion, age: float) -> None:
        """Take a pose that is `age` s old, and the motion sent since the last update."""
        car, elapsed, self._time = self._car, max(0.0, now - self._time), now
        self._interval += (min(elapsed, _LONGEST_INTERVAL * car.tick) - self._interval) / _AVERAGED
        self._servo.command(car.wheel_angle(sent))
        before, self.angle = self.angle, self._servo.advance(elapsed)
        gained = sent.speed - self.speed - self._acceleration * elapsed
        self._acceleration += gained / max(_ACCELERATION_TIME, elapsed)
        # The motor does not turn until the command has reached its minimum speed.
        speed = sent.speed if self.travel or abs(sent.speed) >= car.drivetrain.min_speed else 0.0
        self.speed, self.travel = sent.speed, speed * elapsed
        self._since_pose.append(_Step(elapsed, speed, (before + self.angle) / 2))

        newer_by = sum(step.duration for step in self._since_pose) - age
        if newer_by > _ROUNDING or not self._poses_seen:
            self._correct(measured, self._predict(newer_by), newer_by)
        self.pose, self._twist = self._driven(self._filtered, self.motion.twist, self._since_pose)

    def curvature(self, direction: float) -> float:
        """The curvature that the car drives now, as seen in this direction of travel."""
        return self._seen_along(direction, self._twist, self.angle)[1]

    def forecast(self, direction: float) -> Forecast:
        """The car after the steering's dead time, as seen in this direction of travel."""
        delay, angle, steps = self._car.calibration.steering_delay, self.angle, []
        if count := math.ceil(delay / self._car.tick):
            servo = copy.copy(self._servo)
            for _ in range(count):
                before, angle = angle, servo.advance(delay / count)
                steps.append(_Step(delay / count, self.speed, (before + angle) / 2))
        (x, y, yaw), twist = self._driven(self.pose, self._twist, steps)
        leading = Pose(x, y, yaw + self.motion.state.crab + (0.0 if direction > 0 else math.pi))
        speed, curvature, sideslip = self._seen_along(direction, twist, angle)
        acceleration = direction * self._acceleration
        return Forecast(self.motion.model, leading, speed, acceleration, curvature, sideslip)

    def _predict(self, duration: float) -> Pose:
        """Advance the filter by this duration, and return the move that it expects."""
        move = Pose()
        while duration > _ROUNDING and self._since_pose:
            step = self._since_pose.popleft()
            if step.duration > duration + _ROUNDING:
                self._since_pose.appendleft(step._replace(duration=step.duration - duration))
                step = step._replace(duration=duration)
            self.motion.predict(step.speed * (1 + self._speed_error), step.angle, step.duration)
            move, duration = self._moved(move, self.motion.twist, step), duration - step.duration
        return move

    def _correct(self, measured: Pose, move: Pose, duration: float) -> None:
        """Smooth the position, and correct the filter with the step from the previous pose."""
        step = measured.seen_from(self._measured._replace(yaw=self._filtered.yaw))
        turned = wrapped(measured.yaw - self._measured.yaw - move.yaw)
        self._measured, self._poses_seen = measured, self._poses_seen + 1
        speed = self.motion.twist.forward
        if speed and self._poses_seen > 1 and duration < _LONGEST_STEP:
            # A motor that lags makes the car turn less too, which is not a steering error.
            span = _SPEED_DISTANCE * self._car.geometry.wheelbase + _SPEED_TIME * abs(speed)
            error = self._speed_error + (step.x - move.x) / math.copysign(span, speed)
            self._speed_error = clamp(error, _LARGEST_SPEED_ERROR)
            self.motion.correct(step.y - move.y, turned, duration)
        else:
            self.motion.forget_pose()

        # The first poses are averaged, and after a gap only the new one counts.
        gain = min(1.0, duration / self._smoothing) if self._smoothing else 1.0
        gain = max(gain, 1 / self._poses_seen)
        x, y, _ = self._filtered.advanced(move.x, move.y, 0.0)
        yaw = self._filtered.yaw + wrapped(step.yaw - self.motion.heading_noise)
        self._filtered = Pose(x + gain * (measured.x - x), y + gain * (measured.y - y), yaw)

    def _driven(self, pose: Pose, twist: Twist, steps: Iterable[_Step]) -> tuple[Pose, Twist]:
        for step in steps:
            speed = step.speed * (1 + self._speed_error)
            twist = self.motion.next_twist(twist, speed, step.angle, step.duration)
            pose = self._moved(pose, twist, step)
        return pose, twist

    def _moved(self, pose: Pose, twist: Twist, step: _Step) -> Pose:
        left = twist.left + self.motion.state.crab * twist.forward
        return pose.moved(Twist(twist.forward, left, twist.turn), step.duration)

    def _seen_along(self, direction: float, twist: Twist, angle: float) -> tuple[float, ...]:
        """The speed, the curvature and the sideslip. At rest, the steering gives the curvature."""
        if (speed := direction * twist.forward) > 0:
            return speed, twist.turn / speed, twist.left / twist.forward
        curvature = self._car.geometry.curvature(angle) + self.motion.state.curvature_bias
        return 0.0, direction * curvature, 0.0
