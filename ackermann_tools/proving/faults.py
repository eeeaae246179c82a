"""Finds the faults that intervals of driving show.

Each step from command to motion is measured separately: from command to wheel angle, from wheel
rotation to distance, and from wheel angle to curvature.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.axles import Wheel
from ackermann_kinematics.tyres import LEAST_STIFFNESS, MOST_STIFFNESS, Tyres
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.logs.run_measures import measured_steering, speeds, wheel_angles
from ackermann_tools.proving import measures
from ackermann_tools.proving.checks import lock_widening

_NOTICEABLE = 0.005  # as a fraction; half of what fails a check
_NOTICEABLE_ANGLE = 0.001  # rad
_SLIGHT = 0.03  # as a fraction; tyres alone can widen a gentle turn this much
_TURNING = 0.02  # rad
_STUCK = 0.05  # of the command
# The true speed, as a fraction of the encoders'. With all wheels driven, they slip more than spin.
_FIGHTING, _SPINNING, _SLIPPING, _UNEVEN = 0.4, 0.75, 0.85, 0.05
_GROWING, _ALIKE = 0.8, 0.7  # the gentlest turn's widening, and steering, over the tightest's
_OFF_COMMAND = 0.15  # of the curvature
_DRAG = 0.15  # of that error, by which driven wheels can pull a turn towards the command
_RIGID = 0.02  # rad per g; a simulator's tyres without a slip angle seem to slip this much


class LikelyCause(NamedTuple):
    """A fault that may explain a failed check."""

    fault: str
    """A name for programs."""
    text: str


SLIDING = LikelyCause(
    "tyre_slip",
    "The car does not go where its wheels point. Check tyres.friction, and that the driven wheels"
    " are the same size. The manoeuvre `understeer` measures the cornering stiffnesses, and"
    " `ackermann calibrate` also calibration.slip_gain.",
)


def broken_steering(vehicle: Vehicle, intervals: Sequence[RunLog]) -> Iterator[LikelyCause]:
    """Find wheels that steer against the command, or do not move, in every turn."""
    turns = [log for log in intervals if abs(log["steering"]).max() > _TURNING]
    if not turns:
        return
    wheels, joint = vehicle.geometry.steered_wheels, vehicle.joints.steering_of
    gains = {it: np.max([_wheel_gain(vehicle, it, log) for log in turns]) for it in wheels}
    backwards = [wheel for wheel in wheels if gains[wheel] < 0]
    if stuck := [joint(wheel) for wheel in wheels if abs(gains[wheel]) < _STUCK]:
        yield LikelyCause(
            "stuck_steering", f"A wheel does not steer. Check {' and '.join(stuck)}, and its servo."
        )
    elif len(backwards) == len(wheels):
        joints = " and ".join(vehicle.steering_joints)
        yield LikelyCause(
            "reversed_steering", f"The car steers the wrong way. Negate the axis of {joints}."
        )
    else:
        yield from (_reversed(wheel, joint(wheel), "steers the wrong way") for wheel in backwards)


def _wheel_gain(vehicle: Vehicle, wheel: Wheel, log: RunLog) -> float:
    """Return a wheel's angle as a multiple of the angle that was commanded for its axle."""
    commanded = log["steering"] * wheel.x / vehicle.geometry.effective_wheelbase
    return float(commanded @ wheel_angles(vehicle, log)[wheel] / (commanded @ commanded))


def broken_drive(vehicle: Vehicle, intervals: Sequence[RunLog]) -> Iterator[LikelyCause]:
    """Find driven wheels that are reversed, or that spin.

    With one reversed wheel, the car hardly moves, and turns to the side of that wheel.
    """
    ratios = [_speed_ratio(vehicle, log) for log in intervals]
    excess = np.array([_excess_turn(vehicle, log) for log in intervals])
    if not ratios:
        return
    wheels, joint = vehicle.driven.axles[0].wheels, vehicle.joints.rolling_of
    scale = vehicle.calibration.speed_scale
    one_sided = (excess > _TURNING).all() or (excess < -_TURNING).all()
    if np.mean(ratios) < _FIGHTING and one_sided and wheels[1:]:
        wheel = wheels[0 if excess[0] > 0 else 1]
        yield _reversed(wheel, joint(wheel), "drives backwards")
    elif max(ratios) < -_SPINNING:
        yield from (_reversed(wheel, joint(wheel), "drives backwards") for wheel in wheels)
    elif (min(ratios) < _SLIPPING * scale and np.ptp(ratios) > 2 * _UNEVEN) or (
        min(ratios) < _SPINNING * scale
        and (np.ptp(ratios) > _UNEVEN or abs(excess).max() > 2 * _TURNING)
    ):
        yield LikelyCause(
            "wheel_spin",
            "The driven wheels spin. The floor has less grip than tyres.friction says, or one"
            " wheel drives backwards, which the manoeuvre `straight` shows.",
        )


