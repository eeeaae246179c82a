"""The sections of a vehicle file that shape only the model: the user's own files, and hardware."""

from collections.abc import Mapping
from dataclasses import dataclass, field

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
    odometry_topic: str = setting("", "Its Odometry, whose speed stands in for `joint_states`")
    frame: str = setting("base_link", "The child frame of that odometry")
    frame_x: float = setting(0.0, "How far that frame is ahead of the rear axle", "m", -3, 8)
    publishes_tf: bool = setting(True, "Whether it publishes the transform from `odom` itself")

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in ("command_topic", "odometry_topic"):
            if topic := getattr(self, key):
                check_topic(key, topic)


@dataclass(frozen=True)
class Gamepad(Section):
    """Indices of `game_controller_node`. By default, the left stick, LB, B, Y and X."""

    speed_axis: int = setting(1, "Forward and back", "", 0, 31)
    steering_axis: int = setting(0, "Left and right", "", 0, 31)
    dead_man_button: int = setting(9, "Must be held to drive", "", 0, 63)
    stop_button: int = setting(1, "The emergency stop", "", 0, 63)
    release_button: int = setting(3, "Releases the emergency stop", "", 0, 63)
    override_button: int = setting(2, "Overrides the obstacle stop for a short time", "", 0, 63)
