"""A whole calibration: choose the windows that can be trusted, and run each fit that they allow."""

import math

import numpy as np

from ackermann_kinematics.calibration.findings import Findings
from ackermann_kinematics.calibration.fitting import Unknown, Values, fit
from ackermann_kinematics.calibration.noise import noise_per_metre
from ackermann_kinematics.calibration.recording import Array, Recording, Signal
from ackermann_kinematics.calibration.steering import FLOOR, STEERING, SteeringFit
from ackermann_kinematics.calibration.travel import fit_travel, heading_fault, speed_by_pose
from ackermann_kinematics.calibration.wheels import WHEELS, fit_wheels
from ackermann_kinematics.calibration.windows import GENTLE_CORNERING, Windows
from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.limits import GRAVITY

_ALL = (*STEERING, "speed_scale", *WHEELS, "wheel_noise", "steering_noise")
_FEWEST_WINDOWS = 10
_FEWEST_FOR_STEERING = 30
_CRAWL = 0.1  # wheelbases a second; slower is standing
_FASTEST = 1.5  # v² / (g·L); beyond it, a car of any size understeers too much to show its gain
_SERVO_MEMORY = 0.5  # s of commands that a window needs before it
_WORTH_SAYING = 0.1  # of the drive
_STILL = 1e-3  # m/s
_SETTLING = 0.3  # s


def calibrate(recording: Recording, car: Car) -> Findings:
    """What a recording shows of a car. Its wheelbase is taken as true."""
    findings = Findings()
    findings.withhold(_ALL, "it needs wheel speed and a reference with position")
    findings.withhold((*STEERING, "steering_noise"), "it needs the steering command")
    findings.withhold(WHEELS, "it needs the speed of each rear wheel")
    crawl = _CRAWL * car.geometry.wheelbase
    speed = recording.speed.fresh() if recording.speed else None
    windows, biased = _reference(recording, speed, findings)

    if recording.pose and (fault := heading_fault(recording.pose.fresh(math.inf), crawl)):
        findings.fault(_ALL, fault)
        return findings
    if not speed and len(windows) >= _FEWEST_WINDOWS:
        speed = speed_by_pose(windows, car)
    if speed:
        windows = windows.where(speed.covers(windows.starts, windows.ends))
        windows = windows.where(np.abs(windows.total(speed)) > crawl * windows.durations)
    if not speed or len(windows) < _FEWEST_WINDOWS:
        why = "the car hardly moves while the reference sees it; drive for half a minute or more"
        findings.withhold(_ALL, why)
        return findings

    scale = car.calibration.speed_scale if recording.speed else 1.0
    distance = np.abs(windows.step) if recording.pose else scale * windows.total(speed)
    gripping = windows.where(windows.gripping(distance))
    if len(gripping) < _FEWEST_WINDOWS:
        findings.withhold(
            _ALL,
            f"the car corners at over {GENTLE_CORNERING:g} m/s², where tyres slide;"
            " drive slowly, and check that the log is in m, rad and s",
        )
        return findings
    if (sliding := 1 - len(gripping) / len(windows)) > _WORTH_SAYING:
        findings.notes.append(
            f"{sliding:.0%} of the drive is left out: in turns of over {GENTLE_CORNERING:g} m/s²"
            " tyres slide, which would pass for a low gain."
        )
    if recording.speed and recording.pose:
        if not fit_travel(gripping, speed, car, findings):
            return findings
        scale = findings.value("speed_scale", scale)
    speed = Signal(speed.times, scale * speed.values)

    if recording.steering:
        _fit_steering(gripping, recording, recording.steering, speed, car, biased, findings)
    if recording.wheel_difference and not biased:
        difference = scale * gripping.total(recording.wheel_difference)
        fit_wheels(gripping, gripping.total(speed), difference, car, findings)
    elif recording.wheel_difference:
        findings.withhold(WHEELS, "stand still for two seconds, to show the gyro's bias")
    return findings


def _reference(
    recording: Recording, speed: Signal | None, findings: Findings
) -> tuple[Windows, bool]:
    """The windows of the best reference, and whether their turns have an unknown bias."""
    if recording.pose:
        # A pose that repeats is a slow or a lost tracker, or a car at rest. None shows anything.
        return Windows.of(recording.pose.fresh(math.inf)), False
    heading = recording.yaw or recording.yaw_rate
    if not (speed and heading):
        raise AckermannError("a calibration needs x, y and yaw, or speed with yaw or yaw_rate")
    findings.notes.append(
        "A reference without position cannot check the wheel speed. Any error in that is part of"
        " the gain, and the reference's own latency is part of the delay."
    )
    heading, biased = heading.fresh(), False
    times, yaw = heading.times, heading.values
    if not recording.yaw:
        unsigned = Signal(speed.times, np.abs(speed.values))
        near = unsigned.integral(times + _SETTLING) - unsigned.integral(times - _SETTLING)
        still = (near < _STILL * 2 * _SETTLING) & speed.covers(times, times)
        biased = bool(np.sum(still[1:] * np.diff(times)) < _SETTLING)
        yaw = heading.integral(times) - (0 if biased else np.mean(yaw[still]) * (times - times[0]))
    windows = Windows.of(Signal(times, np.column_stack([0 * yaw, 0 * yaw, yaw])))
    return windows.where(heading.covers(windows.starts, windows.ends)), biased


def _fit_steering(
    windows: Windows,
    recording: Recording,
    command: Signal,
    speed: Signal,
    car: Car,
    biased: bool,
    findings: Findings,
) -> None:
    names = (*STEERING, "steering_noise")
    windows = windows.where(command.covers(windows.starts - _SERVO_MEMORY, windows.ends))
    if len(windows) < _FEWEST_FOR_STEERING:
        why = "under 8 s of gentle driving have commands; weave slowly for half a minute"
        findings.withhold(names, why)
        return
    fastest = math.sqrt(_FASTEST * GRAVITY * car.geometry.wheelbase)
    slow = np.abs(windows.total(speed)) < fastest * windows.durations
    windows = windows.where(slow)
    if len(windows) < _FEWEST_FOR_STEERING:
        why = (
            f"at this speed tyres slide, which passes for a low gain; stay under {fastest:.1f} m/s"
        )
        findings.withhold(names, why)
        return
    errors = SteeringFit(windows, command, speed, car, biased).add_to(findings)

    findings.withhold(("steering_noise",), "it needs the steering gain")
    if errors is None:
        return
    if car.odometry.steering_source != "command":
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
    return errors(fit(errors, unknowns, FLOOR).values)
