"""A whole calibration: choose the windows that can be trusted, and run each fit that they allow."""

import math

import numpy as np

from ackermann_kinematics.calibration.findings import Findings
from ackermann_kinematics.calibration.fitting import Fit, Unknown, Values
from ackermann_kinematics.calibration.noise import noise_per_metre
from ackermann_kinematics.calibration.recording import Array, Recording, Signal
from ackermann_kinematics.calibration.reference import Reference, reference_of
from ackermann_kinematics.calibration.steering import STEERING, add_steering
from ackermann_kinematics.calibration.steering_fit import FLOOR, SteeringFit, latency_prior
from ackermann_kinematics.calibration.travel import (
    fit_travel,
    heading_fault,
    speed_by_pose,
    unit_fault,
)
from ackermann_kinematics.calibration.wheels import WHEELS, fit_wheels
from ackermann_kinematics.calibration.windows import GENTLE_CORNERING, STRIDE, Windows
from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY

_ALL = (*STEERING, "speed_scale", *WHEELS, "wheel_noise", "steering_noise")
_FEWEST_WINDOWS = 10
_FEWEST_FOR_STEERING = 30
_CRAWL = 0.1  # wheelbases a second; slower is standing
_FASTEST = 1.5  # v² / (g·L); beyond it, a car of any size understeers too much to show its gain
_SERVO_MEMORY = 0.5  # s of commands that a window needs before it
_WORTH_SAYING = 0.1  # of the drive
_LONGER = "drive for half a minute or more, or give several logs at once"


def calibrate(recording: Recording, car: Car) -> Findings:
    """What a recording shows of a car. Its wheelbase is taken as true."""
    findings = Findings()
    findings.withhold(_ALL, "it needs wheel speed and a reference with position")
    findings.withhold((*STEERING, "steering_noise"), "it needs the steering command")
    findings.withhold(WHEELS, "it needs the speed of each rear wheel")
    crawl = _CRAWL * car.geometry.wheelbase
    speed = recording.speed.fresh() if recording.speed else None
    reference = reference_of(recording, speed, car.geometry.wheelbase)
    windows = reference.windows
    if not reference.has_position:
        findings.notes.append(
            "A reference without position cannot check the wheel speed. Any error in that is part"
            " of the gain."
        )
    if recording.pose and (fault := heading_fault(recording.pose.fresh(math.inf), crawl)):
        findings.fault(_ALL, fault)
        return findings
    if not speed and len(windows) >= _FEWEST_WINDOWS:
        speed = speed_by_pose(windows, car)
    if speed:
        windows = windows.where(speed.covers(windows.starts, windows.ends))
        windows = windows.where(np.abs(windows.total(speed)) > crawl * windows.durations)
    if not speed or len(windows) < _FEWEST_WINDOWS:
        findings.withhold(_ALL, f"{_why_so_few(windows, reference, recording)}; {_LONGER}")
        return findings
    if recording.speed and reference.has_position and (fault := unit_fault(windows, speed)):
        findings.fault(_ALL, fault)
        return findings

    scale = car.calibration.speed_scale if recording.speed else 1.0
    distance = np.abs(windows.step) if reference.has_position else scale * windows.total(speed)
    reference = reference._replace(windows=_gripping(windows, distance, findings))
    if len(reference.windows) < _FEWEST_WINDOWS:
        return findings
    if recording.speed and reference.has_position:
        if not fit_travel(reference, speed, car, findings):
            return findings
        scale = findings.value("speed_scale", scale)
    speed = Signal(speed.times, scale * speed.values)

    if recording.steering:
        _fit_steering(reference, recording, recording.steering, speed, car, findings)
    if recording.wheel_difference and not reference.biased:
        windows = reference.windows.earlier(findings.value("reference_latency", 0))
        difference = scale * windows.total(recording.wheel_difference)
        fit_wheels(windows, windows.total(speed), difference, car, findings)
    elif recording.wheel_difference:
        findings.withhold(WHEELS, "stand still for two seconds, to show the gyro's bias")
    return findings


def _why_so_few(moving: Windows, reference: Reference, recording: Recording) -> str:
    # A pose that never changes has no windows at all.
    possible = len(reference.windows) or recording.duration // STRIDE - _FEWEST_WINDOWS
    if len(moving) < possible / 2:
        return "the car hardly moves while the reference sees it"
    return "the log is too short"


def _gripping(windows: Windows, distance: Array, findings: Findings) -> Windows:
    gripping = windows.where(windows.gripping(distance))
    if len(gripping) < _FEWEST_WINDOWS:
        findings.withhold(
            _ALL,
            f"the car corners at over {GENTLE_CORNERING:g} m/s², where tyres slide;"
            " drive slowly, and check that the log is in m, rad and s",
        )
    elif (sliding := 1 - len(gripping) / len(windows)) > _WORTH_SAYING:
        findings.notes.append(
            f"{sliding:.0%} of the drive is left out: in turns of over {GENTLE_CORNERING:g} m/s²"
            " tyres slide, which would pass for a low gain."
        )
    return gripping


def _fit_steering(
    reference: Reference,
    recording: Recording,
    command: Signal,
    speed: Signal,
    car: Car,
    findings: Findings,
) -> None:
    names, windows = (*STEERING, "steering_noise"), reference.windows
    windows = windows.where(command.covers(windows.starts - _SERVO_MEMORY, windows.ends))
    if len(windows) < _FEWEST_FOR_STEERING:
        findings.withhold(
            names, f"under 8 s of gentle driving with commands is too short; {_LONGER}"
        )
        return
    fastest = math.sqrt(_FASTEST * GRAVITY * car.geometry.wheelbase)
    windows = windows.where(np.abs(windows.total(speed)) < fastest * windows.durations)
    if len(windows) < _FEWEST_FOR_STEERING:
        why = (
            f"at this speed tyres slide, which passes for a low gain; stay under {fastest:.1f} m/s"
        )
        findings.withhold(names, why)
        return
    timed = recording.speed and windows.can_time(speed)
    latency = latency_prior(findings.values.get("reference_latency")) if timed else None
    steering = SteeringFit(reference._replace(windows=windows), command, speed, car)
    errors = add_steering(steering, latency, findings)

    findings.withhold(("steering_noise",), "it needs the steering gain, and a measured heading")
    if errors is None or reference.chord:
        return
    windows = windows.earlier(findings.value("reference_latency", 0))
    if not car.odometry.steers_by_command:
        if not recording.measured_steering:
            why = "it needs measured wheel angles, or odometry.steering_source: command"
            findings.withhold(("steering_noise",), why)
            return
        errors = _sensor_errors(windows, recording.measured_steering, speed, car)
    findings.values["steering_noise"] = noise_per_metre(
        "steering_noise", windows, errors * car.geometry.wheelbase, windows.total(speed)
    )


def _sensor_errors(windows: Windows, angle: Signal, speed: Signal, car: Car) -> Array:
    """The error of each turn by the measured angle, less its systematic part."""
    tangent, rate = np.tan(angle.values), speed.at(angle.times) / car.geometry.wheelbase
    terms = [
        windows.total(Signal(angle.times, rate * term))
        for term in (np.ones_like(tangent), tangent, tangent * np.abs(tangent))
    ]

    def errors(values: Values) -> Array:
        return np.asarray(np.dot(list(values.values()), terms) - windows.turn)

    unknowns = {"offset": Unknown(0, 0.2), "gain": Unknown(1, 1), "slip": Unknown(0, 1)}
    return errors(Fit(errors, unknowns, FLOOR).values)
