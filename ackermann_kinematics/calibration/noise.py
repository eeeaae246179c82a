"""Estimates the random part of odometry's error, without the reference's own jitter."""

import math

import numpy as np

from ackermann_kinematics.calibration.findings import Estimate, Finding, Withheld, accepted
from ackermann_kinematics.calibration.fitting import (
    FOLDS,
    JUMP,
    STUDENT,
    RobustFit,
    Unknown,
    Values,
    robust_std,
)
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.steering_fit import FLOOR, SteeringFit
from ackermann_kinematics.calibration.windows import OVERLAP, Windows
from ackermann_kinematics.car import Car
from ackermann_kinematics.odometry.settings import OdometryModel

_LEAST = 1e-3  # m or rad; a filter must not assume that odometry is better than this
_FEWEST = 4 * FOLDS  # windows
_WIDEST = 0.4  # of the value


def noise_per_metre(name: str, windows: Windows, errors: Array, distance: Array) -> Finding:
    """The random walk in the windows' errors: its standard deviation after one metre.

    Jitter in the reference adds to one window what it takes from the next, so twice the product of
    neighbours cancels it from the sum of squares.
    """
    errors = np.where(np.abs(errors) > JUMP * robust_std(errors), 0, errors)
    adjoining = windows.ends[:-OVERLAP] == windows.starts[OVERLAP:]
    own, following = errors[:-OVERLAP][adjoining], errors[OVERLAP:][adjoining]
    drive = "drive farther, against a steadier reference"
    if len(own) < _FEWEST:
        return Withheld(f"the drive is too short; {drive}")
    terms = own * (own + 2 * following) / np.mean(np.abs(distance))
    variance = float(np.mean(terms))
    if variance < _LEAST**2:
        return Withheld("the noise is too small for this log to show; the present value is safe")
    parts = [part.mean() for part in np.array_split(terms, FOLDS)]
    noise = math.sqrt(variance)
    margin = STUDENT * float(np.std(parts, ddof=1)) / math.sqrt(FOLDS) / (2 * noise)
    return accepted(
        Estimate.around(noise, margin), _WIDEST * noise, drive, OdometryModel.declared()[name]
    )


def steering_noise(steering: SteeringFit, values: Values, angle: Signal | None) -> Finding:
    """The noise of the steering that odometry uses: the command, or the measured `angle`."""
    car, windows = steering.car, steering.reference.windows
    if steering.reference.chord:
        return Withheld("it needs a measured heading")
    on_time = windows.earlier(values["latency"])
    distance = on_time.total(steering.speed)
    gentle = on_time.gentle(distance)
    if gentle.sum() < _FEWEST:
        return Withheld("the log has too little gentle driving; add some")
    if car.odometry.steers_by_command:
        errors = (steering.model.turns(values) - windows.turn)[gentle]
    elif angle:
        errors = _sensor_errors(on_time.where(gentle), angle, steering.speed, car)
    else:
        return Withheld("it needs measured wheel angles, or odometry.steering_source: command")
    errors = errors * car.geometry.effective_wheelbase
    return noise_per_metre("steering_noise", windows.where(gentle), errors, distance[gentle])


def _sensor_errors(windows: Windows, angle: Signal, speed: Signal, car: Car) -> Array:
    """The error of each turn by the measured angle, less its systematic part."""
    tangent, speeds = np.tan(angle.values), speed.at(angle.times)
    terms = [
        windows.total(Signal(angle.times, speeds / car.geometry.effective_wheelbase * term))
        for term in (np.ones_like(tangent), tangent, tangent * np.abs(tangent), tangent * speeds**2)
    ]

    def errors(values: Values) -> Array:
        return np.asarray(np.dot(list(values.values()), terms) - windows.turn)

    unknowns = {
        "offset": Unknown(0, 0.2),
        "gain": Unknown(1, 1),
        "slip": Unknown(0, 1),
        "understeer": Unknown(0, 0.1),
    }
    return errors(RobustFit(errors, unknowns, FLOOR).values)
