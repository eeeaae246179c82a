"""How far a car turns in each window, given its steering: the model that calibration fits."""

import math

import numpy as np
from scipy.signal import lfilter

from ackermann_kinematics.calibration.fitting import Values
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.windows import Windows

_STEP = 0.01  # s
_WIDEST_ANGLE = 1.4  # rad; keeps a wild trial away from the tangent's pole


class Turning:
    """`Calibration` and `SteeringResponse` over a whole drive at once.

    The angle is gain × the late command + offset, δ(1 + k|δ|) is that angle, and the yaw rate is
    v·tan δ / (L·(1 + understeer·v²)) + the gyro's bias.
    """

    def __init__(self, windows: Windows, steering: Signal, speed: Signal, wheelbase: float) -> None:
        self._windows, self._wheelbase = windows, wheelbase
        start, end = windows.starts[0] - 3, windows.ends[-1] + 1
        self._edges = np.arange(max(start, steering.times[0]), end, _STEP)
        inside = np.minimum(self._edges, steering.times[-1])
        self._commands = np.diff(steering.integral(inside, held=True)) / _STEP
        self._commands[self._edges[1:] > inside[1:]] = steering.values[-1]
        self._speeds = np.diff(speed.integral(self._edges)) / _STEP

    def turns(self, values: Values) -> Array:
        angle = values["steering_gain"] * self._servo(values) + values["steering_offset"]
        root = np.sqrt(np.maximum(0, 1 + 4 * values["slip_gain"] * np.abs(angle)))
        steering = np.clip(2 * angle / (1 + root), -_WIDEST_ANGLE, _WIDEST_ANGLE)
        understeer = np.maximum(0.2, 1 + values["understeer"] * self._speeds**2)
        yaw_rate = self._speeds * np.tan(steering) / (self._wheelbase * understeer)
        heading = np.append(0, np.cumsum(yaw_rate + values["gyro_bias"])) * _STEP
        return self._windows.change(Signal(self._edges, heading))

    def _servo(self, values: Values) -> Array:
        late = values["delay_plus_lag"]
        lag = max(0.0, late) * values["lag_share"]
        kept = math.exp(-_STEP / lag) if lag else 0.0
        lagged, _ = lfilter([1 - kept], [1, -kept], self._commands, zi=[kept * self._commands[0]])
        # Whatever the filter does not take of `late` is dead time.
        dead_time = late - _STEP * kept / (1 - kept)
        return Signal(self._edges[1:], lagged).at(self._edges[1:] - dead_time)
