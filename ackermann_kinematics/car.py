"""One car's settings, and the quantities that follow from several sections of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ackermann_kinematics.actuators import Calibration, Drivetrain, SteeringResponse
from ackermann_kinematics.body import Body, Footprint
from ackermann_kinematics.driven_wheels import DrivenWheels
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.geometry import RIGHT_ANGLE, Geometry
from ackermann_kinematics.grip import Grip
from ackermann_kinematics.grip_checks import check_slope, limits_beyond_grip
from ackermann_kinematics.joints import Joints, trim_joint
from ackermann_kinematics.lidar import Lidar, Lidar3d
from ackermann_kinematics.limits import Limits, Steering
from ackermann_kinematics.motion import Motion, clamp
from ackermann_kinematics.odometry.settings import OdometryModel
from ackermann_kinematics.supervisor.settings import (
    DEFAULT_E_STOPS,
    DEFAULT_SOURCES,
    Commands,
    EStop,
    FeedbackChecks,
    Obstacles,
    Source,
)
from ackermann_kinematics.terrain import Terrain
from ackermann_kinematics.tyres import Tyres
from ackermann_kinematics.vehicle_model import VehicleModel

_RPM = 60 / math.tau
_PIVOT = 1.55  # rad; the base frame then circles within 2% of the wheelbase
_LEAST_MARGIN = 3  # standard deviations of a lidar's range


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
    joints: Joints = field(default_factory=Joints)
    odometry: OdometryModel = field(default_factory=OdometryModel)
    lidar: Lidar = field(default_factory=Lidar)
    lidar_3d: Lidar3d = field(default_factory=Lidar3d)
    lidars: Mapping[str, Lidar] = field(default_factory=dict)
    lidars_3d: Mapping[str, Lidar3d] = field(default_factory=dict)
    sources: Mapping[str, Source] = field(default_factory=DEFAULT_SOURCES.copy)
    e_stops: Mapping[str, EStop] = field(default_factory=DEFAULT_E_STOPS.copy)
    terrain: Terrain = field(default_factory=Terrain)

    def __post_init__(self) -> None:
        if self.geometry.layout != self.steering.layout:
            size = replace(self.geometry, layout=self.steering.layout)
            object.__setattr__(self, "geometry", size)
        self.joints.check_distinct(self.geometry.wheels)
        lock = self.steering.max_angle * (
            1 + max(0, self.calibration.slip_gain) * self.steering.max_angle
        )
        if lock > self.geometry.steering_reach:
            raise SettingError(
                "steering.max_angle",
                "full lock would turn the car about its inner wheel;"
                f" these tracks and this wheelbase allow {self.geometry.widest_steering:.3f} rad",
            )
        main = self.driven.axles[0]
        if self.odometry.steering_source == "rear_wheels" and (main.steered or main.name != "rear"):
            raise SettingError(
                "odometry.steering_source",
                "only rear wheels that are driven and not steered show a turn;"
                " use sensor or command",
            )
        topics = {f"e_stops.{name}": each.topic for name, each in self.e_stops.items()}
        topics |= {f"sources.{name}": each.topic for name, each in self.sources.items()}
        topics |= {name: each.flattened.topic for name, each in self.enabled_lidars.items()}
        owners: dict[str, str] = {}
        for name, topic in topics.items():
            if (owner := owners.setdefault(topic, name)) != name:
                raise SettingError(f"{name}.topic", f"is taken by {owner}; choose another")
        if self.terrain.max_slope:
            check_slope(self)

    @cached_property
    def enabled_lidars(self) -> dict[str, Lidar]:
        """The lidars in use, by the names of their settings, such as `lidar` and `lidars.rear`."""
        lidars = {"lidar": self.lidar, "lidar_3d": self.lidar_3d}
        lidars |= {f"lidars.{name}": each for name, each in self.lidars.items()}
        lidars |= {f"lidars_3d.{name}": each for name, each in self.lidars_3d.items()}
        return {name: each for name, each in lidars.items() if each.enabled}

    @property
    def main_lidar(self) -> str:
        """The name of the lidar whose scans a controller gets; empty if the car has none."""
        return "lidar_3d" if self.lidar_3d.enabled else next(iter(self.enabled_lidars), "")

    @cached_property
    def margin(self) -> float:
        """How far short of an obstacle the car rests: as stated, or more for a noisy lidar."""
        noises = [_LEAST_MARGIN * each.noise for each in self.enabled_lidars.values()]
        return max([self.obstacles.margin, *noises])

    @cached_property
    def creep_speed(self) -> float:
        """`obstacles.creep_speed`, or the minimum speed of the motor if that is more, in m/s."""
        return self.drivetrain.at_least_min_speed(self.obstacles.creep_speed)

    def creep_speed_at(self, steering: float) -> float:
        """The creep speed. It is less in a tight turn, where a long end swings sideways."""
        swing = max(self.footprint.nose, -self.footprint.tail) * abs(self.geometry.turn(steering))
        return self.drivetrain.at_least_min_speed(self.obstacles.creep_speed / max(1.0, swing))

    @cached_property
    def tick(self) -> float:
        """The control period, in s."""
        return 1 / self.commands.rate

    @property
    def mass(self) -> float:
        """The mass of the body and the wheels, in kg."""
        return self.grip.mass

    @cached_property
    def footprint(self) -> Footprint:
        size, body = self.geometry, self.body
        return Footprint(
            size.rear.x - max(body.rear_overhang, size.wheel_radius),
            size.front.x + max(body.front_overhang, size.wheel_radius),
            max(size.widest_track + size.wheel_width, body.width) / 2,
        )

    @cached_property
    def turning_radius(self) -> float:
        """The tightest radius of a path for the base frame, in m: the one at `path_lock`."""
        return 1 / self.geometry.curvature(self.path_lock)

    @cached_property
    def path_lock(self) -> float:
        """Full lock, but not so wide that a wheel would roll backwards along a path."""
        return min(self.steering.max_angle, self.geometry.widest_steering)

    @cached_property
    def turns_in_place(self) -> bool:
        return self.steering.max_angle >= _PIVOT

    @cached_property
    def steering_joints(self) -> tuple[str, ...]:
        return tuple(map(self.joints.steering_of, self.geometry.steered_wheels))

    @cached_property
    def trim_joints(self) -> tuple[str, ...]:
        """One joint for each steering joint. If the model has them, the two angles add up."""
        return tuple(map(trim_joint, self.geometry.steered_wheels))

    @cached_property
    def wheel_joints(self) -> tuple[str, ...]:
        return tuple(map(self.joints.rolling_of, self.geometry.wheels))

    @cached_property
    def vehicle_model(self) -> VehicleModel:
        return VehicleModel(self.geometry, *self.tyres.compliances)

    @cached_property
    def driven(self) -> DrivenWheels:
        return DrivenWheels(self.geometry, self.joints, self.drivetrain.driven)

    @cached_property
    def grip(self) -> Grip:
        return Grip(
            self.geometry,
            self.body,
            self.tyres.assumed_friction,
            self.steering.max_angle,
            self.tick,
            self.drivetrain.driven,
            self.terrain.max_slope,
        )

    @cached_property
    def emergency_decel(self) -> float:
        """The hardest stated braking, less the pull of the steepest slope, in m/s²."""
        return max(self.limits.max_decel, self.limits.emergency_decel) - self.terrain.pull

    @cached_property
    def max_decel(self) -> float:
        """The stated limit, or what the brakes give downhill if that is less, in m/s²."""
        return min(self.limits.max_decel, self.emergency_decel)

    @cached_property
    def max_lateral_accel(self) -> float:
        """The stated limit, or what the grip allows if that is less, in m/s²."""
        return min(self.limits.max_lateral_accel, self.grip.cornering)

    @cached_property
    def lateral_limit_name(self) -> str:
        """The setting that decides `max_lateral_accel`."""
        stated = self.limits.max_lateral_accel <= self.grip.cornering
        return "limits.max_lateral_accel" if stated else self.grip.limited_by

    @cached_property
    def least_traction(self) -> float:
        """The grip for speeding up or braking that is left in the hardest turn, in m/s²."""
        return min(
            self.grip.traction(way * math.inf, self.cornering_speed(lock), lock)
            for lock in (self.path_lock / 3, self.path_lock, self.steering.max_angle)
            for way in (1, -1)
        )

    @cached_property
    def max_actuator_angle(self) -> float:
        """The widest command that full lock can need, once the calibration is inverted."""
        lock = self.steering.max_angle
        return max(abs(self.calibration.actuator_angle(side)) for side in (lock, -lock))

    def max_steering(self, speed: float) -> float:
        """The steering that full lock gives at this speed."""
        lock = self.steering.max_angle
        return min(lock, self.vehicle_model.steering_at(speed, lock))

    def wheel_angle(self, motion: Motion) -> float:
        """The angle that the wheels need for this motion, within full lock."""
        angle, lock = self.vehicle_model.angle_for(*motion), self.steering.max_angle
        return angle if abs(angle) <= lock else clamp(angle, max(lock, abs(motion.steering)))

    def actuator_angle(self, motion: Motion) -> float:
        """The steering command for this motion, with understeer and calibration allowed for."""
        return self.calibration.actuator_angle(self.wheel_angle(motion))

    def steering_response(self, angle: float) -> SteeringResponse:
        """A model of this car's servo, which starts at `angle`."""
        return SteeringResponse(self.steering.lag, self.calibration.steering_delay, angle)

    def cornering_speed(self, steering: float) -> float:
        """√(a / |κ|): the ruling speed at which this steering reaches the lateral limit."""
        turn = abs(self.geometry.turn(steering))
        return math.sqrt(self.max_lateral_accel / turn) if turn else math.inf

    def cornering_steering(self, speed: float) -> float:
        """The inverse of `cornering_speed`."""
        return self.geometry.steering_for_turn(self.max_lateral_accel / (speed * speed))

    def top_speed(self, direction: float, steering: float) -> float:
        """The fastest that the limits let the base frame go, at this steering."""
        ruling = min(self.limits.top_speed(direction), self.cornering_speed(steering))
        return ruling * self.geometry.advance(steering)

    def acceleration(self, speed: float, steering: float, direction: float) -> float:
        """How fast the limiter gains ruling speed in this state, either way, in m/s²."""
        return self.grip.traction(math.copysign(self.limits.max_accel, direction), speed, steering)

    def braking(self, speed: float, steering: float, emergency: bool = False) -> float:
        """The deceleration that the limiter gives at this ruling speed and steering, in m/s²."""
        stated = self.emergency_decel if emergency else self.max_decel
        return self.grip.traction(-stated if speed >= 0 else stated, speed, steering)

    def undercut_limits(self) -> list[str]:
        """A sentence for each stated limit that the car's grip does not allow."""
        return limits_beyond_grip(self)

    def steering_shown_by(self, positions: Mapping[str, float]) -> float | None:
        """The steering that these joint positions show, or None if they do not show it."""
        if not positions.keys() >= set(self.steering_joints):
            return None
        angles = [
            positions[joint] + positions.get(trim, 0.0)
            for joint, trim in zip(self.steering_joints, self.trim_joints, strict=True)
        ]
        if not all(abs(angle) < self.geometry.widest_reading for angle in angles):
            # A sensor is waited for, but there is no echo before the first command.
            return None if self.odometry.may_measure_steering else 0.0
        return self.steering_from(angles)

    def steering_from(self, angles: Sequence[float]) -> float:
        """The steering that the steered wheels' reported angles show."""
        angle = self.geometry.steering_of(*angles)
        measured = self.odometry.steering_source == "sensor"
        true_angle = angle if measured else self.calibration.true_angle(angle)
        return clamp(self.calibration.effective_steering(true_angle), RIGHT_ANGLE)

    def servo_and_motor(self, speed: float, steering: float) -> tuple[float, float]:
        """The servo angle in rad and the motor's RPM that give this motion."""
        gears, calibration = self.drivetrain, self.calibration
        angle = self.actuator_angle(Motion(speed, steering))
        servo = gears.servo_centre + gears.servo_per_steering * angle
        rim_speed = (
            speed * self.driven.rim_ratio(steering, self.joints.motor) / calibration.speed_scale
        )
        return servo, self.motor_speed(rim_speed) * _RPM

    def actuator_speed(self, speed: float) -> float:
        """The command for this speed. The calibration never takes it under `min_speed`."""
        command, gears = speed / self.calibration.speed_scale, self.drivetrain
        too_slow = abs(command) < gears.min_speed <= abs(speed)
        return gears.at_least_min_speed(command) if too_slow else command

    def motor_speed(self, rim_speed: float) -> float:
        """The motor's speed, in rad/s, that turns the tyres' rims at so many m/s."""
        return rim_speed / self.geometry.wheel_radius * self.drivetrain.gear_ratio

    def motion_of(self, servo: float, motor_rpm: float) -> tuple[float, float]:
        """The speed and steering that a servo angle and a motor's RPM give."""
        gears, calibration = self.drivetrain, self.calibration
        angle = calibration.true_angle((servo - gears.servo_centre) / gears.servo_per_steering)
        rim_speed = motor_rpm / _RPM / gears.gear_ratio * self.geometry.wheel_radius
        rim_speed *= calibration.speed_scale
        steering = self.vehicle_model.steering_at(rim_speed, calibration.effective_steering(angle))
        return rim_speed / self.driven.rim_ratio(steering, self.joints.motor), steering
