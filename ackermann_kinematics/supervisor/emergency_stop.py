"""The emergency stop's latch and heartbeat."""

from collections.abc import Hashable

from ackermann_kinematics.errors import AckermannError


class EmergencyStop:
    """Latches when pressed, or when a heartbeat that was heard falls silent."""

    def __init__(self, heartbeat: float) -> None:
        self.latched_by = ""
        """What has latched the stop; empty if nothing has."""
        self.pressing: set[Hashable] = set()
        """The publishers whose last word was `true`. Remove one that has gone."""
        self._heartbeat = heartbeat
        self._heard_at: float | None = None

    def hear(self, pressed: bool, now: float, publisher: Hashable) -> None:
        self.reason(now)  # A gap must latch even if no tick fell inside it.
        self._heard_at = now
        if pressed:
            self.pressing.add(publisher)
            self.latched_by = "emergency stop"
        else:
            self.pressing.discard(publisher)

    def reason(self, now: float) -> str:
        """Why the car must stand; empty if it may drive."""
        if self._silent(now) and not self.latched_by:
            if self._heard_at is None:
                return "waiting for the heartbeat on e_stop"
            self.latched_by = "emergency stop: the heartbeat was lost"
        return self.latched_by

    def release(self, now: float) -> None:
        if self.pressing:
            raise AckermannError(
                "e_stop is still true; each publisher that said so must publish false, or end"
            )
        if self._silent(now):
            raise AckermannError("there is no heartbeat on e_stop")
        self.latched_by = ""

    def _silent(self, now: float) -> bool:
        if not self._heartbeat:
            return False
        return self._heard_at is None or now - self._heard_at > self._heartbeat
