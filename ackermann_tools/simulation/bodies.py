"""The shapes of things that move, as lidars and footprints meet them. Compiled by Numba."""

import cmath
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ackermann_kinematics.body import Footprint
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation.grid_search import compiled, point_to_box

_TINY = 1e-30  # added to a direction's components, since they are divided by


class Shape(NamedTuple):
    """A box or a disc, about its middle. A box has no radius, and a disc has only that."""

    middle: Pose
    half_length: float = 0.0
    half_width: float = 0.0
    radius: float = 0.0

    @staticmethod
    def of_car(footprint: Footprint, pose: Pose) -> "Shape":
        middle = pose.advanced((footprint.tail + footprint.nose) / 2, 0.0, 0.0)
        return Shape(middle, footprint.length / 2, footprint.half_width)

    def hide(
        self,
        ranges: NDArray[np.float64],
        sensor: Pose,
        directions: NDArray[np.complex128],
        reach: float,
    ) -> None:
        """Shorten the ranges of the rays that meet it within `reach`."""
        _shorten(ranges, directions, *sensor.seen_from(self.middle), *self[1:], reach)

    def gap_to(self, other: "Shape") -> float:
        """The distance between the two, in m. It is 0 if they touch."""
        between = _box_to_box(*other.middle.seen_from(self.middle), *self[1:3], *other[1:3])
        return max(0.0, between - self.radius - other.radius)


@compiled
def _shorten(
    ranges: NDArray[np.float64],
    directions: NDArray[np.complex128],
    x: float,
    y: float,
    yaw: float,
    half_length: float,
    half_width: float,
    radius: float,
    reach: float,
) -> None:
    """`Shape.hide`, for a sensor whose pose is given in the body's frame."""
    turn, outer = cmath.rect(1.0, yaw), math.hypot(half_length, half_width) + radius
    for index in range(len(ranges)):
        ray = directions[index] * turn
        along = -(x * ray.real + y * ray.imag)
        square = along * along + outer * outer - x * x - y * y
        if square < 0:
            continue
        enters = along - math.sqrt(square)
        if not radius:
            per_x, per_y = 1 / (ray.real + _TINY), 1 / (ray.imag + _TINY)
            to_x, to_y = half_length * abs(per_x), half_width * abs(per_y)
            enters = max(-x * per_x - to_x, -y * per_y - to_y)
            if enters > min(-x * per_x + to_x, -y * per_y + to_y):
                continue
        if 0 < enters < min(reach, ranges[index]):
            ranges[index] = enters


@compiled
def _box_to_box(
    x: float, y: float, yaw: float, length: float, width: float, its_length: float, its_width: float
) -> float:
    """The distance from an upright box about the origin to one at this pose. Sizes are halves.

    They overlap unless an axis of one separates them. Otherwise a corner of one is nearest.
    """
    place, heading = complex(x, y), cmath.rect(1.0, yaw)
    back, cos, sin = -place * heading.conjugate(), abs(heading.real), abs(heading.imag)
    if not (
        abs(x) > length + its_length * cos + its_width * sin
        or abs(y) > width + its_length * sin + its_width * cos
        or abs(back.real) > its_length + length * cos + width * sin
        or abs(back.imag) > its_width + length * sin + width * cos
    ):
        return 0.0
    least = math.inf
    for corner in (1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j):
        its = place + complex(corner.real * its_length, corner.imag * its_width) * heading
        ours = back + complex(corner.real * length, corner.imag * width) * heading.conjugate()
        least = min(least, point_to_box(its, length, width))
        least = min(least, point_to_box(ours, its_length, its_width))
    return least
