"""A learnt policy's inputs and outputs. They are the same in training, in Gazebo and on a car."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.motion import clamp
from ackermann_kinematics.scan import Mount, Scan
from ackermann_tools.drivers.driver import Observation

Features = NDArray[np.float32]

SECTORS = 36
_WIDEST_VIEW = math.radians(270)
_REACH = 30.0  # wheelbases
_NEAREST = 0.02  # m; a smaller range is a driver's code for no reading


class Encoding:
    """From an observation to numbers between -1 and 1, and from two such numbers to a command."""

    def __init__(self, vehicle: Vehicle, sectors: int = SECTORS) -> None:
        if not vehicle.main_lidar:
            raise AckermannError("a policy drives by the lidar; set lidar.enabled")
        lidar, self._lock = vehicle.enabled_lidars[vehicle.main_lidar], vehicle.path_lock
        if not (isinstance(sectors, int) and 1 <= sectors <= lidar.samples):
            raise AckermannError(f"sectors must be a whole number from 1 to {lidar.samples}")
        self.sectors, self._view = sectors, min(lidar.field_of_view, _WIDEST_VIEW)
        self._reach = min(lidar.range, _REACH * vehicle.geometry.wheelbase)
        self._top_speed = vehicle.limits.max_speed
        if not self._top_speed:
            raise AckermannError("a policy needs a limits.max_speed over 0")
        self._top_yaw_rate = 2 * math.sqrt(vehicle.max_lateral_accel / vehicle.turning_radius)

    def features(self, seen: Observation) -> Features:
        """The nearest range in each sector from right to left; then speed, yaw rate and steering.

        A sector without a reading counts as free.
        """
        scan, features = seen.scan, np.empty(self.sectors + 3, np.float32)
        if scan is None:
            raise AckermannError("a policy needs a scan; give the simulation a map")
        rays, firsts = _rays(self._view, self.sectors, len(scan.ranges), *scan[2:4], scan.mount)
        ranges = scan.ranges[rays]
        nearest = np.minimum.reduceat(ranges, firsts)
        if not nearest[nearest.argmin()] > _NEAREST:
            readings = np.where(ranges > _NEAREST, ranges, np.where(ranges < 0, 0.0, math.inf))
            nearest = np.minimum.reduceat(readings, firsts)
        features[:-3] = np.minimum(nearest, self._reach) / self._reach
        features[-3] = clamp(seen.speed / self._top_speed, 1.0)
        features[-2] = clamp(seen.yaw_rate / self._top_yaw_rate, 1.0)
        features[-1] = clamp(seen.steering / self._lock, 1.0)
        return features

    def command(self, action: Sequence[float] | Features) -> tuple[float, float]:
        """The first number runs from a stop to top speed. The second runs from right to left."""
        try:
            pace, turn = np.asarray(action, float).tolist()
            return (clamp(pace, 1.0) + 1) / 2 * self._top_speed, clamp(turn, 1.0) * self._lock
        except (TypeError, ValueError):
            raise AckermannError(f"an action must be two numbers, not {action!r}") from None


class PolicyController:
    """A policy as a controller. As in training, it is asked once for each scan."""

    def __init__(
        self, policy: Callable[[Features], Features], vehicle: Vehicle, sectors: int = SECTORS
    ) -> None:
        self._policy, self._encoding = policy, Encoding(vehicle, sectors)
        self._scan: Scan | None = None
        self._command = 0.0, 0.0

    def __call__(self, seen: Observation) -> tuple[float, float]:
        if seen.scan is not self._scan:
            self._scan, encoding = seen.scan, self._encoding
            self._command = encoding.command(self._policy(encoding.features(seen)))
        return self._command


@lru_cache(maxsize=16)
def _rays(
    view: float, sectors: int, count: int, first: float, step: float, mount: Mount
) -> tuple[NDArray[np.intp] | slice, NDArray[np.intp]]:
    """The rays within the view from right to left, and where each sector begins among them."""
    angles = first + step * np.arange(count)
    x, y = mount.rotation[:2, :2] @ [np.cos(angles), np.sin(angles)]
    bearings = np.arctan2(y, x)
    rays = np.argsort(bearings)
    rays = rays[np.abs(bearings[rays]) <= view / 2]
    if not rays.size:
        raise AckermannError("a policy needs a lidar that looks ahead")
    edges = np.linspace(-view / 2, view / 2, sectors, endpoint=False)
    firsts = np.minimum(np.searchsorted(bearings[rays], edges), len(rays) - 1)
    in_order = (np.diff(rays) == 1).all()
    return slice(rays[0], rays[-1] + 1) if in_order else rays, firsts
