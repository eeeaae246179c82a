"""Calibrating a synthetic log, and holding the result against its truth."""

import numpy as np
import pytest
from imperfect_cars import recording_of
from synthetic import TRUTH

from ackermann_kinematics.calibration.calibrate import calibrate
from ackermann_kinematics.calibration.findings import Withheld
from ackermann_kinematics.car import Car

TOLERANCES = {
    "steering_gain": 0.017,
    "steering_offset": 0.002,
    "steering_delay": 0.02,
    "slip_gain": 0.05,
    "speed_scale": 0.005,
}
STEERING = set(TOLERANCES) - {"speed_scale"}


def fitted(log, car=Car(), without=()):  # noqa: B008
    return calibrate(recording_of({name: log[name] for name in log.keys() - without}), car)


def check(findings, withheld=(), truth=TRUTH):
    """Exactly these are withheld, and all the others are right."""
    assert {n for n in TOLERANCES if isinstance(findings.values[n], Withheld)} == set(withheld)
    for name in TOLERANCES.keys() - withheld:
        assert findings.values[name].value == pytest.approx(
            getattr(truth, name), abs=TOLERANCES[name]
        ), name


def mounted(log, lever, misalignment):
    place = log["x"] + 1j * log["y"] + lever * np.exp(1j * log["yaw"])
    yaw = np.angle(np.exp(1j * (log["yaw"] + misalignment)))
    return log | {"x": place.real, "y": place.imag, "yaw": yaw}


def holds(found, truth):
    return found.low <= truth <= found.high
