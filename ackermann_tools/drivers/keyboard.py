"""Driving by keys. A terminal reports presses and their repeats, but never a release."""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, towards

HELP = """\
  w / s or ↑ / ↓   drive forward / back, for as long as any key is held
  a / d or ← / →   steer left / right, also at rest
  c                straighten the wheels
  + / -            faster / slower
  space            stop
  o                override the obstacle stop for a short time, to creep on
  q                quit"""

_ARROWS = {"\x1b[A": "w", "\x1b[B": "s", "\x1b[D": "a", "\x1b[C": "d"}
_HELD = 0.7  # s; longer than a keyboard waits before it repeats
_STEERS_FOR = 0.1  # s of steering for one press
_SPEED_STEP = 1.2


class Keyboard:
    """Turns keys into commands, and stops sending soon after the last key."""

    def __init__(self, car: Car) -> None:
        self.pace = car.limits.max_speed / 4
        self._car = car
        self._direction = 0
        self._steering = self._steering_to = 0.0
        self._pressed_at = self._steered_at = -math.inf

    def press(self, typed: str, now: float) -> None:
        for arrow, letter in _ARROWS.items():
            typed = typed.replace(arrow, letter)
        if now - self._pressed_at > _HELD:
            self._direction = 0
        lock = self._car.steering.max_angle
        for key in typed.lower():
            if key in "ws ":
                self._direction = {"w": 1, "s": -1, " ": 0}[key]
            elif key in "adc":
                self._steering_to = {"a": lock, "d": -lock, "c": 0.0}[key]
                self._steered_at = math.inf if key == "c" else now
            elif key in "+=-":
                pace = self.pace / _SPEED_STEP if key == "-" else self.pace * _SPEED_STEP
                self.pace = min(max(pace, self._car.commands.deadband), self._car.limits.max_speed)
            else:
                continue
            self._pressed_at = now

    def command(self, now: float, duration: float) -> Command | None:
        if now - self._pressed_at > _HELD:
            return None
        if now - self._steered_at < _STEERS_FOR:
            # If this were faster than the servo, the supervisor would slow the car.
            step = min(self._car.steering.max_rate, 2 * self._car.steering.max_angle) * duration
            self._steering = towards(self._steering, self._steering_to, step)
        speed = self._direction * self.pace * self._car.geometry.advance(self._steering)
        return Command(speed, steering=self._steering)
