"""A simulated car of any physics: how it truly moves, and what its sensors make of that."""

import cmath
import math
import operator
import random
from abc import ABC, abstractmethod
from typing import NamedTuple

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.axles import Wheel
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.odometry.slip import Tilting
from ackermann_kinematics.pose import Pose, wrapped
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_kinematics.terrain import tilt_on_slope
from ackermann_tools.simulation.true_car import TrueCar

_LEAST_NOISY_STEP = 1e-4  # m; noise is given by distance, so a car at rest has none


class JointState(NamedTuple):
    name: str
    position: float
    velocity: float = math.nan


class SimulatedCar(ABC):
    """Its attributes are the truth after the last `step`."""

    def __init__(self, vehicle: Vehicle, truth: TrueCar, start: Pose) -> None:
        self.pose, self.speed, self.yaw_rate = start, 0.0, 0.0
        self.floor_pose = _stretched(start, 1 / math.cos(truth.slope))
        """Measured along a tilted floor, while `pose` is seen from above."""
        self.wheel_angles = (0.0,) * len(vehicle.steering_joints)
        self.wheel_turns = self.wheel_speeds = (0.0,) * len(vehicle.driven.main_joints)
        self._vehicle, self._truth = vehicle, truth
        self._random = random.Random(truth.seed)
        self._signs = [1.0 for _ in self.wheel_angles + self.wheel_turns]  # of each joint's axis
        self._encoder_errors = [0.0 for _ in self.wheel_turns]
        self._last_step = self._actuator_angle = 0.0
        self._velocity = self._accel = 0j

    def set_rolling(self, speed: float) -> None:
        """Before the first step: the car already rolls straight at this speed."""
        self.speed, self._velocity = speed, cmath.rect(speed, self.floor_pose.yaw)
        spin = speed / (self._vehicle.geometry.wheel_radius * self._truth.radius_scale)
        self.wheel_speeds = (spin,) * len(self.wheel_speeds)

    def step(self, decision: Decision) -> None:
        """For one tick, follow the commands that hardware would get."""
        self._actuator_angle = decision.actuators.steering
        self._drive(decision)

    @abstractmethod
    def _drive(self, decision: Decision) -> None:
        """Run the physics for one tick. Set the wheels' attributes, and call `_move_to`."""

    def _move_to(self, pose: Pose, velocity: complex, yaw_rate: float) -> None:
        """`pose` and `velocity` are in the floor's frame. The pose's yaw may wrap."""
        before, was, self._velocity = self.floor_pose, self._velocity, velocity
        if abs(pose.yaw - before.yaw) > math.pi:
            pose = Pose(pose.x, pose.y, before.yaw + wrapped(pose.yaw - before.yaw))
        yaw = pose.yaw
        self._accel = (velocity - was) * cmath.rect(1 / self._vehicle.tick, -(before.yaw + yaw) / 2)
        self._last_step = math.hypot(pose.x - before.x, pose.y - before.y)
        self.floor_pose, self.yaw_rate = pose, yaw_rate
        slope = self._truth.slope
        self.pose = _stretched(self.floor_pose, math.cos(slope)) if slope else self.floor_pose
        self.speed = (velocity * cmath.rect(1, -yaw)).real

    def _spin(self, wheel: Wheel, velocity: complex) -> float:
        """A wheel's speed without slip, in rad/s. `velocity` is in the car's frame."""
        size = self._vehicle.geometry
        angles = zip(size.steered_wheels, self.wheel_angles, strict=True)
        angle = next((angle for each, angle in angles if each.name == wheel.name), 0.0)
        hub = velocity + self.yaw_rate * complex(-wheel.y, wheel.x)
        return (hub * cmath.rect(1, -angle)).real / size.wheel_radius

    def steering_readings(self) -> list[float]:
        """The angle of each steered wheel, as the car's sensors or its driver report them."""
        model, size = self._vehicle.odometry, self._vehicle.geometry
        if model.steering_source == "command":
            return list(size.wheel_angles(self._actuator_angle, 0.0))
        angles = list(map(operator.mul, self.wheel_angles, self._signs))
        if self._noisy and model.steering_source == "sensor":
            # A random walk in distance. The file's figure is for one metre.
            error = self._random.gauss(0, model.steering_noise / math.sqrt(self._last_step))
            for index, wheel in enumerate(size.steered_wheels):
                angles[index] += error * wheel.x / size.effective_wheelbase
        return angles

    def joint_states(self, angles: list[float] | None = None) -> list[JointState]:
        """The steering joints and then the main axle. `angles` are readings to reuse."""
        vehicle, errors = self._vehicle, self._encoder_errors
        angles = angles or self.steering_readings()
        if self._noisy:  # The file's figure is for the wheels' mean.
            rim = vehicle.odometry.wheel_noise * math.sqrt(self._last_step * len(errors))
            for index in range(len(errors)):
                errors[index] += self._random.gauss(0, rim / vehicle.geometry.wheel_radius)
        encoders = vehicle.driven.main_joints, self.wheel_turns, self.wheel_speeds, errors
        return [
            *map(JointState, vehicle.steering_joints, angles),
            *(
                JointState(name, turn * sign + error, speed * sign)
                for name, turn, speed, error, sign in zip(
                    *encoders, self._signs[len(angles) :], strict=False
                )
            ),
        ]

    def gyro(self) -> float:
        truth = self._truth
        yaw_rate = self.yaw_rate * truth.gyro_scale + truth.gyro_bias
        return (
            self._random.gauss(yaw_rate, self._vehicle.imu.gyro_noise) if truth.noise else yaw_rate
        )

    def accelerometer(self) -> tuple[float, float, float, Tilting]:
        """The specific force over the base frame: forward, left and up, in m/s²."""
        truth, felt = self._truth, self._accel
        if not truth.imu_orientation:
            felt += cmath.rect(GRAVITY * math.sin(truth.slope), -self.floor_pose.yaw)
        if truth.noise:
            spread, gauss = self._vehicle.imu.accel_noise, self._random.gauss
            felt = complex(gauss(felt.real, spread), gauss(felt.imag, spread))
        upward = GRAVITY * math.cos(truth.slope)
        return felt.real, felt.imag, upward, Tilting(0j, truth.imu_orientation)

    @property
    def known_tilt(self) -> tuple[float, float] | None:
        """The roll and the pitch, if an IMU gives them."""
        known = self._vehicle.imu.enabled and self._truth.imu_orientation
        return tilt_on_slope(self._truth.slope, self.pose.yaw) if known else None

    def seen_from_above(self, part: Mount) -> tuple[float, float]:
        """The x and y of a part of the car, which leans with it."""
        x, y, _ = self.floor_pose.advanced(part.x, part.y, 0.0)
        return x * math.cos(self._truth.slope) - part.z * math.sin(self._truth.slope), y

    def located(self) -> Pose:
        """The pose, as a localiser gives it."""
        if not (spread := self._truth.pose_noise):
            return self.pose
        (x, y, yaw), gauss = self.pose, self._random.gauss
        return Pose(gauss(x, spread), gauss(y, spread), yaw)

    @property
    def _noisy(self) -> bool:
        return self._truth.noise and self._last_step > _LEAST_NOISY_STEP


def _stretched(pose: Pose, factor: float) -> Pose:
    """The pose in a frame whose x is so many times as large."""
    if factor == 1:
        return pose
    yaw = math.atan2(math.sin(pose.yaw), factor * math.cos(pose.yaw))
    return Pose(factor * pose.x, pose.y, pose.yaw + wrapped(yaw - pose.yaw))
