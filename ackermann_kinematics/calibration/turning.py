"""The model that calibration fits: how far the steering commands turn a car in each window.

A command passes, in this order: end stops, a dead zone, each side's gain, a rate limit, a lag with
a dead time, the linkage's play and the offset. The result is δ(1 + k|δ|), and δ steers the
single-track model. A negative dead zone or play has the opposite effect of a positive one, so that
an estimate near zero can have an error in both directions.
"""

import functools
import math
from dataclasses import asdict

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter

from ackermann_kinematics.actuators import DEAD_ZONE_SLOPE
from ackermann_kinematics.calibration.driven_axle import DrivenAxle
from ackermann_kinematics.calibration.fitting import Values
from ackermann_kinematics.calibration.recording import Array, Signal
from ackermann_kinematics.calibration.reference import Reference
from ackermann_kinematics.calibration.slip import BatchSingleTrack, CorneringLoad
from ackermann_kinematics.car import Car
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import towards

_STEP = 0.01  # s
_MARGIN = 3.0  # s before the first window and after the last
_WIDEST_ANGLE = 1.4  # rad; keeps a wild trial away from the tangent's pole
_OF_THE_BODY = (
    "latency",
    "understeer",
    "base_compliance",
    "softening",
    "base_softening",
    "inertia",
)


def values_of(car: Car) -> dict[str, float]:
    """The model's values for a car that is exactly as its file says, seen by a perfect reference.

    `response` is dead time plus lag, on the reference's clock. A lag shows first by its square, in
    the loss of amplitude, and a rate limit by `slew`, in s/rad. `ahead` places a bare position.
    `base_compliance` is that at the base frame, between the two axles' compliances.
    """
    model = car.vehicle_model
    absent = ("slew", "play", "softening", "base_softening", "latency", "ahead", "gyro_bias")
    return {
        **asdict(car.calibration),
        **dict.fromkeys(absent, 0.0),
        **dict.fromkeys(("left_stop", "right_stop"), math.inf),
        "response": car.calibration.steering_delay + car.steering.lag,
        "lag_squared": car.steering.lag**2,
        "understeer": model.understeer,
        "base_compliance": model.rear_compliance - model.understeer * GRAVITY * car.geometry.rear.x,
        "inertia": 1.0,
    }


def compliances(understeer: float, base: float, size: Geometry) -> tuple[float, float]:
    """The front and the rear compliance. Neither is negative, and the understeer is kept."""
    front, rear = (understeer * GRAVITY * axle.x for axle in size.axles)
    base = max(base, -front, -rear)
    return base + front, base + rear


