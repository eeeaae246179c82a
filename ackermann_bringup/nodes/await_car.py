"""The `await_car` node: exits when the supervisor answers. It can save the car's settings."""

import math
from pathlib import Path

from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import ros_process
from ackermann_description.vehicle.template import vehicle_text


def main() -> None:
    with ros_process():
        node = ConfiguredNode("await_car")
        save_as = node.fixed("save_as", "", "Where to write the running car's vehicle file")
        vehicle = node.load_vehicle(timeout=math.inf)
        if save_as:
            Path(save_as).write_text(vehicle_text(vehicle.settings()), encoding="utf-8")
