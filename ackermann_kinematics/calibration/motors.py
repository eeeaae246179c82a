"""Allows for driven wheels that have a motor each.

Such wheels run at the speeds for the commanded turn. If the steering is wrong, they pull against
it, and the car turns more nearly as commanded. The log then shows only a part of the error.
"""

from collections.abc import Mapping

import numpy as np

from ackermann_kinematics.calibration.findings import Estimate, Finding, Findings, withheld
from ackermann_kinematics.calibration.fitting import robust_std
from ackermann_kinematics.calibration.recording import Recording, Signal
from ackermann_kinematics.calibration.steering import CURVE
from ackermann_kinematics.calibration.wheels import WHEELS
from ackermann_kinematics.calibration.windows import Windows
from ackermann_kinematics.car import Car

_HIDDEN, _HIDDEN_FROM_ONE_WHEEL = 0.3, 1.1
"""A value's margin, as a fraction of its change. A single steered wheel resists the motors less."""
_SCRUB = 0.06  # of the conflict, by which the scrubbing tyres may change the speed scale
_TIGHT_TURN = 0.65  # of full lock
_SMALL_CONFLICT, _LARGE_CONFLICT = 0.01, 0.05
_AGAIN = "write these values, drive again, and calibrate once more"
_NOTE = (
    "The steering is far from what the file says. If each driven wheel has its own motor, the"
    f" motors pulled against the steering and hid a part of the error. In that case, {_AGAIN}."
)


def allowing_for_motors(
    found: Findings, recording: Recording, windows: Windows, car: Car
) -> Findings:
    """The findings, with intervals that also contain what the motors may have hidden.

    Wheels whose speeds are measured separately are assumed to have a motor each.
    """
    conflict = _conflict(found, car)
    if conflict > _LARGE_CONFLICT:
        found |= Findings(notes=(_NOTE,))
    if conflict < _SMALL_CONFLICT or not recording.wheel_difference:
        return found
    if not car.driven.axles[0].steered and _follow_the_command(recording, windows, found, car):
        found |= withheld(WHEELS, f"the wheels follow the command and not the true turn; {_AGAIN}")
    return found | Findings(_widened(found.values, conflict, car))


def _conflict(found: Findings, car: Car) -> float:
    """The error of the wheels' commanded difference in a tight turn, as a fraction of the speed."""
    size, present = car.geometry, car.calibration
    gain = found.value("steering_gain", present.steering_gain) - present.steering_gain
    offset = found.value("steering_offset", present.steering_offset) - present.steering_offset
    errors = [
        size.curvature(angle + gain * present.actuator_angle(angle) + offset)
        - size.curvature(angle)
        for angle in (-_TIGHT_TURN * car.path_lock, _TIGHT_TURN * car.path_lock)
    ]
    return car.driven.axles[0].track * max(map(abs, errors))


def _follow_the_command(recording: Recording, windows: Windows, found: Findings, car: Car) -> bool:
    """Whether the wheels' difference suits the commanded turns much better than the true ones."""
    command, speed, difference = recording.steering, recording.speed, recording.wheel_difference
    if not (command and speed and difference):
        return False
    present = car.calibration
    angles = (present.effective_steering(present.true_angle(it)) for it in command.values.tolist())
    curvature = np.array([*map(car.geometry.curvature, angles)])
    commanded = Signal(command.times, speed.at(command.times) * curvature)
    by_wheels = windows.total(difference) / car.driven.axles[0].track
    true_turn = windows.turn / found.value("speed_scale", present.speed_scale)
    # A motor responds at once, or waits for the steering, or is somewhere between.
    delays = np.linspace(0, present.steering_delay + car.steering.lag + 2 * car.tick, 5)
    from_command = min(
        robust_std(by_wheels - windows.earlier(it).total(commanded)) for it in delays
    )
    return from_command < robust_std(by_wheels - true_turn) / 2


def _widened(values: Mapping[str, Finding], conflict: float, car: Car) -> dict[str, Finding]:
    hidden = _HIDDEN if len(car.geometry.steered_wheels) > 1 else _HIDDEN_FROM_ONE_WHEEL
    widened: dict[str, Finding] = {}
    for name in CURVE:
        if isinstance(found := values[name], Estimate):
            widened[name] = found.widened(hidden * (found.value - getattr(car.calibration, name)))
    if isinstance(scale := values["speed_scale"], Estimate):
        widened["speed_scale"] = scale.widened(_SCRUB * conflict)
    return widened
