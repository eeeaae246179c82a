"""The faults and remarks that the checks report."""

from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Finding:
    """One fault."""

    kind: str
    place: str
    problem: str
    symptom: str
    """What the user would see."""
    fix: str
    """How to correct it."""


@dataclass(frozen=True)
class Remark:
    """Something that could not be checked, or that works but is worth knowing."""

    text: str


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """Merge faults that differ only in their place, as when a macro repeats one on every wheel."""
    places: dict[Finding, dict[str, None]] = {}
    for finding in findings:
        places.setdefault(replace(finding, place=""), {})[finding.place] = None
    return [replace(finding, place=", ".join(where)) for finding, where in places.items()]


def triple(values: Iterable[float]) -> str:
    """Format numbers for a URDF attribute."""
    return " ".join(f"{round(value, 4) + 0.0:g}" for value in values)
