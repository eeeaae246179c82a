"""The simulated car: it takes wheel targets, and gives the truth and what its sensors read."""

import cmath
import logging
import math
import random
from dataclasses import replace
from typing import NamedTuple

import mujoco
import numpy as np

from ackermann_description.model.joint_limits import joint_limits
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.joints import Joints
from ackermann_kinematics.pose import Pose, wrapped, yaw_of
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_tools.simulation.mujoco_model import WHEELS, build_model
from ackermann_tools.simulation.true_car import TrueCar

_SETTLING_TICKS = 10
_LEAST_NOISY_STEP = 1e-4  # m; noise is given by distance, so a car at rest has none

# Without a handler, MuJoCo writes its warnings to MUJOCO_LOG.TXT in the working folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)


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


class MujocoCar:
    """Its attributes are the truth after the last `step`. Pairs are (left, right)."""

    def __init__(
        self, vehicle: Vehicle, truth: TrueCar, start: Pose, visuals: bool = False
    ) -> None:
        self.model = build_model(vehicle, truth, visuals)
        self.data = mujoco.MjData(self.model)
        self.steps_per_tick = round(vehicle.tick / self.model.opt.timestep)
        self._vehicle, self._truth = vehicle, truth
        self._random = random.Random(truth.seed)
        driven = replace(vehicle.driven, names=Joints())  # as the model has them
        read, actuated = (Joints().steering + each for each in (driven.main_pair, driven.joints))
        self._positions = [int(self.model.joint(name).qposadr[0]) for name in read]
        self._velocities = [int(self.model.joint(name).dofadr[0]) for name in driven.main_pair]
        self._tyres = [self.model.geom(name).id for name in WHEELS]
        # At a front corner, the fault is in the steering.
        wrong = next((name for name in actuated if name.startswith(truth.reversed_joint)), None)
        self._signs = [-1.0 if name == wrong else 1.0 for name in actuated]
        lag = vehicle.steering.lag * truth.lag_scale
        at_rest = self._steering_errors(0.0)
        self._servos = [SteeringResponse(lag, truth.steering_delay, angle) for angle in at_rest]
        self._encoder_errors = [0.0, 0.0]
        self._last_step = self._actuator_angle = 0.0
        self._impossible_speed = joint_limits(vehicle).wheel_speed * vehicle.geometry.wheel_radius
        self._velocity = 0j
        self._warnings = self.data.warning.number  # a view, which is slow to look up

        self.data.qpos[:7] = [*start[:2], 0, math.cos(start.yaw / 2), 0, 0, math.sin(start.yaw / 2)]
        self.data.ctrl[:2] = np.multiply(at_rest, self._signs[:2])
        mujoco.mj_step(self.model, self.data, _SETTLING_TICKS * self.steps_per_tick)
        self.pose, self.speed, self.yaw_rate = start, 0.0, 0.0
        self._read()

    def step(self, decision: Decision) -> None:
        """For one tick, follow the wheel angles and wheel speeds that hardware would be given."""
        self._actuator_angle = decision.actuators.steering
        half_tick, errors = self._vehicle.tick / 2, self._steering_errors(self._actuator_angle)
        angles = []
        for servo, angle, error in zip(self._servos, decision.wheel_angles, errors, strict=True):
            servo.command(angle + error)
            # The actuator is held for the tick at where the servo is in the middle of it.
            angles.append(servo.advance(half_tick))
            servo.advance(half_tick)
        targets = *angles, *decision.wheel_speeds
        self.data.ctrl[:] = [each * sign for each, sign in zip(targets, self._signs, strict=True)]
        if self._truth.patch_size:
            self._lay_patch()
        mujoco.mj_step(self.model, self.data, self.steps_per_tick)
        self._read()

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
        encoders = names, self._wheel_turns, self.wheel_speeds, self._encoder_errors
        return JointStates(
            *map(JointState, self._vehicle.joints.steering, angles),
            *(
                JointState(name, turn * sign + error, speed * sign)
                for name, turn, speed, error, sign in zip(*encoders, signs[2:4], strict=True)
            ),
        )

    def imu(self) -> tuple[float, float, float]:
        """The yaw rate, and the acceleration forward and left, from an IMU over the rear axle."""
        forward, left = self._accel.real, self._accel.imag
        if not self._truth.noise:
            return self.yaw_rate, forward, left
        imu, gauss = self._vehicle.imu, self._random.gauss
        spread = imu.accel_noise
        return gauss(self.yaw_rate, imu.gyro_noise), gauss(forward, spread), gauss(left, spread)

    def located(self) -> Pose:
        """The pose, as a localiser gives it."""
        if not (spread := self._truth.pose_noise):
            return self.pose
        (x, y, yaw), gauss = self.pose, self._random.gauss
        return Pose(gauss(x, spread), gauss(y, spread), yaw)

    def _steering_errors(self, actuator_angle: float) -> tuple[float, float]:
        """How far the true car's steering gain and offset put each wheel from its target."""
        true_angle = self._truth.steering_gain * actuator_angle + self._truth.steering_offset
        if true_angle == actuator_angle:
            return 0.0, 0.0
        size, percent = self._vehicle.geometry, self._vehicle.steering.ackermann_percent
        true_left, true_right = size.wheel_angles(true_angle, percent)
        left, right = size.wheel_angles(actuator_angle, percent)
        return true_left - left, true_right - right

    def _add_noise(self, angles: list[float]) -> None:
        """Random walks in distance. The file's figures are for one metre, and both sides' mean."""
        model, gauss, root = self._vehicle.odometry, self._random.gauss, math.sqrt(self._last_step)
        steering = gauss(0, model.steering_noise / root) if model.steering_source == "sensor" else 0
        for side in (0, 1):
            angles[side] += steering
            rim = gauss(0, model.wheel_noise * root * math.sqrt(2))
            self._encoder_errors[side] += rim / self._vehicle.geometry.wheel_radius

    def _lay_patch(self) -> None:
        for tyre in self._tyres:
            slippery = self._truth.on_patch(*self.data.geom_xpos[tyre, :2])
            friction = (
                self._truth.patch_friction if slippery else self._vehicle.tyres.simulated_friction
            )
            self.model.geom_friction[tyre, 0] = friction

    def _read(self) -> None:
        position, velocity = self.data.qpos.tolist(), self.data.qvel.tolist()
        # After a warning, MuJoCo has put the car back at its start and carried on.
        if any(self._warnings.tolist()) or math.hypot(*velocity[:3]) > self._impossible_speed:
            raise AckermannError(
                "the simulation became unstable, and has no result; this happens when a fast car"
                " spins or crashes, or when its masses and dimensions are far out of proportion"
            )
        x, y, _, w, i, j, k = position[:7]
        before, tick = self.pose, self._vehicle.tick
        yaw = before.yaw + wrapped(yaw_of(i, j, k, w) - before.yaw)
        was, self._velocity = self._velocity, complex(*velocity[:2])
        self._accel = (self._velocity - was) * cmath.rect(1 / tick, -(before.yaw + yaw) / 2)
        speed, yaw_rate = (self._velocity * cmath.rect(1, -yaw)).real, velocity[5]
        self._last_step = math.hypot(x - before.x, y - before.y)
        self.pose, self.speed, self.yaw_rate = Pose(x, y, yaw), speed, yaw_rate
        left, right, *self._wheel_turns = (position[index] for index in self._positions)
        self.wheel_angles = left, right
        self.wheel_speeds = velocity[self._velocities[0]], velocity[self._velocities[1]]
