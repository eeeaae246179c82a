"""The result of a calibration: each value with its interval, or the reason for withholding it."""

import math
from collections.abc import Callable, Iterable, Mapping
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
        """Half the width of the interval."""
        return (self.high - self.low) / 2

    def covering(self, other: "Estimate") -> "Estimate":
        """This estimate, with an interval that also contains the other's."""
        return Estimate(self.value, min(self.low, other.low), max(self.high, other.high))

    def with_value(self, value: float) -> "Estimate":
        """Another value with this interval, which grows to contain the value if necessary."""
        return Estimate(value, min(self.low, value), max(self.high, value))

    def widened(self, margin: float) -> "Estimate":
        """This estimate, with a further and independent error of this margin."""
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
        """The RMS error of the prediction, before and after the calibration."""
        before, after = (
            float(np.sqrt(np.mean((each - self.seen) ** 2))) for each in (self.before, self.after)
        )
        return before, after


@dataclass(frozen=True)
class Findings:
    """What one part of the fit found. `|` joins those of several parts."""

    values: Mapping[str, Finding] = field(default_factory=dict)
    """Settings, and effects that no setting holds, such as `play`."""
    comparisons: Mapping[str, Comparison] = field(default_factory=dict)
    """The comparisons of `speed` and of `yaw_rate`."""
    notes: tuple[str, ...] = ()
    faults: tuple[str, ...] = ()
    """What is wrong with the car or the log, such as a reversed sign."""

    def __or__(self, other: "Findings") -> "Findings":
        return Findings(
            {**self.values, **other.values},
            {**self.comparisons, **other.comparisons},
            self.notes + other.notes,
            self.faults + other.faults,
        )

    def value(self, name: str, otherwise: float) -> float:
        found = self.values.get(name)
        return found.value if isinstance(found, Estimate) else otherwise


class NotShownError(Exception):
    """Ends a part of the fit. It says what the log lacks, and the drive that would show it."""


class FaultError(NotShownError):
    """Something is wrong with the car or the log, so nothing may be written."""


def withheld(names: Iterable[str], why: str) -> Findings:
    return Findings(dict.fromkeys(names, Withheld(why)))


def attempt(names: Iterable[str], part: Callable[[], Findings]) -> Findings:
    """Run a part of the fit. If it cannot finish, withhold the named values with its reason."""
    try:
        return part()
    except FaultError as fault:
        return withheld(names, str(fault)) | Findings(faults=(str(fault),))
    except NotShownError as why:
        return withheld(names, str(why))


def accepted(estimate: Estimate, widest: float, drive: str, declared: Setting) -> Finding:
    """The estimate, if its margin is at most `widest` and the setting allows its value."""
    if not estimate.margin <= widest:
        return Withheld(f"the log leaves it too uncertain; {drive}")
    if not declared.low <= estimate.value <= declared.high:
        return Withheld(
            f"it comes out at {estimate.value:.3g}, outside {declared.allowed};"
            " check the log's units and the vehicle's dimensions"
        )
    return estimate
