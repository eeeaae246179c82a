"""Checks the times of a log."""

import numpy as np

from ackermann_kinematics.calibration.recording import LONGEST_RECORDING, Array
from ackermann_kinematics.errors import AckermannError

_JITTER = 1.0  # s by which samples may be out of order


def check_times(times: Array, place: str) -> None:
    """Refuse two runs in one log, and a log that is too long. A time of NaN is ignored."""
    times = times[np.isfinite(times)]
    if not times.size:
        raise AckermannError(f"{place}: has no times")
    back = np.flatnonzero(np.diff(times) < -_JITTER)
    if back.size:
        before, after = times[back[0] : back[0] + 2]
        raise AckermannError(
            f"{place}: time goes back from {before:.2f} to {after:.2f}; give one run, in order"
        )
    if (duration := np.ptp(times)) > LONGEST_RECORDING:
        raise AckermannError(
            f"{place}: lasts {duration:.6g} s, and the limit is {LONGEST_RECORDING:.0f} s;"
            " give time in seconds, or split the log"
        )