class Turning:
    """The model over a whole drive at once, on a fixed time step."""

    def __init__(
        self,
        reference: Reference,
        steering: Signal,
        speed: Signal,
        driven: DrivenAxle,
        size: Geometry,
    ) -> None:
        self._windows, self._chord = reference.windows, reference.chord
        self._speed, self._driven, self._size = speed, driven, size
        self._rim_speed = Signal(
            speed.times, driven.rolled(speed.values, driven.yaw_rate(speed).values)
        )
        start, end = self._windows.starts[0] - _MARGIN, self._windows.ends[-1] + _MARGIN
        self._edges = np.arange(max(start, steering.times[0]), end, _STEP)
        inside = np.minimum(self._edges, steering.times[-1])
        self._commands = np.diff(steering.integral(inside, held=True)) / _STEP
        self._commands[self._edges[1:] > inside[1:]] = steering.values[-1]
        self.cornering = CorneringLoad.of(self._windows, self._windows.total(speed))
        # Most of a fit's trials change only the steering.
        self._speeds = functools.lru_cache(2)(functools.partial(self._seen_late, self._speed))
        self._rim_speeds = functools.lru_cache(2)(
            functools.partial(self._seen_late, self._rim_speed)
        )
        self._body = functools.lru_cache(2)(self._single_track)
        self._seen = reference.pose.column(2)
        self._fixes = self._edges if reference.fixes is None else reference.fixes
        self._mean_change = self._windows.mean_change(self._seen.times)

    def turns(self, values: Values) -> Array:
        heading, left = self._motion(values)
        if self._chord:
            velocity = self._speeds(values["latency"]) + 1j * left
            return self._course_changes(heading.values, velocity, values["ahead"])
        return self._windows.change(heading)

    def errors(self, values: Values) -> Array:
        """The error of each window's turn, in rad."""
        if self._chord:
            return self.turns(values) - self._windows.turn
        return self._mean_change(self._motion(values)[0].at(self._seen.times) - self._seen.values)

    def fastest_swing(self, values: Values) -> float:
        """The fastest commanded steering rate, in rad/s, except for the sharpest steps."""
        target = Signal(self._edges[1:], self._target(values)).smoothed.values
        rates = np.abs(np.diff(target)) / _STEP
        return float(np.quantile(rates[self._speeds(values["latency"])[1:] != 0], 0.98))

    def _motion(self, values: Values) -> tuple[Signal, Array]:
        """The heading, and the base frame's speed to the left."""
        angle = self._wheel_angle(values)
        root = np.sqrt(np.maximum(0, 1 + 4 * values["slip_gain"] * np.abs(angle)))
        steering = np.clip(2 * angle / (1 + root), -_WIDEST_ANGLE, _WIDEST_ANGLE)
        curvature = np.tan(steering) / self._size.effective_wheelbase
        speed = self._rim_speeds(values["latency"]) / self._driven.rolled(np.ones(1), curvature)
        body = self._body(*(values[name] for name in _OF_THE_BODY))
        left, yaw_rate = body.twists(speed * curvature)
        heading = np.append(0, np.cumsum(yaw_rate + values["gyro_bias"])) * _STEP
        return Signal(self._edges, heading), left

    def _seen_late(self, speed: Signal, latency: float) -> Array:
        return np.diff(speed.delayed(latency).integral(self._edges)) / _STEP

    def _single_track(
        self,
        latency: float,
        understeer: float,
        base: float,
        softening: float,
        base_softening: float,
        inertia: float,
    ) -> BatchSingleTrack:
        size = self._size
        front, rear = (
            compliance
            * self.cornering.softened(far * softening + (1 - far) * base_softening, self._edges[1:])
            for compliance, far in zip(
                compliances(understeer, base, size),
                (abs(axle.x) / size.wheelbase for axle in size.axles),
                strict=True,
            )
        )
        return BatchSingleTrack(self._speeds(latency), front, rear, inertia, size, _STEP)

    def _target(self, values: Values) -> Array:
        zone = values["steering_dead_zone"]
        commands = np.clip(self._commands, -values["right_stop"], values["left_stop"])
        lost = np.clip(commands * (1 - DEAD_ZONE_SLOPE), -abs(zone), abs(zone))
        beyond = commands - math.copysign(1, zone) * lost
        return values["steering_gain"] * (beyond + values["steering_asymmetry"] * np.abs(beyond))

    def _wheel_angle(self, values: Values) -> Array:
        angle = self._target(values)
        if values["slew"] > 0:
            angle = _rate_limited(angle, _STEP / values["slew"])
        # This filter delays by `mean` on average, with a variance of mean × (mean + _STEP).
        mean = math.sqrt(max(0.0, values["lag_squared"]) + _STEP**2 / 4) - _STEP / 2
        kept = mean / (mean + _STEP)
        angle, _ = lfilter([1 - kept], [1, -kept], angle, zi=[kept * angle[0]])
        if play := values["play"]:
            angle += math.copysign(1, play) * (_with_play(angle, abs(play)) - angle)
        late = Signal(self._edges[1:], angle).at(self._edges[1:] - (values["response"] - mean))
        return late + values["steering_offset"]

    def _course_changes(
        self, heading: Array, velocity: NDArray[np.complex128], ahead: float
    ) -> Array:
        """The change of course in each window, by the same chords as the reference's."""
        facing = np.exp(1j * heading)
        base = np.append(0, np.cumsum(velocity * (facing[:-1] + facing[1:]) / 2)) * _STEP
        place = Signal(self._edges, base + ahead * facing)
        place = Signal(self._fixes, place.at(self._fixes))
        first, last = (
            place.at(times + self._chord) - place.at(times - self._chord)
            for times in (self._windows.starts, self._windows.ends)
        )
        return np.asarray(np.angle((last * first.conj()) ** 2) / 2)  # alike forward and in reverse


def _rate_limited(target: Array, step: float) -> Array:
    angles = target.tolist()
    for index in range(1, len(angles)):
        angles[index] = towards(angles[index - 1], angles[index], step)
    return np.array(angles)


def _with_play(servo: Array, play: float) -> Array:
    """Backlash: after the servo reverses, the wheels do not move until they are pushed."""
    reverses = np.diff(np.sign(np.diff(servo, append=servo[-1])), prepend=np.inf) != 0
    wheels, at_reversals = float(servo[0]), []
    for angle in servo[reverses].tolist():
        wheels = min(max(wheels, angle - play), angle + play)
        at_reversals.append(wheels)
    latest = np.array(at_reversals)[np.cumsum(reverses) - 1]
    return np.asarray(np.clip(latest, servo - play, servo + play))
