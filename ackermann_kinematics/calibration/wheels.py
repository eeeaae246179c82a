"""Estimates the driven wheels' radius mismatch and effective track, from their speeds in turns."""

import numpy as np

from ackermann_kinematics.calibration.findings import FaultError, Findings, NotShownError, accepted
from ackermann_kinematics.calibration.fitting import RobustFit, Unknown, Values, robust_std
from ackermann_kinematics.calibration.recording import Array
from ackermann_kinematics.calibration.windows import Windows, span
from ackermann_kinematics.car import Car
from ackermann_kinematics.odometry.settings import OdometryModel

WHEELS = ("radius_mismatch", "effective_track")

_FLOOR = 1e-4  # m
_LEAST_SWING = 0.08  # rad of steering
_WIDEST_MISMATCH = 0.005
_WIDEST_TRACK = 0.05  # of the value
_DRIVE = "turn both ways"


def fit_wheels(windows: Windows, distance: Array, difference: Array, car: Car) -> Findings:
    """Fit track × turn = difference + mismatch × distance, where lengths are already to scale."""
    if span(windows.curvatures(distance)) * car.geometry.wheelbase < _LEAST_SWING:
        raise NotShownError(f"the car hardly changes its steering; {_DRIVE}")

    def errors(values: Values) -> Array:
        expected = values["effective_track"] * windows.turn - values["radius_mismatch"] * distance
        return expected - difference

    track = drawn = car.driven.axles[0].track
    unknowns = {"radius_mismatch": Unknown(0, 0.2), "effective_track": Unknown(track, track)}
    found = RobustFit(errors, unknowns, _FLOOR)
    track, low, high = found["effective_track"]
    if high < -drawn / 2:
        raise FaultError("a sign is reversed: the left and right driven wheels are swapped")
    if low < drawn / 2:
        raise NotShownError("the driven wheels turn together, as on a solid axle")
    if robust_std(errors(found.values)) > float(np.std(track * windows.turn)) / 4:
        # Noise in the turns, unlike noise in the wheels, would shrink the track.
        raise NotShownError(f"the wheels follow the turns too loosely; {_DRIVE}, tightly")
    widest = {"radius_mismatch": _WIDEST_MISMATCH, "effective_track": _WIDEST_TRACK * track}
    declared = OdometryModel.declared()
    return Findings({n: accepted(found[n], widest[n], _DRIVE, declared[n]) for n in WHEELS})
