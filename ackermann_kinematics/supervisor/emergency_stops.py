"""The emergency stops: each has a topic and a heartbeat of its own, and all share one latch.

A message does not say who sent it. So `false` counts only while its topic has one publisher:
with two, it may come from the one that did not press, or hide the silence of the other.
"""

import math
from collections.abc import Iterable, Mapping

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit
from ackermann_kinematics.supervisor.settings import EStop

_GRAPH_LAG = 0.25  # s by which a message and the news of its publisher may be apart


class _Button:
    """What is known of one stop."""

    def __init__(self, settings: EStop) -> None:
        self.topic, self.heartbeat = settings.topic, settings.heartbeat
        self.pressed, self.publishers = False, 1
        self.beat_at = self.let_go_at = self.shared_at = -math.inf

    def is_shared(self, now: float) -> bool:
        return self.publishers > 1 or now < self.shared_at + _GRAPH_LAG

    def is_silent(self, now: float) -> bool:
        return 0 < self.heartbeat < now - self.beat_at


class EmergencyStops:
    """Latches when a stop is pressed, or when a heartbeat that had started stops."""

    def __init__(self, stops: Mapping[str, EStop]) -> None:
        self.latched: Inhibit | None = None
        self._buttons = {name: _Button(settings) for name, settings in stops.items()}
        self._with_heartbeat = [each for each in self._buttons.values() if each.heartbeat]

    @property
    def pressed(self) -> list[str]:
        """The names of the stops that are still down."""
        return [name for name, button in self._buttons.items() if button.pressed]

    def restore(self, pressed: Iterable[str]) -> None:
        """Take over the latch from before a restart, with the stops that were down then."""
        self.latched = Cause.STILL_LATCHED()
        for name in self._buttons.keys() & pressed:
            self._buttons[name].pressed = True

    def on_message(self, name: str, pressed: bool, now: float) -> None:
        self.inhibit(now)  # A gap must latch even if no tick fell inside it.
        button = self._buttons[name]
        if pressed:
            button.pressed, self.latched = True, Cause.EMERGENCY_STOP(button.topic)
        elif not button.is_shared(now):
            if button.pressed:
                button.pressed, button.let_go_at = False, now
            button.beat_at = now

    def on_publisher_count(self, name: str, count: int, now: float) -> None:
        button = self._buttons[name]
        button.publishers = count
        if count > 1:
            button.shared_at = now
            if self.latched and now < button.let_go_at + _GRAPH_LAG:
                button.pressed = True  # That `false` may have been the newcomer's.

    def inhibit(self, now: float) -> Inhibit | None:
        waiting = None
        for button in self._with_heartbeat:
            if not button.is_silent(now):
                continue
            if button.beat_at > -math.inf:
                self.latched = self.latched or Cause.HEARTBEAT_LOST(button.topic)
            cause = Cause.SHARED_HEARTBEAT if button.is_shared(now) else Cause.NO_HEARTBEAT
            waiting = cause(button.topic)
        return self.latched or waiting

    def release(self, now: float) -> None:
        """End the latch, or raise the reason why not. A stop without a publisher is not down."""
        for button in self._buttons.values():
            topic, down = button.topic, button.pressed and button.publishers > 0
            if button.is_shared(now) and (down or button.is_silent(now)):
                raise AckermannError(
                    f"{topic} has more than one publisher, and one may still be true or silent;"
                    " end the others, or give each its own entry under e_stops"
                )
            if down:
                raise AckermannError(f"{topic} is still true; its publisher must say false, or end")
            if button.is_silent(now):
                raise AckermannError(f"there is no heartbeat on {topic}")
        for button in self._buttons.values():
            button.pressed = False
        self.latched = None
