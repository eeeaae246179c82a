"""The compliance at the base frame, from how far that slides sideways. It needs only a pose.

A reference point ahead of the base frame moves sideways by the turn, and a heading that is mounted
askew by the distance. Slip goes by the turn times the speed squared, which tells it from both.
"""

import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.calibration.findings import Estimate
from ackermann_kinematics.calibration.fitting import Fit, Unknown, Values
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.reference import Reference
from ackermann_kinematics.calibration.slip import (
    COMPLIANCE_SPREAD,
    SOFTENING,
    Cornering,
    Recurrence,
)
from ackermann_kinematics.calibration.windows import arcs_of
from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY

_FLOOR = 1e-4  # m


class Sideslip(NamedTuple):
    misalignment: float
    """Of the reference's x axis on the car, in rad."""
    speed: Signal
    """Of the reference point, along the car."""
    compliance: Estimate
    softening: float


def fit_sideslip(reference: Reference, wheel_speed: Signal | None, car: Car) -> Sideslip:
    """Without `wheel_speed`, the reference's x axis is taken to point more forward than back."""
    windows, heading = reference.windows, reference.pose.column(2)
    if wheel_speed:
        askew = -float(np.angle(windows.step @ windows.total(wheel_speed)))
    else:
        askew = -float(np.angle(np.sum(windows.step**2))) / 2

    def speed(misalignment: float) -> Signal:
        distance = (windows.step * np.exp(1j * misalignment)).real
        return Signal(windows.middles, distance / windows.durations)

    cornering = Cornering.of(windows, speed(askew).values * windows.durations)
    steps, turns = np.diff(heading.times), np.diff(heading.values)
    times = heading.times[1:] - steps / 2
    speeds = speed(askew).at(times)
    arcs, mean_change = arcs_of(reference.pose), windows.mean_change(heading.times)

    def slid(values: Values) -> Array:
        """A negative compliance is mirrored, so that an estimate near zero may err both ways."""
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
    found = Fit(errors, unknowns, _FLOOR)
    misalignment, softening = found.values["misalignment"], found.values["softening"]
    return Sideslip(misalignment, speed(misalignment), found["compliance"], softening)
