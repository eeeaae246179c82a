"""Cuts a drive into short overlapping windows, each with the motion that the reference saw.

Windows start and end on the reference's own samples, so it is never interpolated or differentiated.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ackermann_kinematics.calibration.recording import Array, Mask, Signal

STRIDE = 0.25  # s
OVERLAP = 2
"""Strides in a window: `windows[i + OVERLAP]` starts where `windows[i]` ends."""
_AVERAGED = STRIDE - 0.01  # s
_LONGEST = 2.5  # s
_SMOOTHED_OVER = 9  # windows
_RECOVERY = 9  # windows around each
_LEAST_SPEED_CHANGE = 0.03  # of the mean speed, within a window
GENTLE_CORNERING = 3.5  # m/s²


@dataclass(frozen=True)
class Windows:
    starts: Array
    ends: Array
    turn: Array
    """The change of heading, in rad."""
    step: NDArray[np.complex128]
    """How far the reference point went, as forward + i·left in its own frame."""

    @staticmethod
    def of(pose: Signal) -> "Windows":
        """The windows of a signal with rows of x, y and yaw."""
        slots = np.floor((pose.times - pose.times[:1]) / STRIDE)
        edges = np.unique(slots, return_index=True)[1]
        first, last = edges[:-OVERLAP], edges[OVERLAP:]
        arcs, yaw = arcs_of(pose), np.unwrap(pose.values[:, 2])
        turn, step = yaw[last] - yaw[first], arcs[last] - arcs[first]
        windows = Windows(pose.times[first], pose.times[last], turn, step)
        return windows.where(windows.durations <= _LONGEST)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def durations(self) -> Array:
        return self.ends - self.starts

    @property
    def middles(self) -> Array:
        return (self.starts + self.ends) / 2

    def where(self, keep: Mask) -> "Windows":
        return Windows(*(getattr(self, each.name)[keep] for each in fields(self)))

    def earlier(self, by: float) -> "Windows":
        return replace(self, starts=self.starts - by, ends=self.ends - by)

    def change(self, signal: Signal) -> Array:
        return signal.at(self.ends) - signal.at(self.starts)

    def mean_change(self, times: Array) -> Callable[[Array], Array]:
        """Like `change` of values at these times, with each end averaged to even out jitter."""
        strides = [np.searchsorted(times, [at, at + _AVERAGED]) for at in (self.starts, self.ends)]

        def of(values: Array) -> Array:
            sums = np.append(0, np.cumsum(values))
            first, last = ((sums[end] - sums[start]) / (end - start) for start, end in strides)
            return np.asarray(last - first)

        return of

    def total(self, signal: Signal, held: bool = False) -> Array:
        """A signal's integral over each window."""
        return signal.integral(self.ends, held) - signal.integral(self.starts, held)

    def can_time(self, speed: Signal) -> bool:
        """Whether the speed changes enough to show how late the reference is."""
        change = np.quantile(np.abs(self.change(speed.smoothed)), 0.9)
        return bool(change > _LEAST_SPEED_CHANGE * np.mean(np.abs(speed.at(self.middles))))

    def lateral_accel(self, distance: Array) -> Array:
        return np.asarray(np.abs(self.turn * distance) / self.durations**2)

    def gentle(self, distance: Array) -> Mask:
        """Whether the car corners gently, and did so long enough to recover from a slide."""
        hard = self.lateral_accel(distance) > GENTLE_CORNERING
        return ~np.asarray(maximum_filter1d(hard, _RECOVERY))

    def curvatures(self, distance: Array) -> Array:
        """Each window's curvature, averaged so that noise does not look like turning."""
        turn = uniform_filter1d(self.turn * np.sign(distance), _SMOOTHED_OVER)
        return np.asarray(turn / uniform_filter1d(np.abs(distance), _SMOOTHED_OVER))


def arcs_of(pose: Signal) -> NDArray[np.complex128]:
    """The sum of the steps up to each sample, each as forward + i·left in its own frame."""
    place, yaw = pose.values[:, 0] + 1j * pose.values[:, 1], np.unwrap(pose.values[:, 2])
    # An arc's chord points half-way round it, and is shorter by a sinc.
    chords = np.diff(place) * np.exp(-0.5j * (yaw[:-1] + yaw[1:]))
    return np.append(0j, np.cumsum(chords / np.maximum(np.sinc(np.diff(yaw) / math.tau), 0.1)))


def span(values: Array) -> float:
    """The range of one value for each window, without a second or two at each extreme."""
    ordered, ignored = np.sort(values), min(6, len(values) // 5)
    return float(ordered[-1 - ignored] - ordered[ignored])
