"""How hard a car can speed up, brake and corner before a tyre slides or a wheel lifts.

The model is a rigid bicycle with quasi-static load transfer along and across it. Its body's mass
is midway between the axles. Forces and loads are divided by the car's mass, and so are in m/s².
Speeds and accelerations are those that the limits hold for: see `Geometry.ruling_x`.

On a slope, the tyres also hold the car against gravity's pull. The car does not know which way that
is, so a motion must hold at every heading.
"""

import cmath
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ackermann_kinematics.body import Body
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import clamp

_USABLE_FRICTION = 0.97  # of a tyre's friction circle that may be used
_USABLE_BY_LONE_WHEEL = (
    0.8  # of that, for a single driven wheel: if it slips, its whole axle slides
)
_LEAST_LOAD = 0.3  # of its load at rest, that every wheel must keep
_LEAST_LOAD_ON_THREE = 0.5  # With three wheels, the car tips as soon as one lifts.
_USABLE_CORNERING = (
    0.8  # of the largest lateral acceleration, so that some grip is left for braking
)
_KEPT_BRAKING = 0.5  # of a slow car's, that the hardest turn on a slope must leave
_HARMLESS_TRAVEL = 0.5  # wheelbases in one tick
_HARMLESS_SKID = 0.1  # wheelbases, after one step of the speed command
_BISECTIONS = 16
_HEADINGS = 12  # on a slope. The friction's reserve covers those in between.
LEAST_BRAKING = 0.2
"""What must be left for a stop on the steepest slope, in m/s²."""


class _Tyre(NamedTuple):
    """What the floor must give the lighter tyre of an axle."""

    load: float
    resting_load: float
    sideways: float
    """As a fraction of its load."""
    driving: float
    friction: float


