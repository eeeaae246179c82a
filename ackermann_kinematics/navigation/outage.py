"""An outage is a long gap in an input. After one, a car must not continue by itself."""

import math

LONGEST_GAP = 3.0  # s


class OutageTimer:
    """Detects an outage. The input has `first_wait` s to appear for the first time."""

    def __init__(self, first_wait: float = LONGEST_GAP) -> None:
        self.expired = False
        """Whether there is an outage. It is still true at the update that ends the outage."""
        self._first_wait, self._deadline = first_wait, math.nan

    def update(self, now: float, present: bool) -> None:
        if math.isnan(self._deadline):
            self._deadline = now + self._first_wait
        self.expired = now > self._deadline
        if present:
            self._deadline = now + LONGEST_GAP
