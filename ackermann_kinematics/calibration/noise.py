"""The random part of odometry's error, apart from the reference's own jitter."""

import math

import numpy as np

from ackermann_kinematics.calibration.findings import Estimate, Finding, Withheld, judged
from ackermann_kinematics.calibration.fitting import FOLDS, JUMP, STUDENT, typical
from ackermann_kinematics.calibration.recording import Array
from ackermann_kinematics.calibration.windows import OVERLAP, Windows
from ackermann_kinematics.drift import OdometryModel

_LEAST = 1e-3  # m or rad; a filter must not be told that odometry is better than this
_WIDEST = 0.4  # of the value


def noise_per_metre(name: str, windows: Windows, errors: Array, distance: Array) -> Finding:
    """The random walk in the windows' errors.

    Jitter in the reference adds to one window what it takes from the next, so twice the product of
    neighbours cancels it from the sum of squares.
    """
    errors = np.where(np.abs(errors) > JUMP * typical(errors), 0, errors)
    adjoining = windows.ends[:-OVERLAP] == windows.starts[OVERLAP:]
    own, following = errors[:-OVERLAP][adjoining], errors[OVERLAP:][adjoining]
    drive = "drive farther, against a steadier reference"
    if len(own) < 4 * FOLDS:
        return Withheld(f"the drive is too short; {drive}")
    shares = own * (own + 2 * following) / np.mean(np.abs(distance))
    variance = float(np.mean(shares))
    if variance < _LEAST**2:
        return Withheld("it is too small for this log to show; the present value is safe")
    parts = [part.mean() for part in np.array_split(shares, FOLDS)]
    noise = math.sqrt(variance)
    margin = STUDENT * float(np.std(parts, ddof=1)) / math.sqrt(FOLDS) / (2 * noise)
    return judged(
        Estimate.around(noise, margin), _WIDEST * noise, drive, OdometryModel.declared()[name]
    )
