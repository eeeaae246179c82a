"""The `start_nav2` node: waits for Nav2, and fails if it cannot start. Nav2 only logs that."""

import math

from nav2_msgs.srv import ClearEntireCostmap
from std_srvs.srv import Trigger

from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import call, ros_process
from ackermann_kinematics.errors import AckermannError


def main() -> None:
    with ros_process():
        node = ConfiguredNode("start_nav2")
        for manager in node.fixed("managers", "", "The lifecycle managers' names").split():
            # A manager answers when its start-up has finished. There is no timeout, because Nav2
            # waits for a real car to be switched on, and says so.
            answer = call(node, Trigger, f"{manager}/is_active", math.inf)
            if not (answer and answer.success):
                raise AckermannError("Nav2 did not start; the first error above names the server")
        if node.fixed("redraw", False, "Draw the whole global costmap again"):
            # Nav2 draws only a part of a keep-out mask whose cells differ from the map's.
            call(node, ClearEntireCostmap, "global_costmap/clear_entirely_global_costmap", math.inf)
