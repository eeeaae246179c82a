"""Converts a command to the ruling speed and the steering angle that it asks for, and back.

Commands give the speed of the base frame. The limits hold for the ruling speed, which differs from
it only on a vehicle with a single steered wheel: see `Geometry.ruling_x`.
"""

import math

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, Motion, clamp
from ackermann_kinematics.supervisor.inhibits import Cause, Inhibit


def motion_asked(car: Car, command: Command, held: float) -> Motion:
    """The motion that a command asks for. A twist that means stop keeps the steering `held`."""
    if command.steering is not None:
        return _to_ruling(car, command.speed, command.steering)
    if has_speed(car, command):
        steering = car.geometry.steering_for(command.yaw_rate / command.speed)
        return _to_ruling(car, command.speed, steering)
    if command.yaw_rate and car.turns_in_place:
        # A wheel that is already across drives both ways, so that it need not swing round.
        across = abs(held) > car.steering.max_angle / 2 and car.limits.top_speed(-1)
        lock = math.copysign(car.steering.max_angle, held if across else command.yaw_rate)
        pivot = _to_ruling(car, command.yaw_rate / car.geometry.curvature(lock), lock)
        return pivot if pivot.speed else Motion(0.0, held)
    return Motion(0.0, held)


def has_speed(car: Car, command: Command) -> bool:
    """Whether the command's speed is outside the deadband."""
    return bool(command.speed) and abs(command.speed) >= car.commands.deadband


def asks_to_move(car: Car, command: Command) -> bool:
    """Whether the command turns the wheels. A single wheel may turn the vehicle in place."""
    if has_speed(car, command):
        return True
    if command.steering is None:
        return bool(command.yaw_rate) and car.turns_in_place
    return bool(_to_ruling(car, command.speed, command.steering).speed)


def why_no_speed(car: Car, command: Command) -> Inhibit:
    """The reason why `motion_asked` gives a speed of zero for this command."""
    if command.steering is None and command.yaw_rate:
        return Cause.DEADBAND() if car.turns_in_place else Cause.TURN_IN_PLACE()
    return Cause.DEADBAND() if command.speed else Cause.ASKED_TO_STOP()


def to_base_frame(car: Car, ruling: Motion) -> Motion:
    """The same motion, with the speed of the base frame."""
    if not car.geometry.ruling_x:
        return ruling
    return Motion(ruling.speed * _advance(car, ruling.steering), ruling.steering)


def _to_ruling(car: Car, base_speed: float, steering: float) -> Motion:
    speed = base_speed / _advance(car, steering) if car.geometry.ruling_x else base_speed
    return Motion(speed if abs(speed) >= car.commands.deadband else 0.0, steering)


def _advance(car: Car, steering: float) -> float:
    return car.geometry.advance(clamp(steering, car.steering.max_angle))
