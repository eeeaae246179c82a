"""The gesture by which a person overrules the stop: let go, then ask gently, and keep asking."""

import math

from ackermann_kinematics.car import Car

ASKING_TIME = 3.0  # s
_CLEAR_TIME = 1.0  # s without an obstacle, after which the stop guards the car again
_GENTLE_SHARE = 0.5  # of the top speed, so that full speed is never gentle


class Creep:
    """Call `update` once a tick."""

    def __init__(self) -> None:
        self._held_towards = 0.0
        self._let_go = False
        self._asking_since = self._blocked_at = math.inf

    def update(self, car: Car, now: float, asked: float, manual: bool, blocked: bool) -> bool:
        """Whether the car may creep on. `blocked` is whether the stop would have it stand."""
        if not asked:
            self._let_go, self._asking_since = True, math.inf
            return False
        if blocked:
            self._blocked_at = now
        most = min(car.obstacles.creep_speed, _GENTLE_SHARE * car.limits.top_speed(asked))
        gentle = manual and 0 < asked * self._held_towards <= most
        if gentle and self._let_go and now - self._blocked_at < _CLEAR_TIME:
            self._asking_since = min(self._asking_since, now)
            return now - self._asking_since >= ASKING_TIME
        self._held_towards = math.copysign(1, asked) if blocked else 0.0
        self._let_go, self._asking_since = False, math.inf
        return False
