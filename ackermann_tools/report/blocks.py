"""The blocks that a report is made of. All their text is plain text, and never HTML.

A figure, a cell or a plot's heading that ends in `FAIL` is shown as a failure.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from ackermann_kinematics.tracking.polyline import format_point


class Mark(NamedTuple):
    """A labelled point. If it has a time, a click on it takes the replay there."""

    label: str
    x: float
    y: float
    time: float | None = None

    @property
    def place(self) -> str:
        return f"at {format_point(self.x, self.y)}, {self.time:.1f} s"


@dataclass(frozen=True)
class Figures:
    """Headline tiles, each a (label, value)."""

    items: Sequence[tuple[str, str]]
    marks: Mapping[str, Mark] = field(default_factory=dict)
    """Where and when a figure was measured, by its label."""


@dataclass(frozen=True)
class Note:
    heading: str
    text: str
    tone: Literal["plain", "good", "bad"] = "plain"
    time: float | None = None
    """The moment of the replay that the note is about."""


@dataclass(frozen=True)
class Table:
    heading: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    keys: int = 0
    """How many of a row's first cells name it. On a phone, they head its other cells."""
    folded: bool = False
    marked: Sequence[str] = ()
    """The first cells of the rows that are highlighted."""


@dataclass(frozen=True)
class Series:
    """One curve of a plot. A NaN is a gap, and a series with only NaN is left out."""

    label: str
    x: ArrayLike
    y: ArrayLike
    style: Literal["line", "dashed", "dots", "marked", "wide", "route", "allowed", "failed"] = (
        "line"
    )
    """`marked` has a dot on each point. `wide` is pale grey, for other lines to lie on.
    `route` is as wide, in the colour of a path to follow.
    `allowed` is a broad green bar, and `failed` a red square on each point."""


class Backdrop(NamedTuple):
    """A filled SVG path, and the SVG matrix that takes it to a plot's units."""

    path: str
    matrix: Sequence[float]
    margin: float = 0.0
    """How much of the backdrop is shown around the series."""


class Area(NamedTuple):
    """A tinted part of a backdrop. `colour` is a name in page.css."""

    label: str
    colour: str
    shape: Backdrop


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
    areas: Sequence[Area] = ()
    marks: Sequence[Mark] = ()
    names: Sequence[Mark] = ()
    """Places that get a label, but no red ring."""
    leading: bool = False
    """Whether it is the report's main picture, which comes before the replay and is large."""
    roomy: bool = False
    """Whether it takes half of a wide page, and not a third."""
    family: bool = False
    """Whether the series are alike, and in order. Each then has its label on its curve."""
    x_names: Sequence[str] = ()
    """The labels of x = 0, 1, 2, ..., if x is a category and not a number."""


@dataclass(frozen=True)
class Playback:
    """A replay from above. `scene` is what playback.js draws, as JSON."""

    heading: str
    scene: Mapping[str, Any]


Block = Figures | Note | Table | Plot | Playback
