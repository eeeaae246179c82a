"""A short move before planning. With one GPS antenna, the heading is unknown until then."""

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, Motion
from ackermann_kinematics.navigation.progress import ProgressChecker
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.tracking.caution import HeadingSearch
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.uncertainty import Uncertainty


class HeadingFinder:
    """Creeps forward, or backward if the way ahead is blocked.

    Call `command` at the control rate, until `found` or `failure` is set.
    """

    def __init__(self, car: Car, tracking: Tracking, settings: Navigation) -> None:
        self.found, self.failure = False, ""
        self._search, self._progress = HeadingSearch(car, tracking), ProgressChecker(car, settings)
        self._directions = [way for way in (1.0, -1.0) if car.limits.top_speed(way) > 0]
        self._timeout = settings.block_timeout

    @property
    def reason(self) -> str:
        """What the car is doing or waiting for, as text for the user."""
        return self._search.reason

    def command(self, now: float, uncertainty: Uncertainty, sent: Motion) -> Command:
        if self.failure or uncertainty.heading_known:
            self.found = not (self.failure or sent.speed)
            return Command(0.0, steering=sent.steering)
        command = self._search.command(now, uncertainty, sent, self._directions[0])
        self._progress.on_command(now, command, sent)
        self.failure = self._search.failure
        if self._progress.held_for > self._timeout:
            self._directions.pop(0)
            self._progress.held_for = 0.0
        if not self._directions:
            self.failure = "the supervisor holds the car, so it cannot creep to find its heading"
        return command
