"""One tick of the limits: from where the car is towards where it is asked to be.

Each speed here is a ruling speed: see `Geometry.ruling_x`.
"""

import math
from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, Motion, clamp, towards
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit


class Tick(NamedTuple):
    """Where a tick starts from, and how long it is."""

    last: Motion
    wheels_at: float
    """The steering that the wheels have reached."""
    duration: float
    braking_time: float
    """Longer than `duration` if the tick is late."""


class Rates(NamedTuple):
    """The limits that a command brings with it, in m/s² and rad/s."""

    accel: float = math.inf
    decel: float = math.inf
    steering: float = math.inf

    @staticmethod
    def of(command: Command) -> "Rates":
        """The limits in a command. Signs are ignored, and zero or NaN means no limit."""
        if not (command.acceleration or command.steering_rate):
            return _NO_RATES
        given = command.acceleration, command.acceleration, command.steering_rate
        return Rates(*(abs(rate) if abs(rate) > 0 else math.inf for rate in given))

    def ramp(self, car: Car, tick: Tick, steering: float) -> float:
        """The steering for this tick. A command that steers slowly asks for each arc in turn."""
        if self.steering >= car.steering.max_rate:
            return steering
        return towards(tick.last.steering, steering, self.steering * tick.duration)


_NO_RATES = Rates()


class Limited(NamedTuple):
    motion: Motion
    binding: set[str]
    """The settings that kept it from what was asked."""
    slowed: Inhibit | None
    """Why the speed will stay below what was asked."""


def limit(
    car: Car, tick: Tick, asked: Motion, smoothing: float, emergency: bool, rates: Rates = Rates()
) -> Limited:
    """The next motion. `smoothing` is a time constant in s, and `emergency` brakes hardest."""
    gain = tick.duration / (smoothing + tick.duration) if smoothing else 1.0
    step = _Step(car, tick, gain, rates)
    steering = step.within("steering.max_angle", asked.steering, car.max_steering(tick.last.speed))
    target = step.target_speed(asked.speed, rates.ramp(car, tick, steering))
    speed = step.speed(target, emergency)
    return Limited(Motion(speed, step.steering(steering, speed)), step.binding, step.slowed)


class _Step:
    """The parts of `limit`, which record each setting that limits the motion."""

    def __init__(self, car: Car, tick: Tick, smoothing_gain: float, rates: Rates) -> None:
        self.binding: set[str] = set()
        self.slowed: Inhibit | None = None
        self._car, self._tick, self._gain, self._rates = car, tick, smoothing_gain, rates
        self._permitted = car.limits.top_speed(tick.last.speed)
        """Down to this speed the car brakes by its own limit, however gently it was asked to."""

    def target_speed(self, asked: float, steering: float) -> float:
        car, last = self._car, self._tick.last
        top = "limits.max_speed" if asked >= 0 else "limits.max_reverse_speed"
        ceiling = car.limits.top_speed(asked)
        speed = self._cap(
            top, asked, ceiling, Cause.LIMITED if ceiling else Cause.DIRECTION_FORBIDDEN
        )

        cornering = car.cornering_speed(max(abs(steering), abs(last.steering)))
        speed = self._cap(car.lateral_limit_name, speed, cornering)
        ceiling, self._permitted = min(ceiling, cornering), min(self._permitted, cornering)

        # Wheels that lag behind a command to straighten may still use up all of the grip.
        if turn := abs(car.geometry.turn(self._tick.wheels_at)):
            gripping = max(abs(last.speed), math.sqrt(car.grip.cornering / turn))
            speed = self._cap(car.grip.limited_by, speed, gripping)

        readiness = 2 - abs(steering - self._tick.wheels_at) / car.steering.tolerance
        if readiness < 1:
            ceiling = abs(speed) * max(0.0, readiness)
            speed = self._cap("steering.tolerance", speed, ceiling, Cause.WAITING_FOR_STEERING)
            self._permitted = min(self._permitted, ceiling)

        if abs(speed) < car.drivetrain.min_speed:  # The motor would only hum.
            return self._cap("drivetrain.min_speed", speed, 0.0, Cause.UNDER_MIN_SPEED)
        if speed * last.speed < 0:
            return 0.0
        # Smoothing never delays a stop or the return to a limit, and would never reach min_speed.
        if self._gain == 1 or abs(speed) in (0, car.drivetrain.min_speed):
            return speed
        return clamp(last.speed + self._gain * (speed - last.speed), ceiling)

    def speed(self, target: float, emergency: bool) -> float:
        car, tick, limits = self._car, self._tick, self._car.limits
        speed = tick.last.speed
        if target == speed:
            return speed
        # Wheels that lag behind a command to straighten still hold the car in its turn.
        turn = max(abs(tick.last.steering), abs(tick.wheels_at))
        if abs(target) > abs(speed):
            name, rate, time = "max_accel", car.acceleration(speed, turn, target), tick.duration
            if turn and rate < limits.max_accel:  # The step itself makes the turn harder.
                faster = speed + math.copysign(rate * time, target)
                rate = min(rate, car.acceleration(faster, turn, target))
            gentle = self._rates.accel
        else:
            harder = emergency and limits.emergency_decel > limits.max_decel
            name = "emergency_decel" if harder else "max_decel"
            rate, time = car.braking(speed, turn, emergency), tick.braking_time
            gentle = self._rates.decel if abs(speed) <= self._permitted else math.inf
        name = f"limits.{name}" if rate == getattr(limits, name) else car.grip.limited_by
        if gentle < rate:
            name, rate = "acceleration", gentle
        return self._towards(name, speed, target, rate * time) or 0.0  # never -0.0

    def steering(self, target: float, speed: float) -> float:
        car, steering = self._car, self._tick.last.steering
        if self._gain < 1:
            target = clamp(steering + self._gain * (target - steering), car.steering.max_angle)
        if speed * speed:
            # Too fast for the turn: steer as far as the speed allows, but never out of the arc.
            allowed = car.cornering_steering(speed)
            held = abs(steering) if target * steering > 0 else 0.0
            target = self.within(car.lateral_limit_name, target, max(allowed, held))
        # A car that understeers must turn its wheels farther for the same change of arc.
        servo = car.steering.max_rate / max(1.0, car.vehicle_model.widening(speed))
        rate = min(servo, car.grip.steering_rate(speed, steering))
        name = "steering.max_rate" if rate == servo else car.grip.limited_by
        if self._rates.steering < rate:
            name, rate = "steering_angle_velocity", self._rates.steering
        return self._towards(name, steering, target, rate * self._tick.duration)

    def within(self, name: str, value: float, bound: float) -> float:
        if abs(value) <= bound:
            return value
        self.binding.add(name)
        return clamp(value, bound)

    def _cap(self, name: str, speed: float, bound: float, cause: Cause = Cause.LIMITED) -> float:
        if abs(speed) <= bound:
            return speed
        self.slowed = cause(name)
        return self.within(name, speed, bound)

    def _towards(self, name: str, value: float, target: float, step: float) -> float:
        if (reached := towards(value, target, step)) != target:
            self.binding.add(name)
        return reached
