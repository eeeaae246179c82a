"""The proving ground for several values of one setting, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import parse_assignments
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.proving import results
from ackermann_tools.proving.verdicts import Verdict
from ackermann_tools.report.blocks import Block, Note, Plot, Series, Table
from ackermann_tools.report.page import render_page

MOST_VALUES = 16
_VISIBLE_CHANGE = 0.1  # of a check's tolerance


def parse_sweep(text: str) -> tuple[str, list[str]]:
    """The key and the values of `KEY=V1,V2,...`."""
    [(key, listed)] = parse_assignments([text]).items()
    values = list(dict.fromkeys(value.strip() for value in listed.split(",")))
    if not 2 <= len(values) <= MOST_VALUES:
        raise AckermannError(
            f"--sweep {key}: give 2 to {MOST_VALUES} different values between commas,"
            f" not {len(values)}"
        )
    return key, values


@dataclass(frozen=True)
class Sweep:
    """Logs and verdicts, by the setting's value as it was typed."""

    key: str
    logs: Mapping[str, Mapping[str, RunLog]]
    verdicts: Mapping[str, Sequence[Verdict]]

    def summary(self) -> str:
        causes = [f"{note.heading}: {note.text}" for note in self._causes()]
        return "\n".join([results.as_text(self._table()), "", *causes])

    def report(self) -> str:
        blocks: list[Block] = [*self._plots(), *self._paths(), self._table(), *self._causes()]
        return render_page(f"Sweep of {self.key}", blocks)

    def _checks(self) -> dict[tuple[str, str], dict[str, Verdict]]:
        """By manoeuvre and quantity, and then by value."""
        checks: dict[tuple[str, str], dict[str, Verdict]] = {}
        for value, verdicts in self.verdicts.items():
            for verdict in verdicts:
                checks.setdefault((verdict.manoeuvre, verdict.quantity), {})[value] = verdict
        return checks

    def _table(self) -> Table:
        rows = [
            [*check, *(_cell(by_value.get(value)) for value in self.verdicts)]
            for check, by_value in self._checks().items()
        ]
        rows.append(["", "checks passed", *map(results.tally, self.verdicts.values())])
        return Table("Measured", [self.key, "", *self.verdicts], rows)

    def _causes(self) -> list[Note]:
        return [
            Note(f"At {value}", cause.text, "bad")
            for value, verdicts in self.verdicts.items()
            for cause in results.numbered_causes(verdicts)
        ]

    def _plots(self) -> list[Plot]:
        """For each quantity that the setting moves, the check that it moves most."""
        try:
            places, x_label = {value: float(value) for value in self.verdicts}, self.key
        except ValueError:
            places = {value: float(place) for place, value in enumerate(self.verdicts, 1)}
            x_label = ", ".join(f"{place:g}: {value}" for value, place in places.items())
        plots: dict[str, Plot] = {}
        ranked = sorted(self._checks().items(), key=lambda check: -_change(check[1]))
        for (manoeuvre, quantity), by_value in ranked:
            if quantity in plots or (plots and _change(by_value) < _VISIBLE_CHANGE):
                continue
            values = sorted(by_value, key=places.__getitem__)
            x, verdicts = [places[each] for each in values], [by_value[each] for each in values]
            unit, factor, _ = results.shown_as(verdicts[0].unit)
            series = [
                Series("expected", x, [factor * each.expected for each in verdicts], "wide"),
                Series("measured", x, factor * _measured(verdicts), "marked"),
            ]
            plots[quantity] = Plot(
                f"{manoeuvre}: {quantity}", x_label, unit.replace("°", "degrees"), series
            )
        return list(plots.values())

    def _paths(self) -> list[Plot]:
        """Of the figure of eight, where errors add up most; or else of the first manoeuvre."""
        shared = [name for name, _ in self._checks() if all(name in e for e in self.logs.values())]
        name = "figure-of-eight" if "figure-of-eight" in shared else shared[0]
        paths = [results.path_series(value, logs[name]) for value, logs in self.logs.items()]
        return [Plot(f"{name}: true path", "forward (m)", "left (m)", paths, equal_axes=True)]


def _cell(verdict: Verdict | None) -> str:
    if verdict is None:
        return "not run"
    return results.amount(verdict.measured, verdict.unit) + ("" if verdict.passed else " FAIL")


def _measured(verdicts: Sequence[Verdict]) -> NDArray[np.float64]:
    return np.array([verdict.measured for verdict in verdicts], dtype=float)


def _change(by_value: Mapping[str, Verdict]) -> float:
    """How far a check's figure moves in the sweep, in tolerances."""
    known = [each.measured for each in by_value.values() if each.measured is not None]
    tolerance = min(each.tolerance for each in by_value.values())
    return (max(known) - min(known)) / tolerance if known else 0.0
