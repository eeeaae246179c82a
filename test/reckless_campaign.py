"""Seeded runs of reckless commands among walls, posts and doorways."""

import contextlib
import math
import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from layouts import LAYOUT_PRESETS, drawn_layout
from lidars import DRIVERS, FAILURES, Lidar, Lidar3d
from obstacle_course import Course, Drive

from ackermann_description.navigation.sizing import scale_of
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.motion import Command
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.supervisor.obstacles.heights import lowest_obstacle

LENGTH, FAILS_FOR = 18.0, 3.0  # s
IN_TIME = 0.6  # s; a creeping car cannot stop for what was first seen later than that
CONTACT = 0.01  # m round the car, within which a ray's end is the thing that was touched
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
    failure: str
    """What the obstacle stop did wrong; empty if nothing."""
    went_on: bool
    """Whether the way was seen to clear at the end, and the car then drove."""


def random_vehicle(dice, layout={}):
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
    vehicle = Vehicle.from_settings(settings | layout)
    return vehicle.changed({"lidar.x": vehicle.lidar.x + vehicle.geometry.rear.x})


def with_other_steering(dice, seed):
    """A preset, or a random car with a random layout."""
    if (index := seed % len(KINDS)) < len(LAYOUT_PRESETS):
        return load_vehicle(LAYOUT_PRESETS[index])
    while True:
        with contextlib.suppress(SettingError):  # Its lock may be too wide for its track.
            return random_vehicle(dice, drawn_layout(seed))


