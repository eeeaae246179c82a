"""The emergency stop's latch and heartbeat."""

from ackermann_kinematics.errors import AckermannError


class EmergencyStop:
    """Latches when pressed, or when a heartbeat that was heard falls silent."""

    def __init__(self, heartbeat: float) -> None:
        self._heartbeat = heartbeat
        self._heard_at: float | None = None
        self._pressed = False
        self._latched_by = ""

    def hear(self, pressed: bool, now: float) -> None:
        self.reason(now)  # A gap must latch even if no tick fell inside it.
        self._pressed, self._heard_at = pressed, now
        if pressed:
            self._latched_by = "emergency stop"

    def reason(self, now: float) -> str:
        """Why the car must stand; empty if it may drive."""
        if self._silent(now):
            if self._heard_at is None:
                return "waiting for the heartbeat on e_stop"
            self._latched_by = self._latched_by or "emergency stop: the heartbeat was lost"
        return self._latched_by

    def release(self, now: float) -> None:
        if self._pressed:
            raise AckermannError("e_stop is still true; publish false on it first")
        if self._silent(now):
            raise AckermannError("there is no heartbeat on e_stop")
        self._latched_by = ""

    def _silent(self, now: float) -> bool:
        if not self._heartbeat:
            return False
        return self._heard_at is None or now - self._heard_at > self._heartbeat
