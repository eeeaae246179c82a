"""The sections of a vehicle file that describe its sensors, other than lidars and the GPS."""

from dataclasses import dataclass

from ackermann_kinematics.mounted import (
    Mounted,
    enabled_setting,
    frame_setting,
    x_setting,
    z_setting,
)
from ackermann_kinematics.settings import setting


@dataclass(frozen=True)
class Imu(Mounted):
    """A gyro and an accelerometer."""

    enabled: bool = enabled_setting(True)
    z: float = z_setting(0.08)
    frame: str = frame_setting("imu_link")
    topic: str = setting("imu", "Topic of its `Imu` messages")
    # Gazebo changes a wheel's speed within one physics step, and a slower IMU may miss that step.
    rate: float = setting(
        250.0, "Readings per second; in Gazebo, fewer can look like wheel slip", "Hz", 10, 1000
    )
    gyro_noise: float = setting(0.002, "Standard deviation of a turn rate", "rad/s", 0, 1)
    accel_noise: float = setting(0.02, "Standard deviation of an acceleration", "m/s²", 0, 5)


@dataclass(frozen=True)
class Camera(Mounted):
    """A colour camera."""

    x: float = x_setting(0.45)
    z: float = z_setting(0.135)
    frame: str = frame_setting("camera_link")
    topic: str = setting("camera/image_raw", "Topic of its `Image`; `camera_info` is beside it")
    optical_frame: str = setting("camera_optical_link", "Frame of the images, with z forward")
    rate: float = setting(15.0, "Images per second", "Hz", 1, 120)
    width: int = setting(640, "Image width", "pixels", 16, 4096)
    height: int = setting(480, "Image height", "pixels", 16, 4096)
    field_of_view: float = setting(1.2, "Horizontal field of view", "rad", 0.1, 3)
    noise: float = setting(0.005, "Standard deviation of a pixel, where white is 1", "", 0, 1)


@dataclass(frozen=True)
class DepthCamera(Camera):
    """A camera that gives colour, depth and a point cloud."""

    x: float = x_setting(0.5)
    z: float = z_setting(0.16)
    frame: str = frame_setting("depth_camera_link")
    topic: str = setting(
        "depth_camera/depth/image_raw", "Topic of its depth `Image`; `camera_info` is beside it"
    )
    optical_frame: str = setting("depth_camera_optical_link", "Frame of the images, with z forward")
    colour_topic: str = setting("depth_camera/color/image_raw", "Topic of its colour `Image`")
    points_topic: str = setting("depth_camera/points", "Topic of its `PointCloud2`")
    width: int = setting(320, "Image width", "pixels", 16, 4096)
    height: int = setting(240, "Image height", "pixels", 16, 4096)
    noise: float = setting(0.0, "Standard deviation of a depth, in m, and of a colour", "", 0, 1)
    range: float = setting(10.0, "Maximum range", "m", 0.5, 200)
