"""Which values of a steering fit can be given, with what intervals, and why not the others."""

import math

import numpy as np

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.findings import (
    Comparison,
    Estimate,
    Findings,
    Withheld,
    judged,
)
from ackermann_kinematics.calibration.fitting import Fit, Unknown, Values, typical
from ackermann_kinematics.calibration.recording import Array
from ackermann_kinematics.calibration.steering_fit import SteeringFit
from ackermann_kinematics.calibration.timing import TIMING, add_timing
from ackermann_kinematics.calibration.windows import span
from ackermann_kinematics.limits import GRAVITY

_SHAPE = ("steering_asymmetry", "steering_dead_zone", "slip_gain")
_CURVE = ("steering_gain", "steering_offset", *_SHAPE)
STEERING = (*_CURVE, *TIMING)

_DECLARED = Calibration.declared()
_LEAST_SWING = 0.04  # rad
_WORST_FIT = 0.5  # of a turn
_WORST_MISFIT = 0.04  # of the steering's standard deviation
_BRISK = 0.25  # v² / (g·L), from which understeer can take over 5% off the gain
_WIDEST_GAIN = 0.1  # of the value, with only the effects that the drive proves
_WIDEST_GAIN_OF_ANY_MODEL = 0.25  # with all that it leaves possible
_WIDEST = {
    "steering_offset": 0.01,
    "steering_asymmetry": 0.05,
    "steering_dead_zone": 0.03,
    "slip_gain": 0.15,
}
_NEGLIGIBLE = {
    "steering_asymmetry": 0.01,
    "steering_dead_zone": 0.003,
    "lag_squared": 0.002,
    "play": 0.002,
    "understeer": 0.0,
}
"""An effect this near to the vehicle file's value leaves that standing, however sure it is."""
_HARMLESS = {"steering_asymmetry": 0.03, "steering_dead_zone": 0.01}
"""The margins within which an effect is as good as known."""
_FAST_ENOUGH = 0.85  # of `steering.max_rate`; a plan asks for no more
_SLOWEST_SERVO = 0.5  # of `steering.max_rate`; under load, a servo may lose that much
_SLOW_SERVOS = 4
_WEAVE = "drive slowly, weaving left and right"
_BOTH_WAYS = "drive both gentle and tight turns, each way"


def add_steering(
    steering: SteeringFit, latency: Unknown | None, findings: Findings
) -> Array | None:
    """Find what the drive shows. Returns the error of each turn, if the gain is among that."""
    swing = span(steering.commands())
    if abs(steering.rough_gain) * swing < _LEAST_SWING:
        # Not even the offset: until the wheels swing both ways, play looks just like it.
        findings.withhold(STEERING, f"the steering hardly changes on the move; {_WEAVE}")
        if swing > 5 * _LEAST_SWING:
            fault = "the car does not turn with the command; check the servo and the reference"
            findings.fault(STEERING, fault)
        return None
    full = steering.with_every_effect(latency)
    if typical(steering.errors(full.values)) > _WORST_FIT * np.std(steering.reference.windows.turn):
        why = "the turns do not follow the command; check the columns, their units and clocks"
        findings.withhold(STEERING, why)
        return None
    if fault := _fault(full):
        findings.fault(STEERING, fault)
        return None
    angles = full.values["steering_gain"] * steering.commands()
    if (misfit := steering.misfit(full.values)) > _WORST_MISFIT * np.std(angles):
        findings.withhold(
            STEERING,
            f"the model does not fit, by {misfit:.2g} rad of steering; look for a linkage that"
            " binds, bends or slips",
        )
        return None

    final = full
    while unproven := _unproven(final, steering.present):  # backward elimination
        final = steering.without(unproven, final)
    values = {**steering.present, **final.values}
    findings.steering_model = values | {"top_speed": float(np.abs(steering.speeds).max())}
    findings.possible_models = _possible_models(steering, full, values)
    if why := _why_no_gain(steering, full, final):
        # Nor the delay: a tracker that knows it steers more softly against the wrong gain.
        findings.withhold(STEERING, why)
        return None
    add_timing(steering, full, final, findings)
    found = {
        name: (final[name] if name in final.values else Estimate.around(values[name])).covering(
            full[name]
        )
        for name in (*_CURVE, "play", "understeer")
    }
    swing = float(np.std(steering.commands()))
    findings.values["steering_gain"] = found["steering_gain"].widened(misfit / swing)
    found["steering_offset"] = found["steering_offset"].widened(misfit)
    for name, widest in _WIDEST.items():
        # The gain goes with the shape that was fitted, so that is given too.
        widest = math.inf if name in _SHAPE and name in final.values else widest
        findings.values[name] = judged(found[name], widest, _BOTH_WAYS, _DECLARED[name])
    if steering.reference.biased and found["steering_offset"].margin > _WIDEST["steering_offset"]:
        why = "it looks like the gyro's bias; stand still for two seconds, to show that"
        findings.withhold(("steering_offset",), why)
    if not isinstance(findings.values["slip_gain"], Estimate):
        findings.notes.append(
            "The gain is that of the angles that were driven, with slip_gain as it stands."
            " Its interval also holds the gain at small angles."
        )
    for side in ("left", "right"):
        if (stop := values[f"{side}_stop"]) < math.inf:
            findings.notes.append(
                f"To the {side}, the wheels follow commands only up to {stop:.2g}."
                " Free the end stop, or lower steering.max_angle."
            )
    findings.values |= {name: found[name] for name in ("play", "understeer") if values[name]}
    findings.comparisons["yaw_rate"] = _comparison(steering, final, findings)
    return steering.model.turns(values) - steering.reference.windows.turn