def set_up(seed, layouts=False):
    """The dice, the vehicle, the course and a start at least two margins from everything."""
    dice, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    if layouts:
        vehicle = with_other_steering(dice, seed)
    else:
        vehicle = random_vehicle(dice) if kind == "random" else load_vehicle(kind)
    course = [*COURSES.values()][seed // len(KINDS) % len(COURSES)].scaled(scale_of(vehicle))
    x, y = course.walls[0, 1], course.walls[0, 2]
    while True:
        start = dice.uniform(x, -x), dice.uniform(y, -y), dice.uniform(-math.pi, math.pi)
        if course.clearance(vehicle.footprint, *start) > 2 * vehicle.obstacles.margin:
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


def healthy_lidar(dice, vehicle, seed):
    """It is level, sees all round, and writes its scans as ROS says that it should."""
    turned = {"yaw": dice.choice([0, 2.0]), "roll": dice.choice([0, math.pi])}
    return Lidar(
        Mount(vehicle.lidar.x, z=vehicle.lidar.z, **turned),
        period=0.025 if seed % 7 == 0 else 0.1,
        latency=dice.choice([0, 0.04, 0.1]),
        strays=0.001,
        dropouts=0.02,
        range_min=2 * vehicle.geometry.wheel_radius,
        range_max=vehicle.lidar.range,
    )


def real_lidars(dice, vehicle):
    """One flat lidar, two, or a 3D one, by the names of their settings."""
    tail, nose, _ = vehicle.footprint
    luck = dice.random()
    if luck < 0.12:
        mount = Mount(dice.uniform(0, nose), z=vehicle.lidar_3d.z * dice.uniform(0.8, 1.3))
        return {"lidar_3d": Lidar3d(mount, latency=dice.uniform(0, 0.15), **_ranges(vehicle))}
    if luck < 0.24:
        front, rear = _flat_lidar(dice, vehicle, nose, 0), _flat_lidar(dice, vehicle, tail, math.pi)
        return {"lidar": front, "lidars.rear": rear}
    x = dice.choice([nose, dice.uniform(tail, nose), dice.uniform(0, nose)])
    return {"lidar": _flat_lidar(dice, vehicle, x, dice.choice([0, 0, 0, dice.uniform(-3, 3)]))}


def _ranges(vehicle):
    return {"range_min": vehicle.lidar.min_range, "range_max": vehicle.lidar.range}


def _flat_lidar(dice, vehicle, x, yaw):
    (tail, nose, side), driver = vehicle.footprint, dice.choice(list(DRIVERS))
    roll, pitch = (dice.choice([0, math.radians(dice.uniform(-3, 3))]) for _ in range(2))
    view = 360 if driver == "sllidar" else dice.choice([180, 240, 270, 270, 360, 360, 360])
    period = dice.choice([0.025, 0.067, 0.1, 0.1, 0.18])
    first, sector = dice.uniform(-math.pi, math.pi), dice.choice(["", "", "masked", "cropped"])
    width = math.radians(dice.uniform(45 if sector == "cropped" else 5, 120))
    return Lidar(
        Mount(
            min(max(x, tail + 0.02), nose - 0.02),
            dice.choice([0, 0, side * dice.uniform(-0.8, 0.8)]),
            yaw,
            vehicle.lidar.z * dice.uniform(0.7, 1.3),
            roll + dice.choice([0, 0, math.pi]),
            pitch,
        ),
        driver,
        rays=round(view * dice.choice([1, 1, 2])),
        view=math.radians(view),
        period=period,
        latency=dice.uniform(0, 0.15),
        sweep=dice.choice([0, period * view / 360]),
        stamps_the_end=dice.random() < 0.3,
        noise=dice.choice([0.005, 0.01, 0.01, 0.02]),
        strays=0.001,
        dropouts=dice.choice([0, 0.02, 0.2]),
        lost_scans=dice.choice([0, 0, 0.05]),
        range_min=dice.uniform(0.15, 0.2) if driver in ("sllidar", "ydlidar") else 0.1,
        range_max=vehicle.lidar.range * dice.choice([1, 1, 1, 0.3]),
        **{sector: (first, first + width)} if sector else {},
    )


def run(seed, real=True, stop=True, layouts=False):
    """With `real` lidars, or a healthy one. It ends at the first touch."""
    dice, vehicle, course, start = set_up(seed, layouts)
    lidars, luck = {"lidar": healthy_lidar(dice, vehicle, seed)}, random.Random(f"lidars {seed}")
    if real:
        lidars = real_lidars(luck, vehicle)
        course = Course(course.walls, course.posts, *_heights(luck, vehicle, lidars))
    drive = Drive(
        vehicle.changed({"obstacles.stop": stop}),
        course,
        lidars,
        start,
        seed=seed,
        lag_factor=dice.uniform(0.7, 1.3),
        drive_lag=dice.uniform(0, 0.08),
        encoders=dice.random() < 0.5,
    )
    drive.scanning, source, fastest = stop, dice.choice(["drive", "keyboard"]), 0.0
    fails_at = luck.uniform(1, LENGTH - 3) if real and luck.random() < 0.4 else math.inf
    failing, failure = luck.choice(list(lidars.values())), luck.choice(FAILURES)
    for command in reckless_commands(dice, vehicle):
        failing.failure = failure if fails_at < drive.now < fails_at + FAILS_FOR else ""
        drive.tick(command, source)
        fastest = max(fastest, abs(drive.speed))
        if drive.now >= LENGTH or drive.least_clearance <= 0:
            break
    tail, nose, _ = vehicle.footprint
    margins, travel = drive.least_clearance / vehicle.obstacles.margin, drive.travel / (nose - tail)
    wrong, went_on = _judge_touch(drive, vehicle) if margins <= 0 else "", False
    if stop and margins > 0 and _sees_ahead(lidars):
        failing.failure = ""
        went_on = _goes_on(drive, vehicle)
        wrong = "" if went_on else f"held for good: {drive.status}"
    return Outcome(margins, travel, fastest / vehicle.limits.max_speed, wrong, went_on)


def _heights(dice, vehicle, lidars):
    """Of the walls and the posts: little more than the lowest that the launch would promise."""
    highest = max(lidar.mount.z for lidar in lidars.values())
    if lidar := lidars.get("lidar_3d"):
        promised = lowest_obstacle(vehicle, replace(vehicle.lidar_3d, **lidar.settings()))
        return 3 * max(highest, promised), promised * dice.uniform(1, 1.3)
    return 2.05 * highest, 2.05 * highest


def _judge_touch(drive, vehicle):
    """Only what no lidar has seen in time may be touched, at a creep, and not while `guarded`."""
    tail, nose, side = vehicle.footprint
    sightings = 0
    for time, hits in (each for lidar in drive.lidars.values() for each in lidar.true_hits):
        near = (hits - complex(drive.x, drive.y)) * np.exp(-1j * drive.yaw) - (tail + nose) / 2
        touched = (abs(near.real) < (nose - tail) / 2 + CONTACT) & (abs(near.imag) < side + CONTACT)
        sightings += touched.any() and time < drive.now - IN_TIME
    if sightings >= 2:
        return f"touched what {sightings} scans had seen, at {drive.speed:.2f} m/s: {drive.status}"
    if abs(drive.speed) > vehicle.obstacles.creep_speed + 0.01 or drive.status == "guarded":
        return f"touched at {drive.speed:.2f} m/s: {drive.status}"
    return ""


def _sees_ahead(lidars):
    """Whether a flat lidar looks at all that is ahead of the car and beside its nose."""
    lidar = lidars.get("lidar")
    whole = lidar and not (lidar.masked or lidar.cropped) and len(lidars) == 1
    return whole and (lidar.view > 6 or (lidar.mount.yaw == 0 and lidar.view > 4))


def _goes_on(drive, vehicle):
    """Everything goes away, but for walls at the edge of the lidar's range."""
    drive.hold(4, 0)
    far, x, y, start = 0.6 * drive.lidar.range_max, drive.x, drive.y, drive.travel
    drive.course = Course(np.array(_room(2 * far, 2 * far)) + np.array([x, x, y, y]))
    drive.hold(2 + drive.supervisor.car.turns_in_place * 3, 1, source="keyboard")
    return drive.travel - start > 2 * vehicle.obstacles.margin
