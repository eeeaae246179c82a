"""One scan of a planar lidar, and the pose of a sensor on the car."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation


class Mount(NamedTuple):
    """A sensor's pose relative to the base frame, in m and rad as in a URDF."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    z: float = 0.0
    """The height above the ground."""
    roll: float = 0.0
    pitch: float = 0.0

    @property
    def rotation(self) -> NDArray[np.float64]:
        """The rotation matrix from the sensor's axes to the car's axes."""
        return _rotation(self.roll, self.pitch, self.yaw).copy()


@lru_cache
def _rotation(*angles: float) -> NDArray[np.float64]:
    return np.asarray(Rotation.from_euler("xyz", angles).as_matrix())


class Scan(NamedTuple):
    """The fields of a `sensor_msgs/LaserScan`, with the lidar's mount."""

    time: float
    """The time at which it was measured, in s."""
    ranges: NDArray[np.floating]
    """In m. `inf` means nothing in range, `-inf` means too near, and NaN or zero no reading."""
    angle_min: float
    angle_increment: float
    range_min: float = 0.0
    range_max: float = math.inf
    mount: Mount = Mount()
    time_increment: float = 0.0
    """The time from one ray to the next, in s."""
    heights: NDArray[np.floating] | None = None
    """For a flattened cloud, the height up to which each obstacle was seen, in m."""

    @property
    def angles(self) -> NDArray[np.float64]:
        """The angle of each ray in the lidar's own frame, in rad."""
        return self.angle_min + self.angle_increment * np.arange(len(self.ranges), dtype=float)
