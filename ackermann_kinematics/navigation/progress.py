"""Notices a car that does not get nearer to its goal, so that every trip ends."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.settings import Navigation

_LONGEST_TICK = 0.25  # s; the time between two updates counts only up to this
_SPARE = 1.0  # s
_LEAST_GAIN = 0.1  # turning radii
_MOST_REFITS = 3
_REFIT_PATIENCE = 10.0  # s


class ProgressChecker:
    """`problem` says why the car is stuck, and is empty while it is not."""

    def __init__(self, car: Car, settings: Navigation) -> None:
        self.problem = ""
        self.held_for = 0.0
        """How long the car has been asked to move, and has not, in s."""
        self._timeout, self._least_gain = settings.block_timeout, _LEAST_GAIN * car.turning_radius
        steering = 2 * car.path_lock / car.steering.max_rate + 5 * car.steering.lag
        self._longest_stop = settings.speed / car.braking(0.0, 0.0) + steering + _SPARE
        self._stopped_for, self._updated_at = 0.0, math.inf
        self._least_remaining, self._gained_at, self._refits = math.inf, 0.0, 0

    def on_command(self, now: float, command: Command, sent: Motion) -> None:
        """Compare what is asked for with what the supervisor sends."""
        elapsed, self._updated_at = min(max(0.0, now - self._updated_at), _LONGEST_TICK), now
        obeyed = sent.speed * command.speed > 0
        self.held_for = self.held_for + elapsed if command.speed and not obeyed else 0.0
        # The follower asks for no speed until the wheels have turned, and they may be held too.
        self._stopped_for = 0.0 if obeyed else self._stopped_for + elapsed
        if self.held_for > self._timeout or self._stopped_for > self._timeout + self._longest_stop:
            self.problem = (
                f"the supervisor has held the car for {self._stopped_for:.0f} s; see `diagnostics`"
            )

    def on_refit(self, now: float, remaining: float) -> None:
        """The car was found off its path, with this much of it left to drive."""
        self._refits += 1
        if remaining < self._least_remaining - self._least_gain:
            self._least_remaining, self._gained_at, self._refits = remaining, now, 0
        elif self._refits >= _MOST_REFITS and now - self._gained_at > _REFIT_PATIENCE:
            self.problem = (
                "the car keeps leaving its path and gets no nearer to the goal;"
                " its wheels slip, or the localiser jumps"
            )

    def on_new_goal(self) -> None:
        self._least_remaining = math.inf
