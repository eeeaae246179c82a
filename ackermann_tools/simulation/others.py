"""What else may move in a simulation: other cars, and walkers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.driver import Controller
from ackermann_tools.simulation.true_car import TrueCar


@dataclass(frozen=True)
class OtherCar:
    """A car with its own supervisor and lidar. If it touches anything, it stays there."""

    vehicle: Vehicle
    controller: Controller
    start: tuple[float, float, float]
    speed: float = 0.0
    """Its speed at the start, in m/s."""
    truth: TrueCar = TrueCar()


@dataclass(frozen=True)
class Walker:
    """A disc that waits at the first point, walks through the others, and stays at the last.

    It does not look where it goes.
    """

    path: Sequence[tuple[float, float]]
    speed: float = 1.4
    wait: float = 0.0
    """How long it waits at the first point, in s."""
    radius: float = 0.25

    def __post_init__(self) -> None:
        try:
            points = np.array(self.path, float)
        except (TypeError, ValueError):
            points = np.empty(0)
        if points.shape[1:] != (2,) or not points.size or not np.isfinite(points).all():
            raise AckermannError(f"a walker's path must be points (x, y), not {self.path!r}")
        if not (self.speed > 0 and self.radius > 0 and self.wait >= 0):
            raise AckermannError("a walker needs a speed and a radius over 0, and no negative wait")

    def pose_at(self, time: float) -> Pose:
        times, points = self._timetable
        place = complex(np.interp(time, times, points))
        return Pose(place.real, place.imag)

    @cached_property
    def _timetable(self) -> tuple[NDArray[np.float64], NDArray[np.complex128]]:
        points = np.array(self.path, float) @ [1, 1j]
        return self.wait + np.r_[0, np.abs(np.diff(points)).cumsum()] / self.speed, points
