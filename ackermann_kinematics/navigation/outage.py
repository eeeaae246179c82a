"""Tells a short gap in an input from an outage, after which a car must not go on by itself."""

import math

LONGEST_GAP = 3.0  # s


class OutageTimer:
    """`first_wait` is the time for the input to appear at all."""

    def __init__(self, first_wait: float = LONGEST_GAP) -> None:
        self.expired = False
        """Also true on the update at which the input returns too late."""
        self._first_wait, self._deadline = first_wait, math.nan

    def update(self, now: float, present: bool) -> None:
        if math.isnan(self._deadline):
            self._deadline = now + self._first_wait
        self.expired = now > self._deadline
        if present:
            self._deadline = now + LONGEST_GAP
