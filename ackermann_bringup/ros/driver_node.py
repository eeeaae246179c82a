"""A node that drives the running car through its supervisor, one command for each tick."""

from collections.abc import Callable

from ackermann_msgs.msg import AckermannDriveStamped
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist, Vector3

from ackermann_bringup.ros.messages import LATEST, drive_message, motion_of, seconds
from ackermann_bringup.ros.parameters import ConfiguredNode
from ackermann_kinematics.motion import Command, Motion

Pilot = Callable[[float, Motion], Command | None]
"""From the time and the supervisor's last output to the next command, or None for silence."""


class DriverNode(ConfiguredNode):
    """It goes by the supervisor's stamps, and so by whichever clock that has."""

    def __init__(self, name: str, twists: bool = False) -> None:
        super().__init__(name)
        self.vehicle = self.vehicle_from_supervisor()
        self.pilot: Pilot = lambda _now, _sent: None
        sources = self.vehicle.sources
        self._drive = self.create_publisher(AckermannDriveStamped, sources["drive"].topic, 1)
        # Only when it is needed, or it would count as a second publisher beside Nav2.
        self._twists = self.create_publisher(Twist, sources["cmd_vel"].topic, 1) if twists else None
        self.create_subscription(AckermannDriveStamped, "supervisor/sent", self._on_tick, LATEST)

    def is_heard(self) -> bool:
        return all(each.get_subscription_count() for each in (self._drive, self._twists) if each)

    def _on_tick(self, sent: AckermannDriveStamped) -> None:
        command = self.pilot(seconds(sent.header.stamp), motion_of(sent))
        if command and command.steering is not None:
            self._drive.publish(drive_message(Time(), Motion(command.speed, command.steering)))
        elif command and self._twists:
            linear, angular = Vector3(x=float(command.speed)), Vector3(z=float(command.yaw_rate))
            self._twists.publish(Twist(linear=linear, angular=angular))
