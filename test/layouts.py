"""Steering layouts drawn at random, and their kinematics, written apart from the product's."""

import math
import random

LAYOUT_PRESETS = ("forklift", "tugger", "rover")


def drawn_layout(seed):
    """Settings for any layout but a steered front pair. Half of the single wheels reach 90°."""
    dice = random.Random(f"layout {seed}")
    settings = {"drivetrain.driven": dice.choice(["front", "rear", "all"])}
    kind = dice.choice(["rear", "both", "single"])
    if kind == "both":
        settings["steering.rear_ratio"] = dice.choice([1, round(dice.uniform(0.2, 1), 2)])
    if kind != "single":
        return settings | {"steering.axle": kind}
    return settings | {
        "steering.axle": dice.choice(["front", "rear"]),
        "steering.single_wheel": True,
        "steering.max_angle": dice.choice([1.57, round(dice.uniform(0.6, 1.5), 2)]),
    }


def lever(car):
    """From the point that does not move sideways to the axle whose angle is the steering."""
    both = car.steering.axle == "both"
    return car.geometry.wheelbase / (1 + both * car.steering.rear_ratio)


def base_share(car, angle):
    """The base frame's speed for each m/s of the drive, which a single wheel's speed stands for."""
    return math.cos(angle) if car.steering.single_wheel else 1.0


def wheel_spins(car, speed, yaw_rate):
    """Each driven wheel's joint, and its speed in rad/s, as the body moves rigidly."""
    for name, (_, x, y) in car.driven.wheels.items():
        along, across = speed - yaw_rate * y, yaw_rate * x
        rim = math.copysign(math.hypot(along, across), speed) if x else along
        yield name, rim / car.geometry.wheel_radius
