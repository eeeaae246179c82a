"""The drive that gives `ackermann calibrate` its data. It is slow, open-loop, and fits a room.

The car drives two wheelbases forward and back from its start. Its steering depends only on its
distance from there, so it returns along the same line, even with wrong steering. That takes a floor
of 6 by 5 wheelbases. A car that may not reverse drives a figure of eight instead, on 9 by 15.
Distances and speeds are those of the ruling point: see `Geometry.ruling_x`.
"""

import itertools
import math
from collections.abc import Iterator

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command, towards
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.drivers.manoeuvre_sizing import steered

_REACH = 2.0  # wheelbases
_SPEED = 1.0  # wheelbases a second
_BRISK_SPEED = 2.0  # wheelbases a second
_LEAST_SPEED = 0.01  # m/s, so that the drive ends even if the car may not move
_MARGIN = 0.8  # of each limit, so that the supervisor has nothing to change
_PAUSE = 1.0  # s at rest, which shows a gyro's bias
_LEAST_SWING_TIME = 1.0  # s from one side to the other; a quicker zigzag would hardly turn the car
_TURN = 0.65  # of full lock
_TURNS = ((_TURN, 0.25), (-_TURN, -0.25))
_SHUTTLES = ((0.0, 0.5), *_TURNS, (0.0, 0.0), (0.0, -0.5), (_TURN, 0.0))
"""The steering's mean and its weave about that, as fractions of full lock. The means show gain,
offset and slip, and the weaves show the delay. The steady turn is driven faster, for understeer."""


def calibration_drive(vehicle: Car) -> Replay:
    """A minute or two of commands, scaled to the car and within its limits."""
    lock, reach = vehicle.path_lock, _REACH * vehicle.geometry.wheelbase
    speed = vehicle.drivetrain.at_least_min_speed(_top_speed(vehicle))
    if vehicle.limits.max_reverse_speed >= vehicle.drivetrain.at_least_min_speed(speed / 2):
        shapes, stops = list(_SHUTTLES), [0.0, reach, -reach, 0.0]
        speed = min(speed, vehicle.limits.max_reverse_speed)
    else:
        lap = math.tau / vehicle.geometry.turn(_TURN * lock)
        shapes, stops = list(_TURNS), [0.0, lap]

    swing = 2 * _TURN * lock / vehicle.steering.max_rate
    stroke = list(_zigzag(vehicle, reach, speed))
    if stops[-1] == 0:
        stroke += [Command(-each.speed, steering=each.steering) for each in reversed(stroke)]
    zigzag = [(_PAUSE + swing, Command(0.0, steering=0.0))]
    zigzag += [(vehicle.tick, each) for each in stroke]

    segments = list(zigzag)  # Twice, since the fit trusts nothing that it sees only once.
    for mean, weave in shapes:
        segments.append((_PAUSE + swing, Command(0.0, steering=mean * lock)))
        for start, end in itertools.pairwise(stops):
            brisk = _brisk_speed(vehicle, abs(end - start)) if mean and not weave else 0.0
            for along, velocity in _rest_to_rest(vehicle, start, end, max(speed, brisk)):
                steering = lock * (mean + weave * math.sin(math.pi * along / reach))
                segments.append((vehicle.tick, steered(vehicle, velocity, steering)))
    return Replay.of_segments(segments + zigzag, vehicle.tick)


def _zigzag(vehicle: Car, length: float, speed: float) -> Iterator[Command]:
    """Steer from side to side as fast as the file allows, to show a servo that is slower."""
    widest, steering = _TURN * vehicle.path_lock, 0.0
    rate = _fastest_steering(vehicle)
    each_side = max(_LEAST_SWING_TIME, 2 * widest / rate)
    for tick, (_, velocity) in enumerate(_rest_to_rest(vehicle, 0.0, length, speed)):
        side = (-1) ** round(tick * vehicle.tick / each_side)
        steering = towards(steering, side * widest, rate * vehicle.tick)
        yield steered(vehicle, velocity, steering)


def _fastest_steering(vehicle: Car) -> float:
    """The highest steering rate at which the supervisor limits neither steering nor speed."""
    steering = vehicle.steering
    late = steering.lag + vehicle.calibration.steering_delay + vehicle.tick
    return min(steering.max_rate, steering.tolerance / late)


def _rest_to_rest(
    vehicle: Car, start: float, end: float, top_speed: float
) -> Iterator[tuple[float, float]]:
    """Position and velocity at each tick: half a sine, raised to the motor's minimum speed."""
    ticks = math.ceil(math.pi * abs(end - start) / (2 * top_speed * vehicle.tick))
    least, step = vehicle.drivetrain.min_speed, math.pi / ticks
    phase = step / 2
    while phase < math.pi:
        speed = max(top_speed * math.sin(phase), least)
        yield start + (end - start) * (1 - math.cos(phase)) / 2, math.copysign(speed, end - start)
        if speed > least:
            phase += step
        else:
            cosine = math.cos(phase) - 2 * least * vehicle.tick / abs(end - start)
            phase = math.acos(max(cosine, -1.0))


def _brisk_speed(vehicle: Car, distance: float) -> float:
    """The highest speed that the limits allow on a move of this length."""
    limits = vehicle.limits
    return min(
        _BRISK_SPEED * vehicle.geometry.wheelbase,
        limits.top_speed(-1),
        _MARGIN * vehicle.cornering_speed(_TURN * vehicle.path_lock),
        _MARGIN * math.sqrt(min(limits.max_accel, limits.max_decel) * distance / 2),
    )


def _top_speed(vehicle: Car) -> float:
    """A speed at which the tyres do not slip, and the motor and the servo keep up."""
    limits, reach = vehicle.limits, _REACH * vehicle.geometry.wheelbase
    steering_rate = _MARGIN * _fastest_steering(vehicle)
    widest_weave = max(weave for _, weave in _SHUTTLES) * vehicle.path_lock
    return min(
        _SPEED * vehicle.geometry.wheelbase,
        max(limits.max_speed, vehicle.commands.deadband, _LEAST_SPEED),
        _MARGIN * vehicle.cornering_speed(vehicle.path_lock),
        _MARGIN * math.sqrt(min(limits.max_accel, limits.max_decel) * reach / 2),
        steering_rate * reach / (math.pi * widest_weave),
    )
