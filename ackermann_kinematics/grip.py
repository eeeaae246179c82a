"""How hard a car can speed up, brake and corner before a tyre slides or a wheel lifts.

The model is a rigid bicycle with quasi-static load transfer along and across it. Its centre of mass
is midway between the axles. Forces and loads are divided by the car's mass, and so are in m/s².

On a slope, the tyres also hold the car against gravity's pull. The car does not know which way that
is, so a motion must hold at every heading.
"""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ackermann_kinematics.body import Body
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.limits import GRAVITY

_FRICTION_SHARE = 0.97  # of a tyre's friction circle that may be used
_LEAST_LOAD = 0.3  # of its load at rest, that every wheel must keep
_CORNERING_SHARE = 0.8  # of the most lateral acceleration, so that some grip is left for braking
_KEPT_BRAKING = 0.5  # of a slow car's, that the hardest turn on a slope must leave
_HARMLESS_TRAVEL = 0.5  # wheelbases in one tick
_BISECTIONS = 16
_HEADINGS = 12  # on a slope. The friction's share covers those in between.
LEAST_BRAKING = 0.2
"""What must be left for a stop on the steepest slope, in m/s²."""


class _Axle(NamedTuple):
    """What the floor must give an axle's two tyres together."""

    load: float
    sideways: float
    driving: float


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
        """The most lateral acceleration that may be asked for at any steering, in m/s²."""
        most = _CORNERING_SHARE * self._lateral_limit
        if not self.slope:
            return most
        # Gravity may take nearly all of the braking that this share leaves.
        standing = min(
            self._largest_traction(way * math.inf, 1, 0, self.full_lock) for way in (1, -1)
        )
        kept = _KEPT_BRAKING * standing
        return _largest(
            lambda lateral: all(
                self._holds(way * kept, lateral, self.full_lock) for way in (1, -1)
            ),
            most,
        )

    @cached_property
    def limited_by(self) -> str:
        """The setting that matters most. On level ground, by whether it slides or tips first."""
        if self.slope:
            return "terrain.max_slope"
        slides = self.friction < self._track / 2 / self._height
        return "tyres.friction" if slides else "body.centre_of_mass_height"

    @cached_property
    def holds_slope(self) -> bool:
        """Whether a slow car can stop and start on the slope, at any heading and steering."""
        return all(
            self._holds(accel, 0.0, steering)
            for accel in (LEAST_BRAKING, -LEAST_BRAKING)
            for steering in (0.0, self.full_lock)
        )

    def steepest_slope(self) -> float:
        """The most for which `holds_slope`, in rad."""
        return _largest(lambda slope: replace(self, slope=slope).holds_slope, math.pi / 2)

    def traction(self, wanted: float, speed: float = 0.0, steering: float = 0.0) -> float:
        """How much of an acceleration towards the nose (> 0) or the tail holds, in m/s².

        Past the cornering limit, the answer is that at the limit, so that the car can still brake.
        """
        steering = min(abs(steering), self.full_lock)
        lateral = min(speed * speed * self.geometry.curvature(steering), self.cornering)
        return _traction(self, wanted, self.step_factor(speed), lateral, steering)

    def _largest_traction(
        self, wanted: float, step_factor: float, lateral: float, steering: float
    ) -> float:
        step_factor = math.copysign(step_factor, wanted)

        def holds(accel: float) -> bool:
            # At a wide lock a slow turn can be the harder one, and a stop passes through it.
            return all(self._holds(step_factor * accel, each, steering) for each in (lateral, 0.0))

        most = min(abs(wanted), self.friction * GRAVITY)
        return most if holds(most) else _largest(holds, most)

    def step_factor(self, speed: float) -> float:
        """By how much the steps of the speed command make an acceleration harder to hold.

        A stiff motor skids the tyres at each step, and meanwhile the tail drifts. As a share of
        the steering, the drift grows with a² · v · tick / L, so this keeps that product bounded.
        """
        travel = abs(speed) * self.tick / self.geometry.wheelbase
        return math.sqrt(max(1.0, travel / _HARMLESS_TRAVEL))

    def steering_rate(self, speed: float, steering: float) -> float:
        """The fastest that the steering may move at this speed, in rad/s.

        Steering gives the car a yaw acceleration of v·dκ/dt. The front tyres pay for it out of
        what the turn itself leaves.
        """
        if not speed:
            return math.inf
        wheelbase = self.geometry.wheelbase
        lateral = min(speed * speed * abs(self.geometry.curvature(steering)), self.cornering)
        lever = wheelbase / 2 + 2 * self._yaw_inertia / wheelbase
        yaw_accel = (self._lateral_limit - lateral) / lever
        return yaw_accel / abs(speed) * wheelbase * math.cos(steering) ** 2

    def _holds(self, accel: float, lateral: float, steering: float) -> bool:
        """Whether every wheel stays loaded, and within its friction circle, in a left turn.

        An axle's wheels share its sideways force by their loads. They share its driving force
        equally, as through an open differential, so the lighter one slides first.
        """
        friction = _FRICTION_SHARE * self.friction
        for uphill in self._uphill_forces:
            axles, to_outer_wheel = self._axles(accel, lateral, steering, uphill)
            for load, sideways, driving in axles:
                lighter = load / 2 - to_outer_wheel
                if lighter < _LEAST_LOAD * GRAVITY / 4:
                    return False
                if math.hypot(sideways / load, driving / 2 / lighter) > friction:
                    return False
        return True

    def _axles(
        self, accel: float, lateral: float, steering: float, uphill: complex
    ) -> tuple[list[_Axle], float]:
        """Newton and Euler: the front and rear axles, and the load that each moves outwards."""
        size, tangent = self.geometry, math.tan(steering)
        yaw_accel = accel * tangent / size.wheelbase
        # The centre of mass is ahead of the rear axle, whose accelerations are given.
        along = accel - lateral * tangent / 2 + uphill.real
        across = lateral + accel * tangent / 2 + uphill.imag
        front_across = across / 2 + self._yaw_inertia * yaw_accel / size.wheelbase
        to_rear = along * self._height / size.wheelbase
        front_load, rear_load = self._weight / 2 - to_rear, self._weight / 2 + to_rear
        # Two free wheels, as solid discs, take as much to spin up as one takes to move.
        spin_up = self.body.wheel_mass / self.body.total_mass * accel
        needed = along + front_across * tangent  # from the rear, if the front only steers
        if self.driven == "rear":
            front = _Axle(front_load, front_across / math.cos(steering), 0.0)
            rear_driving = needed + spin_up * (1 + tangent**2)
        else:
            # With all driven at their own speeds, the axles share the work by their loads.
            rear_driving = needed * rear_load / self._weight if self.driven == "all" else -spin_up
            force = complex(along - rear_driving, front_across) * cmath.rect(1, -steering)
            front = _Axle(front_load, force.imag, force.real)
        rear = _Axle(rear_load, across - front_across, rear_driving)
        return [front, rear], abs(across) * self._height / self._track / 2

    @cached_property
    def _weight(self) -> float:
        """The part of it that presses on the ground."""
        return GRAVITY * math.cos(self.slope)

    @cached_property
    def _uphill_forces(self) -> list[complex]:
        """What holds the car against gravity at each heading: forward + i · left."""
        pull, count = GRAVITY * math.sin(self.slope), _HEADINGS if self.slope else 1
        return [cmath.rect(pull, math.tau * each / count) for each in range(count)]

    @cached_property
    def _track(self) -> float:
        return min(self.geometry.front_track, self.geometry.rear_track)

    @cached_property
    def _lateral_limit(self) -> float:
        return _largest(
            lambda lateral: self._holds(0.0, lateral, self.full_lock), self.friction * GRAVITY
        )

    @cached_property
    def _height(self) -> float:
        """Of the whole car's centre of mass, raised for the wheels' own angular momentum."""
        body, radius = self.body, self.geometry.wheel_radius
        wheels = 4 * body.wheel_mass * (radius + radius / 2)
        return (body.mass * body.centre_of_mass_height + wheels) / body.total_mass

    @cached_property
    def _yaw_inertia(self) -> float:
        """Of a solid box on four wheels, for each kilogram, in m²."""
        size, body = self.geometry, self.body
        length = body.rear_overhang + size.wheelbase + body.front_overhang
        track = max(size.front_track, size.rear_track)
        box = body.mass * (length**2 + (body.width or track) ** 2) / 12
        return (box + body.wheel_mass * (size.wheelbase**2 + track**2)) / body.total_mass


_traction = lru_cache(maxsize=4096)(Grip._largest_traction)  # A bisection is slow.


def _largest(holds: Callable[[float], bool], high: float) -> float:
    """The largest value under `high` that holds, by bisection."""
    low = 0.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low
