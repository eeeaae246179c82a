"""Notices an IMU that reports g or degrees, as some drivers do, instead of SI units."""

_ONE_G = (0.7, 1.4)  # what gravity reads if the unit is g; in m/s² it is 9.8, or 0 if taken out
_DEGREES = (25.0, 130.0)  # times the wheels' yaw rate; 57 at best
_CLEAR_TURN = 0.04  # rad/s by the wheels; a real slide can be many times anything less
_GYRO_AT_REST = 0.05  # per second; no gyro in rad/s is this far from zero
_SURE = 25  # more readings for a fault than against it

_IN_G = "the IMU is not used: it reports g, and must report m/s² and rad/s"
_IN_DEGREES = "the IMU is not used: it seems to report degrees, and must report rad/s"


class ImuUnits:
    """Collects evidence. Once `problem` is set, the IMU is not to be believed."""

    def __init__(self) -> None:
        self.problem = ""
        self.suspect = False
        """Whether a wrong unit may be why it disagrees with the wheels."""
        self._for_g = self._for_degrees = 0
        self._has_moved = False

    def read(self, yaw_rate: float, up_accel: float, speed: float, wheels_yaw_rate: float) -> None:
        self._has_moved |= bool(speed)
        gyro, wheels = abs(yaw_rate), abs(wheels_yaw_rate)
        in_proportion = _DEGREES[0] * wheels < gyro < _DEGREES[1] * wheels
        if self._has_moved:
            in_degrees = in_proportion and wheels > _CLEAR_TURN
        else:
            in_degrees = gyro > _GYRO_AT_REST  # Or it is being carried, so nothing is decided yet.
        self._for_g = _tally(self._for_g, _ONE_G[0] < abs(up_accel) < _ONE_G[1])
        self._for_degrees = _tally(self._for_degrees, in_degrees)
        if self._for_g >= _SURE:
            self.problem = _IN_G
        elif self._for_degrees >= _SURE and self._has_moved:
            self.problem = self.problem or _IN_DEGREES
        self.suspect = bool(self._for_g or self._for_degrees or in_proportion or self.problem)


def _tally(count: int, evidence: bool) -> int:
    return min(count + 1, 2 * _SURE) if evidence else max(count - 1, 0)
