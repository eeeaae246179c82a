"""A simulated car of any physics: how it truly moves, and what its sensors make of that."""

import cmath
import math
import random
from abc import ABC, abstractmethod
from typing import NamedTuple

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_tools.simulation.true_car import TrueCar

_LEAST_NOISY_STEP = 1e-4  # m; noise is given by distance, so a car at rest has none


class JointState(NamedTuple):
    name: str
    position: float
    velocity: float = math.nan


class JointStates(NamedTuple):
    left_steering: JointState
    right_steering: JointState
    left_wheel: JointState
    right_wheel: JointState
    """The main pair of driven wheels."""


class SimulatedCar(ABC):
    """Its attributes are the truth after the last `step`. Pairs are (left, right)."""

    def __init__(self, vehicle: Vehicle, truth: TrueCar, start: Pose) -> None:
        self.pose, self.speed, self.yaw_rate = start, 0.0, 0.0
        self.wheel_angles = self.wheel_turns = self.wheel_speeds = 0.0, 0.0
        self._vehicle, self._truth = vehicle, truth
        self._random = random.Random(truth.seed)
        self._signs = [1.0] * 4  # of each joint's axis, in the order of `JointStates`
        self._encoder_errors = [0.0, 0.0]
        self._last_step = self._actuator_angle = 0.0
        self._velocity = self._accel = 0j

    def step(self, decision: Decision) -> None:
        """For one tick, follow what hardware would be told."""
        self._actuator_angle = decision.actuators.steering
        self._drive(decision)

    @abstractmethod
    def _drive(self, decision: Decision) -> None:
        """Run the physics for one tick. Set the wheels' attributes, and call `_move_to`."""

    def _move_to(self, pose: Pose, velocity: complex, yaw_rate: float) -> None:
        """`velocity` is in the world's frame. The pose's yaw may wrap."""
        before, was, self._velocity = self.pose, self._velocity, velocity
        yaw = before.yaw + wrapped(pose.yaw - before.yaw)
        self._accel = (velocity - was) * cmath.rect(1 / self._vehicle.tick, -(before.yaw + yaw) / 2)
        self._last_step = math.hypot(pose.x - before.x, pose.y - before.y)
        self.pose, self.yaw_rate = Pose(pose.x, pose.y, yaw), yaw_rate
        self.speed = (velocity * cmath.rect(1, -yaw)).real

    def joint_states(self) -> JointStates:
        """As the car's own sensors, or its motor driver, would report them."""
        signs, (left, right) = self._signs, self.wheel_angles
        if self._vehicle.odometry.steering_source == "command":
            angles = [self._actuator_angle] * 2
        else:
            angles = [left * signs[0], right * signs[1]]
        if self._truth.noise and self._last_step > _LEAST_NOISY_STEP:
            self._add_noise(angles)
        names = self._vehicle.driven.main_pair
        encoders = names, self.wheel_turns, self.wheel_speeds, self._encoder_errors
        return JointStates(
            *map(JointState, self._vehicle.joints.steering, angles),
            *(
                JointState(name, turn * sign + error, speed * sign)
                for name, turn, speed, error, sign in zip(*encoders, signs[2:4], strict=True)
            ),
        )

    def imu(self) -> tuple[float, float, float, float]:
        """The yaw rate and the acceleration forward, left and up, from over the rear axle."""
        forward, left = self._accel.real, self._accel.imag
        yaw_rate = self.yaw_rate * self._truth.gyro_scale + self._truth.gyro_bias
        if not self._truth.noise:
            return yaw_rate, forward, left, GRAVITY
        imu, gauss = self._vehicle.imu, self._random.gauss
        spread = imu.accel_noise
        return gauss(yaw_rate, imu.gyro_noise), gauss(forward, spread), gauss(left, spread), GRAVITY

    def located(self) -> Pose:
        """The pose, as a localiser gives it."""
        if not (spread := self._truth.pose_noise):
            return self.pose
        (x, y, yaw), gauss = self.pose, self._random.gauss
        return Pose(gauss(x, spread), gauss(y, spread), yaw)

    def _add_noise(self, angles: list[float]) -> None:
        """Random walks in distance. The file's figures are for one metre, and both sides' mean."""
        model, gauss, root = self._vehicle.odometry, self._random.gauss, math.sqrt(self._last_step)
        steering = gauss(0, model.steering_noise / root) if model.steering_source == "sensor" else 0
        for side in (0, 1):
            angles[side] += steering
            rim = gauss(0, model.wheel_noise * root * math.sqrt(2))
            self._encoder_errors[side] += rim / self._vehicle.geometry.wheel_radius
