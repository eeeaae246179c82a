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
