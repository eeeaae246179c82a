"""The mistakes that sources make, and that the supervisor handles and reports."""

from ackermann_kinematics.car import Car
from ackermann_kinematics.supervisor.arbiter import Offer
from ackermann_kinematics.supervisor.conversion import has_speed
from ackermann_kinematics.supervisor.inhibits import Cause

NOT_FINITE = "a command was not finite, and was taken as a stop"
TOO_OLD = "commands are refused: their stamps are older than the timeout, or from another clock"
FROM_THE_FUTURE = "stamps are ahead of this clock, and are ignored; check use_sim_time"
SIDEWAYS = "linear.y is ignored: a car cannot move sideways"
TOO_TIGHT = "keeps asking for turns tighter than full lock; raise the planner's turning radius"

_LASTS = 3.0  # s for which a mistake is still named
_TOO_TIGHT_TIMEOUT = 2.0  # s of asking for more than full lock, before it is called a mistake
_NEAR_LOCK = 0.95


class InputWarnings:
    """The mistakes of the last few seconds, by source."""

    def __init__(self) -> None:
        self._made_at: dict[tuple[str, str], float] = {}
        self._too_tight_for = 0.0

    def add(self, source: str, mistake: str, now: float) -> None:
        self._made_at[source, mistake] = now

    def recent(self, car: Car, now: float) -> list[str]:
        return [
            f"{car.sources[source].topic}: {mistake}"
            for (source, mistake), made_at in self._made_at.items()
            if now - made_at < _LASTS
        ]

    def on_twist(
        self, car: Car, offer: Offer, asked: float, held: float, now: float, duration: float
    ) -> None:
        """Check a twist that is obeyed for one tick. `asked` and `held` are steering angles."""
        if has_speed(car, offer.command):
            self._time_tight_turn(car, offer.source, asked, held, now, duration)
        elif offer.command.yaw_rate and not car.turns_in_place:
            self.add(offer.source, str(Cause.TURN_IN_PLACE()), now)

    def _time_tight_turn(
        self, car: Car, source: str, asked: float, held: float, now: float, duration: float
    ) -> None:
        """Name a source whose twists ask for more than full lock most of the time.

        It is normal to do that now and then, or while the wheels are still turning to the lock.
        """
        lock = car.steering.max_angle
        too_tight = abs(held) > _NEAR_LOCK * lock and abs(asked) > lock
        spent = self._too_tight_for + (duration if too_tight else -duration)
        self._too_tight_for = min(max(0.0, spent), _TOO_TIGHT_TIMEOUT)
        if self._too_tight_for == _TOO_TIGHT_TIMEOUT:
            self.add(source, TOO_TIGHT, now)
