"""Estimates how the car really moves, and its tyres, from the steps between its poses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.pose import Twist
from ackermann_kinematics.vehicle_model import VehicleModel

# How far a localiser's errors wander over one wheelbase of travel, in rad and in wheelbases.
_HEADING_WANDER, _POSITION_WANDER = 0.016, 0.05

# Standard deviations at the start.
_UNKNOWN_TYRES = 0.25  # rad for each g
_STATED_TYRES = 0.3  # of the stated compliance
_CRAB = 0.01  # rad

# How much each may change in a second.
_TYRE_CHANGE = 0.05  # of a compliance
_FORCE_CHANGE = 0.05  # g at each axle
_SLIP_CHANGE = 0.03  # rad for each g; real tyres soften towards their limit

# Each offset is learnt over a distance in wheelbases, plus a time in s.
_BIAS_DISTANCE, _BIAS_TIME = 2.0, 1.0
_CRAB_DISTANCE, _CRAB_TIME = 20.0, 0.1

_LARGEST_BIAS = 0.3  # of full lock's curvature
_LARGEST_CRAB = 0.1  # rad
_SOFTEST = 0.6  # rad for each g
_JITTER_TIME = 1.0  # s over which a pose's jitter is measured
_JITTER_WEIGHT = 4.0  # Steering by a jittery pose costs more than steering by a late one.
_NUDGE = 1e-4


class FilterState(NamedTuple):
    """The state vector of the filter."""

    left: float
    turn: float
    """The base frame's sideways speed, and the yaw rate."""
    curvature_bias: float
    """The curvature that the steering angle does not explain, from an offset or tyre scrub."""
    front_compliance: float
    rear_compliance: float
    crab: float
    """The angle by which the car moves off its heading without slip, as with a rotated lidar."""
    slid: float = 0.0
    turned: float = 0.0
    """How much farther than predicted it has gone sideways, and has turned, since the last pose."""


