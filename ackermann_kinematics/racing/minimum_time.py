"""The closed line with the shortest lap time, by direct transcription.

Each point has a pose, a step h to the next point, and a squared speed b. The lap time Σ h / √b is
minimised under the bicycle model, the turning limit, the limits of the speed plan, and the body's
clearance. Lengths are in turning radii, and accelerations in units of the lateral limit.
"""

import functools
import itertools
import math
from collections.abc import Iterator

import numpy as np

from ackermann_kinematics.car import Car
from ackermann_kinematics.navigation.obstacle_map import ObstacleMap
from ackermann_kinematics.racing import loop
from ackermann_kinematics.racing.expression import Expression
from ackermann_kinematics.racing.loop import Loop
from ackermann_kinematics.tracking.interior_point import (
    HEADING,
    OVERLAP,
    SQUARED_SPEED,
    STEP,
    Terms,
    X,
    Y,
    minimise,
    rolling,
)
from ackermann_kinematics.tracking.polyline import Array
from ackermann_kinematics.tracking.speeds import envelope

_LOCK_FRACTION = 0.9  # of full lock's curvature; the rest is for the tracker's corrections
_ITERATIONS = 55
_LARGEST_MOVE = 0.25  # in one iteration, so that the line jumps over no thin wall
_REACH = 1.0  # beyond the clearance, within which walls are seen
_SLOWEST = 0.01  # of the first squared speed
_USUAL_SQUARED_SPEED = 4.0  # Time counts in steps at this, or at the top speed if that is less.

# Weights.
_TIME = 100.0
_FIRST_BARRIER = 1.0
_LIMITS = 1e5
_EVEN_STEPS = 300.0
_GENTLE_STEERING = 10.0
_JERK = 10.0
_DAMPING = 0.1
# The nearest wall can change back and forth for ever, so the damping grows until that ends.
_DAMPING_GROWTH = 1.3
_FREE_ITERATIONS = 30


def sideslip(car: Car) -> float:
    """How far the nose points into a curve, in rad for each m/s² of cornering."""
    speed = car.cornering_speed(car.steering.max_angle)
    twist = car.vehicle_model.twist(speed, car.steering.max_angle)
    return -twist.left / speed / (speed * twist.turn)


def fastest_loop(car: Car, guess: Loop, walls: ObstacleMap, clearance: float) -> Loop:
    """The points of the guess, moved to the fastest line that keeps `clearance` from the walls.

    If that is impossible, the result is too near to a wall, so the caller must check it.
    """
    problem = _Problem(car, guess, walls, clearance)
    best = minimise(
        problem.guess,
        problem.costs,
        _ITERATIONS,
        limits=problem.limits,
        closed=True,
        first_barrier=_FIRST_BARRIER,
        largest_move=_LARGEST_MOVE,
    )
    return loop.from_rows(problem.poses(best))


