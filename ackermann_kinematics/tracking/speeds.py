"""The speed profile of a segment, by a forward and a backward pass over its limits."""

import math
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.tracking.polyline import Array

# The fraction of each limit that a plan uses. The rest is for the tracker's corrections.
_CORNERING_FRACTION = 0.9
_STEERING_RATE_FRACTION = 0.85
_BRAKING_FRACTION = 0.6

_REACTION_TIME = 0.12  # s


class Envelope(NamedTuple):
    """The limits of a speed profile, for an optimiser that also moves the path. In m/s²."""

    lateral: float
    curvature_rate: float
    """The maximum change of curvature, in 1/m for each second."""
    accel: tuple[float, float, float]
    """The stated limit, and what the grip allows on a straight and at the `lateral` limit."""
    braking: tuple[float, float, float]


def envelope(car: Car) -> Envelope:
    lateral, gentle = _CORNERING_FRACTION * car.max_lateral_accel, 1e-3 / car.turning_radius
    rate = (
        _STEERING_RATE_FRACTION * car.steering.max_rate * gentle / car.geometry.steering_for(gentle)
    )
    straight, turning = _traction(np.array([0, gentle]), np.sqrt([0, lateral / gentle]), car)
    stated, *gripping = _BRAKING_FRACTION * np.array([car.max_decel, straight, turning])
    return Envelope(lateral, rate, (car.limits.max_accel, straight, turning), (stated, *gripping))


def creeping_speed(car: Car) -> float:
    """The lowest planned speed. It is above the dead-bands of the supervisor and the motor."""
    return max(0.02, 1.2 * car.commands.deadband, car.drivetrain.min_speed)


def braking_speed(car: Car, distance: float) -> float:
    """The speed v that stops within s = v τ + v² / 2a. τ allows for commands that come late."""
    lost = _braking(car) * _REACTION_TIME
    return math.sqrt(lost**2 + 2 * _braking(car) * max(0.0, distance)) - lost


def speed_limits(curvatures: Array, step: float, car: Car, top_speeds: Array | float) -> Array:
    """The maximum speed at points that are `step` apart, for a car that stops at the last."""
    steerings = np.arctan(curvatures * car.geometry.effective_wheelbase)
    steering_per_metre = np.gradient(steerings, step)
    advance = _advance(curvatures, car)
    with np.errstate(divide="ignore"):
        cornering = np.sqrt(
            _CORNERING_FRACTION * car.max_lateral_accel * advance / np.abs(curvatures)
        )
        steering = _STEERING_RATE_FRACTION * car.steering.max_rate / np.abs(steering_per_metre)
    limits = np.minimum(np.minimum(cornering, steering), advance * top_speeds)
    speeds = np.append(np.maximum(limits[:-1], creeping_speed(car)), 0)
    braking = (
        _BRAKING_FRACTION * advance * np.minimum(car.max_decel, _traction(curvatures, speeds, car))
    )
    return _ramped(speeds[::-1], braking[::-1], step)[::-1]


def from_rest(curvatures: Array, limits: Array, step: float, car: Car) -> Array:
    """The speeds within these limits of a car that starts from rest at the first point."""
    accel = np.minimum(car.limits.max_accel, _traction(curvatures, limits, car))
    return _ramped(np.append(0, limits[1:]), _advance(curvatures, car) * accel, step)


def _advance(curvatures: Array, car: Car) -> Array:
    """The base frame's speed as a fraction of the ruling speed, at each point."""
    return np.asarray(1 / np.hypot(1, car.geometry.ruling_x * curvatures))


def flying_lap(curvatures: Array, step: float, car: Car) -> Array:
    """The speeds around a closed path, on a lap that neither starts nor ends at rest."""
    laps = np.tile(curvatures, 3)
    speeds = from_rest(laps, speed_limits(laps, step, car, car.limits.max_speed), step, car)
    return np.split(speeds, 3)[1]


def _braking(car: Car) -> float:
    advance = car.geometry.advance(car.path_lock)
    return _BRAKING_FRACTION * advance * min(car.max_decel, car.least_traction)


def _traction(curvatures: Array, speeds: Array, car: Car) -> Array:
    """The grip that cornering leaves at each point for braking or accelerating, in m/s²."""
    straight = min(car.grip.traction(way * math.inf, car.limits.max_speed) for way in (1, -1))
    # A large steering angle also uses grip, at any speed.
    used = np.abs(curvatures) * np.maximum(speeds**2 / car.max_lateral_accel, car.turning_radius)
    return np.asarray(np.interp(used, (0, 1), (straight, min(straight, car.least_traction))))


def _ramped(speeds: Array, accel: Array, step: float) -> Array:
    """These speeds, reduced so that v² grows by at most 2·a·s over a distance s."""
    gained = np.append(0, np.cumsum(2 * step * np.minimum(accel[:-1], accel[1:])))
    ramped: Array = np.sqrt(gained + np.minimum.accumulate(speeds**2 - gained))
    return ramped
