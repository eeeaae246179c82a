"""Runs a whole calibration: it chooses the usable windows, and runs each fit that they allow."""

import numpy as np
from scipy.ndimage import binary_dilation

from ackermann_kinematics.calibration.driven_axle import DrivenAxle
from ackermann_kinematics.calibration.findings import (
    Estimate,
    Findings,
    NotShownError,
    attempt,
    withheld,
)
from ackermann_kinematics.calibration.fitting import Unknown
from ackermann_kinematics.calibration.motors import allowing_for_motors
from ackermann_kinematics.calibration.recording import Recording, Signal
from ackermann_kinematics.calibration.reference import LATENCY_SPREAD, Reference, reference_of
from ackermann_kinematics.calibration.sideslip import Sideslip, fit_sideslip
from ackermann_kinematics.calibration.steering import STEERING, steering_findings
from ackermann_kinematics.calibration.steering_fit import SteeringFit
from ackermann_kinematics.calibration.travel import (
    TRAVEL,
    check_heading,
    check_unit,
    fit_travel,
    without_slip,
)
from ackermann_kinematics.calibration.wheels import WHEELS, fit_wheels
from ackermann_kinematics.calibration.windows import GENTLE_CORNERING, OVERLAP, STRIDE, Windows
from ackermann_kinematics.car import Car

_FEWEST_WINDOWS = 10
_FEWEST_FOR_STEERING = 30
_CRAWL = 0.1  # wheelbases a second; a slower car counts as at rest
_WIDEST_STEERING = 1.3  # rad; nearer to a turn in place, the base frame's speed says too little
_SERVO_MEMORY = 0.5  # s of commands that a window needs before it
_LONGER = "drive for half a minute or more, or give several logs at once"
_TOO_HARD = (
    f"the car hardly ever corners at under {GENTLE_CORNERING:g} m/s², and beyond that its wheels"
    " slip; add a gentle drive"
)


def calibrate(recording: Recording, car: Car) -> Findings:
    """Estimate the car's settings from a recording. Its wheelbase is assumed to be correct."""
    return attempt((*STEERING, *TRAVEL, *WHEELS), lambda: _each_part(recording, car))


def _each_part(recording: Recording, car: Car) -> Findings:
    wheel_speed = recording.speed.fresh() if recording.speed else None
    reference = _moving_reference(recording, wheel_speed, car)
    sideslip, travel = None, withheld(TRAVEL, "it needs wheel speed and a reference with position")
    if reference.has_position:
        sideslip = fit_sideslip(reference, wheel_speed, car)
        speed = sideslip.speed
        if wheel_speed:
            travel = _travel(reference, wheel_speed, DrivenAxle.of(recording, car), sideslip, car)
    else:
        note = "A reference without position cannot check the wheel speed."
        travel |= Findings(notes=(f"{note} Any error in that is part of the gain.",))
    scale = travel.value("speed_scale", car.calibration.speed_scale)
    if wheel_speed:
        rolling = without_slip(wheel_speed, travel.value("wheel_slip", 0))
        speed = Signal(rolling.times, scale * rolling.values)

    steering = attempt(
        STEERING, lambda: _steering(recording, reference, speed, sideslip, travel, car)
    )
    found = travel | steering  # The steering's estimate of the latency is the better one.
    on_time = reference.earlier(found.value("reference_latency", 0))
    found |= attempt(WHEELS, lambda: _wheels(recording, on_time, speed, scale, car))
    return allowing_for_motors(found, recording, on_time.windows, car)


def _moving_reference(recording: Recording, wheel_speed: Signal | None, car: Car) -> Reference:
    """The reference, with only the windows in which the car moves and does not turn in place."""
    crawl = _CRAWL * car.geometry.wheelbase
    if recording.pose:
        check_heading(recording.pose.changes(), crawl)
    reference = reference_of(recording, wheel_speed, car.geometry.wheelbase)
    windows = reference.windows
    if wheel_speed:
        windows = windows.where(wheel_speed.covers(windows.starts, windows.ends))
    distance = np.abs(windows.total(wheel_speed)) if wheel_speed else np.abs(windows.step)
    usable = distance > crawl * windows.durations
    if car.steering.max_angle > _WIDEST_STEERING:
        pivots = np.abs(windows.turn) > car.geometry.curvature(_WIDEST_STEERING) * distance
        usable &= ~binary_dilation(
            pivots & (np.abs(windows.turn) > _CRAWL * windows.durations), iterations=OVERLAP + 1
        )
    windows = windows.where(usable)
    if len(windows) < _FEWEST_WINDOWS:
        # A pose that never changes has no windows at all.
        possible = len(reference.windows) or recording.duration // STRIDE - _FEWEST_WINDOWS
        if len(windows) < possible / 2:
            raise NotShownError(f"the car hardly moves while the reference sees it; {_LONGER}")
        raise NotShownError(f"the log is too short; {_LONGER}")
    if wheel_speed and reference.has_position:
        check_unit(windows, wheel_speed)
    return reference._replace(windows=windows)


def _gentle(windows: Windows, speed: Signal) -> Windows:
    return windows.where(windows.gentle(windows.total(speed)))


def _travel(
    reference: Reference, wheel_speed: Signal, driven: DrivenAxle, sideslip: Sideslip, car: Car
) -> Findings:
    gentle = _gentle(reference.windows, sideslip.speed)
    if len(gentle) >= _FEWEST_WINDOWS:
        return fit_travel(reference._replace(windows=gentle), wheel_speed, driven, sideslip, car)
    # Hard driving still shows the latency, and a wrong sign or unit.
    seen = fit_travel(reference, wheel_speed, driven, sideslip, car).values
    return Findings(seen) | withheld(TRAVEL, _TOO_HARD)


def _steering(
    recording: Recording,
    reference: Reference,
    speed: Signal,
    sideslip: Sideslip | None,
    travel: Findings,
    car: Car,
) -> Findings:
    command, windows = recording.steering, reference.windows
    if not command:
        raise NotShownError("it needs the steering command")
    windows = windows.where(command.covers(windows.starts - _SERVO_MEMORY, windows.ends))
    if len(windows) < _FEWEST_FOR_STEERING:
        raise NotShownError(f"under 8 s of driving with commands is too short; {_LONGER}")
    latency = None
    if recording.speed and windows.can_time(speed):
        seen = travel.values.get("reference_latency")
        latency = Unknown.of(seen) if isinstance(seen, Estimate) else Unknown(0, LATENCY_SPREAD)
    sideslip = sideslip if reference.is_pose else None
    reference, driven = reference._replace(windows=windows), DrivenAxle.of(recording, car)
    steering = SteeringFit(reference, command, speed, driven, sideslip, car)
    full = steering.with_every_effect(latency)
    scale = travel.values["speed_scale"]
    speed_error = scale.margin / scale.value if isinstance(scale, Estimate) else 0.0
    return steering_findings(steering, full, speed_error, recording.measured_steering)


def _wheels(
    recording: Recording, reference: Reference, speed: Signal, scale: float, car: Car
) -> Findings:
    if car.driven.axles[0].steered:
        raise NotShownError("it needs a pair of driven wheels that do not steer")
    if not recording.wheel_difference:
        raise NotShownError("it needs the speed of each driven wheel")
    if reference.biased:
        raise NotShownError("stand still for two seconds, to show the gyro's bias")
    if len(windows := _gentle(reference.windows, speed)) < _FEWEST_WINDOWS:
        raise NotShownError(_TOO_HARD)
    difference = scale * windows.total(recording.wheel_difference)
    return fit_wheels(windows, windows.total(speed), difference, car)
