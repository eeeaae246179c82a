"""The sections of a vehicle file that describe its sensors."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.settings import Section, setting

_NAMES = {
    "frame": (re.compile(r"[\w./-]+", re.ASCII), "use letters, digits, _, -, . and /"),
    "topic": (
        re.compile(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII),
        "use words of letters, digits and _ that begin with a letter, with / between",
    ),
}


def _enabled(default: bool) -> Any:
    return setting(default, "Whether the car has one")


def _ahead(default: float) -> Any:
    return setting(default, "Ahead of the rear axle", "m", -3, 8, scales_with="wheelbase")


def _above(default: float) -> Any:
    return setting(default, "Above the ground", "m", 0, 5, scales_with="wheel_radius")


def _frame(default: str) -> Any:
    return setting(default, "Its frame: a link of the model, or a new one")


@dataclass(frozen=True)
class Mounted(Section):
    """A sensor's pose from `base_footprint`, as in a URDF's `<origin>`, and its names."""

    enabled: bool = _enabled(False)
    x: float = _ahead(0.0)
    y: float = setting(0.0, "Left of the centre line", "m", -2, 2)
    z: float = _above(0.0)
    roll: float = setting(0.0, "How far it leans to the right", "rad", -3.2, 3.2)
    pitch: float = setting(0.0, "How far it looks down", "rad", -1.6, 1.6)
    yaw: float = setting(0.0, "How far it looks to the left", "rad", -3.2, 3.2)
    frame: str = _frame("")
    topic: str = setting("", "Where it publishes")

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in self.declared():
            if (kind := key.rpartition("_")[2]) in _NAMES:
                # Topics and TF are in the car's namespace, even if they are typed from the root.
                name, (pattern, remedy) = getattr(self, key).lstrip("/"), _NAMES[kind]
                if not pattern.fullmatch(name):
                    raise SettingError(key, f"{name!r} is no name for a {kind}; {remedy}")
                object.__setattr__(self, key, name)

    @property
    def mount(self) -> Mount:
        return Mount(self.x, self.y, self.yaw, self.z, self.roll, self.pitch)


@dataclass(frozen=True)
class Lidar(Mounted):
    """A planar lidar."""

    enabled: bool = _enabled(True)
    x: float = _ahead(0.2)
    z: float = _above(0.2)
    frame: str = _frame("laser_link")
    topic: str = setting("scan", "Of its `LaserScan`")
    rate: float = setting(10.0, "Scans a second", "Hz", 1, 100)
    samples: int = setting(360, "Rays in a scan", "", 8, 4096)
    field_of_view: float = setting(6.2832, "From the first ray to the last", "rad", 0.1, 6.2832)
    min_range: float = setting(
        0.12, "The nearest it sees", "m", 0.01, 2, scales_with="wheel_radius"
    )
    range: float = setting(12.0, "The farthest it sees", "m", 0.5, 200, scales_with="wheelbase")
    noise: float = setting(0.01, "Standard deviation of a range", "m", 0, 0.5)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_range >= self.range:
            raise SettingError("min_range", f"must be less than the range of {self.range:g} m")

    @property
    def half_view(self) -> float:
        return min(math.pi, self.field_of_view / 2)


@dataclass(frozen=True)
class Lidar3d(Lidar):
    """A lidar with several layers of rays. Its cloud is also flattened into a planar scan."""

    enabled: bool = _enabled(False)
    x: float = _ahead(0.2)
    z: float = _above(0.28)
    frame: str = _frame("lidar_3d_link")
    topic: str = setting("points", "Of its `PointCloud2`")
    samples: int = setting(360, "Rays in a layer", "", 8, 4096)
    layers: int = setting(16, "Rays above one another", "", 2, 128)
    lowest_angle: float = setting(-0.2618, "The lowest layer's elevation", "rad", -1.5, 1.5)
    highest_angle: float = setting(0.2618, "The highest layer's elevation", "rad", -1.5, 1.5)
    scan_topic: str = setting("points/scan", "Of the flattened `LaserScan`")
    min_height: float = setting(
        0.05, "Lower points are the floor", "m", 0.005, 2, scales_with="wheel_radius"
    )
    headroom: float = setting(
        0.1,
        "The car passes under points this far above the lidar",
        "m",
        0,
        5,
        scales_with="wheel_radius",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lowest_angle >= self.highest_angle:
            raise SettingError("lowest_angle", "must be less than highest_angle")

    @property
    def flattened(self) -> Lidar:
        """The level planar lidar, in the same place, that its scan stands for."""
        lidar = Lidar(**{name: getattr(self, name) for name in Lidar.declared()})
        return replace(lidar, roll=0, pitch=0, frame=f"{self.frame}_level", topic=self.scan_topic)


@dataclass(frozen=True)
class Imu(Mounted):
    """A gyro and an accelerometer."""

    enabled: bool = _enabled(True)
    z: float = _above(0.08)
    frame: str = _frame("imu_link")
    topic: str = setting("imu", "Of its `Imu`")
    # Gazebo changes a wheel's speed within one physics step, which a slower IMU hits or misses.
    rate: float = setting(
        250.0, "Readings a second; fewer can make Gazebo's look like slip", "Hz", 10, 1000
    )
    gyro_noise: float = setting(0.002, "Standard deviation of a turn rate", "rad/s", 0, 1)
    accel_noise: float = setting(0.02, "Standard deviation of an acceleration", "m/s²", 0, 5)


@dataclass(frozen=True)
class Camera(Mounted):
    """A colour camera."""

    x: float = _ahead(0.45)
    z: float = _above(0.135)
    frame: str = _frame("camera_link")
    topic: str = setting("camera/image_raw", "Of its `Image`, with `camera_info` beside it")
    optical_frame: str = setting("camera_optical_link", "The pictures' frame, with z forward")
    rate: float = setting(15.0, "Pictures a second", "Hz", 1, 120)
    width: int = setting(640, "Of a picture", "pixels", 16, 4096)
    height: int = setting(480, "Of a picture", "pixels", 16, 4096)
    field_of_view: float = setting(1.2, "From left to right", "rad", 0.1, 3)
    noise: float = setting(0.005, "Standard deviation of a pixel, of full scale", "", 0, 1)


@dataclass(frozen=True)
class DepthCamera(Camera):
    """A camera that gives colour, depth and a point cloud."""

    x: float = _ahead(0.5)
    z: float = _above(0.16)
    frame: str = _frame("depth_camera_link")
    topic: str = setting(
        "depth_camera/depth/image_raw", "Of its depth `Image`, with `camera_info` beside it"
    )
    optical_frame: str = setting("depth_camera_optical_link", "The pictures' frame, with z forward")
    colour_topic: str = setting("depth_camera/color/image_raw", "Of its colour `Image`, likewise")
    points_topic: str = setting("depth_camera/points", "Of its `PointCloud2`")
    width: int = setting(320, "Of a picture", "pixels", 16, 4096)
    height: int = setting(240, "Of a picture", "pixels", 16, 4096)
    noise: float = setting(0.0, "Standard deviation of a depth, in m, and of a colour", "", 0, 1)
    range: float = setting(10.0, "The farthest it sees", "m", 0.5, 200)


@dataclass(frozen=True)
class Gps(Mounted):
    """A satellite receiver. Its datum is the world's origin, from which x is east and y north."""

    z: float = _above(0.15)
    frame: str = _frame("gps_link")
    topic: str = setting("gps/fix", "Of its `NavSatFix`")
    rate: float = setting(5.0, "Fixes a second", "Hz", 0.1, 100)
    noise: float = setting(0.5, "Standard deviation of a position, northwards", "m", 0, 50)
    latitude: float = setting(45.0, "Of the datum", "°", -90, 90)
    longitude: float = setting(9.0, "Of the datum", "°", -180, 180)
    altitude: float = setting(0.0, "Of the datum, above the ellipsoid", "m", -500, 9000)
