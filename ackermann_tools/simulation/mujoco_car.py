"""The simulated car on MuJoCo."""

import cmath
import logging
import math
from dataclasses import replace
from statistics import fmean
from typing import Any

import mujoco
import numpy as np

from ackermann_description.model.joint_limits import joint_limits
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.axles import Axle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.joints import Joints
from ackermann_kinematics.pose import Pose, yaw_of
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_tools.simulation.mujoco_model import build_model, has_differential
from ackermann_tools.simulation.mujoco_slope import MujocoSlope
from ackermann_tools.simulation.mujoco_tyres import SlippingTyres, link_of
from ackermann_tools.simulation.simulated_car import SimulatedCar
from ackermann_tools.simulation.true_car import TrueCar

_SETTLING_TICKS = 10

# Without a handler, MuJoCo writes its warnings to MUJOCO_LOG.TXT in the working folder.
mujoco.set_mju_user_warning(logging.getLogger(__name__).debug)


class MujocoCar(SimulatedCar):
    """Each wheel gets its own angle or speed, as on ros2_control hardware.

    Tyres with a slip angle are driven through a differential, at the mean of their speeds.
    """

    def __init__(
        self, vehicle: Vehicle, truth: TrueCar, start: Pose, visuals: bool = False
    ) -> None:
        super().__init__(vehicle, truth, start)
        self.model = build_model(vehicle, truth, visuals)
        self.data = mujoco.MjData(self.model)
        self.steps_per_tick = round(vehicle.tick / self.model.opt.timestep)
        size, driven = vehicle.geometry, replace(vehicle.driven, names=Joints())  # as in the model
        steering = tuple(map(Joints().steering_of, size.steered_wheels))
        read, actuated = (steering + each for each in (driven.main_joints, driven.joints))
        self._positions = [int(self.model.joint(name).qposadr[0]) for name in read]
        self._velocities = [int(self.model.joint(name).dofadr[0]) for name in driven.main_joints]
        self._tyres = [self.model.geom(link_of(wheel)).id for wheel in size.wheels]
        self._differential = has_differential(vehicle, truth)
        # At a wheel that steers, the fault is in the steering.
        wrong = next((name for name in actuated if name.startswith(truth.reversed_joint)), None)
        self._wiring = [-1.0 if name == wrong else 1.0 for name in actuated]
        self._impossible_speed = joint_limits(vehicle).wheel_speed * vehicle.geometry.wheel_radius
        self._take_views()

        at_rest = np.multiply(self._steering_errors(0.0), self._wiring[: len(steering)])
        self.data.ctrl[: len(steering)] = at_rest
        mujoco.mj_step(self.model, self.data, _SETTLING_TICKS * self.steps_per_tick)
        self._settled = self.data.qpos.copy(), self.data.sensordata.copy()
        self._slope = MujocoSlope(self.model, truth.slope, vehicle.tick) if truth.slope else None
        self.restart(truth, start)

    def restart(self, truth: TrueCar, start: Pose) -> None:
        """Put the car at rest at `start`. Only the seed of `truth` may be new."""
        super().__init__(self._vehicle, truth, start)
        self._signs, lag = self._wiring, self._vehicle.steering.lag * truth.lag_scale
        at_rest = self._steering_errors(0.0)
        self._servos = [SteeringResponse(lag, truth.steering_delay, angle) for angle in at_rest]
        if self._slope:
            self._slope.hold(True, 0.0)  # It forgets where it was parked.
        time = self.data.time  # The viewer uses it.
        mujoco.mj_resetData(self.model, self.data)
        self.data.time, (x, y, yaw) = time, self.floor_pose
        self.data.qpos[:], self.data.sensordata[:] = self._settled
        heading = np.array([math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)])
        mujoco.mju_mulQuat(self.data.qpos[3:7], heading, self._settled[0][3:7])
        self.data.qpos[:2] = x, y
        mujoco.mj_kinematics(self.model, self.data)
        self._read()

    def set_rolling(self, speed: float) -> None:
        super().set_rolling(speed)
        self.data.qvel[:2] = self._velocity.real, self._velocity.imag
        hinges = self.model.jnt_type == mujoco.mjtJoint.mjJNT_HINGE
        axles = self.model.jnt_dofadr[hinges & (self.model.jnt_axis[:, 1] == 1)]
        self.data.qvel[axles] = self.wheel_speeds[0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._take_views()

    def _take_views(self) -> None:
        """Keep views of MuJoCo's arrays, which are slow to look up. A copy needs new ones."""
        self._warnings = self.data.warning.number
        self._slip: SlippingTyres | None = None
        if (tyres := self._truth.tyres(self._vehicle.tyres)).stiffness_known:
            self._slip = SlippingTyres(self.model, self.data, self._vehicle.geometry, tyres)

    def _drive(self, decision: Decision) -> None:
        half_tick, errors = self._vehicle.tick / 2, self._steering_errors(self._actuator_angle)
        angles = []
        for servo, angle, error in zip(self._servos, decision.wheel_angles, errors, strict=True):
            servo.command(angle + error)
            # The actuator is held for the tick at where the servo is in the middle of it.
            angles.append(servo.advance(half_tick))
            servo.advance(half_tick)
        targets = *angles, *decision.wheel_speeds
        controls = [each * sign for each, sign in zip(targets, self._signs, strict=True)]
        servos = len(angles)
        self.data.ctrl[:] = [*controls[:servos], *self._motor_speeds(controls[servos:])]
        if self._slope:
            driving = any(decision.wheel_speeds)
            self.data.ctrl[servos:] += self._slope.hold(driving, fmean(self.wheel_turns))
        if self._truth.patch_size:
            self._lay_patch()
        if self._slip:
            self._slip.prepare(self._vehicle.tick)
        mujoco.mj_step(self.model, self.data, self.steps_per_tick)
        self._read()

    def _motor_speeds(self, wheel_speeds: list[float]) -> list[float]:
        if not self._differential:
            return wheel_speeds
        main, *others = self._vehicle.driven.axles
        speed = fmean(wheel_speeds[: len(main.wheels)])
        # With a fixed lead, the axles would fight. With a free one, the lighter would lock first.
        return [speed, *(speed + self._rolling(it) - self._rolling(main) for it in others)]

    def _rolling(self, axle: Axle) -> float:
        """How fast its wheels must turn, on average, to roll as the car now moves, in rad/s."""
        # The heading when it got its velocity.
        yaw = self.floor_pose.yaw - self.yaw_rate * self.model.opt.timestep
        velocity, truth = self._velocity * cmath.rect(1, -yaw), self._truth
        true_wheels = (wheel._replace(x=wheel.x * truth.wheelbase_scale) for wheel in axle.wheels)
        return fmean(self._spin(wheel, velocity) for wheel in true_wheels) / truth.radius_scale

    def _steering_errors(self, actuator_angle: float) -> list[float]:
        """How far the true car's steering gain and offset put each wheel from its target."""
        size, percent = self._vehicle.geometry, self._vehicle.steering.ackermann_percent
        true_angle = self._truth.steering_gain * actuator_angle + self._truth.steering_offset
        if true_angle == actuator_angle:
            return [0.0] * len(size.steered_wheels)
        true, commanded = (
            size.wheel_angles(each, percent) for each in (true_angle, actuator_angle)
        )
        return [angle - target for angle, target in zip(true, commanded, strict=True)]

    def _lay_patch(self) -> None:
        for tyre in self._tyres:
            x, y, _ = self.data.geom_xpos[tyre]
            slippery = self._truth.on_patch(x * math.cos(self._truth.slope), y)
            usual = self._truth.tyres(self._vehicle.tyres).simulated_friction
            friction = self._truth.patch_friction if slippery else usual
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
        self._move_to(Pose(x, y, yaw_of(i, j, k, w)), complex(*velocity[:2]), velocity[5])
        joints, servos = tuple([position[index] for index in self._positions]), len(self._servos)
        self.wheel_angles, self.wheel_turns = joints[:servos], joints[servos:]
        self.wheel_speeds = tuple([velocity[index] for index in self._velocities])