class MotionFilter:
    """An extended Kalman filter on the vehicle model. Each tick, call `predict`, then `correct`."""

    def __init__(self, car: Car, motion: Motion) -> None:
        self.model = car.vehicle_model
        """The vehicle model, with the tyres as they have been estimated."""
        self.twist = self.model.twist(*motion)
        self.state = FilterState(self.twist.left, self.twist.turn, 0.0, *car.tyres.compliances, 0.0)
        self._car = car
        bias = _HEADING_WANDER / _BIAS_DISTANCE / car.geometry.wheelbase
        tyres = (_STATED_TYRES * each or _UNKNOWN_TYRES for each in car.tyres.compliances)
        self._covariance = np.diag([0.0, 0.0, bias, *tyres, _CRAB, 0.0, 0.0]) ** 2
        self._jitter = np.zeros(2)
        self._last_step = self._left_over = np.zeros(2)

    @property
    def heading_noise(self) -> float:
        """The part of the last pose's heading that is taken to be jitter."""
        return float(self._left_over[1])

    def forget_pose(self) -> None:
        """Start the next step from an unfiltered pose."""
        self._last_step = self._left_over = np.zeros(2)
        self._covariance[-2:] = self._covariance[:, -2:] = 0.0

    def next_twist(self, twist: Twist, speed: float, angle: float, duration: float) -> Twist:
        """The twist one step later at this steering angle, by the estimated model."""
        biased = self._biased(angle, self.state.curvature_bias)
        return self.model.next_twist(twist, speed, biased, duration)

    def predict(self, speed: float, angle: float, duration: float) -> None:
        self.twist = self.next_twist(self.twist, speed, angle, duration)
        if speed:
            jacobian = self._jacobian(speed, duration)
            self._covariance = jacobian @ self._covariance @ jacobian.T
            self._covariance += self._process_noise(speed, duration) * duration
        self.state = self.state._replace(left=self.twist.left, turn=self.twist.turn)

    def correct(self, slid: float, turned: float, duration: float) -> None:
        """Take how much farther than predicted the car has moved left, and has turned."""
        speed, size, covariance = self.twist.forward, self._car.geometry, self._covariance
        # A pose that jitters goes back in one step by what it gained in the step before.
        step = np.array([slid, turned])
        self._jitter -= (step * self._last_step + self._jitter) * duration / _JITTER_TIME
        noise = np.diag(_JITTER_WEIGHT * np.maximum(0.0, self._jitter))
        gain = np.linalg.solve(covariance[-2:, -2:] + noise, covariance[-2:]).T
        self._covariance = covariance - gain @ covariance[-2:]
        innovation = step + self._left_over
        corrected = self.state + gain @ innovation
        self._last_step, self._left_over = step, innovation - corrected[-2:]
        left, turn, bias, front, rear, crab, _, _ = corrected.tolist()
        front, rear = (min(max(0.0, each), _SOFTEST) for each in (front, rear))
        bias = clamp(bias, _LARGEST_BIAS / self._car.turning_radius)
        self.state = FilterState(left, turn, bias, front, rear, clamp(crab, _LARGEST_CRAB))
        self.twist, self.model = Twist(speed, left, turn), VehicleModel(size, front, rear)

    def _biased(self, angle: float, bias: float) -> float:
        size = self._car.geometry
        return size.steering_for(size.curvature(angle) + bias)

    def _jacobian(self, speed: float, duration: float) -> NDArray[np.float64]:
        """The Jacobian by finite differences, about the steady turn at the present yaw rate.

        The tyres are thus estimated from understeer and sideslip alone. The car's response time
        would mislead, because the steering's quick moves come from the pose's own noise.
        """
        size, state = self._car.geometry, self.state
        steering = size.steering_for(self.twist.turn / speed)
        steady, angle = self.model.twist(speed, steering), self.model.angle_for(speed, steering)
        front, rear = state.front_compliance, state.rear_compliance
        nudged = (
            (self.model, steady._replace(left=steady.left + _NUDGE), angle),
            (self.model, steady._replace(turn=steady.turn + _NUDGE), angle),
            (self.model, steady, self._biased(angle, _NUDGE)),
            (VehicleModel(size, front + _NUDGE, rear), steady, angle),
            (VehicleModel(size, front, rear + _NUDGE), steady, angle),
        )
        twists = [model.next_twist(twist, speed, at, duration) for model, twist, at in nudged]
        jacobian = np.eye(len(state))
        jacobian[:2, : len(nudged)] = (np.array(twists) - steady).T[1:] / _NUDGE
        jacobian[-2:] += jacobian[:2] * duration
        jacobian[-2, FilterState._fields.index("crab")] = speed * duration
        return jacobian

    def _process_noise(self, speed: float, duration: float) -> NDArray[np.float64]:
        """The covariance that the state gains in each second."""
        wheelbase, state, pace = self._car.geometry.wheelbase, self.state, abs(speed)
        # A tyre that does not slip takes up any force at once.
        front, rear = (
            (_FORCE_CHANGE * GRAVITY * lag / (lag + duration)) ** 2 if lag else 0.0
            for lag in self.model.lags(speed)
        )
        bias_span = _BIAS_DISTANCE * wheelbase + _BIAS_TIME * pace
        slip = _SLIP_CHANGE * self.model.widening(speed) * speed * self.twist.turn / GRAVITY
        # A slow car does not slide, so the localiser's jumps must not be taken for a crab angle.
        slowness = 1 / (1 + speed**2 / (GRAVITY * wheelbase))
        crab_span = _CRAB_DISTANCE * wheelbase * slowness + _CRAB_TIME * pace
        noise = np.diag(
            [
                rear,
                (front + rear) / wheelbase**2,
                (_HEADING_WANDER / bias_span) ** 2 * pace / wheelbase + (slip / wheelbase) ** 2,
                (_TYRE_CHANGE * state.front_compliance) ** 2,
                (_TYRE_CHANGE * state.rear_compliance) ** 2,
                (_POSITION_WANDER / crab_span) ** 2 * pace * wheelbase,
                _POSITION_WANDER**2 * pace * wheelbase,
                _HEADING_WANDER**2 * pace / wheelbase,
            ]
        )
        noise[0, 1] = noise[1, 0] = -rear / wheelbase
        return noise
