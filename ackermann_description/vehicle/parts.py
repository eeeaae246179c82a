"""The sections of a vehicle file that shape only the model: the user's own files, and hardware."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting
from ackermann_kinematics.supervisor.settings import check_topic

FILE_SETTINGS = ("model.urdf", "model.extra")


@dataclass(frozen=True)
class Model(Section):
    """The user's own URDF or xacro files. Only what builds the model opens them."""

    urdf: str = setting("", "A car whose looks, links and sensors go on our running gear")
    extra: str = setting("", "Links and sensors to add")
    arguments: str = setting("", "For xacro, as 'NAME:=VALUE NAME:=VALUE'")
    sensors: bool = setting(True, "Whether Gazebo runs the other sensors of those two files")


@dataclass(frozen=True)
class Hardware(Section):
    """What `robot.launch.py` gives to ros2_control."""

    plugin: str = setting("mock_components/GenericSystem", "The hardware plugin's class")
    parameters: Mapping[str, str] = field(default_factory=dict)
    """The plugin's own, as `NAME`, and those of its joints, as `JOINT.NAME`."""


@dataclass(frozen=True)
class Base(Section):
    """A driver that the car came with, which `robot.launch.py` uses in place of ros2_control."""

    command_topic: str = setting("", "Where it takes commands; empty if there is no such driver")
    command_type: str = setting(
        "AckermannDriveStamped",
        "Their message type",
        choices=("AckermannDriveStamped", "AckermannDrive", "Twist", "TwistStamped"),
    )
    steer_at_rest: bool = setting(
        False, "Whether a twist carries the steering at rest, with a speed that rounds to zero"
    )
    odometry_topic: str = setting("", "Its Odometry, whose speed stands in for `joint_states`")
    odometry_speed: str = setting(
        "forward",
        "Whether the speed is `linear.x`, minus that, or the length of `linear.x` and `linear.y`",
        choices=("forward", "negated", "magnitude"),
    )
    speed_of_wheels: bool = setting(
        True,
        "Whether that is the mean speed of the driven wheels, and not the base frame's."
        " If it is not stated, it is true only where a front pair alone steers",
    )
    frame: str = setting("base_link", "The child frame of that odometry")
    frame_x: float = setting(0.0, "How far that frame is ahead of the base frame", "m", -8, 8)
    publishes_tf: bool = setting(True, "Whether it publishes the transform to that frame itself")
    odom_frame: str = setting("odom", "The parent frame of that transform")

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in ("command_topic", "odometry_topic"):
            if topic := getattr(self, key):
                check_topic(key, topic)
        if not self.odom_frame:
            raise SettingError("odom_frame", "is empty; it is usually odom")
        if self.odometry_speed == "negated" and self.publishes_tf:
            raise SettingError(
                "publishes_tf",
                "with a negated speed the driver's transform moves the wrong way;"
                " turn it off in the driver, and write false here",
            )

    def speed_of(self, forward: float, left: float) -> float:
        """The car's speed, from `linear.x` and `linear.y` of the driver's odometry."""
        if self.odometry_speed == "magnitude":
            return math.copysign(math.hypot(forward, left), forward)
        return -forward if self.odometry_speed == "negated" else forward


@dataclass(frozen=True)
class Gamepad(Section):
    """Indices of `game_controller_node`. By default, the left stick, LB, B, Y and X."""

    speed_axis: int = setting(1, "Forward and back", "", 0, 31)
    steering_axis: int = setting(0, "Left and right", "", 0, 31)
    dead_man_button: int = setting(9, "Must be held to drive", "", 0, 63)
    stop_button: int = setting(1, "The emergency stop", "", 0, 63)
    release_button: int = setting(3, "Releases the emergency stop", "", 0, 63)
    override_button: int = setting(2, "Overrides the obstacle stop for a short time", "", 0, 63)
