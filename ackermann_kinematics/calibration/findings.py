"""What a calibration says: each value with its interval, or why there is none."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.calibration.recording import Array
from ackermann_kinematics.settings import Setting


class Estimate(NamedTuple):
    """A value, and the ends of its 95% interval."""

    value: float
    low: float
    high: float

    @staticmethod
    def around(value: float, margin: float = 0.0) -> "Estimate":
        return Estimate(value, value - margin, value + margin)

    @property
    def margin(self) -> float:
        """Half of the interval."""
        return (self.high - self.low) / 2

    def covering(self, other: "Estimate") -> "Estimate":
        """With an interval that holds the other's too."""
        return Estimate(self.value, min(self.low, other.low), max(self.high, other.high))

    def widened(self, margin: float) -> "Estimate":
        """With a further, independent error."""
        more = math.hypot(self.margin, margin) - self.margin
        return Estimate(self.value, self.low - more, self.high + more)


class Withheld(NamedTuple):
    why: str
    """What the log lacks, and the drive that would show it."""


Finding = Estimate | Withheld


class Comparison(NamedTuple):
    """What the reference saw in each window, and what the car's settings predict."""

    times: Array
    seen: Array
    before: Array
    after: Array
    """Each tenth of the drive is predicted from the other nine."""

    @property
    def errors(self) -> tuple[float, float]:
        """Root mean square, before and after."""
        before, after = (
            float(np.sqrt(np.mean((each - self.seen) ** 2))) for each in (self.before, self.after)
        )
        return before, after


@dataclass
class Findings:
    """Filled in by each part of the fit in turn."""

    values: dict[str, Finding] = field(default_factory=dict)
    """Settings, and effects that no setting holds, such as `play`."""
    steering_model: Mapping[str, float] = field(default_factory=dict)
    """The values of the fitted `Turning`, and the drive's `top_speed`."""
    possible_models: list[Mapping[str, float]] = field(default_factory=list)
    """Other cars that would have left the same log."""
    comparisons: dict[str, Comparison] = field(default_factory=dict)
    """Of `speed` and `yaw_rate`."""
    following: tuple[float, float] | None = None
    """The RMS distance of the fitted car from a path, with the present values and the new."""
    unwritten: set[str] = field(default_factory=set)
    """Values that are right, but could do harm on a car that has what the drive hides."""
    faults: list[str] = field(default_factory=list)
    """What is wrong with the car or the log, such as a reversed sign."""
    notes: list[str] = field(default_factory=list)

    def withhold(self, names: tuple[str, ...], why: str) -> None:
        self.values |= dict.fromkeys(names, Withheld(why))

    def leave_unwritten(self, names: tuple[str, ...], why: str) -> None:
        self.unwritten |= set(names)
        self.notes.append(f"--write leaves out {', '.join(names)}: {why}.")

    def fault(self, names: tuple[str, ...], what: str) -> None:
        self.faults.append(what)
        self.withhold(names, what)

    def value(self, name: str, otherwise: float) -> float:
        found = self.values.get(name)
        return found.value if isinstance(found, Estimate) else otherwise


def judged(estimate: Estimate, widest: float, drive: str, declared: Setting) -> Finding:
    """The estimate, if it is sure enough and is a value that the setting can have."""
    if not estimate.margin <= widest:
        return Withheld(f"the log leaves it too uncertain; {drive}")
    if not declared.low <= estimate.value <= declared.high:
        return Withheld(
            f"it comes out at {estimate.value:.3g}, outside {declared.allowed};"
            " check the log's units and the vehicle's dimensions"
        )
    return estimate
