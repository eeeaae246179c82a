"""Reduces a long series to fewer points that look the same in a plot."""

import math

import numpy as np
from numpy.typing import NDArray


def thinned_rows(x: NDArray[np.float64], y: NDArray[np.float64], spans: int) -> NDArray[np.intp]:
    """The rows to draw. Each of `spans` spans keeps its ends, its extremes and its first gap."""
    size = math.ceil(len(x) / spans)
    if size <= 2:
        return np.arange(len(x))
    rows = np.minimum(np.arange(math.ceil(len(x) / size) * size), len(x) - 1).reshape(-1, size)
    known = np.isfinite(x[rows]) & np.isfinite(y[rows])
    chosen = [np.zeros(len(rows), int), np.full(len(rows), size - 1), known.argmin(axis=1)]
    for values in (x[rows], y[rows], -x[rows], -y[rows]):
        chosen.append(np.where(known, values, np.inf).argmin(axis=1))
    return np.unique(np.take_along_axis(rows, np.transpose(chosen), axis=1))
