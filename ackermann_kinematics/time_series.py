"""A short history of one quantity, with linear interpolation."""

import math
from collections import deque

_HISTORY = 256  # samples; enough to wait for the slowest of the other joints


class TimeSeries:
    """The recent values of one quantity, in the order of their stamps."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, float]] = deque(maxlen=_HISTORY)
        self.latest, self._value = -math.inf, 0.0

    def add(self, stamp: float, value: float) -> None:
        """Append a sample, unless it is late, repeated or not finite."""
        if stamp > self.latest and math.isfinite(value):
            self._samples.append((stamp, value))
            self.latest, self._value = stamp, value

    def at(self, stamp: float) -> float:
        """The value at this time: interpolated between samples, and held beyond them.

        It is zero if there are no samples.
        """
        if stamp >= self.latest:
            return self._value
        later = self._samples[-1]
        for earlier in reversed(self._samples):
            if earlier[0] <= stamp:
                fraction = (stamp - earlier[0]) / (later[0] - earlier[0])
                return earlier[1] + fraction * (later[1] - earlier[1])
            later = earlier
        return later[1]
