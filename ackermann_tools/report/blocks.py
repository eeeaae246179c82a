"""What a report is made of. All text is plain text, whoever wrote it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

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
    """Cells that read `pass`, or end in `FAIL`, are coloured."""

    heading: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Series:
    """Points of any number. A NaN is a gap, and a series of nothing else is left out."""

    label: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "dots", "marked", "wide"] = "line"
    """`marked` has a dot on each point. `wide` is pale grey, for other lines to lie on."""


class Backdrop(NamedTuple):
    """A filled SVG path, and the SVG matrix that takes it to a plot's units."""

    path: str
    matrix: Sequence[float]
    margin: float = 0.0
    """How much of it to show about the series."""


@dataclass(frozen=True)
class Plot:
    heading: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    equal_axes: bool = False
    follows_playback: bool = False
    """Whether x is the time of the page's playback, which then draws a cursor here."""
    backdrop: Backdrop | None = None


@dataclass(frozen=True)
class Playback:
    """A replay from above. `scene` is what playback.js draws, as JSON."""

    heading: str
    scene: Mapping[str, Any]


Block = Figures | Note | Table | Plot | Playback
