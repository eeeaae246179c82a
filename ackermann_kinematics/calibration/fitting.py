"""Robust least squares, with intervals that hold for errors that last and models that are rough."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from ackermann_kinematics.calibration.findings import Estimate
from ackermann_kinematics.calibration.recording import Array
from ackermann_kinematics.calibration.windows import OVERLAP

Values = Mapping[str, float]

FOLDS = 10
STUDENT = 2.26
"""Standard errors in half of a 95% interval, from `FOLDS` parts."""
_OUTLIER = 4.0  # times the typical error, where an error counts half
_PRIOR_WEIGHT = 0.1  # enough to settle what the data leave open, too little to bend the rest


class Unknown(NamedTuple):
    start: float
    spread: float
    """How far from `start` it might be, before any data."""
    low: float = -np.inf
    high: float = np.inf


@dataclass(frozen=True)
class Fit:
    values: Values
    margins: Values
    folds: list[Values]
    """The values with each part of the data left out in turn."""

    def __getitem__(self, name: str) -> Estimate:
        return Estimate(self.values[name], self.margins[name])

    def held_out(self, errors: Callable[[Values], Array]) -> Array:
        """Each part's errors, under the values that the other parts give."""
        return np.concatenate(
            [np.array_split(errors(fold), FOLDS)[part] for part, fold in enumerate(self.folds)]
        )


def typical(errors: Array) -> float:
    """The standard deviation, but blind to the wildest fifth of the errors."""
    return float(np.quantile(np.abs(errors), 0.8)) / 1.28


def fit(errors: Callable[[Values], Array], unknowns: Mapping[str, Unknown], floor: float) -> Fit:
    """Make `errors`, which are in the order of time, small. None is trusted below `floor`.

    A margin is the wider of two: what the scatter of the errors implies, which shows an unknown
    that the data leave open, and how the answer moves when a tenth of the drive is left out.
    """
    start, spread, low, high = np.array(list(unknowns.values())).T

    def named(scaled: Array) -> Values:
        return dict(zip(unknowns, (start + spread * scaled).tolist(), strict=True))

    def weighed(scaled: Array, noise: float) -> Array:
        return np.append(errors(named(scaled)) / noise, _PRIOR_WEIGHT * scaled)

    scaled, bounds = np.zeros(len(start)), ((low - start) / spread, (high - start) / spread)
    for loss in ("soft_l1", "cauchy", "cauchy"):
        noise = max(typical(errors(named(scaled))), floor)
        # Bounded solvers size their first step by the start, so that must not be zero.
        found = least_squares(
            lambda shifted, noise: weighed(shifted - 1, noise),
            scaled + 1,
            bounds=(bounds[0] + 1, bounds[1] + 1),
            args=(noise,),
            loss=loss,
            f_scale=_OUTLIER,
            ftol=1e-5,
            max_nfev=30,
        )
        scaled = found.x - 1

    residuals = errors(named(scaled)) / noise
    weights = 1 / (1 + (residuals / _OUTLIER) ** 2) / OVERLAP
    nudged = [errors(named(scaled + 1e-5 * unit)) / noise for unit in np.eye(len(start))]
    slopes = (np.array(nudged) - residuals) / 1e-5
    information = slopes * weights @ slopes.T + np.eye(len(start))
    moves = []
    for part in np.array_split(np.arange(len(residuals)), FOLDS):
        weighted = slopes[:, part] * weights[part]
        # One Newton step from the whole fit stands in for fitting again without this part.
        moves.append(
            np.linalg.solve(information - weighted @ slopes[:, part].T, weighted @ residuals[part])
        )
    variances = np.maximum(
        np.linalg.inv(information).diagonal(), (FOLDS - 1) * np.var(moves, axis=0)
    )
    margins = dict(zip(unknowns, (STUDENT * spread * np.sqrt(variances)).tolist(), strict=True))
    return Fit(named(scaled), margins, [named(np.clip(scaled + move, *bounds)) for move in moves])
