"""The simulated car: it takes wheel targets, and gives the truth and what its sensors read."""

import cmath
import math
import random

import mujoco

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.joints import REAR_WHEEL_JOINTS, STEERING_JOINTS
from ackermann_kinematics.pose import Pose, wrapped, yaw_of
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_tools.simulation.mujoco_model import WHEELS, build_model
from ackermann_tools.simulation.true_car import TrueCar

_JOINTS = STEERING_JOINTS + REAR_WHEEL_JOINTS
_SETTLING_TICKS = 10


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
        self._positions = [int(self.model.joint(name).qposadr[0]) for name in _JOINTS]
        self._velocities = [int(self.model.joint(name).dofadr[0]) for name in REAR_WHEEL_JOINTS]
        self._tyres = [self.model.geom(name).id for name in WHEELS]
        self._signs = [-1.0 if name.startswith(truth.reversed_joint) else 1.0 for name in _JOINTS]
        self._servo = SteeringResponse(vehicle.steering.lag * truth.lag_scale, truth.steering_delay)
        self._encoder_errors = [0.0, 0.0]
        self._last_step = 0.0
        self._velocity = 0j

        self.data.qpos[:7] = [*start[:2], 0, math.cos(start.yaw / 2), 0, 0, math.sin(start.yaw / 2)]
        self.data.ctrl[:2] = self._wheel_angles(0.0)
        mujoco.mj_step(self.model, self.data, _SETTLING_TICKS * self.steps_per_tick)
        self.pose, self.speed, self.yaw_rate = start, 0.0, 0.0
        self._read()

    def step(self, decision: Decision) -> None:
        """Obey the supervisor for one tick."""
        self._servo.command(decision.actuators.steering)
        # The actuator is held for the tick at where the servo is in the middle of it.
        left, right = self._wheel_angles(self._servo.advance(self._vehicle.tick / 2))
        self._servo.advance(self._vehicle.tick / 2)
        rear_left, rear_right = decision.wheel_speeds
        self.data.ctrl[:] = left, right, rear_left * self._signs[2], rear_right * self._signs[3]
        if self._truth.patch_size:
            self._lay_patch()
        mujoco.mj_step(self.model, self.data, self.steps_per_tick)
        self._read()

    def joint_states(self, actuator_angle: float) -> list[tuple[str, float, float]]:
        """(name, position, velocity), as the car's own sensors or its driver would report them."""
        signs, (left, right) = self._signs, self.wheel_angles
        if self._vehicle.odometry.steering_source == "command":
            angles = [actuator_angle] * 2
        else:
            angles = [left * signs[0], right * signs[1]]
        turns = [self._wheel_turns[0] * signs[2], self._wheel_turns[1] * signs[3]]
        if self._truth.noise and self._last_step > 1e-4:
            self._add_noise(angles)
        return [
            (STEERING_JOINTS[0], angles[0], math.nan),
            (STEERING_JOINTS[1], angles[1], math.nan),
            (
                REAR_WHEEL_JOINTS[0],
                turns[0] + self._encoder_errors[0],
                self.wheel_speeds[0] * signs[2],
            ),
            (
                REAR_WHEEL_JOINTS[1],
                turns[1] + self._encoder_errors[1],
                self.wheel_speeds[1] * signs[3],
            ),
        ]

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

    def _wheel_angles(self, actuator_angle: float) -> tuple[float, float]:
        angle = self._truth.steering_gain * actuator_angle + self._truth.steering_offset
        left, right = self._vehicle.geometry.wheel_angles(
            angle, self._vehicle.steering.ackermann_percent
        )
        return left * self._signs[0], right * self._signs[1]

    def _add_noise(self, angles: list[float]) -> None:
        """The noise model gives each figure for one metre, and for both sides together."""
        model, gauss, root = self._vehicle.odometry, self._random.gauss, math.sqrt(self._last_step)
        steering = gauss(0, model.steering_noise / root) if model.steering_source == "sensor" else 0
        for side in (0, 1):
            angles[side] += steering
            rim = gauss(0, model.wheel_noise * root * math.sqrt(2))
            self._encoder_errors[side] += rim / self._vehicle.geometry.wheel_radius

    def _lay_patch(self) -> None:
        for tyre in self._tyres:
            slippery = self._truth.on_patch(*self.data.geom_xpos[tyre, :2])
            friction = self._truth.patch_friction if slippery else self._vehicle.tyres.friction
            self.model.geom_friction[tyre, 0] = friction

    def _read(self) -> None:
        position, velocity = self.data.qpos.tolist(), self.data.qvel.tolist()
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
