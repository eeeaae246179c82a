"""Follows paths with the fitted car, so that values which would make that worse are withheld.

Right values can. Too high a gain may make up for play or understeer, which no setting corrects,
and a tracker that is told of a delay steers more softly against both. A car that reads
its speed too high is slower, and so suffers less from a slow servo. And what the drive hides may
be anything, so each car that the log leaves possible is tried.
"""

import contextlib
import functools
import math

import numpy as np

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.actuators import Calibration, SteeringResponse
from ackermann_kinematics.calibration.findings import Estimate, Findings
from ackermann_kinematics.calibration.fitting import Values
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Motion, towards
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Supervisor
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.polyline import Array, distances_to
from ackermann_tools.calibrating.settings import KEYS, changed_settings
from ackermann_tools.drivers.following import DEFAULT_SPEED

_BENDS = ((0, 0.5), (0.45, 2.5), (-0.45, 3), (0.2, 2), (-0.2, 2), (0, 1))
"""A smooth path: curvatures as shares of full lock's, each held for so many turning radii."""
_CORNERS = ((0, 0.5, 0), (0.3, 2, 0), (-0.6, 2, -0.5), (0.6, 2, 0), (-0.3, 2, 0.5))
"""Likewise, each after a corner of so many rad. These meet the lock and the rate limit."""
_RAMP = 1.5  # turning radii from one curvature to the next
_SPACING = 0.1  # turning radii between the path's points
_OVERDUE = 3  # times the planned duration
_FASTER = 1.25  # times the drive's top speed, for the most understeer
_WORSE = 1.05  # times the error before
_NEGLIGIBLE = 0.005  # wheelbases; an error under this is as good as none
_UNSEEN = 0.25  # the range of `steering_asymmetry` that a drive to one side leaves
_HARMLESS_SCALE = 0.04  # A path's error changes by up to about 2.5 times the speed's share.
_STEERING = tuple(name for name in KEYS if name.startswith("steering_") and "noise" not in name)


class FittedCar:
    """`Turning`, tick by tick."""

    def __init__(self, model: Values, wheelbase: float) -> None:
        self.pose = Pose()
        self._model, self._wheelbase = model, wheelbase
        declared = Calibration.declared()
        self._curve = Calibration(
            **{name: min(max(model[name], each.low), each.high) for name, each in declared.items()}
        )
        self._target = self._wheels = self._curve.true_angle(0.0)
        late = max(0.0, model["response"] - max(0.0, model["latency"]))
        lag = min(late, math.sqrt(model["lag_squared"]))
        self._servo = SteeringResponse(lag, late - lag, self._wheels)

    def drive(self, actuators: Motion, tick: float) -> None:
        model, speed = self._model, actuators.speed * self._curve.speed_scale
        swing = tick / model["slew"] if model["slew"] else math.inf
        command = min(max(actuators.steering, -model["right_stop"]), model["left_stop"])
        self._target = towards(self._target, self._curve.true_angle(command), swing)
        self._servo.command(self._target)
        servo = self._servo.advance(tick / 2)
        self._servo.advance(tick / 2)
        self._wheels = towards(servo, self._wheels, max(0.0, model["play"]))
        tangent = math.tan(self._curve.effective_steering(self._wheels))
        curvature = tangent / (self._wheelbase * (1 + model["understeer"] * speed**2))
        self.pose = self.pose.advanced(speed * tick, 0.0, speed * tick * curvature)


def withhold_if_worse(findings: Findings, vehicle: Vehicle) -> None:
    """Set `findings.following`. If need be, withhold the steering's values, then the speed's."""
    if not findings.steering_model:
        return
    # With one side's steering unseen, a few cars cannot stand for all that are possible.
    if np.ptp([each["steering_asymmetry"] for each in findings.possible_models]) > _UNSEEN:
        _leave_out_a_large_scale(
            findings, vehicle, "that the drive hides; drive both gentle and tight turns, each way"
        )
    rehearsal = _Rehearsal(findings, vehicle)
    # This vehicle may not follow a path, or would not load, which writing then says.
    with contextlib.suppress(AckermannError):
        for names in ((*_STEERING, "slip_gain", "delay_plus_lag"), ("speed_scale",)):
            given = tuple(name for name in names if isinstance(findings.values.get(name), Estimate))
            if set(given) <= findings.unwritten:
                continue
            written = vehicle.changed(changed_settings(findings, vehicle))
            errors, worse = rehearsal.until_worse(written)
            if worse is None:
                if findings.value("steering_gain", 0) and "steering_gain" not in findings.unwritten:
                    findings.following = errors[0]
                return
            before, after = errors[-1]
            _hold_back(findings, given, worse, after / before)
            if "speed_scale" not in names:
                _leave_out_a_large_scale(findings, vehicle, "that stays uncorrected")


