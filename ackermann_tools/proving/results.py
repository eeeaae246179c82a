"""Verdicts for people and for programs."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import measured_steering, poses, travel
from ackermann_tools.proving.faults import Cause
from ackermann_tools.proving.verdicts import Verdict, all_passed
from ackermann_tools.report.blocks import Block, Figures, Note, Plot, Series, Table
from ackermann_tools.report.page import render_page
from ackermann_tools.report.playback import playback
from ackermann_tools.report.run import vehicle_table

_SHOWN_AS = {"rad": ("°", math.degrees(1), 2), "": ("%", 100.0, 2)}


def summary(verdicts: Sequence[Verdict]) -> str:
    """The table of checks, the likely causes, and the count."""
    causes = [
        textwrap.fill(f"Likely cause {number}: {cause.text}", 100, subsequent_indent="  ")
        for cause, number in numbered_causes(verdicts).items()
    ]
    return "\n".join([as_text(_table(verdicts)), "", *causes, f"{tally(verdicts)} checks passed."])


def as_json(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    checks = [
        asdict(verdict) | {"causes": [cause._asdict() for cause in verdict.causes]}
        for verdict in verdicts
    ]
    return {"passed": all_passed(verdicts), "checks": checks}


def report_files(
    vehicle: Vehicle, logs: Mapping[str, RunLog], verdicts: Sequence[Verdict], simulator: str
) -> dict[str, str]:
    """The text of report.html, and of each manoeuvre's log, by file name."""
    failed = [verdict.manoeuvre for verdict in verdicts if not verdict.passed]
    figures = {
        "Verdict": "FAIL" if failed else "Pass",
        "Checks passed": tally(verdicts),
        "Manoeuvres passed": f"{len(logs) - len(set(failed))} of {len(logs)}",
        "Simulator": simulator,
    }
    replayed = [*failed, *(name for name in logs if name == "figure-of-eight"), *logs][0]
    blocks: list[Block] = [
        Figures(list(figures.items())),
        *(
            Note(f"Likely cause {number}", cause.text, "bad")
            for cause, number in numbered_causes(verdicts).items()
        ),
        _table(verdicts),
        *playback(vehicle, logs[replayed], heading=f"Replay of {replayed}"),
        *(_plot(vehicle, name, log, name in failed) for name, log in logs.items() if log),
        vehicle_table(vehicle),
    ]
    files = {f"{name}.csv": log.csv() for name, log in logs.items()}
    return {"report.html": render_page("Proving ground", blocks), **files}


def tally(verdicts: Sequence[Verdict]) -> str:
    return f"{sum(verdict.passed for verdict in verdicts)} of {len(verdicts)}"


def numbered_causes(verdicts: Sequence[Verdict]) -> dict[Cause, int]:
    causes = dict.fromkeys(cause for verdict in verdicts for cause in verdict.causes)
    return {cause: number for number, cause in enumerate(causes, 1)}


def shown_as(unit: str) -> tuple[str, float, int]:
    """For people: the unit, the factor from SI, and the decimals."""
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
    """As seen from where it began."""
    table = poses(log, prefix)
    places = travel(table, int(np.isfinite(table[:, 0]).argmax()))
    return Series(label, places.real, places.imag, "dashed" if prefix else "line")


def _table(verdicts: Sequence[Verdict]) -> Table:
    numbers = numbered_causes(verdicts)
    rows = [
        [
            each.manoeuvre if row == 0 or verdicts[row - 1].manoeuvre != each.manoeuvre else "",
            each.quantity,
            amount(each.expected, each.unit),
            amount(each.measured, each.unit),
            ("+" if each.at_most else "±") + amount(each.tolerance, each.unit),
            "pass" if each.passed else "FAIL",
            ", ".join(str(numbers[cause]) for cause in each.causes),
        ]
        for row, each in enumerate(verdicts)
    ]
    header = ["Manoeuvre", "Check", "Expected", "Measured", "Tolerance", "Verdict"]
    header += ["Cause"] if numbers else []
    return Table("Checks", header, [row[: len(header)] for row in rows])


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
