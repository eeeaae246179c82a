"""Estimates the compliance at the base frame from its sideslip. It needs only a pose.

A reference point also moves sideways for two other reasons. If it is ahead of the base frame, it
does so in proportion to the turn. If it is misaligned, it does so in proportion to the distance.
Only sideslip grows with the turn times the speed squared, so the fit can tell the three apart.
"""

import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.calibration.findings import Estimate
from ackermann_kinematics.calibration.fitting import RobustFit, Unknown, Values
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.reference import Reference
from ackermann_kinematics.calibration.slip import (
    COMPLIANCE_SPREAD,
    SOFTENING,
    CorneringLoad,
    Recurrence,
)
from ackermann_kinematics.calibration.windows import arcs_of
from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY

_FLOOR = 1e-4  # m


class Sideslip(NamedTuple):
    misalignment: float
    """The angle of the reference's x axis on the car, in rad."""
    speed: Signal
    """The speed of the reference point along the car, in m/s."""
    compliance: Estimate
    softening: float


def fit_sideslip(reference: Reference, wheel_speed: Signal | None, car: Car) -> Sideslip:
    """Fit the sideslip. Without `wheel_speed`, the reference's x axis must point forward."""
    windows, heading = reference.windows, reference.pose.column(2)
    if wheel_speed:
        askew = -float(np.angle(windows.step @ windows.total(wheel_speed)))
    else:
        askew = -float(np.angle(np.sum(windows.step**2))) / 2

    def speed(misalignment: float) -> Signal:
        distance = (windows.step * np.exp(1j * misalignment)).real
        return Signal(windows.middles, distance / windows.durations)

    cornering = CorneringLoad.of(windows, speed(askew).values * windows.durations)
    steps, turns = np.diff(heading.times), np.diff(heading.values)
    times = heading.times[1:] - steps / 2
    speeds = speed(askew).at(times)
    arcs, mean_change = arcs_of(reference.pose), windows.mean_change(heading.times)

    def slid(values: Values) -> Array:
        """The distance slid. A negative compliance is mirrored, so zero is not a bound."""
        compliance = values["compliance"] * cornering.softened(values["softening"], times)
        lag = np.abs(compliance * speeds) / GRAVITY
        kept = lag / (lag + steps)
        (left,) = Recurrence(kept[None, None])(-(kept * speeds * turns)[None])
        return np.append(0.0, np.cumsum(math.copysign(1, values["compliance"]) * left * steps))

    def errors(values: Values) -> Array:
        sideways = (arcs * np.exp(1j * values["misalignment"])).imag
        return mean_change(sideways - values["ahead"] * heading.values - slid(values))

    unknowns = {
        "misalignment": Unknown(askew, 0.5),
        "ahead": Unknown(0, car.geometry.wheelbase),
        "compliance": Unknown(0, COMPLIANCE_SPREAD),
        "softening": SOFTENING,
    }
    found = RobustFit(errors, unknowns, _FLOOR)
    misalignment, softening = found.values["misalignment"], found.values["softening"]
    return Sideslip(misalignment, speed(misalignment), found["compliance"], softening)
