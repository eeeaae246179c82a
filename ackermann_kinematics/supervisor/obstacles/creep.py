"""The gesture by which a person overrules the stop: let go, nudge, let go, and ask gently."""

import math

from ackermann_kinematics.car import Car

ASKING_TIME = 3.0  # s
_PAUSES = 2  # A driver who edges up to a wall makes one by chance.
_CLEAR_TIME = 1.0  # s without an obstacle, after which the stop guards the car again
_GENTLE_SHARE = 0.5  # of the top speed, so that full speed is never gentle


class Creep:
    """Call `update` once a tick."""

    def __init__(self) -> None:
        self._held_towards = 0.0
        self._pauses, self._was_asking = 0, False
        self._asking_since = self._blocked_at = math.inf

    def update(self, car: Car, now: float, asked: float, manual: bool, blocked: bool) -> bool:
        """Whether the car may creep on. `blocked` is whether the stop would have it stand."""
        self._pauses += self._was_asking and not asked
        self._was_asking = bool(asked)
        if not asked:
            self._asking_since = math.inf
            return False
        if blocked:
            self._blocked_at = now
        most = min(car.obstacles.creep_speed, _GENTLE_SHARE * car.limits.top_speed(asked))
        gentle = manual and 0 < asked * self._held_towards <= most
        if gentle and self._pauses and now - self._blocked_at < _CLEAR_TIME:
            self._asking_since = min(self._asking_since, now)
            return self._pauses >= _PAUSES and now - self._asking_since >= ASKING_TIME
        self._held_towards = math.copysign(1, asked) if blocked else 0.0
        self._pauses, self._asking_since = 0, math.inf
        return False
