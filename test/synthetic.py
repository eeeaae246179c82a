"""A bicycle whose faults are known, and logs of its drives. It imports nothing of the product."""

import cmath
import functools
import math
from dataclasses import dataclass

import numpy as np

WHEELBASE, TRACK = 0.5, 0.3
_SUBSTEPS = 2


@dataclass(frozen=True)
class Truth:
    """The first seven mean what they do in a vehicle file."""

    steering_gain: float = 0.85
    steering_offset: float = 0.015
    steering_delay: float = 0.06
    steering_lag: float = 0.04
    steering_asymmetry: float = 0.0
    slip_gain: float = 0.0
    speed_scale: float = 1.04
    play: float = 0.0
    """By which the wheels may trail the servo, each way, in rad."""
    dead_zone: float = 0.0
    """Of the command, each way from zero."""
    servo_rate: float = math.inf
    understeer: float = 0.0
    """K: turns widen by 1 + K·v²."""
    latency: float = 0.0
    """Of the reference, in s."""


TRUTH = Truth()


class Bicycle:
    """Commands pass a dead time, a dead zone, a rate limit, a lag and then the linkage's play."""

    def __init__(self, truth, tick, wheelbase=WHEELBASE):
        self.place, self.yaw, self.yaw_rate = 0j, 0.0, 0.0
        self._truth, self._step, self._wheelbase = truth, tick / _SUBSTEPS, wheelbase
        whole, self._fraction = divmod(truth.steering_delay / self._step, 1)
        self._queue = [0.0] * (int(whole) + 1)
        self._limited = self._servo = self._wheels = 0.0

    def drive(self, command, speed):
        """One tick at this true speed."""
        truth, step = self._truth, self._step
        beyond = math.copysign(max(0.0, abs(command) - truth.dead_zone), command)
        target = truth.steering_gain * (beyond + truth.steering_asymmetry * abs(beyond))
        for _ in range(_SUBSTEPS):
            angle = self._steer(target) + truth.steering_offset
            rolling = angle
            for _ in range(3 if truth.slip_gain else 0):  # Newton's method on δ(1 + k|δ|) = angle
                slip = truth.slip_gain * abs(rolling)
                rolling -= (rolling * (1 + slip) - angle) / (1 + 2 * slip)
            radius_factor = self._wheelbase * (1 + truth.understeer * speed**2)
            self.yaw_rate = speed * math.tan(rolling) / radius_factor
            self.place += cmath.rect(speed * step, self.yaw + self.yaw_rate * step / 2)
            self.yaw += self.yaw_rate * step

    def _steer(self, target):
        """The wheels' mean angle over one substep."""
        truth, step = self._truth, self._step
        self._queue.append(target)
        older = self._queue.pop(0)
        arrived = self._queue[0] + self._fraction * (older - self._queue[0])
        most = truth.servo_rate * step
        self._limited += max(-most, min(most, arrived - self._limited))
        gap, spans = self._servo - self._limited, step / max(truth.steering_lag, 1e-9)
        self._servo = self._limited + gap * math.exp(-spans)
        mean = self._limited - gap * math.expm1(-spans) / spans
        self._wheels = max(mean - truth.play, min(mean + truth.play, self._wheels))
        return self._wheels


def weave(time):
    return 0.3 * math.sin(0.9 * time) + 0.15 * math.sin(2.3 * time)


def cruise(time):
    """Rest for two seconds, and then a speed that varies."""
    return min(1.0, max(0.0, time - 2)) * (0.8 + 0.3 * math.sin(0.37 * time))


@functools.lru_cache(maxsize=8)
def _drive(steering, speed, truth, seconds, rate, wheelbase):
    car, rows = Bicycle(truth, 1 / rate, wheelbase), []
    for time in (np.arange(round(seconds * rate)) / rate).tolist():
        wheel_speed = speed(time) / truth.speed_scale
        rows.append((time, steering(time), wheel_speed, car.place.real, car.place.imag, car.yaw, 0))
        car.drive(steering(time), speed(time + 0.5 / rate))
    table = np.array(rows)
    times = table[:, 0]
    table[:, 6] = np.gradient(table[:, 5], times)
    for column in table.T[3:]:
        column[:] = np.interp(times - truth.latency, times, column)
    return table


def synthetic_log(
    steering=weave,
    speed=cruise,
    truth=TRUTH,
    seconds=30,
    rate=50,
    seed=0,
    jitter=1.0,
    wheelbase=WHEELBASE,
):
    """Columns by their roles, with `jitter` times the noise of motion capture and a cheap gyro."""
    table = _drive(steering, speed, truth, seconds, rate, wheelbase)
    noise = np.random.default_rng(seed).normal(size=table.shape)
    noisy = table + jitter * noise * [0, 0, 0, 0.001, 0.001, 0.002, 0.01]
    noisy[:, 2] *= 1 + 0.01 * noise[:, 2]
    return dict(
        zip(("time", "steering", "speed", "x", "y", "yaw", "yaw_rate"), noisy.T, strict=True)
    )


def csv_text(log, separator=","):
    rows = (
        separator.join(f"{value:.6f}" for value in row) for row in zip(*log.values(), strict=True)
    )
    return "\n".join([separator.join(log), *rows]) + "\n"
