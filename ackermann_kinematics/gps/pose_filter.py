"""An extended Kalman filter for the pose, the errors of the fixes, and the errors of odometry.

A fix is modelled as the antenna's delayed position + noise × wander + lean + white noise. The
wander is a Gauss-Markov process in time, and the lean is one in distance. Without them, the filter
would average errors that do not average out, and would be overconfident.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.car import Car
from ackermann_kinematics.gps.trail import Antenna
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.pose import Pose, Twist, wrapped

Array = NDArray[np.float64]


class Learnt(NamedTuple):
    """The errors that the filter estimates: those left in odometry, and those of the receiver."""

    wheel_scale: float
    """The fraction by which the car travels farther than odometry says."""
    steering_offset: float
    steering_gain: float
    """True angle = (1 + gain) × odometry's angle + offset, in rad."""
    understeer: float
    sideslip: float
    """Both are in rad per g of lateral acceleration."""
    gyro_bias: float
    gyro_scale: float
    """The gyro reads (1 + scale) × yaw rate + bias, in rad/s."""
    delay: float
    """The time from the measurement of a fix to its stamp, in s."""
    heading_offset: float
    """The error of a second antenna's heading, positive to the left, in rad."""


# Standard deviations: at the start, and of the change over one metre.
_PRIOR = np.array(Learnt(0.03, 0.03, 0.1, 0.05, 0.1, 0.002, 0.02, 0.1, 0.02))
_CHANGE = np.array(Learnt(5e-4, 2e-4, 1e-3, 0.0, 0.0, 0.0, 0.0, 2e-4, 0.0))

_POSE, _POSITION, _YAW = slice(0, 3), slice(0, 2), 2
_WANDER, _LEAN, _LEARNT, _OF_ODOMETRY = slice(3, 5), slice(5, 7), slice(7, 16), slice(7, 14)
_GYRO_BIAS, _DELAY, _HEADING_OFFSET, _SIZE = 12, 14, 15, 16

_WANDER_TIME = 20.0  # s
_WHITE_FRACTION = 0.4  # of a fix's noise
_NEW_SOLUTION = 2.0  # If the noise changes by this factor, the fix's wander starts again.
_STAMP_JITTER = 0.005  # s
_LONGEST_DELAY = 1.0  # s
_LEAN_DISTANCE = 10.0  # m over which the ground's slope changes
_SIDEWAYS_NOISE = 0.003  # m over one metre
_TURN_NOISE = 0.01  # rad over one radian, by the steering: play, scrub and the servo's timing
_GYRO_NOISE = 5e-4  # rad over one second
_GATE = 20.0  # squared standard deviations; one good fix in 20,000 is beyond it
_ANYWHERE = 100  # times a fix's noise


