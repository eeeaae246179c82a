"""Formats a calibration's findings as JSON, as text and as a report."""

import math
import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np

from ackermann_description.vehicle.vehicle import SETTINGS, Vehicle
from ackermann_kinematics.calibration.findings import Estimate, Findings, Withheld
from ackermann_tools.calibrating.settings import DIGITS, KEYS, rounded
from ackermann_tools.report.blocks import Block, Figures, Note, Plot, Series, Table

_EFFECTS = {"delay_plus_lag": "s", "reference_latency": "s", "play": "rad", "understeer": "s²/m²"}
"""The measured values that are not settings, each with its unit."""
_NAMES = (*KEYS, *_EFFECTS)
_HEADER = ("Name", "Before", "Measured", "Unit", "95% interval", "Change")
_COMPARED = {"yaw_rate": ("Yaw rate", "rad/s"), "speed": ("Speed", "m/s")}
_GAP = 1.9  # times the usual step between windows; a longer step is a gap in the plot


def as_result(findings: Findings, vehicle: Vehicle) -> dict[str, Any]:
    estimates, present = _estimates(findings), vehicle.settings()
    values = {name: estimates[name].value if name in estimates else None for name in _NAMES}
    sections: dict[str, dict[str, float | None]] = {}
    for name, key in KEYS.items():
        section, setting = key.split(".")
        sections.setdefault(section, {})[setting] = values[name]
    return {
        "faults": findings.faults,
        **sections,
        **{name: values[name] for name in _EFFECTS},
        "present": {name: present[key] for name, key in KEYS.items()},
        "intervals": {name: found[1:] for name, found in estimates.items()},
        "withheld": _withheld(findings),
        "held_out_errors": {
            name: dict(zip(("before", "after"), comparison.errors, strict=True))
            for name, comparison in findings.comparisons.items()
        },
        "notes": _notes(findings, vehicle),
    }


def as_text(findings: Findings, vehicle: Vehicle, sources: Mapping[str, str]) -> str:
    lines = [_paragraph(note) for note in _faults(findings)]
    lines += ["Read " + ", ".join(f"{role} from {name}" for role, name in sources.items()), ""]
    for name, present, value, unit, interval, change in (_HEADER, *_rows(findings, vehicle)):
        lines.append(
            f"  {name:<26}{present:>11} {value:>9} {unit:<6} {interval:<21}{change}".rstrip()
        )
    lines += ["", *(f"{label}: {value}" for label, value in _errors(findings))]
    return "\n".join([*lines, *map(_paragraph, _remarks(findings, vehicle))])


def file_outcome(name: str, changes: int, usable: bool, written: bool) -> Note:
    """A note that says whether the vehicle file was changed."""
    count = f"{changes} value{'' if changes == 1 else 's'}"
    if not usable:
        return Note("Not written", f"There is nothing to write: {name} is unchanged.", "bad")
    if not changes:
        return Note("Nothing to change", f"The measured values are already in {name}.", "good")
    if written:
        return Note("Written", f"Updated {name}, where {count} changed.", "good")
    return Note("Not written", f"With --write, {count} would change; {name} is unchanged.")


def as_blocks(
    findings: Findings, vehicle: Vehicle, sources: Mapping[str, str], outcome: Note
) -> list[Block]:
    rows = _rows(findings, vehicle)
    blocks: list[Block] = [
        *_faults(findings),
        outcome,
        Figures(_errors(findings)),
        Table("Values", _HEADER, rows, keys=1, marked=[row[0] for row in rows if row[-1]]),
        *_remarks(findings, vehicle),
    ]
    for name, comparison in findings.comparisons.items():
        heading, unit = _COMPARED[name]
        steps = np.diff(comparison.times)
        gaps = np.flatnonzero(steps > _GAP * np.median(steps)) + 1
        times, seen, before, after = (np.insert(each, gaps, math.nan) for each in comparison)
        both = {"before": before, "after, held out": after}
        values = [Series(label, times, each, "dots") for label, each in both.items()]
        errors = [Series(label, times, each - seen, "dots") for label, each in both.items()]
        blocks += [
            Plot(
                heading, "time (s)", unit, [*values, Series("reference", times, seen)], roomy=True
            ),
            Plot(f"{heading} error against the reference", "time (s)", unit, errors, roomy=True),
        ]
    return [*blocks, Table("Read from the log", ["Role", "Name"], list(sources.items()))]


