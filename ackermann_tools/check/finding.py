"""One fault, as it is told to the user."""

from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Finding:
    kind: str
    place: str
    problem: str
    symptom: str
    """What the user would see."""
    fix: str
    """What to put there."""


@dataclass(frozen=True)
class Remark:
    """What could not be checked, or works but deserves a word."""

    text: str


def merged(findings: Iterable[Finding]) -> list[Finding]:
    """A fault that a macro repeats on every wheel is told once, with all its places."""
    places: dict[Finding, dict[str, None]] = {}
    for finding in findings:
        places.setdefault(replace(finding, place=""), {})[finding.place] = None
    return [replace(finding, place=", ".join(where)) for finding, where in places.items()]


def triple(values: Iterable[float]) -> str:
    """Numbers as a URDF attribute has them."""
    return " ".join(f"{round(value, 4) + 0.0:g}" for value in values)
