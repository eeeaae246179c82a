"""How much faster the embedded simulator is than Fortress."""

import time

from figures import under_ros

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.simulation.embedded import simulate


def measure():
    fortress = float(under_ros("cost", "unthrottled_speed"))
    circling = Replay.of_segments([(600, Command(1, 0.5))], 0.02)
    began = time.monotonic()
    embedded = simulate(load_vehicle(), circling)["time"][-1] / (time.monotonic() - began)
    return (
        "Simulated seconds for each real one, circling with the supervisor and odometry.\n\n"
        "| Embedded | Fortress, unthrottled, without rendering | Ratio |\n|---|---|---|\n"
        f"| {embedded:.0f} | {fortress:.1f} | {embedded / fortress:.0f} |"
    )
