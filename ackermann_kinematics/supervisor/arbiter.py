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
    timeout: float
    """As it was on arrival, so that raising the setting cannot revive the command."""


class Arbiter:
    """Keeps each source's latest command and picks one. Time must not run backwards."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self.disarmed: set[str] = set()
        """Sources that are not obeyed until they have sent a stop, or been silent."""
        self._sources = sources
        self._offers: dict[str, Offer] = {}
        self._driving_until: dict[str, float] = {}
        self._in_control = ""
        self._person_drove_at: float | None = None
        self._person_priority = 0

    def offer(
        self, source: str, command: Command, now: float, arrival: float, commands: Commands
    ) -> None:
        """Take a command that has waited since `arrival`."""
        timeout = self.timeout(source, commands)
        driving = command.speed and abs(command.speed) >= commands.deadband
        if not driving or now >= self._driving_until.get(source, -math.inf):
            self.disarmed.discard(source)
        self._driving_until[source] = now + timeout if driving else -math.inf
        if source not in self.disarmed:
            last = self._offers.get(source)
            interval = arrival - last.arrival if last else math.inf
            self._offers[source] = Offer(source, command, arrival, interval, timeout)

    def choose(self, now: float, commands: Commands, manual_only: bool = False) -> Offer | None:
        """The command to obey now. Among equals, the source in control stays."""
        if self.disarmed:
            self.disarmed = {each for each in self.disarmed if now < self._driving_until[each]}
        chosen = None
        for offer in list(self._offers.values()):
            timeout = min(offer.timeout, self.timeout(offer.source, commands))
            if now - offer.arrival + _ROUNDING >= timeout:
                del self._offers[offer.source]
            elif self._may_drive(offer, now, commands, manual_only):
                chosen = max(chosen, offer, key=self._rank) if chosen else offer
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

    def disarm(self, manual_only: bool = False) -> None:
        """Forget all commands, and obey no source that merely keeps on asking to drive."""
        self.forget_commands()
        self.disarmed.update(
            each for each in self._driving_until if self._sources[each].manual or not manual_only
        )

    def excuse_silence(self, duration: float) -> None:
        """Nobody was listening for so long, which must not count as the sources' silence."""
        for source in self._driving_until:
            self._driving_until[source] += duration

    def end_hold_off(self) -> None:
        self._person_drove_at = None

    def _rank(self, offer: Offer) -> tuple[int, bool]:
        return self._sources[offer.source].priority, offer.source == self._in_control

    def _may_drive(self, offer: Offer, now: float, commands: Commands, manual_only: bool) -> bool:
        source, command = self._sources[offer.source], offer.command
        idle = abs(command.speed) <= commands.deadband and abs(command.turn) <= _RESTING_STICK
        if idle and source.yield_when_idle:
            return False
        if source.manual or manual_only:
            return source.manual
        return source.priority > self._person_priority or not self.holds_off(now, commands)
