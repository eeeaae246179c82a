"""The proving ground for several values of one setting, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ackermann_description.vehicle.vehicle import parse_assignments
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.polyline import Array, stations
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.proving import results
from ackermann_tools.proving.verdicts import CheckVerdict, all_passed
from ackermann_tools.report.blocks import Block, Figures, Mark, Note, Plot, Series, Table
from ackermann_tools.report.origin import Origin
from ackermann_tools.report.page import render_page

MAX_VALUES = 16
_FRACTIONS = np.linspace(0, 1, 200)
_VISIBLE_CHANGE = 0.1  # of a check's tolerance


def parse_sweep(text: str) -> tuple[str, list[str]]:
    """Return the key and the values of `KEY=V1,V2,...`."""
    [(key, listed)] = parse_assignments([text]).items()
    values = list(dict.fromkeys(value.strip() for value in listed.split(",")))
    if not 2 <= len(values) <= MAX_VALUES:
        raise AckermannError(
            f"--sweep {key}: give 2 to {MAX_VALUES} different values between commas,"
            f" not {len(values)}"
        )
    return key, values


@dataclass(frozen=True)
class SettingSweep:
    """The logs and verdicts of a sweep, by the setting's value as it was typed."""

    key: str
    logs: Mapping[str, Mapping[str, RunLog]]
    verdicts: Mapping[str, Sequence[CheckVerdict]]

    def summary(self) -> str:
        table = self._table()
        tallies = ["", "checks passed", *map(results.tally, self.verdicts.values())]
        causes = [f"{note.heading}: {note.text}" for note in self._causes()]
        return "\n".join(
            [results.as_text(replace(table, rows=[*table.rows, tallies])), "", *causes]
        )

    def report(self, origin: Origin) -> str:
        tallies = [(f"At {value}", _verdict(each)) for value, each in self.verdicts.items()]
        table = self._table()
        failures = [row for row in table.rows if any(cell.endswith("FAIL") for cell in row)]
        blocks: list[Block] = [
            Figures(tallies),
            *self._paths(),
            *self._plots(),
            *([replace(table, heading="Failed checks", rows=failures)] if failures else []),
            *self._causes(),
            replace(table, folded=bool(failures)),
        ]
        return render_page(f"Sweep of {self.key}", origin, blocks)

    def _checks(self) -> dict[tuple[str, str], dict[str, CheckVerdict]]:
        """Return the verdicts by manoeuvre and quantity, and then by value."""
        checks: dict[tuple[str, str], dict[str, CheckVerdict]] = {}
        for value, verdicts in self.verdicts.items():
            for verdict in verdicts:
                checks.setdefault((verdict.manoeuvre, verdict.quantity), {})[value] = verdict
        return checks

    def _table(self) -> Table:
        rows = [
            [*check, *(_cell(by_value.get(value)) for value in self.verdicts)]
            for check, by_value in self._checks().items()
        ]
        return Table("All checks", [self.key, "", *self.verdicts], rows, keys=2)

    def _causes(self) -> list[Note]:
        return [
            Note(f"At {value}", cause.text, "bad")
            for value, verdicts in self.verdicts.items()
            for cause in results.numbered_causes(verdicts)
        ]

    def _numbers(self) -> dict[str, float]:
        """Return the values in rising order if all are numbers, or else nothing."""
        try:
            return {value: float(value) for value in sorted(self.verdicts, key=float)}
        except ValueError:
            return {}

    def _plots(self) -> list[Plot]:
        """Plot each quantity that fails or changes, for its check that fails or changes most."""
        numbers = self._numbers()
        places = numbers or {value: place for place, value in enumerate(self.verdicts)}
        plots: dict[str, Plot] = {}
        ranked = sorted(self._checks().items(), key=lambda check: _interest(check[1]), reverse=True)
        for (manoeuvre, quantity), by_value in ranked:
            if quantity in plots or (plots and _interest(by_value) < (0, _VISIBLE_CHANGE)):
                continue
            checks = {
                place: by_value[value] for value, place in places.items() if value in by_value
            }
            plot = _check_plot(f"{manoeuvre}: {quantity}", self.key, checks)
            plots[quantity] = plot if numbers else replace(plot, x_names=list(places))
        return list(plots.values())

    def _paths(self) -> list[Plot]:
        """Plot the figure of eight, where errors add up most, or else the first manoeuvre."""
        shared = [name for name, _ in self._checks() if all(name in e for e in self.logs.values())]
        name = "figure-of-eight" if "figure-of-eight" in shared else shared[0]
        paths = {}
        for value in self._numbers() or self.verdicts:
            label = _marked(value, all_passed(self.verdicts[value]))  # in any manoeuvre
            paths[value] = results.path_series(label, self.logs[value][name])
        # Paths that are centimetres apart look like one, so their gaps get a plot of their own.
        best = min(self.verdicts, key=lambda value: sum(map(_relative_error, self.verdicts[value])))
        reference = _evenly(paths[best])
        gaps = [
            Series(path.label, 100 * _FRACTIONS, 100 * np.hypot(*(_evenly(path) - reference)))
            for path in paths.values()
        ]
        plots = [
            Plot(f"{name}: true path", "forward (m)", "left (m)", list(paths.values()), True),
            Plot(f"{name}: distance from the run at {best}", "% of the way", "cm", gaps),
        ]
        return [replace(plot, roomy=True, family=True) for plot in plots]


