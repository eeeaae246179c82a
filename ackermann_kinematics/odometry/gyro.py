"""Corrects the heading from the wheels with a gyro."""

import math
import operator
from collections import deque

from ackermann_kinematics.odometry.gyro_bias import GyroBias
from ackermann_kinematics.odometry.gyro_check import BLOCK, SIGMAS, GyroCheck, Totals
from ackermann_kinematics.odometry.settings import OdometryModel
from ackermann_kinematics.time_series import TimeSeries

_LONGEST_GAP = 0.15  # s between readings; the wheels bridge a longer one
_TIMEOUT = 0.3  # s by which readings may be late
_HOLD = 0.05  # s for which the latest reading is used in place of the next
_SPIKE = 1.0  # rad/s; a larger jump counts only if the next reading confirms it
_CLEAR_CHANGE = 0.05  # rad/s; any gyro responds to such a change of the wheels' yaw rate

_MIN_TRAVEL = 1e-3  # m; less is an encoder's flicker
_PARKED_AFTER = 0.5  # s without travel; a coarse encoder counts more often than this
_SLOW_STEERING = 0.3  # rad/s; slower steering hardly twists the body
_LONGEST_SKID = 2.0  # s for which a car may go on turning on locked wheels
_GAIN_ERROR = 0.05  # of the wheels' turn; the steering's gain is never as good as a gyro's

_SILENT = "the gyro is not used: its readings have stopped, are frozen, or have wrong stamps"
_DISAGREES = (
    "the gyro is not used: it does not turn as the steering does;"
    " check imu.roll, imu.pitch, its range setting, and the steering's calibration"
)


