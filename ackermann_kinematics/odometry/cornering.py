"""The effect of the tyres' slip angles on a step of odometry, and the error of that effect."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.pose import Twist

# In rad per g, from published vehicle models: the rear compliance, and the front's excess over it.
_UNKNOWN_COMPLIANCE, _UNKNOWN_UNDERSTEER = 0.1, 0.06
_SHARED_ERROR = 0.5  # of the front's error; both axles are fitted together, so the rear has it too
_MAX_UNDERSTEER = 4  # standard deviations; some small cars understeer far more than the rest
_HARDEST_ACCEL = 2 * GRAVITY  # m/s²; a faster change of speed comes from uneven stamps


class CorneringModel:
    """Runs the vehicle model for odometry.

    The results are per metre, so the encoders still give the distance. Unknown tyres are assumed
    not to slip, and the errors allow for that assumption.
    """

    def __init__(self, car: Car) -> None:
        self.curvature = 0.0
        """The yaw rate divided by the speed, from the steering alone, in 1/m."""
        self.sideslip = 0.0
        """The speed to the left divided by the forward speed."""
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
        """Update `curvature` from a step's speed, and its curvature without tyre slip."""
        self.speed += clamp(speed - self.speed, _HARDEST_ACCEL * duration)
        self.curvature = curvature
        if self._known:
            angle = self._model.geometry.steering_for(curvature)
            self._twist = self._model.next_twist(self._twist, self.speed, angle, duration)
            if self.speed:
                self.curvature = self._twist.turn / self.speed

    def slide(self, turn: float, duration: float) -> None:
        """Update `sideslip` from the step's turn. The tyres slip until they supply its force."""
        if self._known:
            lag = self._model.base_lag(self.speed)
            self._sideways = (self._sideways - self.speed * turn) * lag / (lag + duration)
            self.sideslip = self._sideways / self.speed if self.speed else 0.0

    def steady(self, curvature: float) -> float:
        """The curvature after understeer, in a steady turn at the present speed."""
        return curvature / self._model.widening(self.speed)

    @property
    def turn_error(self) -> float:
        """The standard deviation of `curvature`, as a fraction of it."""
        fraction = self.steady(self._understeer_error * self.speed**2)
        return fraction / (1 + fraction)

    @property
    def min_turn(self) -> float:
        """The fraction of `curvature` that remains with the maximum plausible understeer."""
        return 1 / (1 + _MAX_UNDERSTEER * self.steady(self._understeer_error * self.speed**2))

    def sideslip_error(self, yaw_rate: float) -> float:
        """The standard deviation of `sideslip`, with the sign of the turn."""
        return self._rear_error * clamp(self.speed * yaw_rate / GRAVITY, 1.0)
