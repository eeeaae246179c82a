"""A fast plant: the single-track (bicycle) model, with tyres that slip and then slide."""

import cmath
import math

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.limits import GRAVITY
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.pose import Pose, Twist
from ackermann_kinematics.supervisor.supervisor import Decision
from ackermann_kinematics.vehicle_model import implicit_step
from ackermann_tools.simulation.simulated_car import SimulatedCar
from ackermann_tools.simulation.true_car import TrueCar

_NEED_WHEELS = ("wheelbase_scale", "radius_mismatch", "reversed_joint", "slope", "patch_size")
_MAX_ASKEW = 0.7  # rad; at a wider angle, the driven wheels decide the turn


class SingleTrack(SimulatedCar):
    """Each axle is one tyre, which carries half of the mass. The car cannot tip over."""

    def __init__(self, vehicle: Vehicle, truth: TrueCar, start: Pose) -> None:
        for key in _NEED_WHEELS:
            if getattr(truth, key) != getattr(TrueCar, key):
                raise AckermannError(f"{key}: only MuJoCo can simulate this, not SingleTrack")
        super().__init__(vehicle, truth, start)
        tyres = truth.tyres(vehicle.tyres)
        self._compliances, self._grip = tyres.compliances, tyres.simulated_friction * GRAVITY
        self._load_shift = 2 * vehicle.body.centre_of_mass_height / vehicle.geometry.wheelbase
        self._max_accel = self._grip * len(vehicle.driven.axles) / 2
        self._wheel_radius = vehicle.geometry.wheel_radius * truth.radius_scale
        self._twist = Twist()
        lag = vehicle.steering.lag * truth.lag_scale
        self._servo = SteeringResponse(lag, truth.steering_delay, truth.steering_offset)
        self._percent = vehicle.steering.ackermann_percent
        self.wheel_angles = vehicle.geometry.wheel_angles(truth.steering_offset, self._percent)

    def set_rolling(self, speed: float) -> None:
        super().set_rolling(speed)
        self._twist = Twist(speed)

    def _drive(self, decision: Decision) -> None:
        vehicle, truth, servo, before = self._vehicle, self._truth, self._servo, self._twist
        size, tick, driven = vehicle.geometry, vehicle.tick, vehicle.driven
        servo.command(truth.steering_gain * self._actuator_angle + truth.steering_offset)
        angle = servo.advance(tick / 2)
        self.wheel_angles = size.wheel_angles(servo.advance(tick / 2), self._percent)
        self.wheel_speeds = spins = decision.wheel_speeds[: len(self.wheel_turns)]
        self.wheel_turns = tuple(
            [self.wheel_turns[i] + spin * tick for i, spin in enumerate(spins)]
        )
        rolling = driven.base_speed(dict(zip(driven.main_joints, spins, strict=True)), angle)
        accel = clamp((rolling * self._wheel_radius - before.forward) / tick, self._max_accel)
        self._twist = twist = self._next_twist(before.forward + accel * tick, accel, angle)
        pose = self.floor_pose.advanced(
            twist.forward * tick,
            (before.left + twist.left) / 2 * tick,
            (before.turn + twist.turn) / 2 * tick,
        )
        velocity = complex(twist.forward, twist.left) * cmath.rect(1, pose.yaw)
        self._move_to(pose, velocity, twist.turn)

    def _next_twist(self, speed: float, accel: float, angle: float) -> Twist:
        """One implicit step, as `VehicleModel.next_twist`. A tyre that slides counts as softer."""
        size, tick, before = self._vehicle.geometry, self._vehicle.tick, self._twist
        rolling_turn, lags = speed * size.curvature(angle), []
        shift = self._load_shift * accel / GRAVITY
        loads = 1 - shift, 1 + shift
        for axle, compliance, load in zip(size.axles, self._compliances, loads, strict=True):
            x, sideways = axle.x, before.left + axle.x * before.turn
            sliding = abs(sideways - x * rolling_turn - speed * before.turn * tick)
            grip = self._grip * max(load, 0.1)
            # A steered tyre rolls faster than the car, and slides and pushes at an angle.
            askew = math.cos(clamp(size.axle_angle(axle, angle), _MAX_ASKEW)) ** 3 if x else 1.0
            lags.append(max(compliance * abs(speed) / (GRAVITY * askew), sliding / grip - tick))
        return implicit_step(size, before, speed, rolling_turn, lags, tick)
