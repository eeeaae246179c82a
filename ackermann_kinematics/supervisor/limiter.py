"""One tick of the limits: from where the car is towards where it is asked to be."""

from typing import NamedTuple

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion, clamp, towards
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit


class Tick(NamedTuple):
    """Where a tick starts from, and how long it is."""

    last: Motion
    wheels_at: float
    """The steering that the wheels have reached."""
    duration: float
    braking_time: float
    """Longer than `duration` if the tick is late."""


class Limited(NamedTuple):
    motion: Motion
    binding: set[str]
    """The settings that kept it from what was asked."""
    slowed: Inhibit | None
    """Why the speed will stay below what was asked."""


def limit(car: Car, tick: Tick, asked: Motion, smoothing: float, emergency: bool) -> Limited:
    """The next motion. `smoothing` is a time constant in s, and `emergency` brakes hardest."""
    step = _Step(car, tick, tick.duration / (smoothing + tick.duration) if smoothing else 1.0)
    steering = step.within("steering.max_angle", asked.steering, car.steering.max_angle)
    speed = step.speed(step.target_speed(Motion(asked.speed, steering)), emergency)
    return Limited(Motion(speed, step.steering(steering, speed)), step.binding, step.slowed)


class _Step:
    """The parts of `limit`, which note each setting that binds."""

    def __init__(self, car: Car, tick: Tick, smoothing_gain: float) -> None:
        self.binding: set[str] = set()
        self.slowed: Inhibit | None = None
        self._car, self._tick, self._gain = car, tick, smoothing_gain

    def target_speed(self, asked: Motion) -> float:
        car, last = self._car, self._tick.last
        top = "limits.max_speed" if asked.speed >= 0 else "limits.max_reverse_speed"
        ceiling = car.limits.top_speed(asked.speed)
        speed = self._cap(
            top, asked.speed, ceiling, Cause.LIMITED if ceiling else Cause.DIRECTION_FORBIDDEN
        )

        cornering = car.cornering_speed(max(abs(asked.steering), abs(last.steering)))
        speed = self._cap(_lateral_limit(car), speed, cornering, Cause.LIMITED)
        ceiling = min(ceiling, cornering)

        readiness = 2 - abs(asked.steering - self._tick.wheels_at) / car.steering.tolerance
        if readiness < 1:
            ceiling = abs(speed) * max(0.0, readiness)
            speed = self._cap("steering.tolerance", speed, ceiling, Cause.WAITING_FOR_STEERING)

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
        else:
            harder = emergency and limits.emergency_decel > limits.max_decel
            name = "emergency_decel" if harder else "max_decel"
            rate, time = car.braking(speed, turn, emergency), tick.braking_time
        name = f"limits.{name}" if rate == getattr(limits, name) else car.grip.limited_by
        return self._towards(name, speed, target, rate * time) or 0.0  # never -0.0

    def steering(self, target: float, speed: float) -> float:
        car, steering = self._car, self._tick.last.steering
        if self._gain < 1:
            target = clamp(steering + self._gain * (target - steering), car.steering.max_angle)
        if squared := speed * speed:
            # Too fast for the turn: steer as far as the speed allows, but never out of the arc.
            allowed = car.geometry.steering_for(car.max_lateral_accel / squared)
            held = abs(steering) if target * steering > 0 else 0.0
            target = self.within(_lateral_limit(car), target, max(allowed, held))
        rate = min(car.steering.max_rate, car.grip.steering_rate(speed, steering))
        name = "steering.max_rate" if rate == car.steering.max_rate else car.grip.limited_by
        return self._towards(name, steering, target, rate * self._tick.duration)

    def within(self, name: str, value: float, bound: float) -> float:
        if abs(value) > bound:
            self.binding.add(name)
        return clamp(value, bound)

    def _cap(self, name: str, speed: float, bound: float, cause: Cause) -> float:
        if abs(speed) > bound:
            self.slowed = cause(name)
        return self.within(name, speed, bound)

    def _towards(self, name: str, value: float, target: float, step: float) -> float:
        if (reached := towards(value, target, step)) != target:
            self.binding.add(name)
        return reached


def _lateral_limit(car: Car) -> str:
    gripping = car.limits.max_lateral_accel <= car.grip.cornering
    return "limits.max_lateral_accel" if gripping else car.grip.limited_by
