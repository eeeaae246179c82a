"""What the joint states and the commands say about the wheels and the steering, at any time."""

import math
from collections.abc import Iterable

from ackermann_kinematics.actuators import SteeringResponse
from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.odometry.encoders import Encoder, fastest_wheel
from ackermann_kinematics.time_series import TimeSeries

_STEERING_TIMEOUT = 0.2  # s that wheel readings wait for a steering reading of the same time
_WHEELS_TIMEOUT = 5.0  # s by which the wheels' driver may start after the motor's


class JointReadings:
    """Joints may arrive in separate messages, each at its own rate."""

    def __init__(self, car: Car) -> None:
        self._car = car
        fastest, signed = fastest_wheel(car), car.odometry.direction_source == "sensor"
        self.wheels = {name: Encoder(fastest, signed) for name in car.driven.main_joints}
        self._motor = Encoder(fastest * car.drivetrain.gear_ratio, signed)
        self._motor_since = math.inf
        self._angles = {name: TimeSeries() for name in car.steering_joints + car.trim_joints}
        self._sent = TimeSeries()
        self._servo: SteeringResponse | None = None

    @property
    def by_motor(self) -> bool:
        """Whether one motor's encoder stands for all the driven wheels."""
        return self._motor.latest > -math.inf

    def on_steering_sent(self, stamp: float, actuator_angle: float) -> None:
        self._sent.add(stamp, actuator_angle)

    def on_speed_sent(self, speed: float) -> None:
        for encoder in (*self.wheels.values(), self._motor):
            encoder.on_speed_sent(speed)

    def read(self, stamp: float, joints: Iterable[tuple[str, float, float]]) -> None:
        for name, position, velocity in joints:
            if name in self.wheels:
                self.wheels[name].read(stamp, position, velocity)
            elif name in self._angles:
                if abs(position) < self._car.geometry.widest_reading:
                    self._angles[name].add(stamp, position)
            elif name == self._car.joints.motor:
                self._read_motor(stamp, position, velocity)

    def missing(self) -> list[str]:
        needed: dict[str, TimeSeries] = dict(self.wheels)
        if self._car.odometry.steering_source == "sensor":
            needed |= {name: self._angles[name] for name in self._car.steering_joints}
        return [name for name, series in needed.items() if series.latest == -math.inf]

    def known_until(self) -> float:
        """The latest time for which all needed joints have a reading."""
        wheels = min(encoder.latest for encoder in self.wheels.values())
        if self._car.odometry.steering_source != "sensor":
            return wheels
        steering = min(self._angles[name].latest for name in self._car.steering_joints)
        if steering == -math.inf:
            return steering
        return min(wheels, max(steering, wheels - _STEERING_TIMEOUT))

    def steering_at(self, stamp: float, duration: float) -> float:
        """The effective steering angle. A servo without a sensor is modelled for `duration` s."""
        car = self._car
        angles, pairs = self._angles, zip(car.steering_joints, car.trim_joints, strict=True)
        angle = car.geometry.steering_of(
            *(angles[joint].at(stamp) + angles[trim].at(stamp) for joint, trim in pairs)
        )
        if car.odometry.steers_by_command:
            if self._sent.latest > -math.inf:
                angle = self._sent.at(stamp)
            if self._servo is None:
                self._servo = car.steering_response(angle)
            reached = self._servo.advance(duration)
            self._servo.command(angle)
            angle = car.calibration.true_angle(reached)
        return car.calibration.effective_steering(angle)

    def _read_motor(self, stamp: float, position: float, velocity: float) -> None:
        if self._car.odometry.steering_source == "rear_wheels":
            self._motor_since = min(self._motor_since, stamp)
            if stamp - self._motor_since > _WHEELS_TIMEOUT and self.missing():
                raise AckermannError(
                    f"odometry.steering_source is rear_wheels, but one motor shows no turn;"
                    f" report {' and '.join(self.missing())}, or set it to command or sensor"
                )
            return
        self._motor.read(stamp, position, velocity)
        ratio = self._car.drivetrain.gear_ratio
        for encoder in self.wheels.values():
            encoder.add(self._motor.latest, self._motor.at(stamp) / ratio)
            encoder.speed = self._motor.speed / ratio
