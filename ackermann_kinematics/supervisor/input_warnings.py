"""The mistakes that sources make, which the supervisor works round and names."""

from ackermann_kinematics.car import Car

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

    def time_tight_turn(
        self, car: Car, source: str, asked: float, held: float, now: float, duration: float
    ) -> None:
        """Name a source whose twists ask for more steering than there is, most of the time.

        Doing so now and then is normal, and so is doing it while the wheels swing.
        """
        lock = car.steering.max_angle
        too_tight = abs(held) > _NEAR_LOCK * lock and abs(asked) > lock
        spent = self._too_tight_for + (duration if too_tight else -duration)
        self._too_tight_for = min(max(0.0, spent), _TOO_TIGHT_TIMEOUT)
        if self._too_tight_for == _TOO_TIGHT_TIMEOUT:
            self.add(source, TOO_TIGHT, now)
