"""The sections of a vehicle file that shape only the model: sensors and hardware."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ackermann_kinematics.settings import Section, setting
from ackermann_kinematics.supervisor.settings import check_topic


def _ahead(default: float) -> Any:
    return setting(default, "Ahead of the rear axle", "m", -3, 8, scales_with="wheelbase")


def _left() -> Any:
    return setting(0.0, "Left of the centre line", "m", -2, 2)


def _above(default: float) -> Any:
    return setting(default, "Above the ground", "m", 0, 4, scales_with="wheel_radius")


@dataclass(frozen=True)
class Lidar(Section):
    """A planar lidar, on `scan`."""

    enabled: bool = setting(True, "Whether the car has one")
    x: float = _ahead(0.2)
    y: float = _left()
    z: float = _above(0.2)
    yaw: float = setting(0.0, "Where its zero points", "rad", -3.2, 3.2)
    rate: float = setting(10.0, "Scans a second", "Hz", 1, 100)
    samples: int = setting(360, "Rays in a scan", "", 8, 4096)
    field_of_view: float = setting(6.2832, "From the first ray to the last", "rad", 0.1, 6.2832)
    range: float = setting(12.0, "The farthest it sees", "m", 0.5, 200, scales_with="wheelbase")
    noise: float = setting(0.01, "Standard deviation of a range", "m", 0, 0.5)


@dataclass(frozen=True)
class Imu(Section):
    """An IMU with its x axis forward and its z axis up, on `imu`."""

    enabled: bool = setting(True, "Whether the car has one")
    x: float = _ahead(0.0)
    y: float = _left()
    z: float = _above(0.08)
    # Gazebo changes a wheel's speed within one physics step, which a slower IMU hits or misses.
    rate: float = setting(
        250.0, "Readings a second; fewer can make Gazebo's look like slip", "Hz", 10, 1000
    )
    gyro_noise: float = setting(0.002, "Standard deviation of a turn rate", "rad/s", 0, 1)
    accel_noise: float = setting(0.02, "Standard deviation of an acceleration", "m/s²", 0, 5)


@dataclass(frozen=True)
class Camera(Section):
    """A colour camera, on `camera/image_raw` and `camera/camera_info`."""

    enabled: bool = setting(False, "Whether the car has one")
    x: float = _ahead(0.45)
    y: float = _left()
    z: float = _above(0.135)
    pitch: float = setting(0.0, "How far it looks down", "rad", -1.6, 1.6)
    rate: float = setting(15.0, "Pictures a second", "Hz", 1, 120)
    width: int = setting(640, "Of a picture", "pixels", 16, 4096)
    height: int = setting(480, "Of a picture", "pixels", 16, 4096)
    field_of_view: float = setting(1.2, "From left to right", "rad", 0.1, 3)
    noise: float = setting(0.005, "Standard deviation of a pixel, of full scale", "", 0, 1)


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
    """Indices in `joy`'s axes and buttons. By default, an Xbox pad's left stick, LB, B and Y."""

    speed_axis: int = setting(1, "Forward and back", "", 0, 31)
    steering_axis: int = setting(0, "Left and right", "", 0, 31)
    dead_man_button: int = setting(4, "Must be held to drive", "", 0, 63)
    stop_button: int = setting(1, "The emergency stop", "", 0, 63)
    release_button: int = setting(3, "Releases the emergency stop", "", 0, 63)
