"""From the motion that is wanted to the commands for real actuators, and back."""

import math
from collections import deque
from dataclasses import dataclass

from ackermann_kinematics.motion import clamp
from ackermann_kinematics.settings import Section, setting

DEAD_ZONE_SLOPE = 0.1
"""The fraction of the gain that is left in a dead zone. With none, the command would jump."""


@dataclass(frozen=True)
class Calibration(Section):
    """How a real car differs from its drawing. `ackermann calibrate` measures it."""

    steering_gain: float = setting(1.0, "True angle = gain × actuator command + offset", "", 0.1, 5)
    steering_offset: float = setting(0.0, "True angle at a command of zero", "rad", -0.3, 0.3)
    steering_asymmetry: float = setting(
        0.0, "a, where the gain is times 1 + a to the left and 1 - a to the right", "", -0.5, 0.5
    )
    steering_dead_zone: float = setting(
        0.0, "Commands this near to zero hardly move the wheels", "", 0, 0.3
    )
    steering_delay: float = setting(0.0, "Dead time before the steering starts to move", "s", 0, 1)
    slip_gain: float = setting(
        0.0, "Tyre scrub k: a turn of δ needs δ(1 + k·abs(δ))", "1/rad", -0.2, 2
    )
    speed_scale: float = setting(1.0, "True speed = scale × wheel speed", "", 0.5, 2)

    def actuator_angle(self, steering: float) -> float:
        """The command that makes the car turn as `steering` would."""
        swing = steering * (1 + self.slip_gain * abs(steering)) - self.steering_offset
        command = swing / self._gain_towards(swing)
        return command + clamp(command / DEAD_ZONE_SLOPE - command, self.steering_dead_zone)

    def true_angle(self, actuator_angle: float) -> float:
        """The angle at which a command puts the wheels."""
        lost = clamp(actuator_angle * (1 - DEAD_ZONE_SLOPE), self.steering_dead_zone)
        return self._gain_towards(actuator_angle) * (actuator_angle - lost) + self.steering_offset

    def effective_steering(self, true_angle: float) -> float:
        """The δ that the car turns by once its tyres have slipped: the root of δ(1 + k|δ|)."""
        if not self.slip_gain:
            return true_angle
        return 2 * true_angle / (1 + math.sqrt(max(0.0, 1 + 4 * self.slip_gain * abs(true_angle))))

    def _gain_towards(self, side: float) -> float:
        return self.steering_gain * (1 + math.copysign(1.0, side) * self.steering_asymmetry)


@dataclass(frozen=True)
class Drivetrain(Section):
    """Which wheels are driven, and the gearing of a car with one steering servo and one motor."""

    driven: str = setting(
        "rear", "The wheels that drive and brake", choices=("rear", "front", "all")
    )
    gear_ratio: float = setting(1.0, "Motor turns for one turn of the wheels", "", 0.1, 500)
    servo_ratio: float = setting(1.0, "Servo angle for one radian of steering", "", 0.1, 50)
    servo_reversed: bool = setting(False, "Whether a positive servo angle steers right")
    servo_centre: float = setting(0.0, "Servo angle for straight ahead", "rad", -3.2, 3.2)
    min_speed: float = setting(
        0.0, "Lowest speed at which the motor turns; slower commands are raised to it", "m/s", 0, 2
    )

    def at_least_min_speed(self, speed: float) -> float:
        """The slowest speed that the motor can drive, and that is not slower than this one."""
        if abs(speed) < self.min_speed:
            return math.copysign(self.min_speed, speed) if speed else 0.0
        return speed

    @property
    def servo_per_steering(self) -> float:
        return -self.servo_ratio if self.servo_reversed else self.servo_ratio


class SteeringResponse:
    """The angle of a servo, given its commands: a dead time, then a first-order lag."""

    def __init__(self, lag: float, delay: float, angle: float = 0.0) -> None:
        self.angle = angle
        self._lag, self._delay = lag, delay
        self._acting = angle
        self._under_way: deque[tuple[float, float]] = deque()
        self._time = 0.0

    def __copy__(self) -> "SteeringResponse":
        """A copy that can run ahead without changing this one."""
        twin = SteeringResponse(self._lag, self._delay)
        vars(twin).update(vars(self), _under_way=self._under_way.copy())
        return twin

    def command(self, angle: float) -> None:
        self._under_way.append((self._time + self._delay, angle))

    def advance(self, duration: float) -> float:
        """Let time pass, and return the angle."""
        end = self._time + duration
        while self._under_way and self._under_way[0][0] < end:
            arrival, angle = self._under_way.popleft()
            if arrival > self._time:
                self._settle(arrival)
            self._acting = angle
        self._settle(end)
        return self.angle

    def _settle(self, until: float) -> None:
        remaining = math.exp((self._time - until) / self._lag) if self._lag else 0.0
        self.angle = self._acting + (self.angle - self._acting) * remaining
        self._time = until
