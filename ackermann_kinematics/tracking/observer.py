"""Estimates the car's pose, steering and curvature bias from noisy poses and its commands."""

import math
from collections import deque

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.pose import Pose, wrapped

_LEARNING_DISTANCE = 2.0  # wheelbases
_LEARNING_TIME = 1.0  # s
_LONGEST_STEP = 0.25  # s; over a longer gap, an innovation says nothing of the steering
_LONGEST_INTERVAL = 3  # ticks; a longer gap is no measure of the usual one
_AVERAGED = 20  # intervals
_LARGEST_BIAS = 0.3  # of full lock's curvature


class Observer:
    """A complementary filter: predicts by the bicycle model, and corrects by each new pose."""

    def __init__(self, car: Car, smoothing: float, now: float, pose: Pose, sent: Motion) -> None:
        self.pose = pose
        self.speed = sent.speed
        self.steering = sent.steering
        """Where the servo should be by now."""
        self.curvature_bias = 0.0
        """The curvature that the car adds to its steering's, as an offset or tyre scrub does."""
        self.travel = 0.0
        """How far the wheels have driven since the update before; negative in reverse."""
        self._car, self._smoothing, self._time = car, smoothing, now
        self._servo = car.steering_response(sent.steering)
        self._updates, self._interval = 1, car.tick
        self._steps: deque[tuple[float, float, float]] = deque(maxlen=car.commands.rate)

    @property
    def latency(self) -> float:
        """How much later commands act if ticks are missed, as on a busy computer, in s.

        The supervisor smooths each over the gap before it, and holds it for half that on average.
        """
        gap = max(0.0, self._interval - self._car.tick)
        return min(gap, self._car.commands.smoothing) + gap / 2

    def forget_pose(self) -> None:
        """Take the next pose as it is, and learn nothing from its innovation."""
        self._updates = 0

    def update(self, now: float, measured: Pose, sent: Motion, age: float) -> None:
        """Take a pose that is `age` old, and the motion that was sent since the last update."""
        car, elapsed = self._car, max(0.0, now - self._time)
        self._time, self._updates = now, self._updates + 1
        self._interval += (min(elapsed, _LONGEST_INTERVAL * car.tick) - self._interval) / _AVERAGED
        self._servo.command(sent.steering)
        before, self.steering = self.steering, self._servo.advance(elapsed)
        curvature = car.geometry.curvature((before + self.steering) / 2) + self.curvature_bias
        # On its way up to its least speed, the motor still stands.
        stalled = not self.travel and abs(sent.speed) < car.drivetrain.min_speed
        self.speed, self.travel = sent.speed, 0.0 if stalled else sent.speed * elapsed
        expected = self.pose.advanced(self.travel, 0.0, self.travel * curvature)
        self._steps.appendleft((elapsed, sent.speed, curvature))
        if age:
            measured = self._brought_up_to_date(measured, age)

        # The first poses are averaged, and after a gap only the new one counts.
        gain = min(1.0, elapsed / self._smoothing) if self._smoothing else 1.0
        gain = max(gain, 1 / self._updates)
        ahead, left, turned = measured.seen_from(expected)
        x, y, _ = expected.advanced(gain * ahead, gain * left, 0.0)
        self.pose = Pose(x, y, expected.yaw + wrapped(turned))

        if sent.speed and self._updates > 1 and elapsed < _LONGEST_STEP:
            # A motor that lags makes the car turn less too, which is no fault of the steering.
            innovation = wrapped(turned) - gain * ahead * curvature
            span = _LEARNING_DISTANCE * car.geometry.wheelbase + _LEARNING_TIME * abs(sent.speed)
            bias = self.curvature_bias + innovation / math.copysign(span, sent.speed)
            self.curvature_bias = clamp(bias, _LARGEST_BIAS / car.turning_radius)

    def _brought_up_to_date(self, pose: Pose, age: float) -> Pose:
        """An old pose, moved by the commands since. The oldest on record fills any rest."""
        travel = turn = 0.0
        for number, (duration, speed, curvature) in enumerate(self._steps, 1):
            share = age if number == len(self._steps) else min(age, duration)
            travel, turn, age = (
                travel + speed * share,
                turn + speed * share * curvature,
                age - share,
            )
            if age <= 0:
                break
        return pose.advanced(travel, 0.0, turn)
