"""Which source is in control: priorities, the watchdog, and the hold-off after a person."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ackermann_kinematics.command import Command
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting

_RESTING_STICK = 0.01  # rad or rad/s
_ROUNDING = 1e-9  # s; keeps a timeout that falls on a tick from slipping to the next


@dataclass(frozen=True)
class Commands(Section):
    """How commands are taken."""

    rate: int = setting(50, "Control ticks a second", "Hz", 10, 250)
    timeout: float = setting(0.5, "Silence after which the car brakes", "s", 0.05, 5, live=True)
    deadband: float = setting(0.03, "Speeds below this mean stop", "m/s", 0, 0.5, live=True)
    smoothing: float = setting(
        0.05, "Time constant for commands that come slower than `rate`", "s", 0, 1, live=True
    )
    hold_off: float = setting(
        3.0, "How long autonomy stays out after a person drove", "s", 0, 60, live=True
    )
    hold_until_released: bool = setting(
        False, "Keep autonomy out until `supervisor/release` instead", live=True
    )
    heartbeat: float = setting(
        0.0, "Silence on `e_stop` that counts as an emergency stop; 0 for never", "s", 0, 10
    )


@dataclass(frozen=True)
class Source(Section):
    """A topic that may drive the car."""

    topic: str = setting("", "Where its commands arrive")
    type: str = setting(
        "Twist", "Its message type", choices=("Twist", "TwistStamped", "AckermannDriveStamped")
    )
    priority: int = setting(10, "The highest fresh source is in control", "", 0, 1000)
    timeout: float = setting(
        0.0, "How long a command is fresh; 0 for `commands.timeout`", "s", 0, 5
    )
    manual: bool = setting(False, "Whether a person drives it, which starts the hold-off")
    yield_when_idle: bool = setting(False, "Whether it gives way while it sends only zeros")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", self.topic, re.ASCII):
            raise SettingError("topic", f"{self.topic!r} is not a topic name, such as joy/cmd_vel")


DEFAULT_SOURCES = {
    "cmd_vel": Source("cmd_vel", "Twist"),
    "cmd_vel_stamped": Source("cmd_vel_stamped", "TwistStamped"),
    "drive": Source("drive", "AckermannDriveStamped"),
    "teleop": Source("teleop/cmd_vel", "Twist", priority=100, manual=True),
    "keyboard": Source("teleop/drive", "AckermannDriveStamped", priority=100, manual=True),
}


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
