"""The `actuator_watchdog` node: stops a motor board or a base if the supervisor is silent.

A car with ros2_control does not need it, because its controller has a timeout.
"""

import time

from ackermann_msgs.msg import AckermannDriveStamped

from ackermann_bringup.ros.clocks import steady_timer
from ackermann_bringup.ros.lean_node import LeanNode
from ackermann_bringup.ros.messages import LATEST, motion_of
from ackermann_bringup.ros.outputs import BaseOutput, BoardOutput
from ackermann_bringup.ros.process import interrupted, ros_process, spin_until
from ackermann_bringup.ros.subscriptions import PolledSubscription
from ackermann_kinematics.motion import Motion

_PERIOD = 0.05  # s
_REPEATS = 5  # zeros, in case one is lost
_LINGER = 0.5  # s after being asked to end, in which the supervisor may still speed up


class ActuatorWatchdogNode(LeanNode):
    def __init__(self) -> None:
        super().__init__("actuator_watchdog")
        self._vehicle = vehicle = self.load_vehicle()
        self._commands = PolledSubscription(self, AckermannDriveStamped, "actuators/drive", LATEST)
        self._board = BoardOutput(self, vehicle)
        self._base = BaseOutput(self, vehicle) if vehicle.base.command_topic else None
        self._steering, self._zeros_to_send, self._silent_checks = 0.0, 0, 0
        self._own_stamp = None
        steady_timer(self, _PERIOD, self._check)

    def run(self) -> None:
        """Run until the process is asked to end, and then until the last command was a zero."""
        spin_until(self, interrupted.is_set)
        earliest = time.monotonic() + _LINGER
        spin_until(self, lambda: not self._zeros_to_send and time.monotonic() > earliest)

    def _check(self) -> None:
        # Silence is counted in checks, so a pause of the whole computer does not count as silence.
        self._silent_checks += 1
        for message in self._commands.collect():
            if message.header.stamp != self._own_stamp:
                speed, self._steering = motion_of(message)
                self._zeros_to_send, self._silent_checks = _REPEATS if speed else 0, 0
        silence = self._silent_checks * _PERIOD
        if self._zeros_to_send and silence >= self._vehicle.commands.actuator_timeout:
            if self._zeros_to_send == _REPEATS:
                self.get_logger().warning("the supervisor is silent, so a stop is sent to the car")
            self._zeros_to_send -= 1
            self._send_zero()

    def _send_zero(self) -> None:
        vehicle, stop = self._vehicle, Motion(0.0, self._steering)
        self._own_stamp = stamp = self.get_clock().now().to_msg()
        angles = vehicle.geometry.wheel_angles(stop.steering, vehicle.steering.ackermann_percent)
        self._board.publish(stamp, stop, angles, vehicle.driven.speeds(*stop))
        if self._base:
            self._base.publish(stamp, stop)


def main() -> None:
    with ros_process():
        ActuatorWatchdogNode().run()
