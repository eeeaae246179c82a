"""Compares what a vehicle file states with what the car's grip allows."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.grip import LEAST_BRAKING
from ackermann_kinematics.tyres import Tyres

if TYPE_CHECKING:
    from ackermann_kinematics.car import Car


def check_slope(car: "Car") -> None:
    """Refuse a `terrain.max_slope` on which the car could slide, tip over or fail to stop."""
    grip = car.grip
    if not grip.holds_slope:
        steepest = math.floor(grip.steepest_slope() * 1000) / 1000
        assumed = "" if car.tyres.friction else ", which is assumed unless you state it"
        reason = (
            f"slide, with a tyres.friction of {grip.friction:g}{assumed}"
            if replace(grip, friction=math.inf).holds_slope
            else "lift a wheel, with a body.centre_of_mass_height of"
            f" {car.body.centre_of_mass_height:g} m"
        )
        raise SettingError(
            "terrain.max_slope",
            f"this car holds only {steepest:g} rad ({math.degrees(steepest):.1f}°);"
            f" on a steeper slope it could {reason}",
        )
    if car.emergency_decel < LEAST_BRAKING:
        raise SettingError(
            "terrain.max_slope",
            f"gravity pulls at {car.terrain.pull:.2f} m/s² there, so the car could not stop"
            f" downhill; limits.emergency_decel must be {LEAST_BRAKING:g} more than that",
        )


def limits_beyond_grip(car: "Car") -> list[str]:
    """A sentence for each stated limit that the car's grip does not allow on a straight.

    If the friction is unknown, it names only the limits that a good floor would not allow either.
    """
    at_best = _allowed(replace(car, tyres=Tyres(car.tyres.simulated_friction)))
    unless = "" if car.tyres.friction else ", or more if you state tyres.friction"
    return [
        f"limits.{name} is {stated:g} m/s², but this car's grip allows only {cap:.3g}{where}"
        + (" on terrain.max_slope" if car.terrain.max_slope else "")
        + (unless if cap < at_best[name][0] else "")
        for name, (cap, where) in _allowed(car).items()
        if at_best[name][0] < (stated := getattr(car.limits, name))
    ]


def _allowed(car: "Car") -> dict[str, tuple[float, str]]:
    """What the grip leaves of each limit on acceleration, and words for when that is so."""
    limits, top = car.limits, car.limits.max_speed
    remedy = " at top speed; a higher commands.rate allows more"
    when = remedy if car.grip.step_factor(top) > 1 else ""
    accel = car.acceleration(top, 0.0, 1), when
    if accel[0] == limits.max_accel and limits.top_speed(-1):
        accel = car.acceleration(-limits.top_speed(-1), 0.0, -1), " in reverse"
    return {
        "max_accel": accel,
        "max_decel": (car.grip.traction(-limits.max_decel, top), when),
        "emergency_decel": (car.grip.traction(-limits.emergency_decel, top), when),
        "max_lateral_accel": (car.max_lateral_accel, ""),
    }
