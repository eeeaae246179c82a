"""Seeded imperfect cars: calibrated from a drive, and made to follow a path before and after."""

import functools
import math
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from synthetic import (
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
_SHARE_WITH_EACH = 0.4
_EFFECTS = {
    "latency": (0.02, 0.2),
    "play": (0.005, 0.03),
    "dead_zone": (0.01, 0.05),
    "steering_lag": (0.06, 0.25),
    "steering_asymmetry": (-0.15, 0.15),
    "understeer": (0.02, 0.1),
    "slip_gain": (0.05, 0.3),
}
_SHARE_WITH_A_RATE_LIMIT = 0.1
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
        if dice.random() < _SHARE_WITH_EACH
    }
    if dice.random() < _SHARE_WITH_A_RATE_LIMIT:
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
_REFERENCES = (("x", "y", "yaw"), ("x", "y", "yaw"), ("yaw_rate",), ("x", "y"))


class Outcome(NamedTuple):
    inside: dict
    """For each value that was given, whether its interval holds the truth."""
    before: float
    after: float
    """The errors of path following, with the default vehicle file and with the written one."""
    has_gain_and_offset: bool
    """Whether both are given."""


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


def outcome(seed, drive="official"):
    """A pose sees the `official` and the `brisk` drive. An `other` may have a gyro or GPS."""
    truth, dice, reference = random_truth(seed), random.Random(-seed), _REFERENCES[0]
    if drive == "official":
        steering, speed, seconds = official_drive()
    elif drive == "brisk":
        truth, steering, speed, seconds = _on_soft_tyres(truth, dice), racing_weave, racing, 60
    else:
        (steering, speed, seconds), reference = dice.choice(OTHER_DRIVES), dice.choice(_REFERENCES)
    if "x" not in reference:
        truth = replace(truth, speed_scale=1.0)  # A gyro cannot show it, as the manual says.
    log = synthetic_log(
        steering,
        lambda time: speed(time) * truth.speed_scale,
        truth,
        seconds,
        seed=seed,
        jitter=dice.uniform(1, 4),
    )
    seen = {name: log[name] for name in ("time", "steering", "speed", *reference)}
    findings = calibrate(recording_of(seen), VEHICLE)
    true = vars(truth) | {
        "delay_plus_lag": truth.steering_delay + truth.steering_lag,
        "reference_latency": truth.latency,
        "steering_dead_zone": truth.dead_zone,
        "steering_rate": truth.servo_rate,
        **dict(zip(TYRES, true_stiffnesses(truth, log), strict=True)),
    }
    if truth.softening:
        del true["understeer"]  # It changes with the load.
    inside = {
        name: found.low <= true[name] <= found.high
        for name, found in findings.values.items()
        if isinstance(found, Estimate) and name in true
    }
    written = VEHICLE.changed({} if findings.faults else changed_settings(findings, VEHICLE))
    both = inside.keys() >= {"steering_gain", "steering_offset"}
    return Outcome(inside, following_error(truth, VEHICLE), following_error(truth, written), both)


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
