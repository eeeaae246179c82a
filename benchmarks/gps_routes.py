"""Seeded routes, driven by GPS on the embedded simulator by cars that nobody has calibrated."""

import math
import random
from typing import NamedTuple

import numpy as np

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.plan import prepare
from ackermann_tools.drivers.following import PathDriver, score_run
from ackermann_tools.simulation import Simulation, TrueCar

PRESETS = ("default", "racer", "cart")
SPEEDS = 1.0, 2.0  # m/s
DURATION = 25.0  # s at that speed
SPACING = 0.1  # m
INSIDE_95 = -2 * math.log(0.05)


def route(dice, car, length, reversal):
    """Straight lines and curves down to 1.5 times the turning radius, from a random pose."""
    pose = Pose(dice.uniform(-50, 50), dice.uniform(-50, 50), dice.uniform(-math.pi, math.pi))
    poses, curvature, radius = [pose], 0.0, car.turning_radius

    def extend(distance, target, way=1):
        nonlocal curvature
        for _ in range(round(distance / SPACING)):
            curvature += (target - curvature) * SPACING / (2 * car.geometry.wheelbase)
            poses.append(poses[-1].advanced(way * SPACING, 0.0, way * SPACING * curvature))

    while len(poses) * SPACING < length:
        extend(dice.uniform(1, 8), 0.0)
        curve = radius * dice.uniform(1.5, 5)
        extend(min(curve * dice.uniform(0.5, math.pi), length / 3), dice.choice((-1, 1)) / curve)
    if reversal:
        curvature = 0.0
        extend(2 * radius + 1, dice.uniform(-0.5, 0.5) / radius, -1)
    return np.array(poses)


def drawn(seed, settings=(), truth=()):
    """The vehicle, its true car and the plan. Every other car has no gyro."""
    dice, preset = random.Random(seed), PRESETS[seed % len(PRESETS)]
    size = load_vehicle(preset).geometry
    own = {
        "gps.enabled": True,
        "gps.noise": 0.02,
        "gps.x": dice.uniform(-0.2, 1.0) * size.wheelbase,
        "gps.y": dice.uniform(-0.5, 0.5) * size.rear_track,
        "gps.z": dice.uniform(0.4, 1.0) * size.wheelbase,
        "imu.enabled": seed % 2 == 0,
        "odometry.steering_source": "command",
    }
    car = load_vehicle(preset, own | dict(settings))
    errors = {
        "radius_scale": dice.uniform(0.97, 1.03),
        "steering_gain": dice.uniform(0.9, 1.1),
        "steering_offset": dice.uniform(-0.02, 0.02),
        "lag_scale": dice.uniform(0.7, 1.5),
        "steering_delay": dice.uniform(0, 0.04),
        "gyro_bias": dice.gauss(0, 0.02),
        "gyro_scale": dice.gauss(1, 0.01),
        "gps_wander_time": math.exp(dice.uniform(math.log(3), math.log(60))),
        "gps_stamp": dice.choice(("measurement", "arrival")),
        "noise": True,
        "seed": seed,
    }
    speed = dice.uniform(*SPEEDS)
    poses = route(dice, car, speed * DURATION, reversal=dice.random() < 0.25)
    return car, TrueCar(**errors | dict(truth)), prepare(poses[:, :2], car, speed, poses[:, 2])


class Drive(NamedTuple):
    """Arrays have one value for each tick."""

    lost: str
    time: np.ndarray
    speed: np.ndarray
    off_route: np.ndarray
    error: np.ndarray
    """The error of the estimate; NaN until the heading is found."""
    inside: np.ndarray
    """Whether the true position is in the estimate's 95% ellipse."""
    crept: float
    waits: list
    localiser: object
    gps: object


def drive(seed, settings=(), truth=()):
    car, true_car, plan = drawn(seed, settings, truth)
    simulation = Simulation(car, start=plan.start, truth=true_car)
    driver, estimates = PathDriver(car, plan, pose="gps"), []
    log = simulation.run(driver, lambda _: estimates.append(simulation.observation.gps))
    errors, squares = np.full((len(log), 2), np.nan), np.full(len(log), np.nan)
    true = np.column_stack([log["x"], log["y"]])
    for row, estimate in enumerate(estimates[1:]):  # Each is for the tick before.
        if estimate and estimate.uncertainty.heading_known:
            error = errors[row] = true[row] - estimate.pose[:2]
            squares[row] = error @ np.linalg.solve(estimate.covariance[:2, :2], error)
    return Drive(
        simulation.incidents.failure or driver.lost,
        log["time"],
        abs(log["true_speed"]),
        score_run(plan, log).from_given,
        np.hypot(*errors.T),
        squares[~np.isnan(squares)] < INSIDE_95,
        math.dist(true[0], true[np.argmax(~np.isnan(squares))]),
        driver.waits,
        simulation.localiser,
        simulation.gps_log,
    )
