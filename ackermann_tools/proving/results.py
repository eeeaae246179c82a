"""Presents the verdicts as text, as JSON and as a report."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import best_poses, measured_steering, poses, travel
from ackermann_tools.proving.faults import LikelyCause
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.proving.verdicts import CheckVerdict, all_passed
from ackermann_tools.report.blocks import Block, Figures, Mark, Note, Plot, Series, Table
from ackermann_tools.report.origin import Origin
from ackermann_tools.report.page import render_page
from ackermann_tools.report.playback import playback
from ackermann_tools.report.reference import mark_at

_SHOWN_AS = {
    "rad": ("°", math.degrees(1), 2),
    "rad/g": ("°/g", math.degrees(1), 2),
    "": ("%", 100.0, 2),
}


def summary(verdicts: Sequence[CheckVerdict]) -> str:
    """Return the table of checks, the likely causes, and the count, as text."""
    causes = [
        textwrap.fill(f"Likely cause {number}: {cause.text}", 100, subsequent_indent="  ")
        for cause, number in numbered_causes(verdicts).items()
    ]
    table = _table(verdicts)
    above = [[""], *table.rows]
    rows = [
        ["" if row[0] == above[at][0] else row[0], *row[1:]] for at, row in enumerate(table.rows)
    ]
    return "\n".join(
        [as_text(replace(table, rows=rows)), "", *causes, f"{tally(verdicts)} checks passed."]
    )


def as_json(verdicts: Sequence[CheckVerdict]) -> dict[str, Any]:
    checks = [
        asdict(verdict) | {"causes": [cause._asdict() for cause in verdict.causes]}
        for verdict in verdicts
    ]
    return {"passed": all_passed(verdicts), "checks": checks}


def report_files(
    vehicle: Vehicle,
    logs: Mapping[str, RunLog],
    verdicts: Sequence[CheckVerdict],
    simulator: str,
    origin: Origin | None = None,
) -> dict[str, str]:
    """Return the text of report.html, and of each manoeuvre's log, by file name."""
    failed = list(dict.fromkeys(each.manoeuvre for each in verdicts if not each.passed))
    figures = {
        "Verdict": "FAIL" if failed else "Pass",
        "Checks passed": tally(verdicts),
        "Manoeuvres passed": f"{len(logs) - len(failed)} of {len(logs)}",
        "Simulator": simulator,
    }
    replayed = [*failed, *(name for name in logs if name == "figure-of-eight"), *logs][0]
    marks = _failures(vehicle, replayed, logs[replayed], verdicts)
    checks = _table(verdicts)
    failures = [row for row in checks.rows if "FAIL" in row]
    in_order = dict.fromkeys([*failed, *logs])
    blocks: list[Block] = [
        Figures(list(figures.items())),
        *(
            Note(f"Likely cause {number}", cause.text, "bad")
            for cause, number in numbered_causes(verdicts).items()
        ),
        *([replace(checks, heading="Failed checks", rows=failures)] if failures else []),
        *playback(vehicle, logs[replayed], marks=marks, heading=f"Replay of {replayed}"),
        *(_plot(vehicle, name, logs[name], name in failed) for name in in_order if logs[name]),
        replace(checks, folded=bool(failures)),
    ]
    page = render_page("Proving ground", origin or Origin(vehicle), blocks)
    return {"report.html": page, **{f"{name}.csv": log.csv() for name, log in logs.items()}}


def tally(verdicts: Sequence[CheckVerdict]) -> str:
    return f"{sum(verdict.passed for verdict in verdicts)} of {len(verdicts)}"


def numbered_causes(verdicts: Sequence[CheckVerdict]) -> dict[LikelyCause, int]:
    causes = dict.fromkeys(cause for verdict in verdicts for cause in verdict.causes)
    return {cause: number for number, cause in enumerate(causes, 1)}


def shown_as(unit: str) -> tuple[str, float, int]:
    """Return the unit that is shown to people, its factor from SI, and its number of decimals."""
    return _SHOWN_AS.get(unit, (f" {unit}", 1.0, 3))


def amount(value: float | None, unit: str) -> str:
    shown, factor, decimals = shown_as(unit)
    if value is None:
        return "none"
    return f"{round(value * factor, decimals) + 0:.{decimals}f}{shown}"


def as_text(table: Table) -> str:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def path_series(label: str, log: RunLog, prefix: str = "") -> Series:
    """Return a log's path, relative to its first pose."""
    table = poses(log, prefix)
    places = travel(table, int(np.isfinite(table[:, 0]).argmax()))
    return Series(label, places.real, places.imag, "dashed" if prefix else "line")


def _table(verdicts: Sequence[CheckVerdict]) -> Table:
    numbers = numbered_causes(verdicts)
    rows = [
        [
            each.manoeuvre,
            each.quantity,
            amount(each.expected, each.unit),
            amount(each.measured, each.unit),
            ("+" if each.at_most else "±") + amount(each.tolerance, each.unit),
            "pass" if each.passed else "FAIL",
            ", ".join(str(numbers[cause]) for cause in each.causes),
        ]
        for each in verdicts
    ]
    header = ["Manoeuvre", "Check", "Expected", "Measured", "Tolerance", "Verdict"]
    header += ["Cause"] if numbers else []
    return Table("All checks", header, [row[: len(header)] for row in rows], keys=2)


def _failures(
    vehicle: Vehicle, name: str, log: RunLog, verdicts: Sequence[CheckVerdict]
) -> list[Mark]:
    """Return a mark in the middle of each interval of a manoeuvre in which checks failed."""
    failed = {each.quantity for each in verdicts if each.manoeuvre == name and not each.passed}
    [manoeuvre] = manoeuvres(vehicle, [name])
    quantities: dict[int, list[str]] = {}
    for check in manoeuvre.checks:
        during = (check.interval.start <= log["time"]) & (log["time"] <= check.interval.end)
        rows = np.flatnonzero(during & ~np.isnan(best_poses(log)[:, 0]))
        if check.quantity in failed and rows.size:
            quantities.setdefault(rows[rows.size // 2], []).append(check.quantity)
    return [mark_at(f"Failed: {', '.join(each)}", log, row) for row, each in quantities.items()]


def _plot(vehicle: Vehicle, name: str, log: RunLog, failed: bool) -> Plot:
    heading = f"{name}: FAIL" if failed else name
    if log["asked_speed"].any():
        paths = [path_series("true", log), path_series("odometry", log, "odom_")]
        return Plot(heading, "forward (m)", "left (m)", paths, equal_axes=True)
    steering = [
        Series("asked", log["time"], np.degrees(log["asked_steering"]), "wide"),
        Series("sent", log["time"], np.degrees(log["steering"])),
        Series("measured", log["time"], np.degrees(measured_steering(vehicle, log)), "dashed"),
    ]
    return Plot(heading, "time (s)", "degrees", steering)