def _excess_turn(vehicle: Vehicle, log: RunLog) -> float:
    """Return the turn that the steering does not explain, in rad per wheelbase of travel."""
    size = vehicle.geometry
    steered = measures.steps(log) @ np.tan(log["steering"][1:]) / size.effective_wheelbase
    asked = log["speed"].sum() * vehicle.tick
    return float((measures.veer(log) - steered) * size.wheelbase / asked)


def _reversed(wheel: Wheel, joint: str, symptom: str) -> LikelyCause:
    return LikelyCause(f"reversed_{wheel.name}", f"The joint {joint} {symptom}. Negate its axis.")


def steering_faults(
    vehicle: Vehicle, steady: Sequence[RunLog], weaving: Sequence[RunLog]
) -> Iterator[LikelyCause]:
    """Fit true angle = gain × command + offset, at the moments when the wheels have settled."""
    points = [(log["actuator_steering"][-1], _angles(vehicle, log)[-1]) for log in steady] or [
        (extreme(log["actuator_steering"]), extreme(_angles(vehicle, log)))
        for log in weaving
        for extreme in (np.min, np.max)
    ]
    if not points or not np.isfinite(points).all():
        return
    stated, (commands, angles) = vehicle.calibration, np.transpose(points)
    error = float(np.mean(angles - stated.steering_gain * commands - stated.steering_offset))
    if np.ptp(commands) > _TURNING:
        gain, offset = np.polyfit(commands, angles, 1)
    elif abs(stated.true_angle(commands[0])) < _TURNING:
        gain, offset = stated.steering_gain, stated.steering_offset + error
    else:
        if abs(error) > _NOTICEABLE_ANGLE:
            yield LikelyCause(
                "steering",
                f"The steering is {math.degrees(error):+.2f}° from its command."
                " Circles in both directions would show whether that is a gain or an offset.",
            )
        return
    if abs(gain / stated.steering_gain - 1) > _NOTICEABLE:
        seen = f"The wheels turn {gain:.3f} times as far as commanded"
        yield _miscalibrated(vehicle, "steering_gain", "steering_gain", gain, seen)
    if abs(offset - stated.steering_offset) > _NOTICEABLE_ANGLE:
        seen = f"Commanded to go straight, the wheels are at {math.degrees(offset):+.2f}°"
        yield _miscalibrated(vehicle, "steering_offset", "steering_offset", offset, seen)


def rolling_faults(vehicle: Vehicle, intervals: Sequence[RunLog]) -> Iterator[LikelyCause]:
    """Compare the true distance with that of the encoders, in the straightest interval."""
    if not intervals:
        return
    scale = _speed_ratio(vehicle, min(intervals, key=lambda log: abs(log["steering"]).mean()))
    if abs(scale / vehicle.calibration.speed_scale - 1) > _NOTICEABLE:
        radius = vehicle.geometry.wheel_radius
        seen = f"The wheels roll as if their radius were {scale * radius:.4g} m, not {radius:g} m"
        yield _miscalibrated(vehicle, "wheel_radius", "speed_scale", scale, seen)


def measured_tyres(vehicle: Vehicle, understeer: float | None, rear: float | None) -> Tyres | None:
    """Return the tyres with these slips in rad per g, or None if no rolling tyre has them."""
    if understeer is None or rear is None:
        return None
    front = rear + understeer
    if max(abs(front), abs(rear)) < _RIGID:
        return Tyres(vehicle.tyres.friction)
    if not all(1 / MOST_STIFFNESS < each < 1 / LEAST_STIFFNESS for each in (front, rear)):
        return None
    return Tyres(vehicle.tyres.friction, 1 / front, 1 / rear)


def stiffness_cause(vehicle: Vehicle, true: Tyres) -> LikelyCause:
    if not true.stiffness_known:
        return LikelyCause(
            "cornering_stiffness",
            "The tyres hardly slip. Set tyres.cornering_stiffness_front and _rear to 0.",
        )
    stated = "says otherwise" if vehicle.tyres.stiffness_known else "states no stiffness"
    return LikelyCause(
        "cornering_stiffness",
        f"The tyres slip sideways in a fast turn, and the file {stated}. Set"
        f" tyres.cornering_stiffness_front={true.cornering_stiffness_front:#.3g} and"
        f" tyres.cornering_stiffness_rear={true.cornering_stiffness_rear:#.3g}."
        " If the floor is slippery, lower tyres.friction instead.",
    )


