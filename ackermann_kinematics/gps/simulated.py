"""A simulated GPS receiver, which adds the errors of a real one to the antenna's true position."""

import cmath
import math
import random
from collections import deque
from dataclasses import dataclass

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.gps.fix import FLOAT_NOISE, Fix, Status
from ackermann_kinematics.gps.settings import Gps
from ackermann_kinematics.settings import Section, setting

_WHITE_FRACTION = 0.3  # of the noise; the rest wanders
_JUMP_TURN = 0.02  # rad/s; a wrong solution drifts as the satellites move
_NOISIEST_RTK = 0.1  # m
_TROUBLES = ("gps_outage", "gps_float", "gps_multipath")
_ROUNDING = 1e-9  # s


@dataclass(frozen=True, kw_only=True)
class Reception(Section):
    """The errors of a simulated receiver. Times are `START:END` in s, separated by commas."""

    gps_outage: str = setting("", "Times without a fix")
    gps_float: str = setting("", "Times of RTK float: the fix jumps, and reports a larger error")
    gps_multipath: str = setting("", "Times when the fix jumps, and does not report it")
    gps_jump: float = setting(0.5, "Size of those jumps, in a random direction", "m", 0, 100)
    gps_wander_time: float = setting(20.0, "Time constant of the receiver's noise", "s", 0.01, 3600)
    gps_covariance: bool = setting(True, "Whether a fix has a covariance")
    gps_stamp: str = setting(
        "measurement", "The time that a fix is stamped with", choices=("measurement", "arrival")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in _TROUBLES:
            self.spans(key)

    @property
    def troubles(self) -> list[tuple[float, float]]:
        """The (start, end) of each period in which the reception is bad in any way."""
        return [span for key in _TROUBLES for span in self.spans(key)]

    def spans(self, key: str) -> list[tuple[float, float]]:
        """The (start, end) pairs in the text of this setting, in s."""
        spans = []
        for text in filter(str.strip, getattr(self, key).split(",")):
            try:
                start, end = map(float, text.split(":"))
            except ValueError:
                start = end = math.nan
            if not -math.inf < start < end:
                raise SettingError(key, f"{text!r} is not START:END in seconds, such as 10:25")
            spans.append((start, end))
        return spans


class SimulatedReceiver:
    """Makes fixes. Call `measure` at the receiver's rate, and `arrived` at any rate."""

    def __init__(self, gps: Gps, reception: Reception = Reception(), seed: int = 0) -> None:
        self._gps, self._reception, self._random = gps, reception, random.Random(f"gps {seed}")
        self._outages = reception.spans("gps_outage")
        self._floats, self._multipaths = (
            {span: self._jump() for span in reception.spans(key)}
            for key in ("gps_float", "gps_multipath")
        )
        self._wander, self._stamp = 0j, -math.inf
        self._under_way: deque[tuple[float, Fix]] = deque()

    def measure(self, stamp: float, x: float, y: float) -> None:
        """Make a fix from the antenna's true position, in m east and north."""
        arrival = stamp + self._gps.latency
        fix = self._fix(stamp, complex(x, y))
        if self._reception.gps_stamp == "arrival":
            fix = fix._replace(stamp=arrival)
        self._under_way.append((arrival, fix))

    def arrived(self, now: float) -> list[Fix]:
        """The fixes that the receiver has delivered since the last call."""
        fixes = []
        while self._under_way and self._under_way[0][0] <= now + _ROUNDING:
            fixes.append(self._under_way.popleft()[1])
        return fixes

    def _fix(self, stamp: float, position: complex) -> Fix:
        kept = math.exp(-abs(stamp - self._stamp) / self._reception.gps_wander_time)
        self._wander, self._stamp = kept * self._wander + self._gauss(1 - kept**2), stamp
        unit = self._wander * math.sqrt(1 - _WHITE_FRACTION**2) + self._gauss(_WHITE_FRACTION**2)
        if any(start <= stamp < end for start, end in self._outages):
            return Fix(stamp, math.nan, math.nan, 0.0, Status.NO_FIX)
        noise = self._gps.noise
        status = Status.GBAS_FIX if noise <= _NOISIEST_RTK else Status.FIX
        position += noise * unit + sum(_during(stamp, self._multipaths))
        for jump in _during(stamp, self._floats):
            position += jump
            noise, status = max(noise, FLOAT_NOISE, abs(jump) / 2), Status.FIX
        variance = noise**2 if self._reception.gps_covariance else 0.0
        return Fix(stamp, position.real, position.imag, variance, status)

    def _jump(self) -> complex:
        return cmath.rect(self._reception.gps_jump, self._random.uniform(0, math.tau))

    def _gauss(self, variance: float) -> complex:
        spread = math.sqrt(variance)
        return complex(self._random.gauss(0, spread), self._random.gauss(0, spread))


def _during(stamp: float, jumps: dict[tuple[float, float], complex]) -> list[complex]:
    return [
        jump * cmath.rect(1, _JUMP_TURN * (stamp - start))
        for (start, end), jump in jumps.items()
        if start <= stamp < end
    ]
