"""Seeded imperfect cars, each calibrated from a drive and then judged against its truth.

An idealised car has only effects that calibration fits, and its reference has white noise.
A realistic car has further effects, and the sensors of realistic_sensors.py.
"""

import functools
import math
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from prediction import prediction_error
from realistic_sensors import COLUMNS, encoder_speed, reference_columns
from scipy.optimize import least_squares
from synthetic import (
    LOCK,
    WHEELBASE,
    Bicycle,
    G,
    Truth,
    cruise,
    racing,
    racing_weave,
    synthetic_log,
    weave,
)

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.calibration.calibrate import calibrate
from ackermann_kinematics.calibration.findings import Estimate
from ackermann_kinematics.calibration.recording import Recording, Signal
from ackermann_kinematics.calibration.stiffness import TYRES
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.supervisor import Supervisor
from ackermann_kinematics.tracking.follower import Follower
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.polyline import distances_to
from ackermann_tools.calibrating.settings import changed_settings
from ackermann_tools.drivers.calibration_drive import calibration_drive
from ackermann_tools.drivers.driver import Observation

VEHICLE = load_vehicle("default")
_FRACTION_WITH_EACH = 0.4
_EFFECTS = {
    "latency": (0.02, 0.2),
    "play": (0.005, 0.03),
    "dead_zone": (0.01, 0.05),
    "steering_lag": (0.06, 0.25),
    "steering_asymmetry": (-0.15, 0.15),
    "understeer": (0.02, 0.1),
    "slip_gain": (0.05, 0.3),
}
_FRACTION_WITH_A_RATE_LIMIT = 0.1
_CURVE = ("steering_gain", "steering_offset", "steering_asymmetry", "dead_zone", "slip_gain")
_ALONG = np.linspace(0, 12, 120)
SLALOM = np.c_[_ALONG, 0.8 * (1 - np.cos(math.tau * _ALONG / 6)) * np.minimum(1, _ALONG / 3)]


def random_truth(seed):
    dice = random.Random(seed)
    truth = Truth(
        steering_gain=dice.uniform(0.75, 1.2),
        steering_offset=dice.uniform(-0.04, 0.04),
        steering_delay=dice.uniform(0, 0.15),
        speed_scale=dice.uniform(0.93, 1.07),
    )
    effects = {
        name: dice.uniform(*ends)
        for name, ends in _EFFECTS.items()
        if dice.random() < _FRACTION_WITH_EACH
    }
    if dice.random() < _FRACTION_WITH_A_RATE_LIMIT:
        effects["servo_rate"] = dice.uniform(0.5, 0.9) * VEHICLE.steering.max_rate
    return replace(truth, **effects)


@functools.cache
def official_drive():
    """Steering and speed by time, as the supervisor passes them on; and the duration."""
    driver, supervisor, sent = (
        calibration_drive(VEHICLE),
        Supervisor(VEHICLE, require_lidars=False),
        [Motion()],
    )
    while not driver.finished or sent[-1].speed:
        now = len(sent) * VEHICLE.tick
        if command := driver.command(Observation(now, Pose(), sent[-1])):
            supervisor.on_command("drive", command, now)
        sent.append(supervisor.tick(now).actuators)
    times, speed = np.arange(len(sent)) * VEHICLE.tick, np.transpose(sent)[0]
    return (
        lambda time: sent[round(time / VEHICLE.tick)].steering,
        lambda time: float(np.interp(time, times, speed)),
        times[-1],
    )


OTHER_DRIVES = (
    (weave, cruise, 40),
    (lambda time: 0.25 + weave(time) / 2, cruise, 40),
    (weave, lambda time: min(time, 1.5), 40),
    (lambda time: 0.3 * math.sin(time), lambda time: min(time, 0.6), 20),
)
"""A weave at a varied speed; one to the left only; one at a steady 1.5 m/s; a short, slow sine."""