@dataclass(frozen=True)
class Grip:
    """The accelerations that a car can hold. Only its `driven` wheels drive and brake."""

    geometry: Geometry
    body: Body
    friction: float
    full_lock: float
    tick: float
    driven: str = "rear"
    slope: float = 0.0

    @cached_property
    def cornering(self) -> float:
        """The largest lateral acceleration that may be asked for at any steering, in m/s²."""
        most = _USABLE_CORNERING * self._lateral_limit
        if not self.slope:
            return most
        # Gravity may take nearly all of the braking that this turn leaves.
        at_a_crawl = min(
            self._largest_traction(way * math.inf, 1, 0, each)
            for way in (1, -1)
            for each in self._steerings
        )
        kept = _KEPT_BRAKING * at_a_crawl
        return _largest(
            lambda lateral: all(
                self._holds(way * kept, lateral, each)
                for way in (1, -1)
                for each in self._steerings
            ),
            most,
        )

    @cached_property
    def limited_by(self) -> str:
        """The setting that limits the grip: by the slope, or by sliding or tipping first."""
        if self.slope:
            return "terrain.max_slope"
        slides = self.friction < self._support / 4 / self._height
        return "tyres.friction" if slides else "body.centre_of_mass_height"

    @cached_property
    def holds_slope(self) -> bool:
        """Whether a slow car can stop and start on the slope, at any heading and steering."""
        return all(
            self._holds(accel, 0.0, steering)
            for accel in (LEAST_BRAKING, -LEAST_BRAKING)
            for steering in self._steerings
        )

    def steepest_slope(self) -> float:
        """The largest slope for which `holds_slope`, in rad."""
        return _largest(lambda slope: replace(self, slope=slope).holds_slope, math.pi / 2)

    def traction(self, wanted: float, speed: float = 0.0, steering: float = 0.0) -> float:
        """How much of an acceleration towards the nose (> 0) or the tail holds, in m/s².

        Past the cornering limit, the answer is that at the limit, so that the car can still brake.
        """
        steering = min(abs(steering), self.full_lock)
        lateral = min(speed * speed * self.geometry.turn(steering), self.cornering)
        return _traction(self, wanted, self.step_factor(speed), lateral, steering)

    def _largest_traction(
        self, wanted: float, step_factor: float, lateral: float, steering: float
    ) -> float:
        step_factor = math.copysign(step_factor, wanted)

        def holds(accel: float) -> bool:
            # At a wide lock a slow turn can be the harder one, and a stop passes through it.
            return all(self._holds(step_factor * accel, each, steering) for each in (lateral, 0.0))

        # A stiff motor makes the tyres skid for Δv² / 2μg after a step Δv, with no sideways grip.
        sliding = self.friction * GRAVITY
        largest_step = math.sqrt(2 * sliding * _HARMLESS_SKID * self.geometry.wheelbase)
        most = min(abs(wanted), sliding, largest_step / self.tick)
        return most if holds(most) else _largest(holds, most)

    def step_factor(self, speed: float) -> float:
        """By how much the steps of the speed command make an acceleration harder to hold.

        A stiff motor skids the tyres at each step, and meanwhile the tail drifts. As a fraction of
        the steering, the drift grows with a² · v · tick / L, so this keeps that product bounded.
        """
        travel = abs(speed) * self.tick / self.geometry.wheelbase
        return math.sqrt(max(1.0, travel / _HARMLESS_TRAVEL))

    def steering_rate(self, speed: float, steering: float) -> float:
        """The fastest that the steering may move at this speed, in rad/s.

        Steering gives the car a yaw acceleration of v·dκ/dt. The tyres pay for it out of
        what the turn itself leaves.
        """
        if not speed:
            return math.inf
        size, advance = self.geometry, self.geometry.advance(steering)
        lateral = min(speed * speed * abs(size.turn(steering)), self.cornering)
        lever = abs(self._centre) + 2 * self._yaw_inertia / size.wheelbase
        across = lever * advance**3 / (size.effective_wheelbase * math.cos(steering) ** 2)
        along = math.sqrt(1 - advance**2)  # A single wheel slows the base frame as it steers.
        return (self._lateral_limit - lateral) / (abs(speed) * math.hypot(across, along))

    def _holds(self, accel: float, lateral: float, steering: float) -> bool:
        """Whether every wheel stays loaded, and within its friction circle, in a left turn."""
        least = _LEAST_LOAD_ON_THREE if len(self.geometry.wheels) == 3 else _LEAST_LOAD
        return all(
            load >= least * resting_load and math.hypot(sideways, driving / load) <= friction
            for uphill in self._uphill_forces
            for load, resting_load, sideways, driving, friction in self._tyres(
                accel, lateral, steering, uphill
            )
        )

    def _tyres(
        self, accel: float, lateral: float, steering: float, uphill: complex
    ) -> Iterator[_Tyre]:
        """Newton and Euler, for the front and the rear axle.

        An axle's wheels share its sideways force by their loads. They share its driving force
        equally, as through an open differential, so the lighter one slides first.
        """
        size = self.geometry
        advance, turn = size.advance(steering), size.turn(steering)
        along = advance * accel - lateral * turn * self._centre + uphill.real
        across = advance * lateral + accel * turn * self._centre + uphill.imag
        to_front = self._yaw_inertia * accel * turn / size.wheelbase
        to_rear = along * self._height / size.wheelbase
        front_part, rear_part = parts_of_mass = (
            self._front_mass_fraction,
            1 - self._front_mass_fraction,
        )
        loads = self._weight * front_part - to_rear, self._weight * rear_part + to_rear
        if min(loads) <= 0:
            yield _Tyre(0.0, GRAVITY, 0.0, 0.0, 0.0)
            return
        # In the body's frame, each axle's force is (idle + effort × drive) + i · sideways.
        # Driven axles share the work by their loads.
        parts = []
        sideways_forces = across * front_part + to_front, across * rear_part - to_front
        for axle, load, sideways in zip(size.axles, loads, sideways_forces, strict=True):
            angle = size.axle_angle(axle, steering)
            if self.driven in (axle.name, "all"):
                idle, drive = 0.0, load / math.cos(angle)
            else:
                # Once the turning centre is between the driven wheels, they turn the car by
                # pushing opposite ways. More lock then takes no more force.
                angle = clamp(angle, math.atan(2 * size.wheelbase / self._track))
                spin_up = len(axle.wheels) * self.body.wheel_mass / self.mass * accel / 2
                idle, drive = -spin_up * (advance / math.cos(angle)) ** 2, 0.0
            parts.append((complex(idle - sideways * math.tan(angle), sideways), drive, angle))
        (front, front_drive, _), (rear, rear_drive, _) = parts
        effort = (along - front.real - rear.real) / (front_drive + rear_drive)
        to_outer_wheel = abs(across) * self._height / self._support
        for axle, part, load, (force, drive, angle) in zip(
            size.axles, parts_of_mass, loads, parts, strict=True
        ):
            force, count = (force + effort * drive) * cmath.rect(1, -angle), len(axle.wheels)
            lighter = load / 2 - to_outer_wheel if axle.track else load
            driving = force.real / count if drive else 0.0
            usable = _USABLE_FRICTION * (_USABLE_BY_LONE_WHEEL if drive and count == 1 else 1.0)
            resting = GRAVITY * part / count
            yield _Tyre(lighter, resting, force.imag / load, driving, usable * self.friction)

    @cached_property
    def mass(self) -> float:
        """The mass of the body and the wheels, in kg."""
        return self.body.mass + len(self.geometry.wheels) * self.body.wheel_mass

    @cached_property
    def _centre(self) -> float:
        """How far the centre of mass is ahead of the base frame."""
        return self.geometry.rear.x + self._front_mass_fraction * self.geometry.wheelbase

    @cached_property
    def _front_mass_fraction(self) -> float:
        """The front axle's fraction of the mass. An axle with a single wheel has less than half."""
        wheels = len(self.geometry.front.wheels) * self.body.wheel_mass
        return (self.body.mass / 2 + wheels) / self.mass

    @cached_property
    def _steerings(self) -> list[float]:
        """Angles from straight to full lock. With one wheel, full lock may be easier."""
        return [self.full_lock * fraction for fraction in (1, 0.75, 0.5, 0.25, 0)]

    @cached_property
    def _weight(self) -> float:
        """The part of gravity that presses the car on the ground."""
        return GRAVITY * math.cos(self.slope)

    @cached_property
    def _uphill_forces(self) -> list[complex]:
        """What holds the car against gravity at each heading: forward + i · left."""
        pull, count = GRAVITY * math.sin(self.slope), _HEADINGS if self.slope else 1
        return [cmath.rect(pull, math.tau * each / count) for each in range(count)]

    @cached_property
    def _track(self) -> float:
        """The track of the narrower pair of wheels."""
        return min(axle.track for axle in self.geometry.axles if axle.track)

    @cached_property
    def _support(self) -> float:
        """That track, once for each pair. A single wheel does not keep the car from rolling."""
        return self._track * sum(bool(axle.track) for axle in self.geometry.axles)

    @cached_property
    def _lateral_limit(self) -> float:
        return _largest(
            lambda lateral: all(self._holds(0.0, lateral, each) for each in self._steerings),
            self.friction * GRAVITY,
        )

    @cached_property
    def _height(self) -> float:
        """The height of the centre of mass, raised to allow for the wheels' angular momentum."""
        body, radius = self.body, self.geometry.wheel_radius
        wheels = len(self.geometry.wheels) * body.wheel_mass * (radius + radius / 2)
        return (body.mass * body.centre_of_mass_height + wheels) / self.mass

    @cached_property
    def _yaw_inertia(self) -> float:
        """The inertia of a solid box on its wheels, for each kilogram, in m²."""
        size, body = self.geometry, self.body
        length = body.rear_overhang + size.wheelbase + body.front_overhang
        track = size.widest_track
        box = body.mass * (length**2 + (body.width or track) ** 2) / 12
        return (box + (self.mass - body.mass) * (size.wheelbase**2 + track**2) / 4) / self.mass


_traction = lru_cache(maxsize=4096)(Grip._largest_traction)  # A bisection is slow.


def _largest(holds: Callable[[float], bool], high: float) -> float:
    """The largest value under `high` that holds, by bisection."""
    low = 0.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
