"""The drive that shows `ackermann calibrate` all it needs: slow, open-loop, and in a small room.

The car shuttles two wheelbases each way from where it starts. Its steering depends only on how far
along it is, so each way back undoes the way out, however wrong the steering is. That takes a floor
of 6 by 5 wheelbases. A car that may not reverse drives a figure of eight instead, on 9 by 15.
"""

import itertools
import math
from collections.abc import Iterator

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.driver import Replay

_REACH = 2.0  # wheelbases
_SPEED = 1.0  # wheelbases a second
_BRISK_SPEED = 2.0  # wheelbases a second
_LEAST_SPEED = 0.01  # m/s, so that the drive ends even if the car may not move
_MARGIN = 0.8  # of each limit, so that the supervisor has nothing to change
_PAUSE = 1.0  # s at rest, which shows a gyro's bias
_TURN = 0.65  # of full lock
_TURNS = ((_TURN, 0.25), (-_TURN, -0.25))
_SHUTTLES = ((0.0, 0.5), *_TURNS, (0.0, 0.0), (0.0, -0.5), (_TURN, 0.0))
"""The steering's mean and its weave about that, as shares of full lock. The means show gain,
offset and slip, and the weaves show the delay. The steady turn is driven faster, for understeer."""


def calibration_drive(vehicle: Car) -> Replay:
    """About a minute of commands, scaled to the car and within its limits."""
    lock, reach = vehicle.steering.max_angle, _REACH * vehicle.geometry.wheelbase
    speed = vehicle.drivetrain.lifted(_top_speed(vehicle))
    if vehicle.limits.max_reverse_speed >= vehicle.drivetrain.lifted(speed / 2):
        shapes, stops = list(_SHUTTLES), [0.0, reach, -reach, 0.0]
        speed = min(speed, vehicle.limits.max_reverse_speed)
    else:
        lap = math.tau / vehicle.geometry.curvature(_TURN * lock)
        shapes, stops = list(_TURNS), [0.0, lap]

    segments: list[tuple[float, Command | None]] = []
    for mean, weave in shapes:
        swing = 2 * _TURN * lock / vehicle.steering.max_rate
        segments.append((_PAUSE + swing, Command(0.0, steering=mean * lock)))
        for start, end in itertools.pairwise(stops):
            brisk = _brisk_speed(vehicle, abs(end - start)) if mean and not weave else 0.0
            for along, velocity in _rest_to_rest(vehicle, start, end, max(speed, brisk)):
                steering = lock * (mean + weave * math.sin(math.pi * along / reach))
                segments.append((vehicle.tick, Command(velocity, steering=steering)))
    return Replay.of_segments(segments, vehicle.tick)


def _rest_to_rest(
    vehicle: Car, start: float, end: float, top_speed: float
) -> Iterator[tuple[float, float]]:
    """Place and velocity at each tick: half a sine in time, lifted to the motor's least speed."""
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
    """As fast as the limits allow on a stroke of this length."""
    limits = vehicle.limits
    return min(
        _BRISK_SPEED * vehicle.geometry.wheelbase,
        limits.top_speed(-1),
        _MARGIN * vehicle.cornering_speed(_TURN * vehicle.steering.max_angle),
        _MARGIN * math.sqrt(min(limits.max_accel, limits.max_decel) * distance / 2),
    )


def _top_speed(vehicle: Car) -> float:
    """Slow enough for the tyres to roll, and for the motor and the servo to keep up."""
    limits, steering = vehicle.limits, vehicle.steering
    reach = _REACH * vehicle.geometry.wheelbase
    late = steering.lag + vehicle.calibration.steering_delay + vehicle.tick
    steering_rate = _MARGIN * min(steering.max_rate, steering.tolerance / late)
    widest_weave = max(weave for _, weave in _SHUTTLES) * steering.max_angle
    return min(
        _SPEED * vehicle.geometry.wheelbase,
        max(limits.max_speed, vehicle.commands.deadband, _LEAST_SPEED),
        _MARGIN * vehicle.cornering_speed(steering.max_angle),
        _MARGIN * math.sqrt(min(limits.max_accel, limits.max_decel) * reach / 2),
        steering_rate * reach / (math.pi * widest_weave),
    )
