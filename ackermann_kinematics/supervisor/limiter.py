"""One tick of the limits: from where the car is towards where it is asked to be."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion, clamp, towards


class Limiter:
    """Holds the motion that was last sent, and moves it within the car's limits."""

    def __init__(self, motion: Motion) -> None:
        self.motion = motion
        self.binding: set[str] = set()
        """The settings that kept the last step from what was asked."""

    def step(
        self,
        car: Car,
        asked: Motion,
        duration: float,
        *,
        braking_time: float,
        wheels_at: float,
        smoothing: float = 0.0,
        emergency: bool = False,
    ) -> Motion:
        """Advance by `duration`, or brake for `braking_time`, which a late tick makes longer.

        `wheels_at` is the steering that the wheels have reached.
        """
        self.binding = set()
        steering = self._within("steering.max_angle", asked.steering, car.steering.max_angle)
        share = duration / (smoothing + duration) if smoothing else 1.0
        target = self._target_speed(car, Motion(asked.speed, steering), wheels_at, share)
        if target * self.motion.speed < 0:
            target = 0.0
        # Wheels that lag behind a command to straighten still hold the car in its turn.
        turn = max(abs(self.motion.steering), abs(wheels_at))
        if abs(target) > abs(self.motion.speed):
            speed = self._speed_up(car, target, turn, duration)
        else:
            speed = self._brake(car, target, turn, braking_time, emergency)
        self.motion = Motion(speed, self._next_steering(car, steering, speed, duration, share))
        return self.motion

    def _target_speed(self, car: Car, asked: Motion, wheels_at: float, share: float) -> float:
        top = "limits.max_speed" if asked.speed >= 0 else "limits.max_reverse_speed"
        ceiling = car.limits.top_speed(asked.speed)
        speed = self._within(top, asked.speed, ceiling)

        cornering = car.cornering_speed(max(abs(asked.steering), abs(self.motion.steering)))
        speed = self._within(_lateral_limit(car), speed, cornering)
        ceiling = min(ceiling, cornering)

        readiness = 2 - abs(asked.steering - wheels_at) / car.steering.tolerance
        if readiness < 1:
            ceiling = abs(speed) * max(0.0, readiness)
            speed = self._within("steering.tolerance", speed, ceiling)

        if 0 < abs(speed) < car.drivetrain.min_speed:
            return self._within("drivetrain.min_speed", speed, 0.0)  # The motor would only hum.
        if abs(speed) == car.drivetrain.min_speed:
            return speed  # Smoothing would never quite reach it.
        if share == 1 or speed == 0 or speed * self.motion.speed < 0:
            return speed  # Smoothing never delays a stop,
        smoothed = self.motion.speed + share * (speed - self.motion.speed)
        return clamp(smoothed, ceiling)  # nor the return to a limit.

    def _speed_up(self, car: Car, target: float, steering: float, duration: float) -> float:
        speed = self.motion.speed
        rate = car.acceleration(speed, steering, target)
        name = "limits.max_accel" if rate == car.limits.max_accel else car.grip.limited_by
        return self._towards(name, speed, target, rate * duration)

    def _brake(
        self, car: Car, target: float, steering: float, duration: float, emergency: bool
    ) -> float:
        speed, limits = self.motion.speed, car.limits
        if target == speed:
            return speed
        rate = car.braking(speed, steering, emergency)
        if emergency and limits.emergency_decel > limits.max_decel:
            name, stated = "limits.emergency_decel", limits.emergency_decel
        else:
            name, stated = "limits.max_decel", limits.max_decel
        name = name if rate == stated else car.grip.limited_by
        return self._towards(name, speed, target, rate * duration) or 0.0  # never -0.0

    def _next_steering(
        self, car: Car, target: float, speed: float, duration: float, share: float
    ) -> float:
        steering = self.motion.steering
        if share < 1:
            target = clamp(steering + share * (target - steering), car.steering.max_angle)
        if squared := speed * speed:
            # Too fast for the turn: steer as far as the speed allows, but never out of the arc.
            allowed = car.geometry.steering_for(car.max_lateral_accel / squared)
            held = abs(steering) if target * steering > 0 else 0.0
            target = self._within(_lateral_limit(car), target, max(allowed, held))
        rate = min(car.steering.max_rate, car.grip.steering_rate(speed, steering))
        name = "steering.max_rate" if rate == car.steering.max_rate else car.grip.limited_by
        return self._towards(name, steering, target, rate * duration)

    def _within(self, name: str, value: float, bound: float) -> float:
        if -bound <= value <= bound:
            return value
        self.binding.add(name)
        return math.copysign(bound, value)

    def _towards(self, name: str, value: float, target: float, step: float) -> float:
        if (reached := towards(value, target, step)) != target:
            self.binding.add(name)
        return reached


def _lateral_limit(car: Car) -> str:
    gripping = car.limits.max_lateral_accel <= car.grip.cornering
    return "limits.max_lateral_accel" if gripping else car.grip.limited_by
