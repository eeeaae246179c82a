"""The speed profile of a segment, by a forward and a backward pass over its limits."""

import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.tracking.polyline import Array

# The shares of each limit that a plan takes. The rest is for the tracker's corrections.
_CORNERING_SHARE = 0.9
_STEERING_RATE_SHARE = 0.85
_BRAKING_SHARE = 0.6

_REACTION_TIME = 0.12  # s


class Envelope(NamedTuple):
    """The limits of a speed profile, for an optimiser that also moves the path. In m/s²."""

    lateral: float
    curvature_rate: float
    """In 1/m for each second."""
    accel: tuple[float, float, float]
    """The stated limit, and what the grip allows on a straight and at the `lateral` limit."""
    braking: tuple[float, float, float]


def envelope(car: Car) -> Envelope:
    lateral, gentle = _CORNERING_SHARE * car.max_lateral_accel, 1e-3 / car.turning_radius
    rate = _STEERING_RATE_SHARE * car.steering.max_rate * gentle / car.geometry.steering_for(gentle)
    straight, turning = _traction(np.array([0, gentle]), np.sqrt([0, lateral / gentle]), car)
    stated, *gripping = _BRAKING_SHARE * np.array([car.max_decel, straight, turning])
    return Envelope(lateral, rate, (car.limits.max_accel, straight, turning), (stated, *gripping))


def creeping_speed(car: Car) -> float:
    """The least speed that is planned, safely outside the dead-bands of supervisor and motor."""
    return max(0.02, 1.2 * car.commands.deadband, car.drivetrain.min_speed)


def braking_speed(car: Car, distance: float) -> float:
    """The v of s = v τ + v² / 2a. The reaction time τ keeps late commands from overshooting."""
    lost = _braking(car) * _REACTION_TIME
    return math.sqrt(lost**2 + 2 * _braking(car) * max(0.0, distance)) - lost


def speed_limits(curvatures: Array, step: float, car: Car, top_speeds: Array | float) -> Array:
    """The most at which each of points `step` apart may be passed, if the car stops at the last."""
    steerings = np.arctan(curvatures * car.geometry.effective_wheelbase)
    steering_per_metre = np.gradient(steerings, step)
    advance = _advance(curvatures, car)
    with np.errstate(divide="ignore"):
        cornering = np.sqrt(_CORNERING_SHARE * car.max_lateral_accel * advance / np.abs(curvatures))
        steering = _STEERING_RATE_SHARE * car.steering.max_rate / np.abs(steering_per_metre)
    most = np.minimum(np.minimum(cornering, steering), advance * top_speeds)
    speeds = np.append(np.maximum(most[:-1], creeping_speed(car)), 0)
    braking = (
        _BRAKING_SHARE * advance * np.minimum(car.max_decel, _traction(curvatures, speeds, car))
    )
    return _ramped(speeds[::-1], braking[::-1], step)[::-1]


def from_rest(curvatures: Array, limits: Array, step: float, car: Car) -> Array:
    """The speeds within these limits of a car that stands at the first point."""
    accel = np.minimum(car.limits.max_accel, _traction(curvatures, limits, car))
    return _ramped(np.append(0, limits[1:]), _advance(curvatures, car) * accel, step)


def _advance(curvatures: Array, car: Car) -> Array:
    """`Geometry.advance` at each point."""
    return np.asarray(1 / np.hypot(1, car.geometry.ruling_x * curvatures))


def flying_lap(curvatures: Array, step: float, car: Car) -> Array:
    """The speeds round a closed path, of a car that has long been driving it."""
    laps = np.tile(curvatures, 3)
    speeds = from_rest(laps, speed_limits(laps, step, car, car.limits.max_speed), step, car)
    return np.split(speeds, 3)[1]


def _braking(car: Car) -> float:
    advance = car.geometry.advance(car.path_lock)
    return _BRAKING_SHARE * advance * min(car.max_decel, car.least_traction)


def _traction(curvatures: Array, speeds: Array, car: Car) -> Array:
    """The grip that each point's bend leaves for braking or speeding up, in m/s²."""
    straight = min(car.grip.traction(way * math.inf, car.limits.max_speed) for way in (1, -1))
    # Grip is also lost to a wide lock, at any speed.
    used = np.abs(curvatures) * np.maximum(speeds**2 / car.max_lateral_accel, car.turning_radius)
    return np.asarray(np.interp(used, (0, 1), (straight, min(straight, car.least_traction))))


def _ramped(speeds: Array, accel: Array, step: float) -> Array:
    """Speeds, cut so that no square exceeds an earlier one by more than 2·a·s."""
    gained = np.append(0, np.cumsum(2 * step * np.minimum(accel[:-1], accel[1:])))
    ramped: Array = np.sqrt(gained + np.minimum.accumulate(speeds**2 - gained))
    return ramped
