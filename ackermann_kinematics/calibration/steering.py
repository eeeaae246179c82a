"""Decides which steering values a drive shows, and why the others are withheld.

The `full` fit has every effect, and gives the intervals. The `final` fit has only the effects that
the drive proves, and gives the values, so that those suit each other in the vehicle file.
"""

import math

import numpy as np

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.findings import (
    Comparison,
    Estimate,
    FaultError,
    Finding,
    Findings,
    NotShownError,
    Withheld,
    accepted,
    attempt,
)
from ackermann_kinematics.calibration.fitting import RobustFit, Values, robust_std
from ackermann_kinematics.calibration.intervals import interval
from ackermann_kinematics.calibration.noise import steering_noise
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.steering_fit import SteeringFit
from ackermann_kinematics.calibration.stiffness import TYRES, stiffness_findings
from ackermann_kinematics.calibration.timing import TIMING, rate_findings, timing_findings
from ackermann_kinematics.limits import GRAVITY

_SHAPE = ("steering_asymmetry", "steering_dead_zone", "slip_gain")
CURVE = ("steering_gain", "steering_offset", *_SHAPE)
STEERING = (*CURVE, *TIMING, *TYRES, "steering_noise")

_DECLARED = Calibration.declared()
_WORST_FIT = 0.5  # of a turn
_WORST_MISFIT = 0.04  # of the steering's standard deviation
_STEADY_SPEED = 0.25  # v² / (g·L), from which understeer can take over 5% off the gain
_WIDEST_GAIN, _WIDEST_GAIN_OF_A_CURVE = 0.085, 0.215  # of the value
_STEEP_MIDDLE = 0.01  # a dead zone this far under zero is a curve that flattens outwards
_WIDEST = {
    "steering_offset": 0.01,
    "steering_asymmetry": 0.05,
    "steering_dead_zone": 0.03,
    "slip_gain": 0.15,
}
_GYRO_SCALE = 0.014  # by which a gyro's scale may be wrong
_NEGLIGIBLE = {
    "steering_asymmetry": 0.01,
    "steering_dead_zone": 0.003,
    "lag_squared": 0.002,
    "play": 0.002,
    "understeer": 0.0,
}
"""An effect that is this near to the vehicle file's value never replaces that value."""
_BOTH_WAYS = "drive both gentle and tight turns, each way"


def steering_findings(
    steering: SteeringFit, full: RobustFit, speed_error: float, measured: Signal | None
) -> Findings:
    """`speed_error` is a fraction of the speed, and `measured` is the angle by the sensors."""
    misfit = _checked_misfit(steering, full)
    final = full
    while unproven := _unproven(steering, full, final):  # backward elimination
        final = steering.without(unproven, final)
    tyres = attempt(TYRES, lambda: stiffness_findings(steering, full, final))
    if not tyres.value(TYRES[0], 0):  # Stiffnesses need their gain, even an uncertain one.
        _check_gain(steering, full, final)
    values = steering.completed(final.values)
    found = (
        _curve(steering, full, final, misfit, speed_error)
        | timing_findings(steering, full, final)
        | rate_findings(full, final, steering.car.steering.max_rate)
        | tyres
        | Findings({"steering_noise": steering_noise(steering, values, measured)})
    )
    return found | Findings(comparisons={"yaw_rate": _comparison(steering, final, found)})


def _checked_misfit(steering: SteeringFit, full: RobustFit) -> float:
    """The steering error that the model leaves, in rad, if it is small enough to go on with."""
    if robust_std(steering.errors(full.values)) > _WORST_FIT * np.std(
        steering.reference.windows.turn
    ):
        raise NotShownError(
            "the turns do not follow the command; check the columns, their units and clocks"
        )
    _check_sign_and_unit(full)
    angles = full.values["steering_gain"] * steering.commands()
    if (misfit := steering.misfit(full.values)) > _WORST_MISFIT * np.std(angles):
        raise NotShownError(
            f"the model does not fit, by {misfit:.2g} rad of steering; look for a linkage that"
            " binds, bends or slips"
        )
    return misfit


def _check_sign_and_unit(full: RobustFit) -> None:
    (gain, low, high), offset = full["steering_gain"], full.values["steering_offset"]
    limits = _DECLARED["steering_gain"]
    if low < 0 < high:
        return
    if gain < 0:
        raise FaultError(
            "a sign is reversed: the car turns right on a positive steering command."
            " Reverse the servo (drivetrain.servo_reversed), unless the log's speed or"
            " yaw rate is what is backward; forward and left are positive"
        )
    if not limits.low <= gain <= limits.high:
        raise FaultError(
            f"the steering gain comes out at {gain:.3g}, outside {limits.allowed}; give the"
            " command in rad or -1 to 1, speed in m/s, and yaw in rad or rad/s, not degrees"
        )
    if abs(offset) > _DECLARED["steering_offset"].high:
        raise FaultError(
            f"straight ahead is at a command of {-offset / gain:.2g}; centre it on zero"
        )


