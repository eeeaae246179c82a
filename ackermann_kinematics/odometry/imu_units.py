"""Detects an IMU that reports g or degrees instead of SI units, as some drivers do.

The direction of gravity also reveals an IMU that is not mounted as the vehicle file says.
"""

_ONE_G = (0.7, 1.4)  # what gravity reads if the unit is g; in m/s² it is 9.8, or 0 if taken out
_ASKEW = (2.0, 8.5)  # m/s² of gravity along an axis that is 30° to 78° from the vertical
_DEGREES = (25.0, 130.0)  # times the wheels' yaw rate; ideally 57
_CLEAR_TURN = 0.04  # rad/s by the wheels; in a slower turn, a slide can look like degrees
_SURE = 25  # more readings for a fault than against it

_IN_G = "the IMU is not used: it reports g, and must report m/s² and rad/s"
_IN_DEGREES = "the IMU is not used: it seems to report degrees, and must report rad/s"
_NOT_UPRIGHT = "the IMU is not used: it is upside down or tilted; set imu.roll and imu.pitch"


class ImuUnits:
    """Collects evidence of a wrong unit or mounting.

    While `problem` is set, the IMU is not used.
    """

    def __init__(self) -> None:
        self.problem = ""
        self.suspect = False
        """Whether a wrong unit may be the reason why the IMU disagrees with the wheels."""
        self.upright = False
        """Whether gravity confirms that the axis of the yaw rate is vertical."""
        self._for_g = self._for_degrees = self._for_askew = self._for_upright = 0

    def read(self, yaw_rate: float, up_accel: float, wheels_yaw_rate: float) -> None:
        gyro, wheels = abs(yaw_rate), abs(wheels_yaw_rate)
        in_proportion = _DEGREES[0] * wheels < gyro < _DEGREES[1] * wheels
        in_degrees = in_proportion and wheels > _CLEAR_TURN
        self._for_g = _tally(self._for_g, _ONE_G[0] < abs(up_accel) < _ONE_G[1])
        self._for_degrees = _tally(self._for_degrees, in_degrees)
        askew = up_accel < -_ASKEW[0] or _ASKEW[0] < up_accel < _ASKEW[1]
        self._for_askew = _tally(self._for_askew, askew)
        self._for_upright = _tally(self._for_upright, up_accel >= _ASKEW[1])
        self.upright = self._for_upright > 0
        if self.problem == _NOT_UPRIGHT and not self._for_askew:
            self.problem = ""  # The car was on its side, and is upright again.
        if self._for_g >= _SURE:
            self.problem = _IN_G
        elif self._for_askew >= _SURE:
            self.problem = self.problem or _NOT_UPRIGHT
        elif self._for_degrees >= _SURE:
            self.problem = self.problem or _IN_DEGREES
        self.suspect = bool(self._for_g or self._for_degrees or in_proportion or self.problem)


def _tally(count: int, evidence: bool) -> int:
    """The count of readings for a fault, minus those against it, within fixed bounds."""
    return min(count + 1, 2 * _SURE) if evidence else max(count - 1, 0)
