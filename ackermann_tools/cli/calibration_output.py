"""A calibration's findings as settings, as JSON, as text and as a report."""

import textwrap
from collections.abc import Mapping
from typing import Any

from ackermann_description.vehicle.vehicle import SETTINGS, Vehicle
from ackermann_kinematics.calibration.findings import Estimate, Findings, Withheld
from ackermann_tools.report.blocks import Block, Figures, Note, Plot, Series, Table

_DIGITS = 4
_KEYS = {
    "steering_gain": "calibration.steering_gain",
    "steering_offset": "calibration.steering_offset",
    "steering_delay": "calibration.steering_delay",
    "delay_plus_lag": "",
    "slip_gain": "calibration.slip_gain",
    "speed_scale": "calibration.speed_scale",
    "radius_mismatch": "odometry.radius_mismatch",
    "effective_track": "odometry.effective_track",
    "wheel_noise": "odometry.wheel_noise",
    "steering_noise": "odometry.steering_noise",
}
_COMPARED = {"yaw_rate": ("Yaw rate", "rad/s"), "speed": ("Speed", "m/s")}


def measured_settings(findings: Findings) -> dict[str, float]:
    """What `--write` writes, by dotted name."""
    return {_KEYS[name]: found.value for name, found in _estimates(findings).items() if _KEYS[name]}


def as_result(findings: Findings, vehicle: Vehicle) -> dict[str, Any]:
    estimates = _estimates(findings)
    values = {name: estimates[name].value if name in estimates else None for name in _KEYS}
    sections = {
        section: {name: values[name] for name, key in _KEYS.items() if key.startswith(section)}
        for section in ("calibration", "odometry")
    }
    return {
        **sections,
        "delay_plus_lag": values["delay_plus_lag"],
        "intervals": {name: _interval(name, found) for name, found in estimates.items()},
        "withheld": _withheld(findings),
        "held_out_errors": {
            name: dict(zip(("before", "after"), comparison.errors, strict=True))
            for name, comparison in findings.comparisons.items()
        },
        "faults": findings.faults,
        "notes": _notes(findings, vehicle),
    }


def as_text(findings: Findings, vehicle: Vehicle, sources: Mapping[str, str]) -> str:
    lines = ["Read " + ", ".join(f"{role} from {name}" for role, name in sources.items()), ""]
    for name, value, unit, interval in _rows(findings):
        lines.append(f"  {name:<16}{value:>9} {unit:<6} {interval}".rstrip())
    lines += ["", *(f"{label}: {value}" for label, value in _errors(findings))]
    for note in _remarks(findings, vehicle):
        lines.append(textwrap.fill(f"{note.heading}: {note.text}", 100, subsequent_indent="  "))
    return "\n".join(lines)


def as_blocks(findings: Findings, vehicle: Vehicle, sources: Mapping[str, str]) -> list[Block]:
    blocks: list[Block] = [
        Figures(_errors(findings)),
        Table("Values", ["Name", "Value", "Unit", "95% interval"], _rows(findings)),
        *_remarks(findings, vehicle),
    ]
    for name, (times, seen, before, after) in findings.comparisons.items():
        heading, unit = _COMPARED[name]
        both = {"before": before, "after, held out": after}
        values = [Series(label, times, each, "dots") for label, each in both.items()]
        misses = [Series(label, times, each - seen, "dots") for label, each in both.items()]
        blocks += [
            Plot(heading, "time (s)", unit, [*values, Series("reference", times, seen)]),
            Plot(f"{heading} error against the reference", "time (s)", unit, misses),
        ]
    return [*blocks, Table("Read from the log", ["Role", "Name"], list(sources.items()))]


def _estimates(findings: Findings) -> dict[str, Estimate]:
    return {
        name: Estimate(round(found.value, _DIGITS) + 0.0, found.margin)  # never -0.0
        for name in _KEYS
        if isinstance(found := findings.values[name], Estimate)
    }


def _withheld(findings: Findings) -> dict[str, str]:
    found = {name: findings.values[name] for name in _KEYS}
    return {name: each.why for name, each in found.items() if isinstance(each, Withheld)}


def _interval(name: str, found: Estimate) -> tuple[float, float]:
    margin = round(found.margin, _DIGITS) + 10**-_DIGITS  # for the rounding of both
    low = max(found.value - margin, SETTINGS[_KEYS[name]].low if _KEYS[name] else 0.0)
    return round(low, _DIGITS), round(found.value + margin, _DIGITS)


def _rows(findings: Findings) -> list[tuple[str, str, str, str]]:
    rows = dict.fromkeys(_KEYS, ("withheld", "", ""))
    for name, found in _estimates(findings).items():
        unit = SETTINGS[_KEYS[name]].unit if _KEYS[name] else "s"
        rows[name] = f"{found.value:.4f}", unit, "{:.4f} to {:.4f}".format(*_interval(name, found))
    return [(name, *cells) for name, cells in rows.items()]


def _errors(findings: Findings) -> list[tuple[str, str]]:
    errors = []
    for name, comparison in findings.comparisons.items():
        (heading, unit), (before, after) = _COMPARED[name], comparison.errors
        errors.append((f"{heading} error, held out", f"{before:.2g} → {after:.2g} {unit}"))
    return errors


def _notes(findings: Findings, vehicle: Vehicle) -> list[str]:
    if not isinstance(findings.values["steering_gain"], Estimate):
        return findings.notes
    wheelbase = (
        "Wheelbase and steering gain are nearly the same unknown. This gain is for a wheelbase of"
        f" {vehicle.geometry.wheelbase:g} m: check that with a tape measure."
    )
    return [wheelbase, *findings.notes]


def _remarks(findings: Findings, vehicle: Vehicle) -> list[Note]:
    reasons: dict[str, list[str]] = {}
    for name, why in _withheld(findings).items():
        if why not in findings.faults:
            reasons.setdefault(why, []).append(name)
    return [
        *(Note("Fault", f"{fault}.", "bad") for fault in findings.faults),
        *(Note(f"Withheld {', '.join(names)}", f"{why}.") for why, names in reasons.items()),
        *(Note("Note", note) for note in _notes(findings, vehicle)),
    ]
