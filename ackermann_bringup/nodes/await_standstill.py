"""The `await_standstill` node: exits when the car has stopped, so that the launch can end."""

from rclpy.node import Node

from ackermann_bringup.ros.process import ros_process
from ackermann_bringup.ros.standstill import await_standstill


def main() -> None:
    with ros_process():
        await_standstill(Node("await_standstill"))
