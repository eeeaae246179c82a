"""The sections of a vehicle file that describe its lidars."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.mounted import (
    Mounted,
    enabled_setting,
    frame_setting,
    x_setting,
    z_setting,
)
from ackermann_kinematics.settings import setting

_WIDEST_ANGLE = 6.3  # rad


@dataclass(frozen=True)
class Lidar(Mounted):
    """A planar lidar."""

    enabled: bool = enabled_setting(True)
    x: float = x_setting(0.2)
    z: float = z_setting(0.2)
    frame: str = frame_setting("laser_link")
    topic: str = setting("scan", "Topic of its `LaserScan`")
    rate: float = setting(10.0, "Scans per second", "Hz", 1, 100)
    samples: int = setting(360, "Number of rays in a scan", "", 8, 4096)
    field_of_view: float = setting(
        6.2832, "Angle from the first ray to the last", "rad", 0.1, 6.2832
    )
    min_range: float = setting(0.12, "Minimum range", "m", 0.01, 2, scales_with="wheel_radius")
    range: float = setting(12.0, "Maximum range", "m", 0.5, 200, scales_with="wheelbase")
    noise: float = setting(0.01, "Standard deviation of a range", "m", 0, 0.5)
    masks: str = setting("", "Sectors to ignore, anticlockwise in rad, as 'FROM:TO, FROM:TO'")
    timeout: float = setting(0.0, "Timeout for its scans; 0 to use `obstacles.timeout`", "s", 0, 5)
    no_reading_is_free: bool = setting(
        False, "Whether its zeros and NaNs mean that nothing is in range, as in an open field"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_range >= self.range:
            raise SettingError("min_range", f"must be less than the range of {self.range:g} m")
        _sectors(self.masks)

    @cached_property
    def masked_sectors(self) -> tuple[tuple[float, float], ...]:
        """The first angle and the width of each mask, in rad in the frame of the scans."""
        return _sectors(self.masks)

    @property
    def flattened(self) -> "Lidar":
        """The planar lidar whose scan guards the car. For a planar lidar, that is itself."""
        return self

    @property
    def half_view(self) -> float:
        return min(math.pi, self.field_of_view / 2)


@dataclass(frozen=True)
class Lidar3d(Lidar):
    """A lidar with several layers of rays. Its cloud is also flattened into a planar scan."""

    enabled: bool = enabled_setting(False)
    x: float = x_setting(0.2)
    z: float = z_setting(0.28)
    frame: str = frame_setting("lidar_3d_link")
    topic: str = setting("points", "Topic of its `PointCloud2`")
    samples: int = setting(360, "Number of rays in a layer", "", 8, 4096)
    layers: int = setting(16, "Number of layers of rays", "", 2, 128)
    lowest_angle: float = setting(-0.2618, "Elevation of the lowest layer", "rad", -1.5, 1.5)
    highest_angle: float = setting(0.2618, "Elevation of the highest layer", "rad", -1.5, 1.5)
    scan_topic: str = setting("points/scan", "Topic of the flattened `LaserScan`")
    min_height: float = setting(
        0.05,
        "Height below which points count as the floor",
        "m",
        0.005,
        2,
        scales_with="wheel_radius",
    )
    headroom: float = setting(
        0.1,
        "Height above the lidar from which the car passes under a point",
        "m",
        0,
        5,
        scales_with="wheel_radius",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.lowest_angle >= self.highest_angle:
            raise SettingError("lowest_angle", "must be less than highest_angle")

    @cached_property
    def elevations(self) -> list[float]:
        """The elevation of each layer, from the lowest up, in rad."""
        step = (self.highest_angle - self.lowest_angle) / (self.layers - 1)
        return [self.lowest_angle + step * layer for layer in range(self.layers)]

    @cached_property
    def flattened(self) -> Lidar:
        """A level planar lidar at the same position, which describes the flattened scan."""
        lidar = Lidar(**{name: getattr(self, name) for name in Lidar.declared()})
        return replace(lidar, roll=0, pitch=0, frame=f"{self.frame}_level", topic=self.scan_topic)


def _sectors(masks: str) -> tuple[tuple[float, float], ...]:
    try:
        pairs = [map(float, each.split(":")) for each in masks.split(",") if each.strip()]
        ends = [(first, last) for first, last in pairs]
    except ValueError:
        raise SettingError("masks", f"{masks!r} is not like '2.4:-2.4, 1.5:1.6'") from None
    if not all(abs(angle) <= _WIDEST_ANGLE for pair in ends for angle in pair):
        raise SettingError("masks", "give the angles in radians, from -6.3 to 6.3")
    return tuple((first, (last - first) % math.tau) for first, last in ends)
