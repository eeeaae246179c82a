"""A lidar of the vehicle file, among the walls of a map."""

import math
import random

import numpy as np

from ackermann_kinematics.lidar import Lidar, Lidar3d
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Mount, Scan
from ackermann_tools.simulation.true_car import TrueCar
from ackermann_tools.simulation.walls import Walls

_NOISE_STRETCHES = 2**17
_ROUNDING = 1e-6  # of a period


class SimulatedLidar:
    """Its rays are those of the car's lidar in Gazebo. It scans at most once a tick."""

    def __init__(self, lidar: Lidar, truth: TrueCar, walls: Walls) -> None:
        self._lidar = lidar
        self._walls = walls
        wall_height = lidar.z + lidar.headroom if isinstance(lidar, Lidar3d) else None
        view = min(lidar.field_of_view, math.tau)
        self._blank = Scan(
            0.0,
            np.zeros(lidar.samples),
            angle_min=-view / 2,
            angle_increment=view / (lidar.samples - 1),
            range_min=lidar.min_range,
            range_max=lidar.range,
            mount=Mount(lidar.x, lidar.y, lidar.yaw, lidar.z),
            heights=np.full(lidar.samples, wall_height) if wall_height else None,
        )
        self._directions = np.exp(1j * self._blank.angles)
        # Each scan takes a random stretch of this, which is much quicker than drawing anew.
        size = _NOISE_STRETCHES + lidar.samples if truth.noise else 0
        self._noise = np.random.default_rng(truth.seed).normal(0.0, lidar.noise, size)
        self._random = random.Random(truth.seed)
        self._period = -1

    def scan(self, now: float, pose: Pose) -> Scan | None:
        """A scan from the car's true pose, if one is due."""
        lidar = self._lidar
        period = int(now * lidar.rate + _ROUNDING)
        if period == self._period:
            return None
        self._period = period
        x, y, yaw = pose.advanced(lidar.x, lidar.y, 0.0)
        ranges = self._walls.ranges(Pose(x, y, yaw + lidar.yaw), self._directions, lidar.range)
        if self._noise.size:
            first = self._random.randrange(_NOISE_STRETCHES)
            ranges += self._noise[first : first + lidar.samples]
        # A wall nearer than range_min reads as range_min, so that a controller still sees it.
        np.maximum(ranges, self._blank.range_min, out=ranges)
        ranges.flags.writeable = False  # The supervisor and the user's code share it.
        return Scan(now, ranges, *self._blank[2:])