class Gyro:
    """Fuses a gyro with the turn that the wheels measure.

    The two are compared at equal stamps. The pose never waits for the gyro: a late reading corrects
    a later step.
    """

    def __init__(self, model: OdometryModel, wheelbase: float) -> None:
        self.bias = GyroBias(model.gyro_drift)
        self.weight = 0.0
        """The gyro's weight in the heading, from 0 to 1."""
        self.lateness = 0.0
        """How long ago the last correction was due, in s."""
        self._model, self._upright = model, False
        self._check = GyroCheck(model.steering_error, wheelbase)
        self.forget_readings()

    def forget_readings(self) -> None:
        """Start again after the clock has restarted. What was learnt about the gyro is kept."""
        self._turned = TimeSeries()
        self._heading = self._rate = self._reading = self._predicted = 0.0
        self._wheels = Totals()
        self._wheels_rate = self._wheels_rate_at_change = 0.0
        self._moved_at = -math.inf
        self._received = self._silent = self._at_rest = self._skidding = False
        self._waiting: deque[Totals] = deque()
        self._unbroken_since = math.inf
        self._applied: Totals | None = None
        self._learnt = self._judged = Totals()

    @property
    def problem(self) -> str:
        """Why the gyro is not used, although it has sent readings; otherwise empty."""
        if self._silent:
            return _SILENT if self._received else ""
        return _DISAGREES if self._check.rejected else ""

    def read(self, stamp: float, rate: float, upright: bool) -> bool:
        """Add a yaw rate in rad/s, and return whether it is valid.

        `upright` means that gravity confirms the axis.
        """
        self._received, self._upright = True, upright
        period, change = stamp - self._turned.latest, rate - self._reading
        if not period > 0 or not math.isfinite(rate):
            return False
        self._reading = rate
        if min(abs(change), abs(rate - self._rate)) > _SPIKE:
            return False
        if period < _LONGEST_GAP and self._at_rest:
            self.bias.learn_noise(change, period)
        if change:
            self._wheels_rate_at_change = self._wheels_rate
        elif self._should_have_changed:
            return False  # A driver that has lost its sensor repeats the last reading.
        if period < _LONGEST_GAP:
            self._heading += (rate + self._rate) / 2 * period
        else:
            self._unbroken_since, self._applied = stamp, None
        self._rate = rate
        self._turned.add(stamp, self._heading)
        return True

    def yaw_rate(self, speed: float, wheels_yaw_rate: float) -> float:
        """The weighted mean of the wheels' yaw rate and the latest reading."""
        self._wheels_rate = wheels_yaw_rate
        weight = self.weight if speed or self._skidding else 0.0
        return wheels_yaw_rate + weight * (self._rate - self.bias.value - wheels_yaw_rate)

    def correction(self, stamp: float, step: Totals) -> float:
        """Add the wheels' step that ends at `stamp`, and return the correction of its turn."""
        self._wheels = Totals(stamp, *map(operator.add, self._wheels[1:], step[1:]))
        self.bias.age(step.time)
        if stamp - self._turned.latest > _TIMEOUT:
            # Some gyros report exactly zero at rest, so silence counts only in motion.
            self._silent |= bool(step.distance)
            self._waiting.clear()
            self.weight, self._predicted, self._applied = 0.0, 0.0, None
            return 0.0
        self._silent, correction = False, 0.0
        self._waiting.append(self._wheels)
        while self._waiting and (due := self._waiting[0].time) <= self._turned.latest:
            wheels = self._waiting.popleft()
            if due >= self._unbroken_since:
                correction += self._compare(Totals(*wheels[:-1], self._turned.at(due)))
                self.lateness = max(0.0, stamp - due - _HOLD)
        predicted, self._predicted = self._predicted, self._predict()
        return correction - predicted + self._predicted

    def _predict(self) -> float:
        """The predicted correction of the steps that wait for a reading, from the latest one."""
        soon = [each for each in self._waiting if each.time < self._turned.latest + _HOLD]
        if not soon or self._applied is None or self._at_rest:
            return 0.0
        ahead = soon[-1].since(self._applied)
        if abs(ahead.distance) < _MIN_TRAVEL:
            return 0.0
        return self.weight * ((self._rate - self.bias.value) * ahead.time - ahead.turn)

    @property
    def _should_have_changed(self) -> bool:
        by_wheels = abs(self._wheels_rate - self._wheels_rate_at_change)
        return self.bias.flickers or by_wheels > _CLEAR_CHANGE

    def _compare(self, now: Totals) -> float:
        """The correction since the last one. It is held back while the wheels are at rest."""
        if self._applied is None:
            self._applied = self._learnt = self._judged = now
            return 0.0
        step = now.since(self._applied)
        excess = step.gyro_turn - self.bias.value * step.time - step.turn
        if abs(step.distance) >= _MIN_TRAVEL:
            self._moved_at, self._at_rest, self._skidding = now.time, False, False
            self._applied = self._learnt = now
            if step.time > _PARKED_AFTER:
                self._judged = now
                return 0.0
            if self._check.judge(now.since(self._judged), self.bias, self._upright):
                self._judged = now
        else:
            still_for = now.time - self._moved_at
            turning = abs(excess) > self._model.slip_yaw_rate * step.time
            self._skidding = turning and still_for < _LONGEST_SKID and not self._at_rest
            if not self._skidding:
                self._at_rest = still_for > _PARKED_AFTER
                self._learn_bias(now)
                return 0.0
            self._applied = self._learnt = now
        used = self._check.trusted and self._model.use_gyro
        self.weight = self._weight(step, excess) if used else 0.0
        return self.weight * excess

    def _learn_bias(self, now: Totals) -> None:
        block = now.since(self._learnt)
        if block.time >= BLOCK:
            self._learnt = now
            # Wheels that steer on the spot twist the body a little, which would look like a bias.
            if self._at_rest and abs(block.steered) < _SLOW_STEERING * block.time:
                self.bias.learn((block.gyro_turn - block.turn) / block.time, block.time)

    def _weight(self, step: Totals, excess: float) -> float:
        """The inverse-variance weight.

        The gyro's error grows with time, the wheels' with distance.
        """
        gyro = self.bias.variance * step.time**2
        # What the gyro's errors cannot explain is the wheels' error, whatever the file states.
        shown = excess**2 - SIGMAS**2 * (gyro + self.bias.noise * step.time)
        wheels = max(step.turn_error**2 + (_GAIN_ERROR * step.turn) ** 2, shown)
        return wheels / (wheels + gyro)
