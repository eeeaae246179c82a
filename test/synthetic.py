"""A bicycle whose faults are known, and logs of its drives. It imports nothing of the product."""

import cmath
import functools
import math
from dataclasses import dataclass

import numpy as np

WHEELBASE, TRACK, LOCK = 0.5, 0.3, 0.5236
G = 9.81
_SUBSTEPS = 2
_TO_THE_REAR = 0.45  # wheelbases from the centre of mass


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
    """K: turns widen by 1 + K·v². The front tyres are so much softer than the rear ones."""
    rear_compliance: float = 0.0
    """The rear slip angle for each g of cornering, in rad."""
    softening: float = 0.0
    """A tyre's compliance grows by 1 + softening · (its force over its load)²."""
    inertia: float = 1.0
    """About the vertical, over that of a car with all its mass at the axles."""
    latency: float = 0.0
    """Of the reference, in s."""

    # Calibration does not fit the effects below.
    bow: float = 0.0
    taper: float = 0.0
    """The linkage's gain grows by bow · a + taper · a², where a is the angle over `LOCK`."""
    hysteresis: float = 0.0
    """Friction twists the linkage, so the wheels trail by up to this much more, in rad."""
    second_lag: float = 0.0
    """With it, the servo is of second order."""
    resolution: float = 0.0
    """The servo's smallest step, in rad."""

    def servo_target(self, command):
        beyond = math.copysign(max(0.0, abs(command) - self.dead_zone), command)
        return self.steering_gain * (beyond + self.steering_asymmetry * abs(beyond))

    def linkage(self, servo):
        return servo * (1 + self.bow * servo / LOCK + self.taper * (servo / LOCK) ** 2)

    def rolling_angle(self, wheels):
        """The steering angle by which the car turns, once its tyres have scrubbed."""
        angle = rolling = wheels + self.steering_offset
        for _ in range(3 if self.slip_gain else 0):  # Newton's method on δ(1 + k|δ|) = angle
            slip = self.slip_gain * abs(rolling)
            rolling -= (rolling * (1 + slip) - angle) / (1 + 2 * slip)
        return rolling


TRUTH = Truth()


class Bicycle:
    """Commands pass a dead time, a dead zone, a rate limit, a lag and then the linkage's play."""

    def __init__(self, truth, tick, wheelbase=WHEELBASE):
        self.place, self.yaw, self.yaw_rate = 0j, 0.0, 0.0
        self._truth, self._step, self._wheelbase = truth, tick / _SUBSTEPS, wheelbase
        whole, self._fraction = divmod(truth.steering_delay / self._step, 1)
        self._queue = [0.0] * (int(whole) + 1)
        self._limited = self._servo = self._horn = self._wheels = self._twist = 0.0
        self._left, self._forces = 0.0, (0.0, 0.0)

    def drive(self, command, speed):
        """One tick at this true speed."""
        truth, step = self._truth, self._step
        target = truth.servo_target(command)
        if truth.resolution:
            target = truth.resolution * round(target / truth.resolution)
        for _ in range(_SUBSTEPS):
            left = self._slide(speed, math.tan(truth.rolling_angle(self._steer(target))))
            facing = cmath.rect(step, self.yaw + self.yaw_rate * step / 2)
            self.place += complex(speed, left) * facing
            self.yaw += self.yaw_rate * step

    def _slide(self, speed, tangent):
        """Newton's laws about the centre of mass, by backward Euler. Gives the rear's sideslip."""
        truth, step, length = self._truth, self._step, self._wheelbase
        if not (truth.understeer or truth.rear_compliance):
            self.yaw_rate = speed * tangent / length
            return 0.0
        a, b = (1 - _TO_THE_REAR) * length, _TO_THE_REAR * length
        compliances = truth.rear_compliance + truth.understeer * G * length, truth.rear_compliance
        front, rear = (
            (abs(speed) * compliance * (1 + truth.softening * force**2)) + 1e-6
            for compliance, force in zip(compliances, self._forces, strict=True)
        )
        # Impulses over the mass, for each m/s at which an axle slides across its wheels.
        kf, kr = G * step * b / length / front, G * step * a / length / rear
        spin, coupling, steered = truth.inertia * a * b, a * kf - b * kr, kf * speed * tangent
        m11, m12, m22 = 1 + kf + kr, coupling + speed * step, spin + a * a * kf + b * b * kr
        push, twist = self._left + steered, spin * self.yaw_rate + a * steered
        self.yaw_rate = (m11 * twist - coupling * push) / (m11 * m22 - m12 * coupling)
        self._left = (push - m12 * self.yaw_rate) / m11
        sliding = self._left + a * self.yaw_rate - speed * tangent, self._left - b * self.yaw_rate
        forces = sliding[0] / front, sliding[1] / rear
        self._forces = [(old + new) / 2 for old, new in zip(self._forces, forces, strict=True)]
        return sliding[1]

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
        self._horn += (mean - self._horn) * step / (truth.second_lag + step)
        rod, before = truth.linkage(self._horn), self._wheels
        self._wheels = max(rod - truth.play, min(rod + truth.play, before))
        if truth.hysteresis:  # Dahl's model of friction
            moved = self._wheels - before
            full = math.copysign(truth.hysteresis, moved)
            self._twist += (self._twist - full) * math.expm1(-abs(moved) / (4 * truth.hysteresis))
        return self._wheels - self._twist


def weave(time):
    return 0.3 * math.sin(0.9 * time) + 0.15 * math.sin(2.3 * time)


def cruise(time):
    """Rest for two seconds, and then a speed that varies."""
    return min(1.0, max(0.0, time - 2)) * (0.8 + 0.3 * math.sin(0.37 * time))


def racing(time):
    """From rest to speeds of 2 to 5 m/s."""
    return min(1.0, time / 3) * (3.5 + 1.5 * math.sin(0.37 * time))


def racing_weave(time):
    """Turns of up to about 6 m/s² at those speeds."""
    return weave(time) * min(1.0, 0.1 + 6 / max(racing(time), 1) ** 2)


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