def recording_of(log):
    columns = dict(log)
    time, place = columns.pop("time"), [columns.pop(name) for name in ("x", "y") if name in log]
    if place and "yaw" in log:
        columns["pose"] = np.column_stack([*place, columns.pop("yaw")])
    elif place:
        columns["position"] = np.column_stack(place)
    return Recording(**{name: Signal.of(time, values) for name, values in columns.items()})


def _on_soft_tyres(truth, dice):
    rear = dice.uniform(0.03, 0.2)
    return replace(
        truth,
        rear_compliance=rear,
        understeer=dice.uniform(-0.01, 0.15) / (G * WHEELBASE),
        softening=dice.uniform(0, 1.5),
        inertia=dice.uniform(0.5, 1.2),
    )


def true_stiffnesses(truth, log):
    """Front and rear: the straight line through the tyres' curve, over the turns of this log."""
    load = log["speed"] * truth.speed_scale * log["yaw_rate"] / G
    softer = (load @ load) / (load @ (load * (1 + truth.softening * load**2)))
    compliances = truth.rear_compliance + truth.understeer * G * WHEELBASE, truth.rear_compliance
    return [softer / each if each else math.inf for each in compliances]


def realistic_truth(seed):
    """Every car has a little of each usual effect, and of those that calibration does not fit."""
    truth, dice = random_truth(seed), random.Random(f"realistic {seed}")
    truth = replace(
        truth,
        steering_lag=dice.uniform(0.02, 0.15),
        steering_asymmetry=dice.gauss(0, 0.04),
        slip_gain=dice.uniform(0, 0.25),
        play=dice.uniform(0, 0.015),
        latency=dice.uniform(0.005, 0.15),
        bow=dice.gauss(0, 0.03),
        taper=dice.uniform(-0.1, 0.06),
        hysteresis=dice.uniform(0.001, 0.008),
        second_lag=dice.uniform(0.005, 0.04),
        resolution=dice.uniform(0.001, 0.004),
    )
    return _on_soft_tyres(truth, dice)


def best_curve(truth):
    """The values with which a vehicle file comes nearest to the true steering, at 90% of lock."""
    commands = np.linspace(-0.9 * LOCK, 0.9 * LOCK, 41).tolist()

    def curve(car):
        return np.array([car.rolling_angle(car.linkage(car.servo_target(it))) for it in commands])

    def errors(values):
        return curve(Truth(**dict(zip(_CURVE, values, strict=True)))) - true

    true, start = curve(truth), [getattr(truth, name) for name in _CURVE]
    if truth.bow or truth.taper:
        start = least_squares(errors, np.add(start, 1e-3), bounds=([0, -1, -1, 0, -0.2], 2)).x
    return dict(zip((*_CURVE[:3], "steering_dead_zone", "slip_gain"), start, strict=True))


class Case(NamedTuple):
    truth: Truth
    sensor: str
    recording: Recording
    true_values: dict


