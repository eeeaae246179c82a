"""Lays out a plot: its axes, and its series as SVG paths."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from ackermann_kinematics.tracking.polyline import stations
from ackermann_tools.report.blocks import Plot
from ackermann_tools.report.thinning import thinned_rows

_GRID = 100_000  # The SVG's width and height, so that whole numbers are precise enough.
_MAP_ASPECT = 1.25  # Width over height, of a plot with equal axes.
_LEADING_ASPECT = 1.7
_COLOURS = ("true", "estimate", "scan", "other")  # in page.css
_STYLE_COLOURS = {"wide": "reference", "route": "route", "allowed": "good", "failed": "bad"}
_HUES = (285, 25)  # degrees, of a family's first and last curve; red is kept for failures
_MARGIN = 0.06
_LABEL = (0.2, 0.08)  # The room that a curve's label needs, in fractions of the plot.
_LABEL_PLACES = np.linspace(0.05, 0.97, 80)  # fractions of a curve's length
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

    def placed(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.rint((values - self.low) / self.span * _GRID)


class Trace(NamedTuple):
    label: str
    style: str
    colour: str
    """A CSS colour. It stays the same when another series is missing."""
    line: str
    dots: str
    anchor: list[float] | None
    """The point at which its label is drawn."""


class Chart(NamedTuple):
    x: Axis
    y: Axis
    traces: list[Trace]
    aspect: float | None
    size: int = _GRID


def chart_of(plot: Plot) -> Chart | None:
    """The layout of a plot, or None if it has no point to show."""
    shown = []
    for series, colour in zip(plot.series, _colours(plot), strict=True):
        x, y = np.asarray(series.x, float), np.asarray(series.y, float)
        rows = thinned_rows(x, y, _MAP_SPANS if plot.equal_axes else _SPANS)
        points = np.c_[x[rows], y[rows]]
        points[~np.isfinite(points).all(axis=1)] = np.nan
        if not np.isnan(points).all():
            shown.append((colour, series, points))
    if not shown:
        return None

    known = np.concatenate([points[~np.isnan(points[:, 0])] for _, _, points in shown])
    known = np.vstack([known, *((mark.x, mark.y) for mark in plot.marks)])
    across = Axis.around(known[:, 0], 0.0 if plot.follows_playback else _MARGIN)
    if plot.x_names:
        across = Axis(-0.5, len(plot.x_names) - 0.5)
    up = Axis.around(known[:, 1], _MARGIN)
    if plot.backdrop:
        across, up = (axis.widened(axis.span + 2 * plot.backdrop.margin) for axis in (across, up))
    aspect = _LEADING_ASPECT if plot.leading else _MAP_ASPECT
    if plot.equal_axes:
        across, up = across.widened(up.span * aspect), up.widened(across.span / aspect)
    traces = []
    curves = [points for _, _, points in shown]
    anchors = _anchors(curves, across, up) if plot.family else [None] * len(shown)
    for (colour, series, points), anchor in zip(shown, anchors, strict=True):
        placed = np.c_[across.placed(points[:, 0]), _GRID - up.placed(points[:, 1])]
        line = _path(placed, joined=True) if series.style not in ("dots", "failed") else ""
        dots = _path(placed, joined=False) if series.style in ("dots", "marked", "failed") else ""
        traces.append(Trace(series.label, series.style, colour, line, dots, anchor))
    return Chart(across, up, traces, aspect if plot.equal_axes else None)


def _colours(plot: Plot) -> list[str]:
    if plot.family:
        hues = enumerate(np.linspace(*_HUES, len(plot.series)))
        return [f"hsl({hue:.0f} 80% var(--shade-{index % 2}))" for index, hue in hues]
    free = itertools.cycle(_COLOURS)
    return [f"var(--{_STYLE_COLOURS.get(each.style) or next(free)})" for each in plot.series]


def _anchors(curves: list[NDArray[np.float64]], across: Axis, up: Axis) -> list[list[float] | None]:
    """A point on each curve that is clear of the labels so far, and far from the other curves."""
    label = np.multiply(_LABEL, (across.span, up.span))
    choices = []
    for curve in curves:
        known = curve[~np.isnan(curve[:, 0])]
        lengths = stations(known / (across.span, up.span))
        along = [np.interp(_LABEL_PLACES * lengths[-1], lengths, axis) for axis in known.T]
        choices.append(np.transpose(along) / label)
    taken = [np.full(2, np.inf)]
    for index, own in enumerate(choices):
        others = np.vstack([taken[0], *choices[:index], *choices[index + 1 :]])
        clear = np.minimum(cdist(own, taken, "chebyshev").min(axis=1), 1)
        apart = np.minimum(cdist(own, others).min(axis=1), 1)
        taken.append(own[np.lexsort((apart, clear))[-1]])
    return [(place * label).tolist() for place in taken[1:]]


def _path(points: NDArray[np.float64], joined: bool) -> str:
    """An SVG path. Each stroke begins with a step of no length, so a single point is a dot."""
    steps, pen_down = [], False
    for x, y in points.tolist():
        if not math.isnan(x):
            steps.append(f"L{int(x)} {int(y)}" if pen_down else f"M{int(x)} {int(y)}h0")
        pen_down = joined and not math.isnan(x)
    return "".join(steps)