def _unproven(steering: SteeringFit, full: RobustFit, fit: RobustFit) -> set[str]:
    """The fitted effects whose value in the vehicle file the drive does not refute."""
    present = steering.present
    if "steering_dead_zone" in fit.values and fit["steering_dead_zone"].high < -_STEEP_MIDDLE:
        return {"steering_dead_zone"}  # It hides the slip_gain, which can replace it.
    names = {
        name
        for name in fit.values.keys() & _SHAPE
        if isinstance(accepted(fit[name], _WIDEST[name], "", _DECLARED[name]), Withheld)
    }
    if "slip_gain" in fit.values and fit["slip_gain"].low > max(0.0, present["slip_gain"]):
        names.discard("slip_gain")  # For a nonlinear curve, even an uncertain one is better.
    for name in fit.values.keys() & _NEGLIGIBLE:
        found = fit[name]
        possible = found.value if name == "steering_asymmetry" else max(0.0, found.value)
        if abs(possible - present[name]) <= max(found.margin, _NEGLIGIBLE[name]):
            names.add(name)
    if "lag_squared" in fit.values and fit["lag_squared"].low > fit.values["response"] ** 2:
        names.add("lag_squared")  # No lag is longer than the whole response.
    if steering.brisk:
        # The car is driven by a model with one inertia, so the delay must suit that.
        names = names - {"understeer"} | {"inertia"}
    if steering.brisk and steering.sideslip:
        names.add("base_compliance")  # Or it would compensate for that inertia.
        # Hard turns show the gain less well than the slow drive that the file may have it from.
        if "steering_gain" in fit.values:
            _, low, high = fit["steering_gain"].covering(full["steering_gain"])
            if low < present["steering_gain"] < high:
                names.add("steering_gain")
    return names & fit.values.keys()


def _check_gain(steering: SteeringFit, full: RobustFit, final: RobustFit) -> None:
    """Withhold all steering values if the drive does not show the gain.

    The delay alone could do harm: a tracker that knows it steers more softly.
    """
    right, left = np.quantile(steering.commands() * steering.rough_gain, [0.05, 0.95])
    if min(-right, left) < steering.least_swing / 2:
        raise NotShownError(
            f"with turns to one side only, a dead zone or unequal sides spoil it; {_BOTH_WAYS}"
        )
    slow, fast = np.quantile(steering.speeds**2, [0.1, 0.9])
    if slow > max(fast / 2, _STEADY_SPEED * GRAVITY * steering.car.geometry.wheelbase):
        raise NotShownError(
            f"at a steady {np.sqrt(slow):.1f} m/s, understeer would look like a low gain;"
            " vary the speed, or add a log at half of it"
        )
    for fit in (final, full):
        # With a slip_gain, the gain is that of small angles, which a drive shows less well.
        widest = _WIDEST_GAIN_OF_A_CURVE if "slip_gain" in fit.values else _WIDEST_GAIN
        gain = fit["steering_gain"] if "steering_gain" in fit.values else None
        if gain and not gain.margin < widest * gain.value:
            raise NotShownError(
                f"the log cannot tell the gain from a dead zone or slip; {_BOTH_WAYS}"
            )


def _curve(
    steering: SteeringFit, full: RobustFit, final: RobustFit, misfit: float, speed_error: float
) -> Findings:
    """The values of the steering curve, which says what angle each command gives."""
    values = steering.completed(final.values)

    def estimate(name: str, margin: float = 0.0) -> Estimate:
        return interval(steering, full, name).widened(margin).with_value(values[name])

    scale_error = _GYRO_SCALE if steering.reference.bias_spread else speed_error
    gain_margin = math.hypot(
        misfit / float(np.std(steering.commands())), scale_error * values["steering_gain"]
    )
    found: dict[str, Finding] = {"steering_gain": estimate("steering_gain", gain_margin)}
    for name, widest in _WIDEST.items():
        # The gain goes with the shape that was fitted, so that is given too.
        widest = math.inf if name in _SHAPE and name in final.values else widest
        widened = estimate(name, misfit if name == "steering_offset" else 0)
        found[name] = accepted(widened, widest, _BOTH_WAYS, _DECLARED[name])
    if steering.reference.biased and isinstance(found["steering_offset"], Withheld):
        why = "it looks like the gyro's bias; stand still for two seconds, to show the bias"
        found["steering_offset"] = Withheld(why)
    found |= {name: estimate(name) for name in ("play", "understeer") if name in final.values}
    notes = [
        f"To the {side}, the wheels follow commands only up to {stop:.2g}."
        " Free the end stop, or lower steering.max_angle."
        for side in ("left", "right")
        if (stop := values[f"{side}_stop"]) < math.inf
    ]
    if isinstance(found["slip_gain"], Withheld) and "steering_gain" in final.values:
        notes.append(
            "This gain fits the steering angles of the drive, with the file's slip_gain."
            " Its interval also contains the gain at small angles."
        )
    return Findings(found, notes=tuple(notes))


def _comparison(steering: SteeringFit, final: RobustFit, found: Findings) -> Comparison:
    """Compare the yaw rates that the vehicle file predicts, before and after it is written."""
    windows, seen = steering.reference.windows, steering.completed(final.values)
    before = steering.present | {name: seen[name] for name in ("latency", "ahead", "gyro_bias")}
    before["response"] += max(0.0, seen["latency"])
    given = [name for name in CURVE if isinstance(found.values[name], Estimate)]
    if isinstance(found.values["delay_plus_lag"], Estimate):
        given += ["response", "lag_squared"]
    if isinstance(found.values[TYRES[0]], Estimate):
        given += ["understeer", "base_compliance"]

    def after(fold: Values) -> Array:
        values = steering.completed(fold)
        return steering.model.turns(before | {name: values[name] for name in given})

    turns = windows.turn, steering.model.turns(before), final.held_out(after)
    return Comparison(windows.middles, *(each / windows.durations for each in turns))
