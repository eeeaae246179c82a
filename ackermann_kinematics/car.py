"""All that the maths knows of one car."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ackermann_kinematics.actuators import Calibration, Drivetrain, SteeringResponse
from ackermann_kinematics.body import Body
from ackermann_kinematics.drift import OdometryModel
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.geometry import Geometry
from ackermann_kinematics.joints import STEERING_JOINTS, TRIM_JOINTS
from ackermann_kinematics.limits import Limits, Steering, Tyres
from ackermann_kinematics.supervisor.settings import (
    DEFAULT_SOURCES,
    Commands,
    FeedbackChecks,
    Obstacles,
    Source,
)

_RPM = 60 / math.tau


@dataclass(frozen=True)
class Car:
    """The sections of a vehicle file that the supervisor, odometry and trackers read."""

    geometry: Geometry = field(default_factory=Geometry)
    steering: Steering = field(default_factory=Steering)
    limits: Limits = field(default_factory=Limits)
    tyres: Tyres = field(default_factory=Tyres)
    body: Body = field(default_factory=Body)
    commands: Commands = field(default_factory=Commands)
    feedback: FeedbackChecks = field(default_factory=FeedbackChecks)
    obstacles: Obstacles = field(default_factory=Obstacles)
    calibration: Calibration = field(default_factory=Calibration)
    drivetrain: Drivetrain = field(default_factory=Drivetrain)
    odometry: OdometryModel = field(default_factory=OdometryModel)
    sources: Mapping[str, Source] = field(default_factory=DEFAULT_SOURCES.copy)

    def __post_init__(self) -> None:
        lock = self.steering.max_angle * (
            1 + max(0, self.calibration.slip_gain) * self.steering.max_angle
        )
        if lock > self.geometry.widest_steering:
            raise SettingError(
                "steering.max_angle",
                "full lock would turn the car about its inner wheel;"
                f" these tracks and this wheelbase allow {self.geometry.widest_steering:.3f} rad",
            )
        topics = {"e_stop": "the emergency stop"}
        for name, source in self.sources.items():
            if (owner := topics.setdefault(source.topic, f"sources.{name}")) != f"sources.{name}":
                raise SettingError(f"sources.{name}.topic", f"is taken by {owner}; choose another")

    @cached_property
    def tick(self) -> float:
        """The control period, in s."""
        return 1 / self.commands.rate

    @cached_property
    def outline(self) -> tuple[float, float, float]:
        """The tail's x, the nose's x and half the width, from the rear axle's middle."""
        size, body = self.geometry, self.body
        return (
            -max(body.rear_overhang, size.wheel_radius),
            size.wheelbase + max(body.front_overhang, size.wheel_radius),
            (max(size.front_track, size.rear_track) + size.wheel_width) / 2,
        )

    @cached_property
    def turning_radius(self) -> float:
        """Of the rear axle's middle at full lock, in m."""
        return 1 / self.geometry.curvature(self.steering.max_angle)

    @cached_property
    def max_lateral_accel(self) -> float:
        """The limit, or the tyres' grip if that is less."""
        return min(self.limits.max_lateral_accel, self.tyres.cornering_grip)

    @cached_property
    def max_actuator_angle(self) -> float:
        """The widest command that full lock can need, once the calibration is inverted."""
        lock = self.steering.max_angle
        return max(abs(self.calibration.actuator_angle(side)) for side in (lock, -lock))

    def steering_response(self, angle: float) -> SteeringResponse:
        """A model of this car's servo, standing at `angle`."""
        return SteeringResponse(self.steering.lag, self.calibration.steering_delay, angle)

    def cornering_speed(self, steering: float) -> float:
        """√(a / |κ|): the speed at which this steering reaches the lateral limit."""
        curvature = abs(self.geometry.curvature(steering))
        return math.sqrt(self.max_lateral_accel / curvature) if curvature else math.inf

    def braking(self, speed: float, steering: float, emergency: bool = False) -> float:
        """The deceleration that the limiter gives at this signed speed and steering, in m/s²."""
        limits = self.limits
        stated = max(limits.max_decel, limits.emergency_decel) if emergency else limits.max_decel
        return min(stated, self.tyres.traction(speed**2 * abs(self.geometry.curvature(steering))))

    def undercut_limits(self) -> list[str]:
        """A sentence for each stated limit that the car's grip does not allow."""
        caps = dict.fromkeys(("max_accel", "max_decel", "emergency_decel"), self.tyres.traction())
        caps["max_lateral_accel"] = self.tyres.cornering_grip
        return [
            f"limits.{name} is {stated:g} m/s², but the car's grip allows {cap:.3g}"
            for name, cap in caps.items()
            if (stated := getattr(self.limits, name)) > cap
        ]

    def steering_shown_by(self, positions: Mapping[str, float]) -> float | None:
        """The steering that these joint positions stand for, or None if they do not tell."""
        if not positions.keys() >= set(STEERING_JOINTS):
            return None
        left, right = (
            positions[joint] + positions.get(trim, 0.0)
            for joint, trim in zip(STEERING_JOINTS, TRIM_JOINTS, strict=True)
        )
        measured = self.odometry.steering_source == "sensor"
        if not (abs(left) < math.pi / 2 and abs(right) < math.pi / 2):
            return None if measured else 0.0  # There is no echo before the first command.
        angle = self.geometry.steering_of(left, right)
        true_angle = angle if measured else self.calibration.true_angle(angle)
        return self.calibration.effective_steering(true_angle)

    def servo_and_motor(self, speed: float, steering: float) -> tuple[float, float]:
        """The servo angle in rad and the motor's RPM that give this motion."""
        gears, calibration = self.drivetrain, self.calibration
        servo = gears.servo_centre + gears.servo_per_steering * calibration.actuator_angle(steering)
        wheel_speed = speed / calibration.speed_scale / self.geometry.wheel_radius
        return servo, wheel_speed * gears.gear_ratio * _RPM

    def motion_of(self, servo: float, motor_rpm: float) -> tuple[float, float]:
        """The speed and steering that a servo angle and a motor's RPM give."""
        gears, calibration = self.drivetrain, self.calibration
        angle = calibration.true_angle((servo - gears.servo_centre) / gears.servo_per_steering)
        rim_speed = motor_rpm / _RPM / gears.gear_ratio * self.geometry.wheel_radius
        return rim_speed * calibration.speed_scale, calibration.effective_steering(angle)
