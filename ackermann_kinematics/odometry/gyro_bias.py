"""Learns a gyro's bias while the car is at rest, with a Kalman filter that has one state."""

_UNKNOWN_BIAS = 0.02  # rad/s; the standard deviation among cheap MEMS gyros
_MIN_ERROR = 2e-4  # rad/s, of one mean; a quiet gyro still rounds its readings
_NOISE_MEMORY = 50  # readings
_GATE = 4  # standard deviations; beyond it, the car is being rocked or carried
_RELEARN_AFTER = 2.0  # s of a steady reading beyond the gate


class GyroBias:
    """The bias in rad/s, and its variance.

    `drift` is its random walk, in rad/s after one second.
    """

    def __init__(self, drift: float) -> None:
        self.value, self.variance = 0.0, _UNKNOWN_BIAS**2
        self.noise = 0.0
        """The variance that white noise adds to the heading in each second, in rad²/s."""
        self._drift = drift
        self._readings, self._fraction_changed = 0, 0.0
        self._last_mean = self._steady_for = 0.0

    @property
    def flickers(self) -> bool:
        """Whether most readings at rest differ from the one before, as a real gyro's do."""
        return self._fraction_changed > 0.5

    def age(self, duration: float) -> None:
        """Increase the variance by the random walk over this time."""
        self.variance += self._drift**2 * duration

    def learn_noise(self, change: float, period: float) -> None:
        """Update `noise` from the difference between two successive readings at rest."""
        self._readings = min(self._readings + 1, _NOISE_MEMORY)
        self.noise += (change * change / 2 * period - self.noise) / self._readings
        self._fraction_changed += (bool(change) - self._fraction_changed) / _NOISE_MEMORY

    def learn(self, mean: float, duration: float) -> None:
        """Update the bias from the mean reading over some time at rest."""
        error = self.noise / duration + _MIN_ERROR**2
        steady = (mean - self._last_mean) ** 2 < _GATE**2 * 2 * error
        self._last_mean = mean
        if (mean - self.value) ** 2 < _GATE**2 * (self.variance + error):
            gain = self.variance / (self.variance + error)
            self.value += gain * (mean - self.value)
            self.variance *= 1 - gain
            self._steady_for = 0.0
            return
        self._steady_for = self._steady_for + duration if steady else 0.0
        if self._steady_for > _RELEARN_AFTER:
            self.value, self.variance, self._steady_for = mean, error, 0.0