class _Rehearsal:
    """Trials of a possible car, a path and a speed. The first is the fitted car, as driven."""

    def __init__(self, findings: Findings, vehicle: Vehicle) -> None:
        fitted = findings.steering_model
        driven, (understeering, *others) = fitted["top_speed"], findings.possible_models
        smooth, sharp = _smooth_path(vehicle.turning_radius), _sharp_path(vehicle.turning_radius)
        self._trials = [
            (fitted, smooth, driven),
            (fitted, sharp, DEFAULT_SPEED),
            (understeering, smooth, max(_FASTER * driven, DEFAULT_SPEED)),
            *((each, sharp, DEFAULT_SPEED) for each in others),
            *((each, smooth, DEFAULT_SPEED) for each in others if each["slew"] > fitted["slew"]),
        ]
        self._negligible = _NEGLIGIBLE * vehicle.geometry.wheelbase
        self._scale = findings.value("speed_scale", vehicle.calibration.speed_scale)
        self._before = functools.cache(functools.partial(self._error, vehicle))

    def until_worse(self, written: Vehicle) -> tuple[list[tuple[float, float]], Values | None]:
        """Each trial's errors by the present file and by this one, and the first car to lose."""
        errors = []
        for index, (model, _, _) in enumerate(self._trials):
            before, after = self._before(index), self._error(written, index)
            errors.append((before, after))
            if after > max(_WORSE * before, self._negligible):
                return errors, model
        return errors, None

    def _error(self, vehicle: Vehicle, index: int) -> float:
        model, path, speed = self._trials[index]
        return _following_error(vehicle, {**model, "speed_scale": self._scale}, path, speed)


def _leave_out_a_large_scale(findings: Findings, vehicle: Vehicle, steering: str) -> None:
    """Errors of steering and speed may cancel, on some paths and not on others."""
    present = vehicle.calibration.speed_scale
    change = findings.value("speed_scale", present) / present - 1
    if abs(change) > _HARMLESS_SCALE and "speed_scale" not in findings.unwritten:
        why = f"the present value may make up for steering {steering}"
        findings.leave_unwritten(("speed_scale",), why)


def _hold_back(findings: Findings, names: tuple[str, ...], model: Values, ratio: float) -> None:
    worse = f"the car could follow a path {ratio - 1:.0%} less closely"
    if model["slew"] and not findings.steering_model["slew"]:
        why = (
            f"{worse} if its servo makes only {1 / model['slew']:.2g} rad/s, which this drive"
            " leaves open; add a log that swings the steering at its full rate, on the move"
        )
        findings.leave_unwritten(tuple(name for name in names if name in KEYS), why)
        return
    effects = " and ".join(name for name in ("play", "understeer") if name in findings.values)
    why = (
        f"{worse}, since the file's values make up for its {effects or 'other faults'}; mend"
        " those, or calibrate from a longer drive, both ways and at the speeds that you use"
    )
    findings.withhold(names, why)
    findings.comparisons.pop("yaw_rate", None)


def _following_error(vehicle: Vehicle, model: Values, path: Array, speed: float) -> float:
    """The RMS distance from the path."""
    plan, tick = prepare(path, vehicle, min(speed, vehicle.limits.max_speed)), vehicle.tick
    follower = Follower(vehicle, vehicle.tracking, plan)
    supervisor = Supervisor(vehicle, require_lidars=False)
    car, sent, driven = FittedCar(model, vehicle.geometry.wheelbase), Motion(), []
    for now in np.arange(0, _OVERDUE * plan.duration, tick).tolist():
        if follower.finished:
            break
        for name in vehicle.e_stops:
            supervisor.on_e_stop(False, now, name)  # the heartbeat, which the file may demand
        supervisor.on_command("drive", follower.command(now, car.pose, sent), now)
        decision = supervisor.tick(now)
        car.drive(decision.actuators, tick)
        sent = decision.sent
        driven.append(car.pose[:2])
    if follower.lost:
        return vehicle.tracking.max_error
    return float(np.sqrt(np.mean(distances_to(plan.points, np.array(driven)) ** 2)))


def _smooth_path(radius: float) -> Array:
    shares, lengths = np.array(_BENDS).T
    ramp = round(_RAMP / _SPACING)
    curvature = np.repeat(shares, np.round(lengths / _SPACING).astype(int))
    return _path(np.convolve(curvature, np.ones(ramp) / ramp) * _SPACING, radius)


def _sharp_path(radius: float) -> Array:
    turns = []
    for share, length, corner in _CORNERS:
        turns += [corner + share * _SPACING, *[share * _SPACING] * round(length / _SPACING - 1)]
    return _path(np.array(turns), radius)


def _path(turns: Array, radius: float) -> Array:
    points = np.append(0, np.cumsum(np.exp(1j * np.cumsum(turns)))) * _SPACING * radius
    return np.column_stack([points.real, points.imag])
