"""How the car moves: the single-track model with linear tyres, on the axles of its geometry.

`steering` is atan(L κ), where κ is the yaw rate over the speed, at any speed. The `angle` is the
wheel angle that gives it, for one wheel on the centre line. The two differ by the understeer.
The base frame is the point that does not move sideways at low speed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.pose import Twist

LEAST_WIDENING = 0.5  # Near its critical speed, a wheel angle does not give one steady turn.


@dataclass(frozen=True)
class VehicleModel:
    """A compliance is an axle's slip angle for each g of cornering, in rad. Zero does not slip."""

    geometry: Geometry
    front_compliance: float = 0.0
    rear_compliance: float = 0.0

    @cached_property
    def understeer(self) -> float:
        """K of R = L (1 + K v²) / tan(angle), in s²/m². It is negative if the car oversteers."""
        return (self.front_compliance - self.rear_compliance) / (GRAVITY * self.geometry.wheelbase)

    def widening(self, speed: float) -> float:
        """1 + K v²: how many times wider than at a crawl the car turns. Reversing flips K."""
        widening = 1 + self.understeer * speed * abs(speed)
        return widening if widening > LEAST_WIDENING else LEAST_WIDENING

    def angle_for(self, speed: float, steering: float) -> float:
        """The wheel angle that holds this steering's curvature at this speed."""
        if not self.understeer:
            return steering
        return math.atan(math.tan(steering) * self.widening(speed))

    def steering_at(self, speed: float, angle: float) -> float:
        """The inverse of `angle_for`."""
        if not self.understeer:
            return angle
        return math.atan(math.tan(angle) / self.widening(speed))

    def twist(self, speed: float, steering: float) -> Twist:
        """The base frame's motion in a steady turn. It drifts outwards by the tyres' slip."""
        curvature = self.geometry.curvature(steering)
        return Twist(speed, -self.base_lag(speed) * speed * speed * curvature, speed * curvature)

    def next_twist(self, twist: Twist, speed: float, angle: float, duration: float) -> Twist:
        """The motion after `duration` at this speed and wheel angle, by one implicit step.

        Each axle carries its own part of the mass. So its lateral acceleration is the speed at
        which it slides across its wheels, over its lag. With no lag, it goes where it points.
        """
        rolling_turn = speed * self.geometry.curvature(angle)
        if not (self.front_compliance or self.rear_compliance):
            return Twist(speed, 0.0, rolling_turn)
        if duration <= 0:
            return twist._replace(forward=speed)
        return implicit_step(self.geometry, twist, speed, rolling_turn, self.lags(speed), duration)

    def base_lag(self, speed: float) -> float:
        """The axles' `lags`, each weighted by how near it is to the base frame."""
        size, (front, rear) = self.geometry, self.lags(speed)
        return rear + (rear - front) * size.rear.x / size.wheelbase

    def lags(self, speed: float) -> tuple[float, float]:
        """The time in which the front and the rear tyres build up their force, in s."""
        front, rear = self.front_compliance, self.rear_compliance
        if speed and (widening := self.widening(speed)) == LEAST_WIDENING:
            # The leading axle is taken to be as soft as a steady turn needs.
            gap = (1 - widening) * GRAVITY * self.geometry.wheelbase / speed**2
            front, rear = (rear - gap, rear) if speed > 0 else (front, front - gap)
        return front * abs(speed) / GRAVITY, rear * abs(speed) / GRAVITY


def implicit_step(
    geometry: Geometry,
    twist: Twist,
    speed: float,
    rolling_turn: float,
    lags: Sequence[float],
    duration: float,
) -> Twist:
    """The step of `VehicleModel.next_twist`, for any front and rear lag."""
    (_, left, turn), front_x, rear_x = twist, geometry.front.x, geometry.rear.x
    # An axle keeps this fraction of its sideways speed, and takes the rest from how it rolls.
    front_kept, rear_kept = lags[0] / (lags[0] + duration), lags[1] / (lags[1] + duration)
    # That gives one equation for each axle: next left + lever × next turn = known.
    front = front_kept * (left + front_x * turn) + (1 - front_kept) * front_x * rolling_turn
    rear = rear_kept * (left + rear_x * turn) + (1 - rear_kept) * rear_x * rolling_turn
    front_lever = front_x + front_kept * speed * duration
    rear_lever = rear_x + rear_kept * speed * duration
    turn = (front - rear) / (front_lever - rear_lever)
    return Twist(speed, rear - rear_lever * turn, turn)
