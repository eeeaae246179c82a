"""Driving by gamepad. The stick sets the steering angle, also while the car is at rest."""

import math
from collections.abc import Sequence

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.motion import Command

_SILENCE = 0.25  # s; `joy` repeats its state every 0.05 s for as long as the pad is plugged in
_STOPS_FOR = 0.3  # s after the dead man's button is released, in case one message is lost
_BUTTONS = ("A", "B", "X", "Y", "Back", "Guide", "Start", "left stick", "right stick", "LB", "RB")


class GamepadDriver:
    """Turns the pad's states into commands. It sends none without the dead man's button."""

    def __init__(self, vehicle: Vehicle) -> None:
        self.stop_pressed = self.release_pressed = self.override_pressed = False
        self._vehicle = vehicle
        self._asked = Command(0.0, steering=0.0)
        self._held_at = self._received_at = -math.inf
        self._dead_man = False

    def instructions(self) -> str:
        """How to drive. It names the buttons, which reveals indices meant for `joy_node`."""
        pad, names = self._vehicle.gamepad, dict(enumerate(_BUTTONS))
        indices = pad.dead_man_button, pad.stop_button, pad.release_button
        dead_man, stop, release = (names.get(index, f"button {index}") for index in indices)
        return f"Hold {dead_man} to drive. {stop} is the emergency stop, and {release} releases it."

    def read(self, now: float, axes: Sequence[float], buttons: Sequence[int]) -> None:
        pad, limits = self._vehicle.gamepad, self._vehicle.limits
        for key, index in vars(pad).items():
            if index >= len(axes if key.endswith("axis") else buttons):
                raise SettingError(
                    f"gamepad.{key}",
                    f"is {index}, but this pad has {len(axes)} axes and {len(buttons)} buttons",
                )
        self._received_at, self._dead_man = now, bool(buttons[pad.dead_man_button])
        self.stop_pressed = bool(buttons[pad.stop_button])
        self.release_pressed = bool(buttons[pad.release_button])
        has_other_job = pad.override_button in (
            pad.dead_man_button,
            pad.stop_button,
            pad.release_button,
        )
        self.override_pressed = bool(buttons[pad.override_button]) and not has_other_job
        if self._dead_man:
            throttle = axes[pad.speed_axis]
            steering = axes[pad.steering_axis] * self._vehicle.steering.max_angle
            speed = throttle * limits.top_speed(throttle) * self._vehicle.geometry.advance(steering)
            self._asked, self._held_at = Command(speed, steering=steering), now

    def is_connected(self, now: float) -> bool:
        return now - self._received_at <= _SILENCE

    def command(self, now: float) -> Command | None:
        if not self.is_connected(now):
            self._dead_man = self.stop_pressed = self.release_pressed = False
            self.override_pressed = False
        if self._dead_man:
            return self._asked
        return (
            self._asked._replace(speed=0.0) if now - self._held_at < _SILENCE + _STOPS_FOR else None
        )
