"""A plot, laid out: its axes, and its series as SVG paths."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_tools.report.blocks import Plot
from ackermann_tools.report.thinning import telling_rows

_GRID = 10_000  # The SVG's width and height, so that whole numbers are precise enough.
_MAP_ASPECT = 1.25  # Width over height, of a plot with equal axes.
_COLOURS = 8  # in page.css; the first is grey
_MARGIN = 0.06
_SPANS = 1200
_MAP_SPANS = 5000  # A path may pass over the same pixels many times.


class Axis(NamedTuple):
    low: float
    high: float

    @staticmethod
    def around(values: NDArray[np.float64], margin: float) -> "Axis":
        low, high = float(values.min()), float(values.max())
        span = max(high - low, 1e-3 * abs(high), 1e-4)
        return Axis(low, high).widened(span * (1 + 2 * margin))

    @property
    def span(self) -> float:
        return self.high - self.low

    def widened(self, span: float) -> "Axis":
        extra = max(0.0, span - self.span) / 2
        return Axis(self.low - extra, self.high + extra)

    def ticks(self, most: float) -> list[tuple[float, str]]:
        """Round values, each as its share of the axis and its label."""
        power = math.floor(math.log10(self.span / most))
        step = next(s for n in (1, 2, 5, 10, 20) if (s := n * 10.0**power) >= self.span / most)
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [((n * step - self.low) / self.span, f"{n * step:.{decimals}f}") for n in counts]

    def placed(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.rint((values - self.low) / self.span * _GRID)


class Trace(NamedTuple):
    label: str
    style: str
    colour: int
    """It stays the same when another series is missing."""
    line: str
    dots: str


class Chart(NamedTuple):
    x: Axis
    y: Axis
    traces: list[Trace]
    aspect: float | None
    size: int = _GRID


def chart_of(plot: Plot) -> Chart | None:
    """None if the plot has no point to show."""
    shown, colours = [], itertools.cycle(range(1, _COLOURS))
    for series in plot.series:
        colour = 0 if series.style == "wide" else next(colours)
        x, y = np.asarray(series.x, float), np.asarray(series.y, float)
        rows = telling_rows(x, y, _MAP_SPANS if plot.equal_axes else _SPANS)
        points = np.c_[x[rows], y[rows]]
        points[~np.isfinite(points).all(axis=1)] = np.nan
        if not np.isnan(points).all():
            shown.append((colour, series, points))
    if not shown:
        return None

    known = np.concatenate([points[~np.isnan(points[:, 0])] for _, _, points in shown])
    across = Axis.around(known[:, 0], 0.0 if plot.follows_playback else _MARGIN)
    up = Axis.around(known[:, 1], _MARGIN)
    if plot.backdrop:
        across, up = (axis.widened(axis.span + 2 * plot.backdrop.margin) for axis in (across, up))
    if plot.equal_axes:
        across, up = across.widened(up.span * _MAP_ASPECT), up.widened(across.span / _MAP_ASPECT)
    traces = []
    for colour, series, points in shown:
        placed = np.c_[across.placed(points[:, 0]), _GRID - up.placed(points[:, 1])]
        line = _path(placed, joined=True) if series.style != "dots" else ""
        dots = _path(placed, joined=False) if series.style in ("dots", "marked") else ""
        traces.append(Trace(series.label, series.style, colour, line, dots))
    return Chart(across, up, traces, _MAP_ASPECT if plot.equal_axes else None)


def _path(points: NDArray[np.float64], joined: bool) -> str:
    """A stroke begins with a step of no length, so that a lone point shows as a dot."""
    steps, pen_down = [], False
    for x, y in points.tolist():
        if not math.isnan(x):
            steps.append(f"L{int(x)} {int(y)}" if pen_down else f"M{int(x)} {int(y)}h0")
        pen_down = joined and not math.isnan(x)
    return "".join(steps)