def drawn_case(seed, drive="official", realistic=False):
    """A pose sees the `official` and the `brisk` drive. An `other` may have a gyro or GPS."""
    truth, dice = (realistic_truth if realistic else random_truth)(seed), random.Random(-seed)
    if drive == "official":
        steering, speed, seconds = official_drive()
    elif drive == "brisk":
        truth, steering, speed, seconds = _on_soft_tyres(truth, dice), racing_weave, racing, 60
    else:
        steering, speed, seconds = dice.choice(OTHER_DRIVES)
    sensor = dice.choice(list(COLUMNS)[: 4 if drive == "other" else 2])
    if sensor == "gyro":
        truth = replace(truth, speed_scale=1.0)  # A gyro cannot show it, as the manual says.

    def true_speed(time):
        return speed(time) * truth.speed_scale

    jitter = 0 if realistic else dice.uniform(1, 4)
    log = synthetic_log(steering, true_speed, truth, seconds, seed=seed, jitter=jitter)
    stiffnesses, speeds = true_stiffnesses(truth, log), np.array([*map(true_speed, log["time"])])
    wheels_late = dice.uniform(0, 0.015) if realistic else 0.0
    if realistic:
        noise = np.random.default_rng(seed)
        log["speed"] = encoder_speed(log["time"], speeds, truth.speed_scale, wheels_late, noise)
        log |= reference_columns(log, sensor, noise)
    late = truth.steering_delay + truth.steering_lag + truth.second_lag
    lag = math.hypot(truth.steering_lag, truth.second_lag)
    true_values = {
        **best_curve(truth),
        "steering_delay": late - lag,
        "steering_lag": lag,
        "delay_plus_lag": late,
        "steering_rate": truth.servo_rate,
        "speed_scale": speeds @ speeds / (speeds @ log["speed"]),
        **dict(zip(TYRES, stiffnesses, strict=True)),
        "reference_latency": truth.latency - wheels_late,
        "play": truth.play + truth.hysteresis,
    }
    if drive != "brisk":  # There it changes with the load.
        true_values["understeer"] = truth.understeer
    seen = {name: log[name] for name in ("time", "steering", "speed", *COLUMNS[sensor])}
    return Case(truth, sensor, recording_of(seen), true_values)


class Outcome(NamedTuple):
    case: Case
    estimates: dict
    """Each value that was given, and whose truth is known."""
    written: Vehicle

    @property
    def inside(self):
        """For each of those, whether its interval contains the truth."""
        true = self.case.true_values
        return {name: it.low <= true[name] <= it.high for name, it in self.estimates.items()}

    @property
    def has_gain_and_offset(self):
        return self.estimates.keys() >= {"steering_gain", "steering_offset"}

    def path_errors(self):
        """With the default vehicle file, and with the written one."""
        return [following_error(self.case.truth, each) for each in (VEHICLE, self.written)]

    def prediction_errors(self, drive):
        """Likewise, on a drive that the calibration has not seen. It is as fast as `drive`."""
        speed = (lambda time: racing(1.5 * time)) if drive == "brisk" else cruise

        def steering(time):
            angle = 0.25 * math.sin(1.3 * time) + 0.2 * math.sin(0.5 * time + 1)
            return angle * min(1.0, 0.1 + 5 / max(speed(time), 1) ** 2)

        truth = replace(self.case.truth, latency=0)
        recording = recording_of(synthetic_log(steering, speed, truth, 15, jitter=0))
        return [prediction_error(each, recording) for each in (VEHICLE, self.written)]


def outcome(seed, drive="official", realistic=False):
    case = drawn_case(seed, drive, realistic)
    findings = calibrate(case.recording, VEHICLE)
    estimates = {
        name: found
        for name, found in findings.values.items()
        if isinstance(found, Estimate) and name in case.true_values
    }
    written = VEHICLE.changed({} if findings.faults else changed_settings(findings, VEHICLE))
    return Outcome(case, estimates, written)


def following_error(truth, vehicle):
    """The RMS distance from a slalom at 1 m/s, with the default tracker on the true pose."""
    plan, tick = prepare(SLALOM, vehicle, 1.0), vehicle.tick
    follower, supervisor = (
        Follower(vehicle, vehicle.tracking, plan),
        Supervisor(vehicle, require_lidars=False),
    )
    car, sent, driven = Bicycle(truth, tick), Motion(), []
    for now in np.arange(0, 4 * plan.duration, tick).tolist():
        driven.append((car.place.real, car.place.imag))
        supervisor.on_command("drive", follower.command(now, Pose(*driven[-1], car.yaw), sent), now)
        if follower.finished:
            break
        decision = supervisor.tick(now)
        sent = decision.sent
        car.drive(decision.actuators.steering, decision.actuators.speed * truth.speed_scale)
    if follower.lost or not follower.finished:
        return math.inf
    return float(np.sqrt(np.mean(distances_to(plan.points, np.array(driven)) ** 2)))
