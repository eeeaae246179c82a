"""The default tracker: feed-forward by the inverse single-track model, and LQR feedback.

Let k be the curvature of the base frame's track, and w the curvature that the steering angle would
give without slip. With derivatives along the path,

    w = σ_f σ_r k″ + (σ_f + σ_r) k′ + F k.

Each σ is the distance over which an axle's tyres build up their force. F is the factor by which
understeer widens a turn. At low speed, or on tyres that do not slip, the equation is w = k.

σ_r belongs to the axle that the base frame lies on. If the rear axle steers, the base frame lies on
the front axle, and σ_f and σ_r change places.
"""

import math
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.tracking.segment import Segment
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.tracking.situation import Forecast, Situation

_SETTLING_WHEELBASES = 0.8
_SETTLING_LAGS = 5.0
_SETTLING_DEAD_TIMES = 2.0  # A known delay is forecast, so it needs less margin.
_USUAL_SERVO_LAG = 0.05  # s; any more `steering.lag` counts as a known delay
_LEAST_LAG = 0.04  # s; any car may have this lag, even if its vehicle file states none
_STEEPEST_APPROACH = 0.7  # rad
_ITERATIONS = 8
_SLIDING_SPEED = 1.0  # m/s; below it, acceleration hardly changes the slip
_RIGID = 1e-3  # m of σ


class _Tyres(NamedTuple):
    """σ_f and σ_r in m, F, and the fraction by which the squared speed grows in each metre."""

    front: float
    rear: float
    widening: float
    growth: float


class _Reference(NamedTuple):
    """For a car that stays on the path: k, the turn of its heading for each metre, and w."""

    track: float
    heading: float
    wheels: float


class _Gains(NamedTuple):
    """The gains on the errors of the offset, the course, k, and the heading's turn less k."""

    offset: float
    course: float
    track: float
    heading: float


def predictive(car: Car, _: Tracking, state: Situation) -> float:
    """Steer for the place where the car will be when the steering has responded."""
    segment, soon = state.segment, state.forecast
    tyres = _tyres(soon, segment.direction)
    lag = car.steering.lag + car.tick / 2 + state.latency
    station = state.place.station + soon.speed * car.calibration.steering_delay
    ahead, stale = soon.speed * lag, soon.speed * car.tick / 2  # A twist is its last tick's mean.

    here = _reference(segment, station - stale, tyres)
    # Only on an axle does the sideslip measure the track's curvature. Between two, it also holds
    # their yaw acceleration, which would make the steering oscillate.
    slides = tyres.rear > _RIGID and not all(axle.x for axle in car.geometry.axles)
    track = -soon.sideslip / tyres.rear if slides else soon.curvature
    track_error, heading_error = track - here.track, soon.curvature - here.heading
    # Through the servo's lag, the car's curvature will change as the path's does.
    course = soon.pose.yaw + soon.sideslip - (here.heading - here.track) * stale
    curvature = segment.curvature_at(station + ahead / 2) + track_error
    pose = soon.pose._replace(yaw=course).advanced(ahead, 0.0, ahead * curvature)
    station, offset, course_error = segment.locate(pose, station + ahead)

    settling = _settling_distance(car, soon.speed, lag, tyres, offset, course_error)
    gains = _gains(tyres, settling)
    approach = clamp(offset * gains.offset / gains.course, _STEEPEST_APPROACH)
    correction = (
        gains.course * (course_error + approach)
        + gains.track * track_error
        + gains.heading * (heading_error - track_error)
    )
    wheels = _reference(segment, station, tyres).wheels - correction - state.curvature_bias
    # The supervisor adds the understeer that the file states.
    angle = car.geometry.steering_for(wheels)
    return car.vehicle_model.steering_at(segment.direction * state.speed, angle)


def recovery_distance(
    car: Car, speed: float, widening: float, offset: float, course_error: float
) -> float:
    """The shortest distance in which the steering's rate and lock can remove these errors, in m."""
    # The inverse of the largest k′ that the servo can give, in m².
    sluggishness = speed * car.geometry.effective_wheelbase * widening / car.steering.max_rate
    return max(
        math.pow(4 * abs(offset) * sluggishness, 1 / 3),
        math.sqrt(2 * abs(course_error) * sluggishness),
        math.sqrt(abs(offset) * car.turning_radius),
    )


def _tyres(soon: Forecast, direction: float) -> _Tyres:
    lags, base = (
        soon.model.lags(direction * soon.speed),
        soon.model.base_lag(direction * soon.speed),
    )
    front, rear = (sum(lags) - base) * soon.speed, base * soon.speed
    growth = 2 * soon.acceleration / soon.speed**2 if soon.speed > _SLIDING_SPEED else 0.0
    return _Tyres(front, rear, soon.model.widening(direction * soon.speed), growth)


def _reference(segment: Segment, station: float, tyres: _Tyres) -> _Reference:
    """The derivatives are differences over about σ, since tyres cannot follow finer detail."""
    front, rear, widening, growth = tyres
    span = max(segment.step, front / 2, rear / 2)
    before, track, after = (segment.curvature_at(station + each) for each in (-span, 0, span))
    slope, second = (after - before) / (2 * span), (after - 2 * track + before) / span**2
    heading = track + rear * (slope + growth * track)
    yaw_accel = slope + rear * (second + 2 * growth * slope) + growth * heading / 2
    return _Reference(track, heading, heading + front * yaw_accel + (widening - 1) * track)


def _settling_distance(
    car: Car, speed: float, lag: float, tyres: _Tyres, offset: float, course_error: float
) -> float:
    """The distance λ over which an error decays, in m. It grows with the lag and with the error."""
    extra_lag = max(0.0, car.steering.lag - _USUAL_SERVO_LAG)
    lag, dead_time = lag - extra_lag, car.calibration.steering_delay + extra_lag
    return max(
        _SETTLING_WHEELBASES * car.geometry.wheelbase,
        speed * (_SETTLING_LAGS * max(lag, _LEAST_LAG) + _SETTLING_DEAD_TIMES * dead_time),
        recovery_distance(car, speed, tyres.widening, offset, course_error),
    )


def _gains(tyres: _Tyres, settling: float) -> _Gains:
    """The LQR that weighs offset² + 2 (λ · course)² against w², by spectral factorisation.

    The closed loop is a s⁴ + c₃ s³ + c₂ s² + c₁ s + c₀. Without slip it is (s + 1/λ)², which
    removes an error over λ with no overshoot. With slip, c₀ keeps the loop's gain at 1/λ the same.
    """
    a, b, widening = tyres.front * tyres.rear, tyres.front + tyres.rear, tyres.widening
    c0 = math.hypot(widening - a / settling**2, b / settling) / settling**2
    c2, c3 = widening, b
    for _ in range(_ITERATIONS):
        c1 = math.sqrt(2 * (c0 * settling) ** 2 + 2 * c0 * c2)
        c2 = math.sqrt(widening**2 + 2 * max(0.0, c1 * c3 - a * c0))
        c3 = math.sqrt(b * b + 2 * a * (c2 - widening))
    return _Gains(c0, c1, c2 - widening, 2 * tyres.front * (c2 - widening) / (c3 + b) if b else 0.0)
