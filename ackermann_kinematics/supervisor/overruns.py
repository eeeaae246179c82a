"""The supervisor's own time, which never runs backwards, and the stalls in it."""

import math

from ackermann_kinematics.supervisor.settings import Commands

_TRANSPORT = 0.015  # s that a message may take to reach the controller
_LATE = 2.0  # ticks
_DRAIN = 0.2  # s after a stall, in which what is read may have waited all through it


class OverrunDetector:
    """A stall is a gap between ticks in which the actuators may have timed out."""

    def __init__(self, commands: Commands) -> None:
        self.now = 0.0
        self._longest_gap = commands.actuator_timeout - _TRANSPORT
        self._late = _LATE / commands.rate
        self._clock: float | None = None
        self._awake_at = math.inf
        self._stall_ended = self._gap_began = self._queued_since = self._queued_until = -math.inf

    def follow(self, clock: float) -> float:
        """Advance to the caller's clock, and return by how much that has moved."""
        elapsed = 0.0 if self._clock is None else clock - self._clock
        self._clock = clock
        if self._awake_at > self.now:  # This is the first call.
            self._awake_at = self.now
        if elapsed > 0:
            self.now += elapsed
        return elapsed

    def on_awake(self) -> None:
        self._awake_at = self.now

    def new_stall(self) -> float:
        """The length of a stall that has just ended, once; otherwise zero."""
        gap = self.now - self._awake_at
        if gap <= self._late:
            return 0.0
        if self._awake_at > self._gap_began and self._awake_at >= self._stall_ended + _DRAIN:
            # A gap that comes before the queues of the last have drained adds to it.
            draining = self._awake_at < self._queued_until
            self._queued_since = self._gap_began if draining else self._awake_at
        self._gap_began = self._awake_at
        self._queued_until = self.now + self._late
        if gap <= self._longest_gap:
            return 0.0
        self._awake_at = self._stall_ended = self.now
        return gap

    @property
    def just_stalled(self) -> bool:
        return self.now < self._stall_ended + _DRAIN

    @property
    def earliest_arrival(self) -> float:
        """Since when a message that is read now may have been waiting."""
        queued = self.just_stalled or self.now < self._queued_until
        return self._queued_since if queued else self.now
