"""Seeded runs in which a walker steps into the way, or a car ahead brakes as hard as it can."""

import math
import random
from typing import NamedTuple

from layouts import LAYOUT_PRESETS

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation import OtherCar, Simulation, TrueCar, Walker

PRESETS = ("default", "racer", "cart", *LAYOUT_PRESETS)
RADIUS = 0.25  # m, of a walker
RESTING = 0.01  # m/s
RUN_IN = 1.0  # s before the walker is in the way, or the car ahead brakes


class Outcome(NamedTuple):
    drove_into: bool
    least_clearance: float
    """While our car moved, in m."""


def stopping_distance(vehicle, speed, steering):
    """An emergency stop that begins one scan, one tick and the reaction time late."""
    late = 1 / vehicle.lidar.rate + vehicle.tick + vehicle.obstacles.reaction_time
    return speed * late + speed**2 / (2 * vehicle.braking(speed, steering, emergency=True))


def stepping_in(dice, vehicle, speed, steering, curvature):
    """It reaches the car's way when the stopping distance and the margin, or more, are left."""
    _, nose, half_width = vehicle.footprint
    room = stopping_distance(vehicle, speed, steering) + vehicle.margin
    travel = speed * RUN_IN + room * dice.choice([1, dice.uniform(1, 2)])
    place = Pose().advanced(travel, 0, travel * curvature).advanced(nose + RADIUS, 0, 0)
    side, pace = dice.choice([-1, 1]), dice.uniform(0.5, 2)
    # In a bend, the nose runs outside the rest of the car, which the walker must not meet first.
    edge = half_width + RADIUS + abs(curvature) * (nose + RADIUS) ** 2 / 2
    end = dice.choice([dice.uniform(-half_width, half_width), -side * 5])
    path = [place.advanced(0, left, 0)[:2] for left in (side * (edge + pace * RUN_IN), end)]
    return Walker(path, pace, radius=RADIUS)


def braking_ahead(dice, vehicle, speed, steering, curvature):
    """The same kind of car, at any gap from the stopping distance on. Its brakes are the best."""
    best = {"limits.max_decel": 100, "tyres.friction": 3, "obstacles.stop": False}
    gap = (stopping_distance(vehicle, speed, steering) + vehicle.margin) * dice.uniform(1, 2)
    travel, brakes_at = vehicle.footprint.length + gap, RUN_IN * dice.uniform(0.2, 2)
    return OtherCar(
        vehicle.changed(best | {"lidar.enabled": False}),
        lambda seen: (speed * (seen.time < brakes_at), steering),
        Pose().advanced(travel, 0, travel * curvature),
        speed,
    )


def run(seed, stop=True):
    """On MuJoCo. Our car is asked to keep its speed, straight or in a gentle bend."""
    dice = random.Random(seed)
    lidar = {"lidar.rate": dice.choice([5.5, 10, 10, 15, 40]), "lidar.noise": dice.uniform(0, 0.02)}
    lidar["lidar.samples"] = dice.choice([360, 720, 1080])
    vehicle = load_vehicle(PRESETS[seed // 2 % len(PRESETS)], lidar | {"obstacles.stop": stop})
    speed = vehicle.limits.max_speed * dice.choice([1, dice.uniform(0.3, 1)])
    sharpest = min(0.1, vehicle.cornering_steering(speed) / 3)
    steering = dice.choice([0, dice.uniform(-sharpest, sharpest)])
    meeting = braking_ahead if seed % 2 else stepping_in
    other = meeting(dice, vehicle, speed, steering, vehicle.geometry.curvature(steering))
    truth = TrueCar(noise=True, seed=seed)
    simulation = Simulation(vehicle, truth=truth, others=[other], log=False, odometry=False)
    seen, least = simulation.reset(speed=speed), math.inf
    longest = 3 * RUN_IN + 4 * stopping_distance(vehicle, speed, steering) / speed
    while not seen.touched and seen.time < longest:
        seen = simulation.step(speed, steering)
        least = min(least, seen.clearance) if seen.speed > RESTING else least
    return Outcome(seen.touched and seen.speed > RESTING, least)
