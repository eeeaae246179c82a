"""The settings of a GPS receiver."""

from dataclasses import dataclass

from ackermann_kinematics.mounted import Mounted, frame_setting, z_setting
from ackermann_kinematics.settings import setting


@dataclass(frozen=True)
class Gps(Mounted):
    """A satellite receiver. Its datum is the origin of the world, with x east and y north."""

    z: float = z_setting(0.15)
    yaw: float = setting(
        0.0,
        "With two antennas: the angle of their heading to the left of forward",
        "rad",
        -3.2,
        3.2,
    )
    frame: str = frame_setting("gps_link")
    topic: str = setting("gps/fix", "Topic of its `NavSatFix`")
    heading_topic: str = setting(
        "gps/heading",
        "With two antennas: topic of an `Imu` with their heading, anticlockwise from east",
    )
    rate: float = setting(5.0, "Fixes per second", "Hz", 0.1, 100)
    noise: float = setting(
        0.5,
        "Standard deviation of a position, east and north; 0.02 for RTK."
        " It is simulated, and assumed for a real fix that has no covariance",
        "m",
        0,
        50,
    )
    latency: float = setting(0.1, "Latency of a simulated fix", "s", 0, 1)
    latitude: float = setting(45.0, "Latitude of the datum", "°", -90, 90)
    longitude: float = setting(9.0, "Longitude of the datum", "°", -180, 180)
    altitude: float = setting(0.0, "Height of the datum above the ellipsoid", "m", -500, 9000)
