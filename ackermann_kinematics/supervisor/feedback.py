"""What `joint_states` says that the car is doing.

Readings are dated by their arrival, so a driver's stamps may be by any clock, or missing.
"""

import math
from collections.abc import Iterable

from ackermann_kinematics.car import Car
from ackermann_kinematics.odometry.encoders import Encoder, fastest_wheel
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit

_SPEED_WINDOW = 0.2  # s; evens out coarse encoders and uneven arrivals
_NAMES_SHOWN = 4


class WheelSensor:
    """One encoder, of a wheel or of a motor that turns `ratio` times as fast."""

    def __init__(self, fastest: float, ratio: float, signed: bool) -> None:
        self._fastest, self._ratio, self._signed = fastest * ratio, ratio, signed
        self._position = math.nan
        self._counts = False
        self.forget_history()

    def forget_history(self) -> None:
        self._encoder = Encoder(self._fastest, self._signed)
        self._since, self._forgotten_position = math.inf, self._position
        self.has_speed = False

    def read(self, now: float, position: float, velocity: float, sent: float) -> None:
        self._encoder.on_speed_sent(sent)
        self._counts |= abs(position - self._position) > 0
        self._position = position
        if self._counts and position == self._forgotten_position:
            velocity = 0.0  # It has not moved since, whatever a frozen driver says.
        has_velocity = math.isfinite(velocity)
        # Some drivers fill in only the velocity, and leave a constant for the position.
        self._encoder.read(
            now, position if self._counts or not has_velocity else math.nan, velocity
        )
        if self._since > now and self._counts:
            # The driver may have frozen during the stall, so the wheel must be seen to move again.
            self._forgotten_position = position
        self._since = min(self._since, now)
        self.has_speed = (has_velocity and not self._counts) or now > self._since

    @property
    def speed(self) -> float:
        """The wheel's latest speed, in rad/s."""
        return self._encoder.speed / self._ratio

    @property
    def mean_speed(self) -> float:
        """The mean speed over the last readings, in rad/s. A frozen position makes it zero."""
        encoder, end = self._encoder, self._encoder.latest
        span = min(_SPEED_WINDOW, end - self._since)
        if span <= 0:
            return self.speed
        return (encoder.at(end) - encoder.at(end - span)) / span / self._ratio


class Feedback:
    """The latest readings of the joints that have ever been reported."""

    def __init__(self, car: Car) -> None:
        self.wheels: dict[str, WheelSensor] = {}
        self.angles: dict[str, float] = {}
        self._car = car
        self._driven = {*car.driven.joints, car.joints.motor}
        self._steered = {*car.steering_joints, *car.trim_joints}
        self._named: set[str] = set()
        self._stamps: dict[str, float] = {}
        self._read_at: dict[str, float] = {}
        self._queued_until = -math.inf

    def read(
        self, now: float, stamp: float, joints: Iterable[tuple[str, float, float]], sent: float
    ) -> None:
        """Take (name, position, velocity) of any joints, with NaN for what is not reported.

        `sent` is the speed that is being commanded.
        """
        if now < self._queued_until:
            return
        for name, position, velocity in joints:
            self._named.add(name)
            if stamp and stamp == self._stamps.get(name):
                continue
            if name in self._driven:
                if not (math.isfinite(position) or math.isfinite(velocity)):
                    continue
                self._wheel(name).read(now, position, velocity, sent)
            elif name in self._steered and math.isfinite(position):
                self.angles[name] = position
            else:
                continue
            self._stamps[name], self._read_at[name] = stamp, now

    def restart(self, queued_until: float) -> None:
        """After a stall: what is known is old, and so is all that arrives before this time."""
        self._queued_until = queued_until
        self._read_at = dict.fromkeys(self._read_at, queued_until)
        for wheel in self.wheels.values():
            wheel.forget_history()

    def silent(self, since: float) -> list[str]:
        """The joints that have had no new reading since then."""
        return [name for name, read_at in self._read_at.items() if read_at < since]

    def misnamed(self) -> Inhibit | None:
        """The fault of joint names that seem misspelt: some are missing while others come."""
        car, named, joints = self._car, self._named, self._car.joints
        needed: tuple[str, ...] = () if joints.motor in named else car.driven.main_joints
        if car.odometry.may_measure_steering:
            needed += car.steering_joints
        if not (missing := [name for name in needed if name not in named]):
            return None
        others = sorted(named.difference(self._steered, self._driven, car.wheel_joints))
        others = others[:_NAMES_SHOWN]
        return Cause.JOINTS_MISNAMED(", ".join(others), ", ".join(missing)) if others else None

    @property
    def has_speed(self) -> bool:
        return bool(self.wheels) and all(wheel.has_speed for wheel in self.wheels.values())

    def speed(self, steering: float) -> float | None:
        """The ruling speed at this steering, in m/s, if the encoders show it."""
        if not self.has_speed:
            return None
        car, spins = self._car, {name: wheel.speed for name, wheel in self.wheels.items()}
        radius = car.geometry.wheel_radius * car.calibration.speed_scale
        return radius * car.driven.base_speed(spins, steering) / car.geometry.advance(steering)

    @property
    def wheel_angles(self) -> list[float]:
        """The angles of the steered wheels, if sensors may measure them."""
        angles, joints = self.angles, self._car.steering_joints
        if not self._car.odometry.may_measure_steering or angles.keys().isdisjoint(joints):
            return []
        pairs = zip(joints, self._car.trim_joints, strict=True)
        return [angles.get(joint, math.nan) + angles.get(trim, 0.0) for joint, trim in pairs]

    def _wheel(self, name: str) -> WheelSensor:
        if name not in self.wheels:
            ratio = self._car.drivetrain.gear_ratio if name == self._car.joints.motor else 1.0
            signed = self._car.odometry.direction_source == "sensor"
            self.wheels[name] = WheelSensor(fastest_wheel(self._car), ratio, signed)
        return self.wheels[name]
