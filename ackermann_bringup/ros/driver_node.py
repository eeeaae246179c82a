"""A node that drives the running car through its supervisor, one command for each tick."""

from abc import ABC, abstractmethod

from ackermann_msgs.msg import AckermannDriveStamped
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist
from std_msgs.msg import String

from ackermann_bringup.ros.messages import (
    LATCHED,
    LATEST,
    drive_message,
    motion_of,
    seconds,
    twist_message,
)
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_kinematics.motion import Command, Motion


class DriverNode(ConfiguredNode, ABC):
    """A node that answers each tick of the supervisor. Its time is that of the tick's stamp."""

    def __init__(self, name: str, twists: bool = False) -> None:
        super().__init__(name)
        self.vehicle = self.load_vehicle()
        self._halt = ""
        sources = self.vehicle.sources
        self._drive = self.create_publisher(AckermannDriveStamped, sources["drive"].topic, 1)
        # Create it only if needed, or it would count as a second publisher beside Nav2.
        self._twists = self.create_publisher(Twist, sources["cmd_vel"].topic, 1) if twists else None
        self.create_subscription(String, "supervisor/halted", self._on_halted, LATCHED)
        self.create_subscription(AckermannDriveStamped, "supervisor/sent", self._on_tick, LATEST)

    @abstractmethod
    def command(self, now: float, sent: Motion) -> Command | None:
        """The next command, or None to send nothing. `sent` is the supervisor's last output."""

    @abstractmethod
    def halted(self, reason: str) -> None:
        """End any task. This is called instead of `command` while the supervisor ends all goals."""

    def is_connected(self) -> bool:
        return all(each.get_subscription_count() for each in (self._drive, self._twists) if each)

    def _on_halted(self, message: String) -> None:
        self._halt = message.data
        if self._halt:
            self.halted(self._halt)

    def _on_tick(self, sent: AckermannDriveStamped) -> None:
        if self._halt:
            self.halted(self._halt)
            return
        command = self.command(seconds(sent.header.stamp), motion_of(sent))
        if command and command.steering is not None:
            self._drive.publish(drive_message(Time(), Motion(command.speed, command.steering)))
        elif command and self._twists:
            self._twists.publish(twist_message(command.speed, command.yaw_rate))
