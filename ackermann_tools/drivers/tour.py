"""The drive of `ackermann demo`."""

import math

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.drivers.manoeuvre_sizing import FIGURE_OF_EIGHT, Weave, settling_time
from ackermann_tools.simulation.embedded import check_duration


def tour(vehicle: Vehicle) -> Replay:
    """A straight, a figure of eight, a turn in reverse, and then silence for the watchdog."""
    steering, tick = 0.9 * vehicle.steering.max_angle, vehicle.tick
    brisk = max(0.1, min(vehicle.limits.max_speed, 0.95 * vehicle.cornering_speed(steering)))
    eight = Weave.fitted(vehicle, steering, FIGURE_OF_EIGHT, brisk)
    speed, lap = eight.speed, eight.length / eight.speed
    quarter_turn = math.pi / 2 / eight.curvature / (speed / 2)
    reversing = settling_time(vehicle, steering, speed) + quarter_turn
    check_duration(lap + reversing, "with these limits, the tour")
    legs = [
        (settling_time(vehicle, 0.0, speed), Command(speed, steering=0.0)),
        *((tick, eight.command(index * tick)) for index in range(round(lap / tick))),
        (reversing, Command(-speed / 2, steering=-steering)),
    ]
    return Replay.of_segments(legs, tick)
