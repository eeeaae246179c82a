"""What the tyres' slip angles do to a step of odometry, and how well that is known."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.pose import Twist

# In rad for each g, by published models of cars: the rear's compliance, and the front's excess.
_UNKNOWN_COMPLIANCE, _UNKNOWN_UNDERSTEER = 0.1, 0.06
_SHARED_ERROR = 0.5  # of the front's error; both axles are fitted together, so the rear has it too
_MOST_UNDERSTEER = 4  # standard deviations; some small cars understeer far more than the rest
_HARDEST_ACCEL = 2 * GRAVITY  # m/s²; a faster change of speed comes from uneven stamps


class Cornering:
    """Runs the vehicle model. Its results are for each metre, so encoders still give the distance.

    Unknown tyres are taken not to slip, with the error that this may have.
    """

    def __init__(self, car: Car) -> None:
        self.curvature = 0.0
        """The yaw rate over the speed, by the steering alone."""
        self.sideslip = 0.0
        """The speed to the left over the speed forward."""
        self.speed = 0.0
        self._model, self._twist, self._sideways = car.vehicle_model, Twist(), 0.0
        self._known = car.tyres.stiffness_known
        self._rear_error, gap_error = _UNKNOWN_COMPLIANCE, _UNKNOWN_UNDERSTEER
        if self._known:
            front, rear = (each * car.odometry.stiffness_error for each in car.tyres.compliances)
            self._rear_error = math.hypot(rear, _SHARED_ERROR * front)
            gap_error = math.hypot(front, rear)
        self._understeer_error = gap_error / (GRAVITY * car.geometry.wheelbase)

    def steer(self, speed: float, curvature: float, duration: float) -> None:
        """Take a step's speed, and the curvature that its steering would give at a crawl."""
        self.speed += clamp(speed - self.speed, _HARDEST_ACCEL * duration)
        self.curvature = curvature
        if self._known:
            angle = self._model.geometry.steering_for(curvature)
            self._twist = self._model.next_twist(self._twist, self.speed, angle, duration)
            if self.speed:
                self.curvature = self._twist.turn / self.speed

    def slide(self, turn: float, duration: float) -> None:
        """Take the step's best known turn. The tyres slip until they supply its force."""
        if self._known:
            lag = self._model.base_lag(self.speed)
            self._sideways = (self._sideways - self.speed * turn) * lag / (lag + duration)
            self.sideslip = self._sideways / self.speed if self.speed else 0.0

    def steady(self, curvature: float) -> float:
        """What understeer leaves of a curvature at the present speed."""
        return curvature / self._model.widening(self.speed)

    @property
    def turn_error(self) -> float:
        """The standard deviation of `curvature`, as a share of it."""
        share = self.steady(self._understeer_error * self.speed**2)
        return share / (1 + share)

    @property
    def least_turn(self) -> float:
        """The share of `curvature` that is left if the car understeers as much as it may."""
        return 1 / (1 + _MOST_UNDERSTEER * self.steady(self._understeer_error * self.speed**2))

    def sideslip_error(self, yaw_rate: float) -> float:
        """The standard deviation of `sideslip`, with the sign of the turn."""
        return self._rear_error * clamp(self.speed * yaw_rate / GRAVITY, 1.0)
