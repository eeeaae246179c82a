"""Judges the logs of manoeuvres from any simulator."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.run_log import Row, RunLog
from ackermann_tools.proving.causes import NO_DATA, likely_causes, was_stopped
from ackermann_tools.proving.faults import LikelyCause, measured_tyres
from ackermann_tools.proving.manoeuvre import Check, Interval
from ackermann_tools.proving.manoeuvres import manoeuvres

_NEEDED = ("x", "y", "yaw", "left_steering", "right_steering", "odom_x", "odom_y", "odom_yaw")
_FEWEST_ROWS = 3
_SHORTFALL = 0.25  # s by which a log may end before its interval


@dataclass(frozen=True)
class CheckVerdict:
    """The result of one check, in SI units."""

    manoeuvre: str
    quantity: str
    unit: str
    expected: float
    measured: float | None
    tolerance: float
    at_most: bool
    passed: bool
    causes: Sequence[LikelyCause] = ()


@np.errstate(all="ignore")  # A car that stands still has no radius, which is a failure.
def judge(vehicle: Vehicle, logs: Mapping[str, RunLog]) -> list[CheckVerdict]:
    """Return the verdict of each check. `logs` are by manoeuvre, and each starts at time 0."""
    runs = [(run, logs[run.name]) for run in manoeuvres(vehicle, list(logs))]
    verdicts = [_verdict(run.name, check, log) for run, log in runs for check in run.checks]
    steady = [rows for run, log in runs for part in run.steady if (rows := _known(part, log))]
    weaving = [rows for run, log in runs for part in run.weaving if (rows := _known(part, log))]
    failed = {verdict.quantity for verdict in verdicts if not verdict.passed}
    measured = {verdict.quantity: verdict.measured for verdict in verdicts}
    tyres = measured_tyres(vehicle, measured.get("understeer"), measured.get("rear slip"))
    causes = likely_causes(vehicle, steady, weaving, failed, tyres)
    # A car that was stopped early leaves short logs, which are then not a separate cause.
    stopped = any(map(was_stopped, steady + weaving))
    return [
        each
        if each.passed or (each.causes and not stopped)
        else replace(each, causes=causes[each.quantity])
        for each in verdicts
    ]


def all_passed(verdicts: Iterable[CheckVerdict]) -> bool:
    return all(verdict.passed for verdict in verdicts)


def _verdict(name: str, check: Check, log: RunLog) -> CheckVerdict:
    rows = _known(check.interval, log)
    measured = check.measure(rows) if rows else math.nan
    error = measured - check.expected
    return CheckVerdict(
        name,
        check.quantity,
        check.unit,
        check.expected,
        measured if math.isfinite(measured) else None,
        check.tolerance,
        check.at_most,
        passed=(error if check.at_most else abs(error)) <= check.tolerance,
        causes=() if rows else (NO_DATA,),
    )


def _known(interval: Interval, log: RunLog) -> RunLog | None:
    """Return an interval's complete rows, or None if the log ends early or most rows have gaps."""
    rows = log.between(*interval)
    known = np.isfinite([rows[column] for column in _NEEDED]).all(axis=0)
    if (
        known.sum() < max(_FEWEST_ROWS, len(rows) / 2)
        or log["time"][-1] + _SHORTFALL < interval.end < math.inf
    ):
        return None
    return RunLog(np.transpose([rows[column][known] for column in Row._fields]))