def turning_faults(vehicle: Vehicle, intervals: Sequence[RunLog]) -> Iterator[LikelyCause]:
    """Distinguish a wrong wheelbase, which widens all turns equally, from slip in tight turns."""
    turns = sorted(filter(None, (_widening(vehicle, log) for log in intervals)))
    if not turns:
        return
    (gentlest, least), (tightest, most) = turns[0], turns[-1]
    worst = max((widening for _, widening in turns), key=abs)
    if abs(worst) < _NOTICEABLE:
        return
    grows = abs(least) < _GROWING * abs(most)
    may_grow = grows or gentlest > _ALIKE * tightest or abs(worst) < _SLIGHT
    percent, slip_gain = vehicle.steering.ackermann_percent, vehicle.calibration.slip_gain
    if may_grow and slip_gain:
        yield LikelyCause(
            "calibration",
            f"Tight turns are {abs(worst):.1%} off with calibration.slip_gain: the file's"
            " calibration describes another car than this one.",
        )
    elif may_grow and percent < 100 and worst > 0 and len(vehicle.steering_joints) > 1:
        yield LikelyCause(
            "scrub",
            f"At {percent:g}% Ackermann the steered tyres scrub, which widens tight turns by"
            f" {worst:.1%}. Raise steering.ackermann_percent, or calibrate slip_gain.",
        )
    elif (grows and abs(least) < _SLIGHT) or least <= -1:
        yield SLIDING
    else:
        stated = vehicle.geometry.wheelbase
        yield LikelyCause(
            "wheelbase",
            f"The car turns as if its wheelbase were {stated * (1 + least):.3g} m,"
            f" not {stated:g} m. Measure geometry.wheelbase again.",
        )


def _widening(vehicle: Vehicle, log: RunLog) -> tuple[float, float] | None:
    """Return the steering angle's magnitude, and the fraction by which the turn is too wide."""
    angles = map(vehicle.calibration.effective_steering, _angles(vehicle, log))
    steering = np.array([*map(vehicle.vehicle_model.steering_at, speeds(log), angles)])
    steering = (steering[1:] + steering[:-1]) / 2
    size, slopes = float(abs(steering).mean()), np.tan(steering)
    # Away from the steering that was sent, the driven wheels turn for another arc, and drag.
    off_command = abs(slopes - np.tan(log["steering"][1:])).mean() / abs(slopes).mean()
    if not (size > _TURNING and off_command < _OFF_COMMAND):
        return None
    expected = measures.steps(log) * slopes / vehicle.geometry.effective_wheelbase
    widening = float(expected @ expected / (expected @ np.diff(log["yaw"])) - 1)
    widening -= lock_widening(vehicle, measures.speed(log), size)
    if not math.isfinite(widening):
        return None
    return size, widening if abs(widening) > _DRAG * off_command else 0.0


def _angles(vehicle: Vehicle, log: RunLog) -> NDArray[np.float64]:
    """Return the measured steering angles, without their bias between 0% and 100% Ackermann."""
    size, percent = vehicle.geometry, vehicle.steering.ackermann_percent
    angles = measured_steering(vehicle, log)
    return np.array([2 * a - size.steering_of(*size.wheel_angles(a, percent)) for a in angles])


def _speed_ratio(vehicle: Vehicle, log: RunLog) -> float:
    """Return the true speed divided by the speed that the encoders give."""
    spin = np.mean(log["left_wheel_speed"] + log["right_wheel_speed"]) / 2
    return float(measures.speed(log) / (spin * vehicle.geometry.wheel_radius))


def _miscalibrated(vehicle: Vehicle, fault: str, key: str, value: float, seen: str) -> LikelyCause:
    stated = getattr(vehicle.calibration, key)
    if stated == getattr(Calibration, key):
        return LikelyCause(
            fault, f"{seen}. Correct the car or its file, or set calibration.{key}={value:.4g}."
        )
    return LikelyCause(
        "calibration",
        f"{seen}, but calibration.{key} is {stated:g}: the file's calibration describes another"
        f" car than this one, which needs {round(value, 3) + 0:g}.",
    )
