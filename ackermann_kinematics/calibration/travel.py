"""Estimates the speed scale, by comparing the wheels' distance with the reference's.

A point that is `aside` to the left of the centre line goes forward by distance - turn · aside.
"""

import math

import numpy as np

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.driven_axle import DrivenAxle
from ackermann_kinematics.calibration.findings import (
    Comparison,
    Estimate,
    FaultError,
    Findings,
    accepted,
    withheld,
)
from ackermann_kinematics.calibration.fitting import RobustFit, Unknown, Values, robust_std
from ackermann_kinematics.calibration.noise import noise_per_metre
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.reference import LATENCY_SPREAD, Reference
from ackermann_kinematics.calibration.sideslip import Sideslip
from ackermann_kinematics.calibration.windows import Windows, span
from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY

TRAVEL = ("speed_scale", "radius_error", "wheel_noise")

_FLOOR = 1e-4  # m
_WHEEL_SLIP = Unknown(0, 0.08)  # slip ratio for each g of acceleration
_CREEP = 0.001  # by which a rolling tyre's scale varies with its load
_GROWTH = 0.001  # by which it varies with its speed, for each v² / (g·L)
_WEAR = 0.003  # by which it differs on another day, with pressure, load and floor
_WIDEST_SCALE = 0.03
_LEAST_SWING = 0.08  # rad of steering, before a turn shows where the reference point is
_FARTHEST_ASIDE = 0.3  # wheelbases that the point may be, where the drive cannot show it
_BACKWARD = -0.7  # the cosine of a misalignment of 135°
_ANOTHER_UNIT = 5.0  # times as far as the wheels
_WORST_FIT = 0.5  # of a step


def check_heading(pose: Signal, shortest_step: float) -> None:
    """Raise a fault if the car would move along its own axis with another sign or unit of yaw."""

    def scatter(factor: float) -> float:
        steps = Windows.of(Signal(pose.times, pose.values * [1, 1, factor])).step
        squares = steps[np.abs(steps) > shortest_step] ** 2  # alike forward and in reverse
        return 1 - float(abs(np.mean(squares / np.abs(squares)))) if len(squares) else 0.0

    mistakes = {
        "the yaw's sign is reversed against x and y, or those two are swapped;"
        " yaw must grow in a left turn, from x towards y": scatter(-1),
        "the yaw is in degrees; give it in radians": scatter(math.pi / 180),
    }
    likeliest = min(mistakes, key=mistakes.__getitem__)
    if scatter(1) > 2 * mistakes[likeliest] + 0.01:
        raise FaultError(likeliest)


def check_unit(windows: Windows, speed: Signal) -> None:
    """Raise a fault if the positions are so large that every turn would seem too fast to fit."""
    ratio = float(np.median(np.abs(windows.step / windows.total(speed))))
    if ratio > _ANOTHER_UNIT:
        raise _wrong_unit(ratio)


def _wrong_unit(ratio: float) -> FaultError:
    return FaultError(
        f"the pose moves {float(f'{ratio:.3g}'):g} times as far as the wheels;"
        " give positions in m and wheel speed in m/s, and check geometry.wheel_radius"
    )


def without_slip(speed: Signal, wheel_slip: float) -> Signal:
    """The speed at which the wheels would roll, if they did not slip as they pull and brake.

    `wheel_slip` is the slip ratio for each g of acceleration. Slip makes the wheels lead the car
    by a time that grows with the speed, which would otherwise look like a late reference.
    """
    return speed.delayed(wheel_slip * np.abs(speed.smoothed.values) / GRAVITY)


def fit_travel(
    reference: Reference, speed: Signal, driven: DrivenAxle, sideslip: Sideslip, car: Car
) -> Findings:
    """Fit the speed's scale and noise, the wheels' slip, and the reference's latency."""
    windows, wheelbase = reference.windows, car.geometry.wheelbase
    misalignment = sideslip.misalignment
    rolled, forward = windows.total(speed), (windows.step * np.exp(1j * misalignment)).real

    def travelled(values: Values) -> Array:
        rolling = without_slip(speed, values.get("wheel_slip", 0))
        by_joints = rolling, driven.yaw_rate(rolling)
        late = (windows.total(each.delayed(values.get("latency", 0))) for each in by_joints)
        return values["speed_scale"] * driven.rolled(*late)

    def errors(values: Values) -> Array:
        advance = forward + windows.turn * values.get("aside", 0)
        return np.asarray(travelled(values) - driven.rolled(advance, windows.turn))

    ratio = float(forward @ rolled / (rolled @ rolled))
    unknowns = {"speed_scale": Unknown(ratio, max(abs(ratio), 1e-6) / 2)}
    if windows.can_time(speed):
        unknowns |= {"latency": Unknown(0, LATENCY_SPREAD), "wheel_slip": _WHEEL_SLIP}
    tangents = wheelbase * windows.curvatures(ratio * rolled)
    if lever_shows := span(tangents) > _LEAST_SWING:
        unknowns["aside"] = Unknown(0, wheelbase)
    found = RobustFit(errors, unknowns, _FLOOR)
    froude = float(np.mean((rolled / windows.durations) ** 2)) / (GRAVITY * wheelbase)
    estimate = found["speed_scale"].widened(math.hypot(_CREEP, _GROWTH * froude))
    scale = estimate.value
    residuals = errors(found.values)

    declared = Calibration.declared()["speed_scale"]
    if robust_std(residuals) > _WORST_FIT * abs(scale) * robust_std(rolled):
        raise FaultError(
            "the pose does not follow the wheel speed; check that they share a clock and a car"
        )
    if scale < 0 or math.cos(misalignment) < _BACKWARD:
        raise FaultError(
            "the wheel speed's sign is reversed, or else the reference's yaw points backward;"
            " both must be forward when the car goes forward"
        )
    if not declared.low <= scale <= declared.high:
        raise _wrong_unit(scale)

    if not lever_shows:
        # On one circle, a point beside or ahead of the base is simply faster or slower.
        tangent = abs(float(np.mean(tangents)))
        estimate = estimate.widened(_FARTHEST_ASIDE * tangent + tangent**2 / 2)
    if reference.chord:
        # Without a heading, nothing shows a point to be ahead of the base, and so faster in turns.
        estimate = estimate.widened(float(np.mean((windows.turn / rolled * wheelbase) ** 2)) / 4)
    latency = {}
    if "latency" in unknowns:
        latency = {"reference_latency": found["latency"], "wheel_slip": found["wheel_slip"]}
    drive = "drive some metres straight, or turn both ways"
    given = accepted(estimate, _WIDEST_SCALE, drive, declared)
    if not isinstance(given, Estimate):
        return withheld(TRAVEL, "it needs the speed scale") | Findings(
            {"speed_scale": given, **latency}
        )
    distances = (
        travelled(found.values) - residuals,
        travelled({**found.values, "speed_scale": car.calibration.speed_scale}),
        found.held_out(travelled),
    )
    return Findings(
        {
            "speed_scale": given,
            "radius_error": Estimate.around(math.hypot(given.margin / 2 / scale, _WEAR)),
            "wheel_noise": noise_per_metre("wheel_noise", windows, residuals, rolled),
            **latency,
        },
        {"speed": Comparison(windows.middles, *(each / windows.durations for each in distances))},
    )