def _estimates(findings: Findings) -> dict[str, Estimate]:
    """The rounded estimates. Rounding never makes an interval narrower."""
    estimates, step = {}, 10**-DIGITS
    for name in _NAMES:
        if isinstance(found := findings.values.get(name), Estimate):
            least = SETTINGS[KEYS[name]].low if name in KEYS else -math.inf
            least = 0.0 if name in ("delay_plus_lag", "play") else least
            ends = max(found.low - step, least), found.high + step
            estimates[name] = Estimate(*map(rounded, (found.value, *ends)))
    return estimates


def _withheld(findings: Findings) -> dict[str, str]:
    found = {name: findings.values.get(name) for name in _NAMES}
    return {name: each.why for name, each in found.items() if isinstance(each, Withheld)}


def _rows(findings: Findings, vehicle: Vehicle) -> list[tuple[str, ...]]:
    estimates, settings = _estimates(findings), vehicle.settings()
    present = {name: float(settings[key]) for name, key in KEYS.items()}
    present["delay_plus_lag"] = vehicle.calibration.steering_delay + vehicle.steering.lag
    present["understeer"] = vehicle.vehicle_model.understeer
    rows: list[tuple[str, ...]] = []
    for name in filter(findings.values.__contains__, _NAMES):
        value, interval, change = "withheld", "", ""
        if found := estimates.get(name):
            value, interval = f"{found.value:.4f}", f"{found.low:.4f} to {found.high:.4f}"
            if name in KEYS and found.value != present[name] and not findings.faults:
                change = f"{found.value - present[name]:+.4f}"
        stated = f"{present[name]:.4f}" if name in present else ""
        unit = _EFFECTS.get(name) or SETTINGS[KEYS[name]].unit
        rows.append((name, stated, value, unit, interval, change))
    return rows


def _errors(findings: Findings) -> list[tuple[str, str]]:
    errors = []
    for name, comparison in findings.comparisons.items():
        (heading, unit), (before, after) = _COMPARED[name], comparison.errors
        errors.append((f"{heading} error, held out", f"{before:.4f} → {after:.4f} {unit}"))
    return errors


def _notes(findings: Findings, vehicle: Vehicle) -> list[str]:
    notes, value = [], findings.value
    if value("steering_gain", 0):
        notes.append(
            "A wrong wheelbase looks like a wrong steering gain. This gain is for a wheelbase"
            f" of {vehicle.geometry.wheelbase:g} m: check that with a tape measure."
        )
    if play := value("play", 0):
        notes.append(
            f"The steering has ±{play:.2g} rad of play. The other values allow for it, but no"
            " setting corrects it. Tighten the linkage."
        )
    understeer = findings.values.get("understeer")
    unknown_tyres = not (vehicle.tyres.stiffness_known or value("cornering_stiffness_front", 0))
    if unknown_tyres and isinstance(understeer, Estimate) and understeer.low > 0:
        notes.append(
            f"The car understeers: its turns widen by 1 + {understeer.value:.2g}·v². The gain is"
            " for slow driving. Fast turns will be too wide until you calibrate the tyres."
        )
    return [*notes, *findings.notes]


def _faults(findings: Findings) -> list[Note]:
    return [Note("Fault", f"{fault}.", "bad") for fault in findings.faults]


def _remarks(findings: Findings, vehicle: Vehicle) -> list[Note]:
    reasons: dict[str, list[str]] = {}
    for name, why in _withheld(findings).items():
        if why not in findings.faults:
            reasons.setdefault(why, []).append(name)
    return [
        *(Note(f"Withheld {', '.join(names)}", f"{why}.") for why, names in reasons.items()),
        *(Note("Note", note) for note in _notes(findings, vehicle)),
    ]


def _paragraph(note: Note) -> str:
    return textwrap.fill(f"{note.heading}: {note.text}", 100, subsequent_indent="  ")
