"""What a report is made of. All text is plain text, whoever wrote it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Figures:
    """Headline tiles, each a (label, value)."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Note:
    heading: str
    text: str
    tone: Literal["plain", "good", "bad"] = "plain"


@dataclass(frozen=True)
class Table:
    """Cells that read `pass` or `FAIL` are shown as verdicts."""

    heading: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Series:
    """Points of any number. A NaN is a gap, and a series of nothing else is left out."""

    label: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "dots", "marked"] = "line"
    """`marked` is a line with a dot on each point."""


@dataclass(frozen=True)
class Plot:
    heading: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    equal_axes: bool = False


Block = Figures | Note | Table | Plot
