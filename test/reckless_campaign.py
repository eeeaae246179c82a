"""Seeded runs of reckless commands among walls, posts and doorways."""

import math
import random
from typing import NamedTuple

from obstacle_course import Course, Drive, Lidar

from ackermann_description.navigation.sizing import scale_of
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_kinematics.scan import Mount

LENGTH = 18.0  # s
PRESETS = ("default", "racer", "cart")
KINDS = (*PRESETS, "random", "random", "random")


def _room(length, width):
    x, y = length / 2, width / 2
    return [(-x - 1, -x, -y, y), (x, x + 1, -y, y), (-x, x, -y - 1, -y), (-x, x, y, y + 1)]


# In metres for the default car, and scaled to each other car.
COURSES = {
    "hall": Course(
        _room(12, 8),
        [(x, y + x / 8, 0.08 + abs(y) / 20) for x in (-4, -1.5, 1.5, 4) for y in (-2.2, 0, 2.2)],
    ),
    "rooms": Course(
        [
            *_room(8, 6),
            (-0.05, 0.05, -3, -1.9),
            (-0.05, 0.05, -1.1, 1.2),
            (-0.05, 0.05, 1.75, 3),
            (0.05, 1.5, -0.05, 0.05),
            (2.5, 4, -0.05, 0.05),
        ],
        [(-2, 0.8, 0.08), (-2.6, -1.6, 0.15), (2.2, 1.7, 0.08), (2, -1.6, 0.1)],
    ),
    "corridor": Course(
        [*_room(16, 2.4), (2, 2.15, -1.2, -0.35), (2, 2.15, 0.35, 1.2), (-3, -2.4, 0.4, 1.2)],
        [(-5.5, -0.3, 0.08), (-0.5, 0.5, 0.08), (5, -0.4, 0.12)],
    ),
}


class Outcome(NamedTuple):
    least_clearance: float
    """In margins."""
    travel: float
    """In car lengths."""
    top_speed: float
    """As a share of the limit."""


def random_vehicle(dice):
    wheelbase = 0.25 * 8 ** dice.random()
    size, braking = math.sqrt(wheelbase), dice.uniform(1, 4)
    settings = {
        "geometry.wheelbase": wheelbase,
        "geometry.rear_track": wheelbase * dice.uniform(0.5, 0.8),
        "geometry.wheel_radius": wheelbase * dice.uniform(0.1, 0.17),
        "body.front_overhang": wheelbase * dice.uniform(0.1, 0.4),
        "body.rear_overhang": wheelbase * dice.uniform(0.1, 0.4),
        "steering.max_angle": dice.uniform(0.3, 0.7),
        "steering.max_rate": dice.uniform(0.5, 4),
        "steering.lag": dice.uniform(0.02, 0.15),
        "steering.tolerance": dice.choice([0.1, 0.25, 2.4]),
        "calibration.steering_delay": dice.choice([0, 0.04, 0.1]),
        "limits.max_speed": size * dice.uniform(2, 6),
        "limits.max_reverse_speed": size * dice.uniform(1, 3),
        "limits.max_accel": dice.uniform(1, 4),
        "limits.max_decel": braking,
        "limits.emergency_decel": braking * dice.uniform(1, 2),
        "limits.max_lateral_accel": dice.uniform(1, 5),
        "tyres.friction": dice.uniform(0.6, 1.2),
        "lidar.x": wheelbase * dice.uniform(0, 1.1),
    }
    return Vehicle.from_settings(settings)


def set_up(seed):
    """The dice, the vehicle, the course and a start at least two margins from everything."""
    dice, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    vehicle = random_vehicle(dice) if kind == "random" else load_vehicle(kind)
    course = [*COURSES.values()][seed // len(KINDS) % len(COURSES)].scaled(scale_of(vehicle))
    x, y = course.walls[0, 1], course.walls[0, 2]
    while True:
        start = dice.uniform(x, -x), dice.uniform(y, -y), dice.uniform(-math.pi, math.pi)
        if course.clearance(vehicle.outline, *start) > 2 * vehicle.obstacles.margin:
            return dice, vehicle, course, start


def reckless_commands(dice, vehicle):
    """One for each tick: mostly full speed, with swerves, stops and silences."""
    top, lock, direction = vehicle.limits.max_speed, vehicle.steering.max_angle, 1
    while True:
        direction *= dice.choice([1, -1, -1] if direction < 0 else [1, -1])
        speed = direction * top * dice.choice([1, 1, 1, 1, 1, 1, dice.random(), 0])
        for _ in range(dice.randint(1, 3)):
            steering = lock * dice.choice([0, dice.gauss(0, 0.15), dice.uniform(-1.3, 1.3)])
            command = Command(speed, steering=steering) if dice.random() < 0.95 else None
            yield from [command] * round(dice.uniform(0.2, 2) / vehicle.tick)


def run(seed, stop=True):
    """It ends at the first touch."""
    dice, vehicle, course, start = set_up(seed)
    lidar = Lidar(
        Mount(vehicle.lidar.x, yaw=dice.choice([0, 2.0]), roll=dice.choice([0, math.pi])),
        period=0.025 if seed % 7 == 0 else 0.1,
        latency=dice.choice([0, 0.04, 0.1]),
        strays=0.001,
        dropouts=0.02,
        range_min=2 * vehicle.geometry.wheel_radius,
        range_max=vehicle.lidar.range,
    )
    drive = Drive(
        vehicle if stop else vehicle.changed({"obstacles.stop": False}),
        course,
        lidar,
        start,
        seed=seed,
        lag_factor=dice.uniform(0.7, 1.3),
        drive_lag=dice.uniform(0, 0.08),
        encoders=dice.random() < 0.5,
    )
    drive.scanning, source, fastest = stop, dice.choice(["drive", "keyboard"]), 0.0
    for command in reckless_commands(dice, vehicle):
        drive.tick(command, source)
        fastest = max(fastest, abs(drive.speed))
        if drive.now >= LENGTH or drive.least_clearance <= 0:
            break
    tail, nose, _ = vehicle.outline
    return Outcome(
        drive.least_clearance / vehicle.obstacles.margin,
        drive.travel / (nose - tail),
        fastest / vehicle.limits.max_speed,
    )
