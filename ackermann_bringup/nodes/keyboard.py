"""The `keyboard` node: drives the running car from a terminal."""

import os
import select
import sys
import termios
import time
import tty

from ackermann_msgs.msg import AckermannDriveStamped
from builtin_interfaces.msg import Time
from std_srvs.srv import Trigger

from ackermann_bringup.ros.messages import drive_message
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_bringup.ros.process import interrupted, ros_process
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import Motion
from ackermann_tools.drivers.keyboard import HELP, Keyboard


def main() -> None:
    with ros_process():
        if not sys.stdin.isatty():
            raise AckermannError("the keyboard needs a terminal; start it with `ros2 run`")
        node = ConfiguredNode("keyboard")
        mode = termios.tcgetattr(sys.stdin)
        try:
            _drive(node)
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, mode)


def _drive(node: ConfiguredNode) -> None:
    vehicle = node.load_vehicle()
    publisher = node.create_publisher(AckermannDriveStamped, vehicle.sources["keyboard"].topic, 1)
    override = node.create_client(Trigger, "supervisor/override")
    keyboard, quitting = Keyboard(vehicle), False
    tty.setcbreak(sys.stdin)
    print(HELP, flush=True)
    while not quitting:
        time.sleep(vehicle.tick)
        typed = ""
        if select.select([sys.stdin], [], [], 0)[0]:
            typed = os.read(sys.stdin.fileno(), 1024).decode(errors="ignore")
        quitting = "q" in typed.lower() or interrupted.is_set()
        if "o" in typed:
            print(f"\nCreeping unguarded for {vehicle.obstacles.override_time:g} s.", flush=True)
            override.call_async(Trigger.Request())
        keyboard.press(" " if quitting else typed, time.monotonic())
        if command := keyboard.command(time.monotonic(), vehicle.tick):
            # A command without a stamp is valid on any clock, simulated or not.
            publisher.publish(drive_message(Time(), Motion(command.speed, command.turn)))
            print(f"\r{command.speed:+6.2f} m/s {command.turn:+6.2f} rad ", end="", flush=True)
    print()
