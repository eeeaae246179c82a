"""Robust least squares with Gaussian priors, and intervals by the block jackknife."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from ackermann_kinematics.calibration.findings import Estimate
from ackermann_kinematics.calibration.recording import Array
from ackermann_kinematics.calibration.windows import OVERLAP

Values = Mapping[str, float]

FOLDS = 10
STUDENT = 2.26
"""Student's t: the standard errors in half of a 95% interval, for `FOLDS` parts."""
_IN_A_MARGIN = 1.96  # standard errors; less than STUDENT, as the larger of two estimates is used
JUMP = 6.0  # times the robust_std error; beyond it the reference has jumped
_OUTLIER = 4.0  # times the robust_std error, where an error counts half
_SETTLED = 0.8  # of the noise that a pass assumed; with less left, the priors weighed too much
_NUDGE = 1e-4  # of an unknown's spread, for derivatives
_NORMAL_AT_80_PERCENT = 1.28  # standard deviations


class Unknown(NamedTuple):
    """The prior of an unknown: its mean, its standard deviation and its bounds."""

    mean: float
    spread: float
    low: float = -np.inf
    high: float = np.inf

    @staticmethod
    def of(found: Estimate) -> "Unknown":
        """The prior that an earlier fit gives."""
        return Unknown(found.value, found.margin / _IN_A_MARGIN)


def robust_std(errors: Array) -> float:
    """An estimate of the standard deviation that ignores the largest fifth of the errors."""
    return float(np.quantile(np.abs(errors), 0.8)) / _NORMAL_AT_80_PERCENT


class RobustFit:
    """Finds the values that minimise `errors`, which are in the order of time.

    The noise is assumed to be at least `floor`. A margin is the wider of two. The first comes from
    the covariance, and shows an unknown that the data leave open. The second is the jackknife's:
    how far the answer moves when a tenth of the drive is left out.
    """

    def __init__(
        self,
        errors: Callable[[Values], Array],
        unknowns: Mapping[str, Unknown],
        floor: float,
        start: Values = {},
    ) -> None:
        self._errors, self._names = errors, list(unknowns)
        self._mean, self._spread, low, high = np.array(list(unknowns.values())).T
        self._bounds = (low - self._mean) / self._spread, (high - self._mean) / self._spread
        first = np.array([start.get(name, each.mean) for name, each in unknowns.items()])
        self._scaled = np.clip((first - self._mean) / self._spread, *self._bounds)
        self._noise = np.inf
        for loss in ("cauchy" if start else "soft_l1", "cauchy", "cauchy"):
            noise = max(robust_std(errors(self.values)), floor)
            if start and noise > _SETTLED * self._noise:
                break
            self._noise = noise
            self._scaled = self._solved(loss)
        self._linearise()

    @property
    def values(self) -> Values:
        return self._named(self._scaled)

    def __getitem__(self, name: str) -> Estimate:
        return self.combined({name: 1})

    def combined(self, factors: Values) -> Estimate:
        """The estimate of a weighted sum of the unknowns, whose errors may cancel."""
        value = sum(factor * self.values[name] for name, factor in factors.items())
        along = self._spread * [factors.get(name, 0) for name in self._names]
        by_scatter = along @ np.linalg.solve(self._information, along)
        by_folds = (FOLDS - 1) * np.var(self._moves @ along)
        return Estimate.around(value, _IN_A_MARGIN * float(np.sqrt(max(by_scatter, by_folds))))

    def held_out(self, predict: Callable[[Values], Array]) -> Array:
        """Each part's prediction, under the values that the other parts give."""
        folds = [self._named(np.clip(self._scaled + move, *self._bounds)) for move in self._moves]
        return np.concatenate(
            [np.array_split(predict(fold), FOLDS)[part] for part, fold in enumerate(folds)]
        )

    def cost_of(self, errors: Array) -> float:
        """The χ² of another model's errors, once one Gauss-Newton step has adapted the unknowns."""
        residuals = errors / self._noise
        gradient = self._slopes * self._weights @ residuals + self._scaled
        before = self._weights @ residuals**2 + self._scaled @ self._scaled
        return float(before - gradient @ np.linalg.solve(self._information, gradient))

    def _named(self, scaled: Array) -> Values:
        return dict(zip(self._names, (self._mean + self._spread * scaled).tolist(), strict=True))

    def _residuals(self, scaled: Array) -> Array:
        return self._errors(self._named(scaled)) / self._noise

    def _solved(self, loss: str) -> Array:
        # Bounded solvers size their first step by the start, so that is shifted away from zero.
        found = least_squares(
            lambda shifted: np.append(self._residuals(shifted - 1), OVERLAP**0.5 * (shifted - 1)),
            self._scaled + 1,
            bounds=(self._bounds[0] + 1, self._bounds[1] + 1),
            loss=loss,
            f_scale=_OUTLIER,
            ftol=1e-4,
            max_nfev=20,
        )
        return np.asarray(found.x - 1)

    def _linearise(self) -> None:
        residuals, units = self._residuals(self._scaled), np.eye(len(self._names))
        nudged = np.array([self._residuals(self._scaled + _NUDGE * unit) for unit in units])
        slopes = self._slopes = (nudged - residuals) / _NUDGE
        self._weights = 1 / (1 + (residuals / _OUTLIER) ** 2) / OVERLAP
        self._information = slopes * self._weights @ slopes.T + units
        moves = []
        for part in np.array_split(np.arange(len(residuals)), FOLDS):
            weighted = slopes[:, part] * self._weights[part]
            without = self._information - weighted @ slopes[:, part].T
            # One Newton step from the whole fit replaces fitting again without this part.
            moves.append(np.linalg.solve(without, weighted @ residuals[part]))
        self._moves = np.array(moves)
