"""Which source is in control: priorities, the watchdog, and a person's take-over."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit, Who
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
        self._sources = sources
        self._offers: dict[str, Offer] = {}
        self._driving_until = dict.fromkeys(sources, -math.inf)
        self._interrupted: set[str] = set()
        self._in_control: Offer | None = None
        self._person_drove_at: float | None = None
        self._below_person: list[str] = []

    def on_command(
        self,
        source: str,
        command: Command,
        now: float,
        arrival: float,
        timeout: float,
        driving: bool,
    ) -> None:
        """Take a command that has waited since `arrival`. It is a stop unless `driving`."""
        if not driving or now >= self._driving_until[source]:
            self._interrupted.discard(source)
        self._driving_until[source] = now + timeout if driving else -math.inf
        if source not in self._interrupted:
            last = self._offers.get(source)
            interval = arrival - last.arrival if last else math.inf
            self._offers[source] = Offer(source, command, arrival, interval, timeout)

    def choose(self, now: float, commands: Commands, who: Who) -> Offer | None:
        """The command to obey now. Among equals, the source in control stays."""
        if self._interrupted:
            self._interrupted = {it for it in self._interrupted if now < self._driving_until[it]}
        best = None
        for offer in list(self._offers.values()):
            age = now - offer.arrival + _ROUNDING
            if age >= offer.timeout or age >= self.timeout(offer.source, commands):
                del self._offers[offer.source]
            elif self._may_drive(offer, now, commands, who):
                best = max(best, offer, key=self._rank) if best else offer
        self._in_control = best
        if person := self._person:
            self._person_drove_at = now
            self._below_person = [
                name
                for name, source in self._sources.items()
                if not source.manual and source.priority <= person.priority
            ]
            if not commands.resume_after_take_over:
                self.interrupt(self._below_person)
        return self._in_control

    def take_over(self, commands: Commands) -> list[Inhibit]:
        """One inhibit for as long as a person's driving ends the goals."""
        return [Cause.TAKEN_OVER()] if self._person and not commands.resume_after_take_over else []

    def why_nobody(self, now: float, commands: Commands) -> Inhibit:
        """Why `choose` has found no command, though anyone may drive."""
        if self._interrupted:
            return Cause.INTERRUPTED(self._sources[min(self._interrupted)].topic)
        return Cause.HELD_OFF() if self._holds_off(now, commands) else Cause.NO_COMMAND()

    def timeout(self, source: str, commands: Commands) -> float:
        return self._sources[source].timeout or commands.timeout

    def forget_commands(self) -> None:
        self._offers.clear()

    def interrupt(self, sources: Iterable[str]) -> None:
        """Obey these again only after they have sent a stop, or have been silent."""
        for source in sources:
            self._offers.pop(source, None)
            self._interrupted.add(source)

    def excuse_silence(self, duration: float) -> None:
        """The supervisor read nothing for this long. That is not silence of the sources."""
        for source in self._driving_until:
            self._driving_until[source] += duration

    def end_hold_off(self) -> None:
        self._person_drove_at = None

    @property
    def _person(self) -> Source | None:
        """The source in control, if a person drives it."""
        source = self._sources[self._in_control.source] if self._in_control else None
        return source if source and source.manual else None

    def _holds_off(self, now: float, commands: Commands) -> bool:
        if self._person_drove_at is None:
            return False
        return commands.hold_until_released or now - self._person_drove_at < commands.hold_off

    def _rank(self, offer: Offer) -> tuple[int, bool]:
        in_control = self._in_control is not None and offer.source == self._in_control.source
        return self._sources[offer.source].priority, in_control

    def _may_drive(self, offer: Offer, now: float, commands: Commands, who: Who) -> bool:
        source, command = self._sources[offer.source], offer.command
        if who is Who.NOBODY:
            return False
        slow = source.yield_when_idle and abs(command.speed) <= commands.deadband
        if slow and abs(command.turn) <= _RESTING_STICK:
            return False
        held_off = offer.source in self._below_person and self._holds_off(now, commands)
        return source.manual or (who is Who.ANYONE and not held_off)
