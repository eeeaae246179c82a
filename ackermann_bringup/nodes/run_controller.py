"""The `run_controller` node: drives the car with a user's function, as a `Simulation` does."""

import sys

from ackermann_bringup.ros.driver_node import DriverNode
from ackermann_bringup.ros.observations import Observations
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Command, Motion
from ackermann_tools.drivers.driver import command_from
from ackermann_tools.user_code import load_by_name

_SAY_EVERY = 2.0  # s


class RunControllerNode(DriverNode):
    def __init__(self) -> None:
        super().__init__("run_controller")
        name = self.fixed("controller", "", "module:name of a function of an observation")
        if not name:
            raise AckermannError("name your function, as in -p controller:=my_file:drive")
        self._controller = load_by_name(name, "controller")
        if not callable(self._controller):
            raise AckermannError(f"the controller {name} is not a function")
        self._observations = Observations(self, self.vehicle)
        self.stopped = False

    def command(self, now: float, sent: Motion) -> Command | None:
        try:
            seen = self._observations.at(now, sent)
        except AckermannError as missing:
            self.get_logger().warning(f"Waiting: {missing}.", throttle_duration_sec=_SAY_EVERY)
            return Command(0.0, steering=sent.steering)
        self.get_logger().info("Driving.", once=True)
        return command_from(self._controller, seen)

    def halted(self, reason: str) -> None:
        """End the node, so that releasing an emergency stop does not start the car."""
        self.get_logger().error(f"Stopped: {reason}", once=True)
        self.stopped = True


def main() -> None:
    with ros_process():
        node = RunControllerNode()
        spin_until(node, lambda: interrupted.is_set() or node.stopped)
        sys.exit(int(node.stopped))
