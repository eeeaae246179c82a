"""A lidar of the vehicle file, among the walls of a map and what moves there."""

import cmath
import math
import random
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.lidar import Lidar, Lidar3d
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Mount, Scan
from ackermann_tools.simulation.bodies import Shape
from ackermann_tools.simulation.grid_search import compiled
from ackermann_tools.simulation.true_car import TrueCar
from ackermann_tools.simulation.walls import Walls

_NOISE_STRETCHES = 2**17
_ROUNDING = 1e-6  # of a period


class SimulatedLidar:
    """A lidar with the same rays as in Gazebo. It scans at most once a tick."""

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
        self._noise = _noise(lidar.noise if truth.noise else 0.0, lidar.samples)
        self._random, self._fields = random.Random(truth.seed), self._blank[2:]
        self._offset, self._period = complex(lidar.x, lidar.y), -1

    def scan(self, now: float, pose: Pose, others: Sequence[Shape]) -> Scan | None:
        """A scan from the car's true pose, if one is due."""
        lidar = self._lidar
        period = int(now * lidar.rate + _ROUNDING)
        if period == self._period:
            return None
        self._period = period
        place = complex(pose.x, pose.y) + self._offset * cmath.rect(1.0, pose.yaw)
        sensor = Pose(place.real, place.imag, pose.yaw + lidar.yaw)
        ranges = self._walls.ranges(sensor, self._directions, lidar.range)
        for other in others:
            other.hide(ranges, sensor, self._directions, lidar.range)
        first = int(self._random.random() * _NOISE_STRETCHES)
        _measure(ranges, self._noise, first, lidar.min_range)
        ranges.setflags(write=False)  # The supervisor and the user's code share it.
        return Scan(now, ranges, *self._fields)


@compiled
def _measure(
    ranges: NDArray[np.float64], noise: NDArray[np.float64], first: int, least: float
) -> None:
    """Add the noise. A wall nearer than `least` reads as `least`, so it is still seen."""
    for ray in range(len(ranges)):
        ranges[ray] = max(ranges[ray] + noise[first + ray], least)


@lru_cache(maxsize=8)
def _noise(spread: float, samples: int) -> NDArray[np.float64]:
    """A long row of noise. Each scan takes a random part, which is quicker than drawing."""
    return np.random.default_rng(0).normal(0.0, spread, _NOISE_STRETCHES + samples)