def _evenly(path: Series) -> Array:
    """Return the x and the y at each of `_FRACTIONS` of a path's length."""
    along = stations(np.c_[path.x, path.y])
    axes = np.array([path.x, path.y])
    return np.array([np.interp(_FRACTIONS * along[-1], along, axis) for axis in axes])


def _check_plot(heading: str, key: str, checks: Mapping[float, CheckVerdict]) -> Plot:
    """Plot one check against the setting, with its tolerance and its failures."""
    x, verdicts = np.array(list(checks), float), list(checks.values())
    unit, factor, _ = results.shown_as(verdicts[0].unit)
    measured, expected, tolerance = (
        factor * np.array([getattr(each, name) for each in verdicts], float)
        for name in ("measured", "expected", "tolerance")
    )
    least = expected - tolerance
    if verdicts[0].at_most:
        least = np.fmin(least, 0)
    bars = np.c_[least, expected + tolerance, np.full(len(x), np.nan)]
    failed = np.array([not each.passed for each in verdicts])
    series = [
        Series("tolerance", np.repeat(x, 3), bars.ravel(), "allowed"),
        Series("expected", x, expected, "wide"),
        Series("measured", x, measured, "marked"),
        Series("failed", x[failed], measured[failed], "failed"),
    ]
    marks = [Mark("none", x[at], expected[at]) for at in np.flatnonzero(np.isnan(measured))]
    unit = unit.strip().replace("°", "degrees")
    return Plot(_marked(heading, not failed.any()), key, unit, series, marks=marks)


def _verdict(verdicts: Sequence[CheckVerdict]) -> str:
    failed = sum(not each.passed for each in verdicts)
    return f"{failed} of {len(verdicts)} FAIL" if failed else "Pass"


def _marked(text: str, passed: bool) -> str:
    return text if passed else f"{text} FAIL"


def _cell(verdict: CheckVerdict | None) -> str:
    if verdict is None:
        return "not run"
    return _marked(results.amount(verdict.measured, verdict.unit), verdict.passed)


def _relative_error(verdict: CheckVerdict) -> float:
    """Return the error of a check, divided by its tolerance."""
    if verdict.measured is None:
        return np.inf
    error = (verdict.measured - verdict.expected) / verdict.tolerance
    return max(error, 0) if verdict.at_most else abs(error)


def _interest(by_value: Mapping[str, CheckVerdict]) -> tuple[int, float]:
    """Return how often a check fails in the sweep, and its range divided by its tolerance."""
    known = [each.measured for each in by_value.values() if each.measured is not None]
    tolerance = min(each.tolerance for each in by_value.values())
    failures = sum(not each.passed for each in by_value.values())
    return failures, (max(known) - min(known)) / tolerance if known else 0.0
