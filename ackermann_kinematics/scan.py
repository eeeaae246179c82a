"""One sweep of a planar lidar."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation


class Mount(NamedTuple):
    """A sensor's place on the car, from the base frame, in m and rad as in a URDF."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    z: float = 0.0
    """Above the ground."""
    roll: float = 0.0
    pitch: float = 0.0

    @property
    def rotation(self) -> NDArray[np.float64]:
        """The matrix that turns the sensor's axes into the car's."""
        return _rotation(self.roll, self.pitch, self.yaw).copy()


@lru_cache
def _rotation(*angles: float) -> NDArray[np.float64]:
    return np.asarray(Rotation.from_euler("xyz", angles).as_matrix())


class Scan(NamedTuple):
    """The fields of a `sensor_msgs/LaserScan`, with the lidar's mount."""

    time: float
    """When it was measured, in s."""
    ranges: NDArray[np.floating]
    """In m. `inf` means nothing in range, and `-inf` too near; NaN and zero mean no reading."""
    angle_min: float
    angle_increment: float
    range_min: float = 0.0
    range_max: float = math.inf
    mount: Mount = Mount()
    time_increment: float = 0.0
    """From one ray to the next, in s."""
    heights: NDArray[np.floating] | None = None
    """Of a flattened cloud: how high above the ground each obstacle was seen, in m."""

    @property
    def angles(self) -> NDArray[np.float64]:
        """Of each ray, in the lidar's own frame."""
        return self.angle_min + self.angle_increment * np.arange(len(self.ranges), dtype=float)
