"""Random vehicle files that ask too much, hard drives for them, and whether they keep control."""

import math
import random
from typing import NamedTuple

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.motion import Command

MOST_HEADING_ERROR = 0.1
MOST_SIDESLIP = math.radians(10)
MOST_TILT = math.radians(3)
LEAST_TURN = 0.2  # rad; the heading's error is a share of this where less was steered


def random_settings(seed):
    """The first draw that is accepted as a vehicle file."""
    draw = random.Random(seed)

    def spread(low, high):
        return float(f"{low * (high / low) ** draw.random():.3g}")

    while True:
        wheelbase = spread(0.12, 4)
        track, radius = wheelbase * spread(0.3, 1), wheelbase * spread(0.07, 0.25)
        mass = 40 * wheelbase**3 * spread(0.4, 3)
        top_speed = min(30, math.sqrt(wheelbase) * spread(2, 25))
        settings = {
            "geometry.wheelbase": wheelbase,
            "geometry.rear_track": track,
            "geometry.front_track": track * spread(0.8, 1.25),
            "geometry.wheel_radius": radius,
            "geometry.wheel_width": radius * spread(0.2, 1),
            "body.mass": mass,
            "body.wheel_mass": mass * spread(0.01, 0.15),
            "body.centre_of_mass_height": radius * spread(0.8, 6),
            "body.front_overhang": wheelbase * spread(0.05, 0.5),
            "body.rear_overhang": wheelbase * spread(0.05, 0.5),
            "tyres.friction": spread(0.2, 2),
            "steering.max_angle": spread(0.2, 1.2),
            "steering.max_rate": spread(0.3, 20),
            "steering.lag": spread(0.005, 1),
            "steering.tolerance": spread(0.05, 2.4),
            "limits.max_speed": top_speed,
            "limits.max_reverse_speed": min(30, top_speed * spread(0.2, 1.5)),
            "limits.max_accel": spread(1, 100),
            "limits.max_decel": spread(1, 100),
            "limits.emergency_decel": spread(1, 100),
            "limits.max_lateral_accel": spread(1, 100),
            "commands.rate": draw.choice([10, 20, 50, 50, 100, 250]),
        }
        settings = {key: float(f"{value:.3g}") for key, value in settings.items()}
        try:
            Vehicle.from_settings(settings)
        except SettingError:
            continue
        return settings


class Stint(NamedTuple):
    """From rest to rest: (duration, command) pairs, and then silence or an emergency stop."""

    segments: list
    emergency: bool


def random_stints(vehicle, seed):
    """Each way: a stop from top speed in a bend. Then random commands, up to twice the limits."""
    draw, size = random.Random(seed), vehicle.geometry
    lock = vehicle.steering.max_angle
    stints = []
    for direction in (1, -1):
        speed = direction * vehicle.limits.top_speed(direction)
        run_up = abs(speed) / vehicle.acceleration(0, 0, direction) + 0.2
        tightest = min(lock, size.steering_for(vehicle.max_lateral_accel / speed**2))
        bend = draw.choice([-1, 1]) * draw.uniform(0.3, 1) * tightest
        segments = [(run_up, Command(speed, steering=0.0)), (1.5, Command(speed, steering=bend))]
        stints.append(Stint(segments, draw.random() < 0.5))
    segments = []
    for _ in range(10):
        speed = vehicle.limits.max_speed * draw.choice([0, 2, 2, -2, draw.uniform(-1, 1)])
        steering = lock * draw.choice([0, 2, -2, draw.uniform(-1, 1), draw.uniform(-0.1, 0.1)])
        segments.append((draw.uniform(0.2, 2.5), Command(speed, steering=steering)))
    return [*stints, Stint(segments, draw.random() < 0.5)]
