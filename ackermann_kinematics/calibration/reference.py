"""The car's true motion, by the best reference that a recording has."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.calibration.recording import Array, Recording, Signal
from ackermann_kinematics.calibration.windows import Windows
from ackermann_kinematics.errors import AckermannError

LATENCY_SPREAD = 0.2  # s by which a reference may be late, before any data

_STILL = 1e-3  # m/s
_ANY_BIAS = 0.05  # rad/s
_SETTLING = 0.4  # s
_CHORD = 1.2  # wheelbases each way; longer evens out more noise, and hides more of a weave
_CHORD_TIMES = 0.25, 1.5  # s
_SHORTEST_CHORD = 0.4  # of the usual one; a shorter one, at a stop or a cusp, has no direction


class Reference(NamedTuple):
    """The motion as a pose, a gyro or a series of positions measured it."""

    windows: Windows
    pose: Signal
    """Rows of x, y and yaw. The yaw is continuous: it does not wrap at ±π."""
    has_position: bool = True
    bias_spread: float = 0.0
    """For a gyro: the standard deviation of the bias that is left, in rad/s."""
    chord: float = 0.0
    """For positions alone: the heading is that of the chord over this many s each way."""
    fixes: Array | None = None
    """For positions alone: their times. Between two of them, the path is a straight line."""

    @property
    def is_pose(self) -> bool:
        return self.has_position and not self.chord

    @property
    def biased(self) -> bool:
        """Whether it is a gyro whose bias is unknown, because the car was never at rest."""
        return self.bias_spread == _ANY_BIAS

    def earlier(self, by: float) -> "Reference":
        return self._replace(windows=self.windows.earlier(by))


def reference_of(recording: Recording, speed: Signal | None, wheelbase: float) -> Reference:
    if recording.pose:
        # A pose repeats if its sensor is slow or lost, or the car is at rest. That shows nothing.
        return _of_pose(recording.pose.changes())
    if speed and (heading := recording.yaw or recording.yaw_rate):
        return _by_heading(heading.fresh(), speed, is_rate=not recording.yaw)
    if recording.position:
        return _by_position(recording.position.changes(), speed, wheelbase)
    raise AckermannError("a calibration needs x and y, or speed with yaw or yaw_rate")


def _of_pose(pose: Signal) -> Reference:
    rows = np.column_stack([pose.values[:, :2], np.unwrap(pose.values[:, 2])])
    return Reference(Windows.of(pose), Signal(pose.times, rows))


def _by_heading(heading: Signal, speed: Signal, is_rate: bool) -> Reference:
    times, yaw, spread = heading.times, heading.values, 0.0
    if is_rate:
        unsigned = Signal(speed.times, np.abs(speed.values))
        near = unsigned.integral(times + _SETTLING) - unsigned.integral(times - _SETTLING)
        still = (near < _STILL * 2 * _SETTLING) & speed.covers(times, times)
        bias, spread = 0.0, _ANY_BIAS
        if np.sum(still[1:] * np.diff(times)) >= _SETTLING:
            bias, spread = (
                float(np.mean(yaw[still])),
                float(np.std(yaw[still]) / np.sqrt(still.sum())),
            )
        yaw = heading.integral(times) - bias * (times - times[0])
    windows, turned, *_ = _of_pose(Signal(times, np.column_stack([0 * yaw, 0 * yaw, yaw])))
    windows = windows.where(heading.covers(windows.starts, windows.ends))
    return Reference(windows, turned, has_position=False, bias_spread=spread)


def _by_position(position: Signal, speed: Signal | None, wheelbase: float) -> Reference:
    """Use the course over ground as the heading. Without `speed`, assume forward driving."""
    times, x, y = position.times, position.column(0), position.column(1)

    def chords(half: float) -> NDArray[np.complex128]:
        before, after = times - half, times + half
        return np.asarray(x.at(after) - x.at(before) + 1j * (y.at(after) - y.at(before)))

    longest = _CHORD_TIMES[1]
    usual_speed = float(np.quantile(np.abs(chords(longest)), 0.75)) / (2 * longest)
    half = float(np.clip(_CHORD * wheelbase / max(usual_speed, _STILL), *_CHORD_TIMES))
    course = chords(half)
    if speed:
        course *= np.sign(speed.integral(times + half) - speed.integral(times - half))
    known = position.covers(times - half, times + half)
    known &= np.abs(course) > _SHORTEST_CHORD * usual_speed * 2 * half
    pose = np.column_stack([position.values, np.angle(course)])
    return _of_pose(Signal(times[known], pose[known]))._replace(chord=half, fixes=times)