class _Problem:
    """The first guess, the costs and the limits, as `minimise` takes them."""

    def __init__(self, car: Car, guess: Loop, walls: ObstacleMap, clearance: float) -> None:
        self._walls, self._clearance, self._origin = walls, clearance, guess[0]
        self._radius, self._envelope = car.turning_radius / _LOCK_FRACTION, envelope(car)
        unit_speed = math.sqrt(self._envelope.lateral * self._radius)
        self._top = (car.limits.max_speed / unit_speed) ** 2
        # Tyres that slip respond late, so the wheels must steer faster than the path needs.
        lag = sum(car.vehicle_model.lags(unit_speed))
        to_lock = car.steering.max_angle / car.steering.max_rate
        rate = self._envelope.curvature_rate / (1 + 2 * lag / to_lock)
        self._curvature_rate = rate * self._radius**2 / unit_speed
        self._sideslip = sideslip(car) * self._envelope.lateral
        self._iterations = itertools.count()

        ring = np.arange(len(guess) + OVERLAP) % len(guess)
        places = loop.as_rows(guess[ring] - self._origin) / self._radius
        headings = np.unwrap(np.angle(loop.tangents(guess))[ring])
        steps = np.abs(loop.chords(guess))[ring] / self._radius
        self._step, self._slow = float(steps.mean()), 0.9 * min(1, self._top)
        self.guess = np.column_stack([places, headings, steps, np.full(len(ring), self._slow)])

    def poses(self, unknowns: Array) -> Array:
        """The x, y and yaw of each point, in m and rad, without the overlap."""
        scaled = unknowns[:-OVERLAP, :STEP] * (self._radius, self._radius, 1)
        poses: Array = scaled + np.array([self._origin.real, self._origin.imag, 0])
        return poses

    def costs(self, unknowns: Array) -> Iterator[Terms]:
        at = functools.partial(Expression.of, unknowns)
        step, squared = at(STEP).values, at(SQUARED_SPEED).values
        damping = _DAMPING_GROWTH ** max(0, next(self._iterations) - _FREE_ITERATIONS)
        # The lap time is not a sum of squares. These terms have its gradient and rough Hessian.
        times = _TIME * step * np.sqrt(min(self._top, _USUAL_SQUARED_SPEED) / squared)
        ones = np.ones_like(times)
        yield Terms(times * damping, ones / damping, {STEP: 1 / step})
        yield Terms(times * damping, -ones / damping / 2, {SQUARED_SPEED: 1 / squared})
        yield Terms(times * damping, 0 * ones, {HEADING: 1.0})
        for axis in (X, Y):
            yield Terms(_DAMPING * damping, 0 * ones, {axis: 1.0})
        yield from rolling(unknowns)
        yield (at(STEP, 1) - at(STEP)).weighted(_EVEN_STEPS / self._step**3)
        change = _curvature(unknowns, 1) - _curvature(unknowns)
        yield change.weighted(_GENTLE_STEERING / self._step)
        # With abrupt steering a lap is hardly faster, and the car runs wide of it.
        jerk = change * at(SQUARED_SPEED, 1) ** 1.5
        yield jerk.weighted(_JERK / self._step)

    def limits(self, unknowns: Array) -> Iterator[Terms]:
        at = functools.partial(Expression.of, unknowns)
        squared, next_squared = at(SQUARED_SPEED), at(SQUARED_SPEED, 1)
        curvature = _curvature(unknowns)
        cornering = curvature * (squared + next_squared) / 2
        accel = (next_squared - squared) / at(STEP) / 2
        steering = (_curvature(unknowns, 1) - curvature) / at(STEP) * next_squared**0.5

        spare = [1 - squared / self._top]
        for side in (1, -1):
            spare += [1 - cornering * side, 1 - steering * side / self._curvature_rate]
        for way, limits in ((1, self._envelope.accel), (-1, self._envelope.braking)):
            stated, straight, turning = (each / self._envelope.lateral for each in limits)
            spare.append(stated - accel * way)
            for side in (1, -1):
                spare.append(straight - cornering * side * (straight - turning) - accel * way)
        for each in (*spare, *self._room(unknowns, cornering * self._sideslip)):
            yield each.weighted(_LIMITS)
        yield (squared - _SLOWEST * self._slow).weighted(math.inf)

    def _room(self, unknowns: Array, slip: Expression) -> Iterator[Expression]:
        """The spare clearance of each probe on the body: the smaller of a fast and a slow lap."""
        radius = self._radius
        reach = self._clearance + _REACH * radius
        distances, slopes = self._walls.gaps(self.poses(unknowns), reach)
        for distance, by_x, by_y, by_yaw in zip(distances, *slopes, strict=True):
            gap = Expression(distance, {X: by_x * radius, Y: by_y * radius, HEADING: by_yaw})
            nearer = by_yaw * (by_yaw * slip.values < 0)
            yield (gap + slip * nearer - self._clearance) / radius


def _curvature(unknowns: Array, ahead: int = 0) -> Expression:
    at = functools.partial(Expression.of, unknowns)
    return (at(HEADING, ahead + 1) - at(HEADING, ahead)) / at(STEP, ahead)
