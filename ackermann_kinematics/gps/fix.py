"""A GPS fix, and how far its stamp and its stated accuracy can be trusted."""

import math
from enum import IntEnum
from typing import NamedTuple

RTK_NOISE = 0.02  # m
FLOAT_NOISE = 0.3  # m; of RTK float, and the minimum for any fix without carrier phase
_MIN_NOISE = 0.01  # m; receivers claim millimetres
_FORGETTING_TIME = 10.0  # s
_EARLIEST, _LATEST = -0.5, 1.5  # s; the range of ages of a stamp from this computer's clock
_FOREIGN_STAMPS = 3  # in a row


class Status(IntEnum):
    """The status values of `sensor_msgs/NavSatStatus`."""

    NO_FIX = -1
    FIX = 0
    SBAS_FIX = 1
    GBAS_FIX = 2


class Fix(NamedTuple):
    """A measured position of the antenna, in m east and north of the datum."""

    stamp: float
    x: float
    y: float
    variance: float = 0.0
    """The larger of the east and north variances, in m². Zero, negative or NaN if unknown."""
    status: int = Status.FIX

    @property
    def has_position(self) -> bool:
        return self.status >= Status.FIX and math.isfinite(self.x + self.y)


class FixNoise:
    """Estimates the noise of each fix from both its status and its covariance.

    Drivers report a change from RTK fixed to float in different ways. ublox lowers the status, and
    may keep a small covariance. nmea_navsat_driver and septentrio keep the status, and raise the
    covariance.
    """

    def __init__(self, stated: float) -> None:
        self._stated, self._has_had_rtk = stated, False
        self._raised, self._raised_at = 0.0, -math.inf

    def raise_to(self, noise: float, now: float) -> float:
        """Assume at least this noise for the next fixes. The increase decays slowly."""
        self._raised, self._raised_at = noise, now
        return noise

    def of(self, fix: Fix, now: float) -> float:
        """The standard deviation of the fix's error, east and north, in m."""
        self._has_had_rtk |= fix.status == Status.GBAS_FIX
        noise = math.sqrt(fix.variance) if fix.variance > 0 else self._stated
        # Some drivers never give a status above FIX, even for RTK.
        lowered = fix.status == Status.SBAS_FIX or (self._has_had_rtk and fix.status == Status.FIX)
        raised = self._raised * math.exp(-abs(now - self._raised_at) / _FORGETTING_TIME)
        return max(noise, raised, FLOAT_NOISE if lowered else _MIN_NOISE)


class FixClock:
    """Detects stamps that come from another clock.

    ublox stamps with the satellites' time, which a computer without a network does not have.
    """

    def __init__(self) -> None:
        self._foreign, self._last = 0, math.nan

    @property
    def is_foreign(self) -> bool:
        return self._foreign >= _FOREIGN_STAMPS

    def time_of(self, stamp: float, now: float) -> float | None:
        """The time of a message: its stamp, or its arrival if stamps are from another clock.

        The result is None for a repeated or stale message.
        """
        repeated, self._last = stamp == self._last, stamp
        if repeated and stamp:
            return None
        if not self.is_foreign:
            self._foreign = 0 if _EARLIEST < now - stamp < _LATEST else self._foreign + 1
        if self.is_foreign:
            return now
        return None if self._foreign else stamp
