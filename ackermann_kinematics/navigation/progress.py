"""This check detects a car that gets no nearer to its goal, so that every trip ends."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.settings import Navigation

_LONGEST_TICK = 0.25  # s; the time between two updates counts only up to this
_EXTRA_WAIT = 1.0  # s
_MIN_PROGRESS = 0.1  # turning radii
_MAX_REFITS = 3
_REFIT_PATIENCE = 10.0  # s


class ProgressChecker:
    """Watches one trip. `problem` says why the car is stuck, and is empty otherwise."""

    def __init__(self, car: Car, settings: Navigation) -> None:
        self.problem = ""
        self.held_for = 0.0
        """How long the supervisor has refused a command to move, in s."""
        self._timeout, self._min_progress = (
            settings.block_timeout,
            _MIN_PROGRESS * car.turning_radius,
        )
        steering = 2 * car.path_lock / car.steering.max_rate + 5 * car.steering.lag
        self._longest_stop = settings.speed / car.braking(0.0, 0.0) + steering + _EXTRA_WAIT
        self._stopped_for, self._updated_at = 0.0, math.inf
        self._least_remaining, self._progressed_at, self._refits = math.inf, 0.0, 0

    def on_command(self, now: float, command: Command, sent: Motion) -> None:
        """Compare the command with the motion that the supervisor has sent to the wheels."""
        elapsed, self._updated_at = min(max(0.0, now - self._updated_at), _LONGEST_TICK), now
        obeyed = sent.speed * command.speed > 0
        self.held_for = self.held_for + elapsed if command.speed and not obeyed else 0.0
        # The follower commands no speed until the steering is ready, and that may be held too.
        self._stopped_for = 0.0 if obeyed else self._stopped_for + elapsed
        if self.held_for > self._timeout or self._stopped_for > self._timeout + self._longest_stop:
            self.problem = (
                f"the supervisor has held the car for {self._stopped_for:.0f} s; see `diagnostics`"
            )

    def on_refit(self, now: float, remaining: float) -> None:
        """Record that the car has left its path, with `remaining` m of it still to drive."""
        self._refits += 1
        if remaining < self._least_remaining - self._min_progress:
            self._least_remaining, self._progressed_at, self._refits = remaining, now, 0
        elif self._refits >= _MAX_REFITS and now - self._progressed_at > _REFIT_PATIENCE:
            self.problem = (
                "the car keeps leaving its path and gets no nearer to the goal;"
                " its wheels slip, or the localiser jumps"
            )

    def on_new_goal(self) -> None:
        self._least_remaining = math.inf
