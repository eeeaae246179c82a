"""The uncertainty of a localiser's pose."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNKNOWN_HEADING = math.pi / math.sqrt(3)  # rad; the standard deviation of a random heading
RADIUS_95 = math.sqrt(-2 * math.log(0.05))  # standard deviations, in two dimensions


class Uncertainty(NamedTuple):
    """How large the error of a pose may be. The default is that of a perfect pose."""

    position: float = 0.0
    """The longer half-axis of the ellipse that contains the position 95% of the time, in m."""
    heading_known: bool = True

    @staticmethod
    def of(covariance: NDArray[np.float64]) -> "Uncertainty":
        """The uncertainty for a covariance of (x, y, yaw). NaN counts as unknown."""
        (xx, xy, _), (_, yy, _), (_, _, yaw) = covariance.tolist()
        largest = (xx + yy) / 2 + math.hypot((xx - yy) / 2, xy)
        position = RADIUS_95 * math.sqrt(largest) if largest >= 0 else math.inf
        return Uncertainty(position, yaw < UNKNOWN_HEADING**2 / 2)


NO_POSE = Uncertainty(math.inf, heading_known=False)
