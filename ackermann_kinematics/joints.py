"""The car's joints by name, and their histories as real drivers report them."""

import math
from collections import deque

STEERING_JOINTS = ("front_left_steering_joint", "front_right_steering_joint")
TRIM_JOINTS = ("front_left_trim_joint", "front_right_trim_joint")
REAR_WHEEL_JOINTS = ("rear_left_wheel_joint", "rear_right_wheel_joint")
MOTOR_JOINT = "motor_joint"
"""Stands in for both rear wheels on a car with one motor. It turns `gear_ratio` times as fast."""

LONGEST_GAP = 1.0  # s; a speed says nothing of a longer silence
_HISTORY = 256  # samples; enough to wait for the slowest of the other joints
_JITTER = 0.1  # s that a stamp may be off
_COARSEST_COUNT = 1.6  # rad, on a wheel with four magnets
_WITHIN_ONE_TURN = math.tau + 1e-3


class Track:
    """The recent values of one quantity, in the order of their stamps."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=_HISTORY)
        self.latest, self._value = -math.inf, 0.0

    def add(self, stamp: float, value: float) -> None:
        """Late, doubled and non-finite samples are dropped."""
        if stamp > self.latest and math.isfinite(value):
            self._samples.append((stamp, value))
            self.latest, self._value = stamp, value

    def at(self, stamp: float) -> float:
        """Interpolated between samples, held beyond them, and zero if there are none."""
        if stamp >= self.latest:
            return self._value
        later = self._samples[-1]
        for earlier in reversed(self._samples):
            if earlier[0] <= stamp:
                share = (stamp - earlier[0]) / (later[0] - earlier[0])
                return earlier[1] + share * (later[1] - earlier[1])
            later = earlier
        return later[1]


class Encoder(Track):
    """How far a wheel has turned in all, from positions, velocities or both."""

    def __init__(self, fastest: float) -> None:
        super().__init__()
        self.speed = 0.0
        self._fastest = fastest
        self._position = math.nan

    def read(self, stamp: float, position: float, velocity: float) -> None:
        """Take a reading. What the driver does not report is NaN."""
        has_velocity = abs(velocity) <= self._fastest
        if stamp <= self.latest or not (has_velocity or math.isfinite(position)):
            return
        turn = 0.0
        if self._samples:
            duration = stamp - self.latest
            mean_speed = (self.speed + velocity) / 2 if has_velocity else self.speed
            turn = self._turn(position, mean_speed * min(duration, LONGEST_GAP), duration)
            self.speed = turn / duration
        if has_velocity:
            self.speed = velocity
        self._position = position
        self.add(stamp, self._value + turn)

    def _turn(self, position: float, expected: float, duration: float) -> float:
        turn = position - self._position
        if abs(position) <= _WITHIN_ONE_TURN and abs(self._position) <= _WITHIN_ONE_TURN:
            # It may wrap each turn. One that has not moved at all has not gone round, though.
            return turn and expected + math.remainder(turn - expected, math.tau)
        # No wheel is that fast: a counter overflowed or was reset, or there is no position.
        possible = self._fastest * duration + abs(self.speed) * _JITTER + _COARSEST_COUNT
        return turn if abs(turn) <= possible else expected
