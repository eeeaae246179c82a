"""Follows a path with the fitted car, so that values which would make that worse are withheld.

Right values can. Too high a gain may make up for play or understeer, which no setting corrects,
and a tracker that is told of a delay steers more softly against both.
"""

import math
from dataclasses import fields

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

_BENDS = ((0, 0.5), (0.45, 2.5), (-0.45, 3), (0.2, 2), (-0.2, 2), (0, 1))
"""The path: curvatures as shares of full lock's, each held for so many turning radii."""
_RAMP = 1.5  # turning radii from one curvature to the next
_SPACING = 0.1  # turning radii between the path's points
_OVERDUE = 3  # times the planned duration
_FASTER = 1.25  # times the drive's top speed, for the worst case
_WORSE = 1.02  # times the error before
_NEGLIGIBLE = 0.005  # wheelbases; an error under this is as good as none
_STEERING = tuple(name for name in KEYS if name.startswith("steering_") and "noise" not in name)


class FittedCar:
    """`Turning`, tick by tick."""

    def __init__(self, model: Values, wheelbase: float) -> None:
        self.pose = Pose()
        self._model, self._wheelbase = model, wheelbase
        self._curve = Calibration(**{each.name: model[each.name] for each in fields(Calibration)})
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
        self._wheels = towards(servo, self._wheels, model["play"])
        tangent = math.tan(self._curve.effective_steering(self._wheels))
        curvature = tangent / (self._wheelbase * (1 + model["understeer"] * speed**2))
        self.pose = self.pose.advanced(speed * tick, 0.0, speed * tick * curvature)


def withhold_if_worse(findings: Findings, vehicle: Vehicle) -> None:
    """Set `findings.following`. If need be, withhold the steering's values, then the speed's."""
    if not findings.steering_model:
        return
    scale = findings.value("speed_scale", vehicle.calibration.speed_scale)
    model = {**findings.steering_model, "speed_scale": scale}
    worst_case = {"understeer": model["most_understeer"], "top_speed": _FASTER * model["top_speed"]}
    models = model, model | worst_case
    try:
        before = np.array([_following_error(vehicle, each) for each in models])
        allowed = np.maximum(_WORSE * before, _NEGLIGIBLE * vehicle.geometry.wheelbase)
        for names in ((*_STEERING, "slip_gain", "delay_plus_lag"), ("speed_scale",)):
            written = vehicle.changed(changed_settings(findings, vehicle))
            after = np.array([_following_error(written, each) for each in models])
            if (after <= allowed).all():
                if findings.value("steering_gain", 0):
                    findings.following = float(before[0]), float(after[0])
                return
            given = tuple(name for name in names if isinstance(findings.values.get(name), Estimate))
            findings.withhold(given, _why(findings, float(max(after / before))))
            findings.comparisons.pop("yaw_rate", None)
    except AckermannError:
        return  # This vehicle may not follow a path, or would not load, which writing then says.


def _why(findings: Findings, ratio: float) -> str:
    effects = [name for name in ("play", "understeer") if name in findings.values]
    return (
        f"the car could follow a path {ratio - 1:.0%} less closely, since the file's values make up"
        f" for its {' and '.join(effects) or 'other faults'}; mend those, or calibrate from a"
        " longer drive at the speeds that you use"
    )


def _following_error(vehicle: Vehicle, model: Values) -> float:
    """The RMS distance from the path, at the top speed of the drive."""
    speed = min(model["top_speed"], vehicle.limits.max_speed)
    plan, tick = prepare(_path(vehicle.turning_radius), vehicle, speed), vehicle.tick
    follower, supervisor = Follower(vehicle, vehicle.tracking, plan), Supervisor(vehicle)
    car, sent, driven = FittedCar(model, vehicle.geometry.wheelbase), Motion(), []
    for now in np.arange(0, _OVERDUE * plan.duration, tick).tolist():
        if follower.finished:
            break
        supervisor.emergency_stop(False, now)  # the heartbeat, which the file may demand
        supervisor.offer("drive", follower.command(now, car.pose, sent), now)
        decision = supervisor.tick(now)
        car.drive(decision.actuators, tick)
        sent = decision.sent
        driven.append(car.pose[:2])
    if follower.lost:
        return vehicle.tracking.max_error
    return float(np.sqrt(np.mean(distances_to(plan.points, np.array(driven)) ** 2)))


def _path(radius: float) -> Array:
    shares, lengths = np.array(_BENDS).T
    curvature = np.repeat(shares, np.round(lengths / _SPACING).astype(int))
    ramp = round(_RAMP / _SPACING)
    heading = np.cumsum(np.convolve(curvature, np.ones(ramp) / ramp)) * _SPACING
    points = np.append(0, np.cumsum(np.exp(1j * heading))) * _SPACING * radius
    return np.column_stack([points.real, points.imag])