def _possible_models(steering: SteeringFit, full: Fit, fitted: Values) -> list[Values]:
    """The worst that the drive leaves open of each effect that changes how a car follows a path."""
    ends = full.ends("understeer")[1:]
    for name, harmless in _HARMLESS.items():
        if full[name].margin > harmless:
            ends += full.ends(name)
    models: list[Values] = [{**steering.present, **each} for each in ends]
    stated = steering.car.steering.max_rate
    slowest = max(steering.model.fastest_swing(fitted), _SLOWEST_SERVO * stated)
    if not fitted["slew"] and slowest < _FAST_ENOUGH * stated:
        # Behind a servo that cannot keep up, a slightly other rate gives quite another path.
        rates = np.geomspace(slowest, _FAST_ENOUGH * stated, _SLOW_SERVOS, endpoint=False)
        models += [{**fitted, "slew": 1 / rate} for rate in rates.tolist()]
    return models


def _fault(full: Fit) -> str:
    (gain, low, high), offset = full["steering_gain"], full.values["steering_offset"]
    limits = _DECLARED["steering_gain"]
    if low < 0 < high:
        return ""
    if gain < 0:
        return (
            "a sign is reversed: the car turns right on a positive steering command."
            " Reverse the servo (drivetrain.servo_reversed), unless the log's speed or"
            " yaw rate is what is backward; forward and left are positive"
        )
    if not limits.low <= gain <= limits.high:
        return (
            f"the steering gain comes out at {gain:.3g}, outside {limits.allowed}; give the"
            " command in rad or -1 to 1, speed in m/s, and yaw in rad or rad/s, not degrees"
        )
    if abs(offset) > _DECLARED["steering_offset"].high:
        return f"straight ahead is at a command of {-offset / gain:.2g}; centre it on zero"
    return ""


def _unproven(fit: Fit, present: Values) -> set[str]:
    """The fitted effects whose value in the vehicle file the drive does not refute."""
    names = {
        name
        for name in fit.values.keys() & _SHAPE
        if isinstance(judged(fit[name], _WIDEST[name], "", _DECLARED[name]), Withheld)
    }
    for name in fit.values.keys() & _NEGLIGIBLE:
        found = fit[name]
        possible = found.value if name == "steering_asymmetry" else max(0.0, found.value)
        if abs(possible - present[name]) <= max(found.margin, _NEGLIGIBLE[name]):
            names.add(name)
    if "lag_squared" in fit.values and fit["lag_squared"].low > fit.values["response"] ** 2:
        names.add("lag_squared")  # No lag is longer than the whole response.
    return names


def _why_no_gain(steering: SteeringFit, full: Fit, final: Fit) -> str:
    right, left = np.quantile(steering.commands() * steering.rough_gain, [0.05, 0.95])
    if min(-right, left) < _LEAST_SWING / 2:
        return f"with turns to one side only, a dead zone or unequal sides spoil it; {_BOTH_WAYS}"
    slow, fast = np.quantile(steering.speeds**2, [0.1, 0.9])
    if slow > max(fast / 2, _BRISK * GRAVITY * steering.car.geometry.wheelbase):
        return (
            f"at a steady {np.sqrt(slow):.1f} m/s, understeer would pass for a low gain;"
            " vary the speed, or add a log at half of it"
        )
    for fit, widest in ((final, _WIDEST_GAIN), (full, _WIDEST_GAIN_OF_ANY_MODEL)):
        if not fit["steering_gain"].margin < widest * fit["steering_gain"].value:
            return f"the log cannot tell the gain from a dead zone or slip; {_BOTH_WAYS}"
    return ""


def _comparison(steering: SteeringFit, final: Fit, findings: Findings) -> Comparison:
    """Of the yaw rate that the vehicle file predicts, before and after it is written."""
    windows, car, seen = steering.reference.windows, steering.car, findings.steering_model
    of_reference = {name: seen[name] for name in ("latency", "ahead", "gyro_bias")}
    before = steering.present | of_reference
    before["response"] += max(0.0, seen["latency"])
    given = [name for name in _CURVE if isinstance(findings.values[name], Estimate)]
    if isinstance(findings.values["delay_plus_lag"], Estimate):
        given += ["response", "lag_squared"]

    def after(fold: Values) -> Array:
        return steering.model.turns(before | {name: fold[name] for name in given if name in fold})

    # Before, the speed was not known either.
    scale = car.calibration.speed_scale
    turns = (
        windows.turn,
        steering.model.turns(before) * scale / findings.value("speed_scale", scale),
        final.held_out(after),
    )
    return Comparison(windows.middles, *(each / windows.durations for each in turns))
