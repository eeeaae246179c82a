"""Which source is in control: priorities, the watchdog, and the hold-off after a person."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.settings import Commands, Source

_RESTING_STICK = 0.01  # rad or rad/s
_ROUNDING = 1e-9  # s; keeps a timeout that falls on a tick from slipping to the next


class Offer(NamedTuple):
    """A source's latest command."""

    source: str
    command: Command
    arrival: float
    interval: float
    """The time since the source's command before."""


class Arbiter:
    """Keeps each source's latest command and picks one. Time must not run backwards."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources
        self._offers: dict[str, Offer] = {}
        self._in_control = ""
        self._person_drove_at: float | None = None
        self._person_priority = 0

    def offer(self, source: str, command: Command, now: float) -> None:
        last = self._offers.get(source)
        self._offers[source] = Offer(source, command, now, now - last.arrival if last else math.inf)

    def choose(self, now: float, commands: Commands) -> Offer | None:
        """The command to obey now. Among equals, the source in control stays."""
        chosen = max(
            (offer for offer in self._offers.values() if self._may_drive(offer, now, commands)),
            key=lambda each: (self._sources[each.source].priority, each.source == self._in_control),
            default=None,
        )
        self._in_control = chosen.source if chosen else ""
        if chosen and (source := self._sources[chosen.source]).manual:
            self._person_drove_at, self._person_priority = now, source.priority
        return chosen

    def holds_off(self, now: float, commands: Commands) -> bool:
        """Whether autonomy is shut out because a person has driven."""
        if self._person_drove_at is None:
            return False
        return commands.hold_until_released or now - self._person_drove_at < commands.hold_off

    def timeout(self, source: str, commands: Commands) -> float:
        return self._sources[source].timeout or commands.timeout

    def forget_commands(self) -> None:
        self._offers.clear()

    def end_hold_off(self) -> None:
        self._person_drove_at = None

    def _may_drive(self, offer: Offer, now: float, commands: Commands) -> bool:
        source, command = self._sources[offer.source], offer.command
        if now - offer.arrival + _ROUNDING >= self.timeout(offer.source, commands):
            return False
        idle = abs(command.speed) <= commands.deadband and abs(command.turn) <= _RESTING_STICK
        if idle and source.yield_when_idle:
            return False
        outranks_person = source.priority > self._person_priority
        return source.manual or outranks_person or not self.holds_off(now, commands)
