"""The signals that were recorded in a drive. Each quantity keeps its own sample times."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

LONGEST_RECORDING = 7500.0  # s
_SHORTEST_DROPOUT = 0.25  # s
_SMOOTHING = 0.15  # s each way
_BETWEEN_LOGS = 5.0  # s; longer than any window, and than any servo takes to settle
_LONGEST_HOLD = 0.15  # s that a logger repeats a reading while it waits for the next


@dataclass(frozen=True)
class Signal:
    """Finite samples at rising times. `values` has one number or one row for each."""

    times: Array
    values: Array

    @staticmethod
    def of(times: Array, values: Array) -> "Signal":
        """A signal from samples in any order. Duplicate and non-finite ones are dropped."""
        finite = np.isfinite(np.column_stack([times, values])).all(axis=1)
        times, first = np.unique(times[finite], return_index=True)
        return Signal(times, values[finite][first])

    def __len__(self) -> int:
        return len(self.times)

    def column(self, index: int) -> "Signal":
        return Signal(self.times, self.values[:, index])

    def at(self, times: Array) -> Array:
        return np.asarray(np.interp(times, self.times, self.values))

    def integral(self, times: Array, held: bool = False) -> Array:
        """The integral up to each time. Samples are interpolated, or `held` like a command."""
        means = self.values[:-1] if held else (self.values[:-1] + self.values[1:]) / 2
        return Signal(self.times, np.append(0, np.cumsum(means * np.diff(self.times)))).at(times)

    @cached_property
    def smoothed(self) -> "Signal":
        """A centred moving average."""
        starts, ends = (
            np.clip(self.times + shift, *self.times[[0, -1]]) for shift in (-_SMOOTHING, _SMOOTHING)
        )
        return Signal(self.times, (self.integral(ends) - self.integral(starts)) / (ends - starts))

    def delayed(self, delay: float | Array) -> "Signal":
        """The signal with its trend moved later. Its noise stays, so that no fit can use it."""
        trend = self.smoothed
        return Signal(self.times, self.values + trend.at(self.times - delay) - trend.values)

    def changes(self) -> "Signal":
        """The samples that differ from the sample before them."""
        steps = np.diff(self.values.reshape(len(self), -1), axis=0, prepend=np.inf)
        changed = (steps != 0).any(axis=1)
        return Signal(self.times[changed], self.values[changed])

    def fresh(self) -> "Signal":
        """The signal without the repeats of a logger that is faster than its sensor.

        Those repeats would look like a delay. But a coarse encoder also measures the same value
        again, and those samples must stay. The sensor's period tells the two apart.
        """
        changes = self.changes().times
        if len(changes) < 2:
            return self
        period, interval = np.quantile(np.diff(changes), 0.1), np.median(np.diff(self.times))
        longest_repeat = min(1.5 * (period - interval / 2), _LONGEST_HOLD)
        age = self.times - changes[np.searchsorted(changes, self.times, "right") - 1]
        keep = (age == 0) | (age > longest_repeat)
        return Signal(self.times[keep], self.values[keep])

    def covers(self, starts: Array, ends: Array) -> Mask:
        """Whether each span of time is free of dropouts."""
        if len(self) < 2:
            return np.zeros(len(starts), dtype=bool)
        intervals = np.diff(self.times)
        dropout = intervals > max(_SHORTEST_DROPOUT, 3 * float(np.quantile(intervals, 0.9)))
        lost = Signal(self.times, np.append(0.0, np.cumsum(dropout)))
        inside = (self.times[0] <= starts) & (ends <= self.times[-1])
        return np.asarray(inside & (lost.at(starts) == lost.at(ends)))


@dataclass(frozen=True)
class Recording:
    """Signals on one clock, in SI units. Of the references, the first one present is used."""

    steering: Signal | None = None
    """The actuator's command, in any unit, left positive."""
    speed: Signal | None = None
    """The base frame's speed by the wheels, with the file's radius and no calibration."""
    pose: Signal | None = None
    """Rows of x, y and yaw, of a frame that is mounted anywhere on the car."""
    yaw: Signal | None = None
    yaw_rate: Signal | None = None
    """`yaw` and `yaw_rate` are used only with `speed`."""
    position: Signal | None = None
    """Rows of x and y, of a point on the car's centre line."""
    wheel_difference: Signal | None = None
    """The right driven wheel's speed less the left's, in m/s as `speed` is."""
    measured_steering: Signal | None = None
    """The angle that sensors at the wheels read."""

    @property
    def has_reference(self) -> bool:
        return bool(self.pose or self.position or (self.speed and (self.yaw or self.yaw_rate)))

    @property
    def duration(self) -> float:
        """The time of the last sample, in s."""
        return max((each.times[-1] for each in vars(self).values() if each), default=0.0)

    @staticmethod
    def joined(parts: Sequence["Recording"]) -> "Recording":
        """The parts in a row, with dropouts between. It has the signals that all parts have."""
        starts = np.cumsum([0, *(part.duration + _BETWEEN_LOGS for part in parts[:-1])])
        signals = {}
        for field in fields(Recording):
            pieces = [getattr(part, field.name) for part in parts]
            if all(pieces):
                times = [piece.times + start for piece, start in zip(pieces, starts, strict=True)]
                values = [piece.values for piece in pieces]
                signals[field.name] = Signal(np.concatenate(times), np.concatenate(values))
        return Recording(**signals)