class PoseFilter:
    """The filter's state and equations.

    `pose` is for the latest step, and is valid after `place`.
    """

    def __init__(self, car: Car) -> None:
        self._car = car
        self._mean, self._covariance = np.zeros(_SIZE), np.zeros((_SIZE, _SIZE))
        self._covariance[_LEARNT, _LEARNT] = np.diag(_PRIOR**2)
        self._noise = self.lean = 0.0

    @property
    def pose(self) -> Pose:
        return Pose(*self._mean[_POSE].tolist())

    @property
    def covariance(self) -> Array:
        """The covariance of (x, y, yaw)."""
        return self._covariance[_POSE, _POSE].copy()

    @property
    def heading_error(self) -> float:
        """The standard deviation of the yaw."""
        return math.sqrt(self._covariance[_YAW, _YAW])

    @property
    def learnt(self) -> Learnt:
        return Learnt(*self._mean[_LEARNT].tolist())

    def place(
        self, fix: complex, noise: float, antenna: Antenna, yaw: float, yaw_error: float
    ) -> None:
        """Forget the pose, and start from this fix and this heading."""
        base = fix - antenna.position * cmath.rect(1, yaw)
        self._restart(_POSITION, _ANYWHERE * (noise + self.lean + abs(antenna.position)))
        self._restart(slice(_YAW, _YAW + 1), yaw_error)
        self._restart(_WANDER, 1.0)
        self._restart(_LEAN, self.lean)
        self._mean[_POSE] = base.real, base.imag, yaw
        self.correct_position(fix, noise, antenna)

    def relearn_odometry(self) -> None:
        """Reset the variances of the learnt errors, which may be why the pose went wrong."""
        self._covariance[_LEARNT, :] = self._covariance[:, _LEARNT] = 0.0
        self._covariance[_LEARNT, _LEARNT] = np.diag(_PRIOR**2)

    def expect_lean(self, lean: float) -> None:
        """Set the standard deviation of the antenna's unmeasured lean, east and north, in m."""
        if lean != self.lean:
            self.lean = lean
            self._restart(_LEAN, lean)

    def predict(self, step: Twist, duration: float, by_wheels: float, by_gyro: float) -> Twist:
        """Advance by odometry's step, and return that step corrected for the learnt errors.

        `by_wheels` and `by_gyro` are the weights of the two sensors in the step's turn.
        """
        effects = self._effects(step, duration, by_wheels, by_gyro)
        corrected = Twist(*(step + effects @ self._mean[_OF_ODOMETRY]).tolist())
        before, distance = self.pose, abs(step.forward)
        after = before.advanced(*corrected)
        cos, sin = (of(before.yaw + corrected.turn / 2) for of in (math.cos, math.sin))
        to_map = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
        wander, lean = math.exp(-duration / _WANDER_TIME), math.exp(-distance / _LEAN_DISTANCE)

        jacobian = np.eye(_SIZE)
        jacobian[_POSITION, _YAW] = before.y - after.y, after.x - before.x
        jacobian[_POSE, _OF_ODOMETRY] = to_map @ effects
        np.fill_diagonal(jacobian[_WANDER, _WANDER], wander)
        np.fill_diagonal(jacobian[_LEAN, _LEAN], lean)
        changes = np.zeros(_SIZE)
        changes[_WANDER], changes[_LEAN] = 1 - wander**2, (1 - lean**2) * self.lean**2
        changes[_LEARNT] = _CHANGE**2 * distance
        changes[_GYRO_BIAS] = self._car.odometry.gyro_drift**2 * duration
        noise = np.diag(changes)
        noise[_POSE, _POSE] = to_map * self._step_noise(step, duration, by_wheels) @ to_map.T

        self._covariance = jacobian @ self._covariance @ jacobian.T + noise
        self._mean[_POSE] = after
        self._mean[_WANDER] *= wander
        self._mean[_LEAN] *= lean
        return corrected

    def correct_position(self, fix: complex, noise: float, antenna: Antenna) -> complex:
        """Correct the state with a fix, and return zero.

        If the fix is an outlier, reject it and return its innovation: the fix minus the prediction.
        """
        if not noise / _NEW_SOLUTION < self._noise < noise * _NEW_SOLUTION:
            self._restart(_WANDER, 1.0)
        self._noise = noise
        x, y, yaw = self.pose
        lever, velocity = (each * cmath.rect(1, yaw) for each in antenna[:2])
        error = noise * complex(*self._mean[_WANDER]) + complex(*self._mean[_LEAN])
        innovation = fix - (complex(x, y) + lever + error)
        jacobian = np.zeros((2, _SIZE))
        jacobian[:, _POSITION] = jacobian[:, _LEAN] = np.eye(2)
        jacobian[:, _WANDER] = noise * np.eye(2)
        jacobian[:, _YAW] = -lever.imag, lever.real
        jacobian[:, _DELAY] = -velocity.real, -velocity.imag
        jitter = _STAMP_JITTER * jacobian[:, _DELAY]
        white = (_WHITE_FRACTION * noise) ** 2 * np.eye(2) + np.outer(jitter, jitter)
        accepted = self._correct(np.array([innovation.real, innovation.imag]), jacobian, white)
        return 0j if accepted else innovation

    def correct_heading(self, yaw: float, variance: float) -> bool:
        """Correct the state with the yaw from a second antenna. Return whether it was plausible."""
        jacobian = np.zeros((1, _SIZE))
        jacobian[0, [_YAW, _HEADING_OFFSET]] = 1.0
        innovation = wrapped(yaw - self._mean[_YAW] - self._mean[_HEADING_OFFSET])
        return self._correct(np.array([innovation]), jacobian, np.array([[variance]]))

    def _correct(self, innovation: Array, jacobian: Array, noise: Array) -> bool:
        shared = jacobian @ self._covariance
        inverse = np.linalg.inv(shared @ jacobian.T + noise)
        if innovation @ inverse @ innovation > _GATE:
            return False
        gain = shared.T @ inverse
        self._mean += gain @ innovation
        self._mean[_DELAY] = clamp(self._mean[_DELAY], _LONGEST_DELAY)
        kept = np.eye(_SIZE) - gain @ jacobian  # Joseph's form, which rounding cannot break
        self._covariance = kept @ self._covariance @ kept.T + gain @ noise @ gain.T
        return True

    def _effects(self, step: Twist, duration: float, by_wheels: float, by_gyro: float) -> Array:
        """The change of a step's (forward, left, turn) for one unit of each odometry error."""
        distance, _, turn = step
        speed = clamp(distance / duration, self._car.limits.max_speed)
        cornering = speed * abs(speed) * turn / GRAVITY
        wheelbase = self._car.geometry.effective_wheelbase
        effects = np.zeros((3, _OF_ODOMETRY.stop - _OF_ODOMETRY.start))
        effects[0, 0], effects[1, 4] = distance, -cornering
        effects[2, :4] = turn, distance / wheelbase, turn, -cornering / wheelbase
        effects[2, :4] *= by_wheels
        effects[2, 5:] = -by_gyro * duration * bool(distance), -by_gyro * turn
        return effects

    def _step_noise(self, step: Twist, duration: float, by_wheels: float) -> Array:
        """The variances of a step's (forward, left, turn). At rest, they are zero."""
        model, distance = self._car.odometry, abs(step.forward)
        steering = (model.steering_noise / self._car.geometry.effective_wheelbase) ** 2 * distance
        turn = by_wheels**2 * (steering + _TURN_NOISE**2 * abs(step.turn))
        turn += _GYRO_NOISE**2 * duration * bool(distance)
        return np.array([model.wheel_noise**2 * distance, _SIDEWAYS_NOISE**2 * distance, turn])

    def _restart(self, states: slice, spread: float) -> None:
        self._mean[states] = self._covariance[states, :] = self._covariance[:, states] = 0.0
        np.fill_diagonal(self._covariance[states, states], spread**2)
