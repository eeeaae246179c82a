"""How far the rear axle went, from the pose of any point of the car, and so the speed scale.

A point at `lever` from the rear axle's middle, whose own x axis is turned by `misalignment`, takes
the step e^(-i·misalignment) · (distance + i·turn·lever).
"""

import math

import numpy as np

from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.findings import Comparison, Estimate, Findings, judged
from ackermann_kinematics.calibration.fitting import Fit, Unknown, Values, typical
from ackermann_kinematics.calibration.noise import noise_per_metre
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.reference import LATENCY_SPREAD, Reference
from ackermann_kinematics.calibration.windows import Windows, span
from ackermann_kinematics.car import Car

_FLOOR = 1e-4  # m
_CREEP = 0.001  # by which a rolling tyre's scale varies with its load
_WIDEST_SCALE = 0.03
_LEAST_SWING = 0.08  # rad of steering, before a turn shows where the reference point is
_FARTHEST_ASIDE = 0.3  # wheelbases that the point may be, where the drive cannot show it
_BACKWARD = -0.7  # the cosine of a misalignment of 135°
_ANOTHER_UNIT = 5.0  # times as far as the wheels
_WORST_FIT = 0.5  # of a step


def heading_fault(pose: Signal, shortest_step: float) -> str:
    """A car moves along its own axis. Name the mistake in yaw that would hide that, if any."""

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
    return likeliest if scatter(1) > 2 * mistakes[likeliest] + 0.01 else ""


def speed_by_pose(windows: Windows, car: Car) -> Signal:
    """For a log without wheel speed. The reference point is taken to be on the centre line."""

    def sideways(values: Values) -> Array:
        turned = windows.step * np.exp(1j * values["misalignment"])
        return np.asarray(turned.imag - values["ahead"] * windows.turn)

    unknowns = {
        "misalignment": Unknown(-float(np.angle(np.sum(windows.step**2))) / 2, 0.5),
        "ahead": Unknown(0, car.geometry.wheelbase),
    }
    misalignment = Fit(sideways, unknowns, _FLOOR).values["misalignment"]
    distance = (windows.step * np.exp(1j * misalignment)).real
    return Signal(windows.middles, distance / windows.durations)


def unit_fault(windows: Windows, speed: Signal) -> str:
    """Of positions so much too large that every turn would seem too fast to fit."""
    ratio = float(np.median(np.abs(windows.step / windows.total(speed))))
    return _wrong_unit(ratio) if ratio > _ANOTHER_UNIT else ""


def _wrong_unit(ratio: float) -> str:
    return (
        f"the pose moves {float(f'{ratio:.3g}'):g} times as far as the wheels;"
        " give positions in m and wheel speed in m/s, and check geometry.wheel_radius"
    )


def fit_travel(reference: Reference, speed: Signal, car: Car, findings: Findings) -> bool:
    """Find the speed's scale and noise, and the latency. False if wheels and pose contradict."""
    windows = reference.windows
    wheelbase = car.geometry.wheelbase
    rolled = windows.total(speed)

    def travelled(values: Values) -> Array:
        return values["speed_scale"] * windows.total(speed.delayed(values.get("latency", 0)))

    def misses(values: Values) -> Array:
        """Rows of (forward, left)."""
        lever = complex(values.get("ahead", 0), values.get("aside", 0))
        step = windows.step * np.exp(1j * values["misalignment"])
        miss = travelled(values) + 1j * windows.turn * lever - step
        return np.column_stack([miss.real, miss.imag])

    ratio = np.sum(windows.step * rolled) / np.sum(rolled**2)
    size = max(float(abs(ratio)), 1e-6)
    unknowns = {
        "speed_scale": Unknown(size, size / 2),
        "misalignment": Unknown(-float(np.angle(ratio)), 0.5),
    }
    if windows.can_time(speed):
        unknowns["latency"] = Unknown(0, LATENCY_SPREAD)
    tangents = wheelbase * windows.curvatures(size * rolled)
    if lever_shows := span(tangents) > _LEAST_SWING:
        unknowns |= {"ahead": Unknown(0, wheelbase), "aside": Unknown(0, wheelbase)}
    found = Fit(lambda values: misses(values).ravel(), unknowns, _FLOOR)
    estimate, scale = found["speed_scale"].widened(_CREEP), found.values["speed_scale"]
    forward_misses = misses(found.values)[:, 0]

    declared = Calibration.declared()["speed_scale"]
    if typical(forward_misses) > _WORST_FIT * scale * typical(rolled):
        fault = "the pose does not follow the wheel speed; check that they share a clock and a car"
    elif math.cos(found.values["misalignment"]) < _BACKWARD:
        fault = (
            "the wheel speed's sign is reversed, or else the reference's yaw points backward;"
            " both must be forward when the car goes forward"
        )
    elif not declared.low <= scale <= declared.high:
        fault = _wrong_unit(scale)
    else:
        fault = ""
    if fault:
        findings.fault(tuple(findings.values), fault)
        return False

    if not lever_shows:
        # On one circle, a point beside or ahead of the axle is simply faster or slower.
        tangent = abs(float(np.mean(tangents)))
        estimate = estimate.widened(_FARTHEST_ASIDE * tangent + tangent**2 / 2)
    if reference.chord:
        # Without a heading, nothing shows a point to be ahead of the axle, and so faster in turns.
        estimate = estimate.widened(float(np.mean((windows.turn / rolled * wheelbase) ** 2)) / 4)
    if "latency" in unknowns:
        findings.values["reference_latency"] = found["latency"]
    drive = "drive some metres straight, or turn both ways"
    findings.values["speed_scale"] = judged(estimate, _WIDEST_SCALE, drive, declared)
    findings.withhold(("wheel_noise",), "it needs the speed scale")
    if isinstance(findings.values["speed_scale"], Estimate):
        findings.values["wheel_noise"] = noise_per_metre(
            "wheel_noise", windows, forward_misses, rolled
        )
        seen = travelled(found.values) - forward_misses
        before = travelled({**found.values, "speed_scale": car.calibration.speed_scale})
        after = found.held_out(travelled)
        findings.comparisons["speed"] = Comparison(
            windows.middles, *(each / windows.durations for each in (seen, before, after))
        )
    return True
