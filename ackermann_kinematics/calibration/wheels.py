"""The rear wheels' radius mismatch and effective track, from their difference in each turn."""

import numpy as np

from ackermann_kinematics.calibration.findings import Findings, judged
from ackermann_kinematics.calibration.fitting import Fit, Unknown, Values, typical
from ackermann_kinematics.calibration.recording import Array
from ackermann_kinematics.calibration.windows import Windows, span
from ackermann_kinematics.car import Car
from ackermann_kinematics.drift import OdometryModel

WHEELS = ("radius_mismatch", "effective_track")

_FLOOR = 1e-4  # m
_LEAST_SWING = 0.08  # rad of steering
_WIDEST_MISMATCH = 0.005
_WIDEST_TRACK = 0.05  # of the value
_DRIVE = "turn both ways"


def fit_wheels(
    windows: Windows, distance: Array, difference: Array, car: Car, findings: Findings
) -> None:
    """Fit track × turn = difference + mismatch × distance, where lengths are already to scale."""
    if span(windows.curvatures(distance)) * car.geometry.wheelbase < _LEAST_SWING:
        findings.withhold(WHEELS, f"the car holds one course; {_DRIVE}")
        return

    def errors(values: Values) -> Array:
        expected = values["effective_track"] * windows.turn - values["radius_mismatch"] * distance
        return expected - difference

    track = car.geometry.rear_track
    unknowns = {"radius_mismatch": Unknown(0, 0.2), "effective_track": Unknown(track, track)}
    found = Fit(errors, unknowns, _FLOOR)
    track, low, high = found["effective_track"]
    if high < -car.geometry.rear_track / 2:
        findings.fault(WHEELS, "a sign is reversed: the left and right rear wheels are swapped")
    elif low < car.geometry.rear_track / 2:
        findings.withhold(WHEELS, "the rear wheels turn together, as on a solid axle")
    elif typical(errors(found.values)) > float(np.std(track * windows.turn)) / 4:
        # Noise in the turns, unlike noise in the wheels, would shrink the track.
        findings.withhold(WHEELS, f"the wheels follow the turns too loosely; {_DRIVE}, tightly")
    else:
        for name, widest in zip(WHEELS, (_WIDEST_MISMATCH, _WIDEST_TRACK * track), strict=True):
            declared = OdometryModel.declared()[name]
            findings.values[name] = judged(found[name], widest, _DRIVE, declared)
