"""The `gamepad` node: drives the running car from the messages of `game_controller_node`."""

import math
import time

from ackermann_msgs.msg import AckermannDriveStamped
from builtin_interfaces.msg import Time
from rclpy.task import Future
from sensor_msgs.msg import Joy
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.messages import EVERY, drive_message
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_kinematics.motion import Motion
from ackermann_tools.drivers.gamepad import GamepadDriver

_PERIOD = 0.05  # s


class GamepadNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("gamepad")
        vehicle = self.load_vehicle(timeout=math.inf)
        self._pad = GamepadDriver(vehicle)
        self.get_logger().info(self._pad.instructions())
        self._stop_pressed = False
        self._services_pressed: set[str] = set()
        topic = vehicle.sources["keyboard"].topic
        self._drive = self.create_publisher(AckermannDriveStamped, topic, 1)
        self._e_stop = self.create_publisher(Bool, vehicle.e_stops["gamepad"].topic, 10)
        self._triggers = {
            name: self.create_client(Trigger, f"supervisor/{name}")
            for name in ("release", "override")
        }
        self.create_subscription(Joy, "joy", self._on_joy, EVERY)
        steady_timer(self, _PERIOD, self._publish_command)

    def _on_joy(self, joy: Joy) -> None:
        self._pad.read(time.monotonic(), joy.axes, joy.buttons)
        self._forward_buttons()  # This is done at once, so that even a very short press counts.

    def _publish_command(self) -> None:
        if command := self._pad.command(time.monotonic()):
            self._drive.publish(drive_message(Time(), Motion(command.speed, command.turn)))
        self._forward_buttons()

    def _forward_buttons(self) -> None:
        pad = self._pad
        # Publish for as long as the pad is connected, so that its stop can have a heartbeat.
        if pad.is_connected(time.monotonic()) or self._stop_pressed:
            self._e_stop.publish(Bool(data=pad.stop_pressed))
        buttons = {"release": pad.release_pressed, "override": pad.override_pressed}
        pressed = {name for name, down in buttons.items() if down}
        for name in pressed - self._services_pressed:
            self._triggers[name].call_async(Trigger.Request()).add_done_callback(self._on_answer)
        self._stop_pressed, self._services_pressed = pad.stop_pressed, pressed

    def _on_answer(self, answer: Future) -> None:
        self.get_logger().info(answer.result().message)


def main() -> None:
    with ros_process():
        spin_until(GamepadNode(), interrupted.is_set)
