"""How much faster the embedded simulator is than Fortress."""

import time

from figures import under_ros
from publishing import table

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.motion import Command
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.simulation.embedded import simulate


def measure():
    fortress = float(under_ros("cost", "unthrottled_speed"))
    circling = Replay.of_segments([(600, Command(1, 0.5))], 0.02)
    began = time.monotonic()
    embedded = simulate(load_vehicle(), circling)["time"][-1] / (time.monotonic() - began)
    row = f"{embedded:.0f}", f"{fortress:.1f}", f"{embedded / fortress:.0f}"
    return (
        "The table gives simulated seconds for each real second. The car drives in a circle, with"
        " its supervisor and odometry. Fortress renders nothing, and runs as fast as it can.\n\n"
    ) + table("The embedded simulator|Fortress|Ratio", [row])
