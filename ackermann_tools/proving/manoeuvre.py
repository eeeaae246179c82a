"""A manoeuvre: timed commands, and the checks of the motion that they must give."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.logs.run_log import RunLog

LONGEST_MANOEUVRE = 1200.0  # s

Measure = Callable[[RunLog], float]


class Interval(NamedTuple):
    """A part of a run, in s from its start."""

    start: float
    end: float


@dataclass(frozen=True)
class Check:
    """One quantity to measure, with its expected value and its tolerance in SI units."""

    quantity: str
    unit: str
    expected: float
    tolerance: float
    interval: Interval
    measure: Measure
    at_most: bool = False
    """Whether any value below the expected one also passes."""

    @staticmethod
    def near(
        quantity: str,
        unit: str,
        expected: float,
        fraction: float,
        interval: Interval,
        measure: Measure,
    ) -> "Check":
        """Return a check whose tolerance is a fraction of the expected value."""
        return Check(quantity, unit, expected, fraction * abs(expected), interval, measure)


@dataclass
class Manoeuvre:
    """Open-loop commands and their checks. It starts at rest, from any pose and steering."""

    name: str
    vehicle: Vehicle
    checks: list[Check] = field(default_factory=list)
    steady: list[Interval] = field(default_factory=list)
    """The intervals in which the speed and the steering are constant."""
    weaving: list[Interval] = field(default_factory=list)
    """The intervals in which only the speed is constant."""
    _messages: list[tuple[float, Command]] = field(default_factory=list)

    @property
    def duration(self) -> float:
        """The duration of its commands, in s."""
        return len(self._messages) * self.vehicle.tick

    def driver(self) -> Replay:
        return Replay(self._messages)

    def send(self, duration: float, command: Command | Callable[[float], Command]) -> Interval:
        """Add a message for each tick: one command, or a function of the time into this part."""
        start, tick = self.duration, self.vehicle.tick
        if start + duration > LONGEST_MANOEUVRE:
            raise AckermannError(
                f"{self.name} would take this car over {LONGEST_MANOEUVRE:.0f} s;"
                " raise its limits on speed or steering, or name other manoeuvres"
            )
        for time in (index * tick for index in range(round(duration / tick))):
            self._messages.append((start + time, command(time) if callable(command) else command))
        return Interval(start, self.duration)

    def silence(self) -> Interval:
        """Return the interval from the last message onwards."""
        last_sent = self.duration - self.vehicle.tick
        return Interval(last_sent - self.vehicle.tick / 2, math.inf)
