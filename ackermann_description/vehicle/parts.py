"""The sections of a vehicle file for the user's own model, the hardware and the gamepad."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.settings import Section, setting
from ackermann_kinematics.supervisor.settings import check_topic

FILE_SETTINGS = ("model.urdf", "model.extra")


@dataclass(frozen=True)
class Model(Section):
    """The user's own URDF or xacro files. They are opened only when the URDF is generated."""

    urdf: str = setting("", "URDF or xacro file of your car, for its visuals, links and sensors")
    extra: str = setting("", "URDF or xacro file with links and sensors to add")
    arguments: str = setting("", "Arguments for xacro, as 'NAME:=VALUE NAME:=VALUE'")
    sensors: bool = setting(True, "Whether Gazebo runs the sensors that only those files have")


@dataclass(frozen=True)
class Hardware(Section):
    """The hardware plugin that `robot.launch.py` gives to ros2_control."""

    plugin: str = setting("mock_components/GenericSystem", "Class of the ros2_control plugin")
    parameters: Mapping[str, str] = field(default_factory=dict)
    """The plugin's parameters, as `NAME`, and those of its joints, as `JOINT.NAME`."""


@dataclass(frozen=True)
class Base(Section):
    """A driver that the car came with, which `robot.launch.py` uses in place of ros2_control."""

    command_topic: str = setting("", "Command topic of the car's own driver; empty if it has none")
    command_type: str = setting(
        "AckermannDriveStamped",
        "Message type of those commands",
        choices=("AckermannDriveStamped", "AckermannDrive", "Twist", "TwistStamped"),
    )
    steer_at_rest: bool = setting(
        False, "Whether a twist at rest has a tiny speed, so that it keeps the steering angle"
    )
    odometry_topic: str = setting(
        "", "The driver's `Odometry` topic, used in place of `joint_states`"
    )
    odometry_speed: str = setting(
        "forward",
        "The speed in that odometry: `linear.x`, its negative, or the length of the x and y vector",
        choices=("forward", "negated", "magnitude"),
    )
    speed_of_wheels: bool = setting(
        True,
        "Whether that speed is the mean of the driven wheels, and not the base frame's;"
        " by default false, unless only two front wheels steer",
    )
    frame: str = setting("base_link", "Child frame of that odometry")
    frame_x: float = setting(0.0, "Distance of that frame ahead of the base frame", "m", -8, 8)
    publishes_tf: bool = setting(True, "Whether the driver publishes the transform to that frame")
    odom_frame: str = setting("odom", "Parent frame of that transform")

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
        """Return the car's speed, from `linear.x` and `linear.y` of the driver's odometry."""
        if self.odometry_speed == "magnitude":
            return math.copysign(math.hypot(forward, left), forward)
        return -forward if self.odometry_speed == "negated" else forward


@dataclass(frozen=True)
class Gamepad(Section):
    """Axes and buttons, as `game_controller_node` numbers them.

    The defaults are the left stick, LB, B, Y and X.
    """

    speed_axis: int = setting(1, "Axis for forward and reverse", "", 0, 31)
    steering_axis: int = setting(0, "Axis for steering", "", 0, 31)
    dead_man_button: int = setting(9, "Button that must be held to drive", "", 0, 63)
    stop_button: int = setting(1, "Button for the emergency stop", "", 0, 63)
    release_button: int = setting(3, "Button that releases the emergency stop", "", 0, 63)
    override_button: int = setting(2, "Button that overrides the obstacle stop briefly", "", 0, 63)
