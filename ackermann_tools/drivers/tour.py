"""The drive of `ackermann demo`."""

import math

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.drivers.manoeuvre_sizing import (
    FIGURE_OF_EIGHT,
    Weave,
    brisk_speed,
    settling_time,
)
from ackermann_tools.simulation.embedded import check_duration

_TURN = 0.9  # of full lock
_LEAST_SPEED = 0.1  # m/s, so that the tour ends even if the car may not move


def tour(vehicle: Vehicle) -> Replay:
    """A straight, a figure of eight, a turn in reverse, and then silence for the watchdog."""
    steering, tick = _TURN * vehicle.steering.max_angle, vehicle.tick
    brisk = max(_LEAST_SPEED, min(vehicle.limits.max_speed, brisk_speed(vehicle, steering)))
    eight = Weave.sized(vehicle, steering, FIGURE_OF_EIGHT, brisk)
    speed, lap = eight.speed, eight.length / eight.speed
    quarter_turn = math.pi / 2 / eight.curvature / (speed / 2)
    reversing = settling_time(vehicle, steering, speed) + quarter_turn
    check_duration(lap + reversing, "with these limits, the tour")
    segments = [
        (settling_time(vehicle, 0.0, speed), Command(speed, steering=0.0)),
        *((tick, eight.command(index * tick)) for index in range(round(lap / tick))),
        (reversing, Command(-speed / 2, steering=-steering)),
    ]
    return Replay.of_segments(segments, tick)
