"""What a run in a map adds to its log: the map, the clearance, and some of the scans."""

from array import array
from collections.abc import Sequence

import numpy as np

from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Scan

_MAX_SCANS = 800


class MapLog:
    def __init__(self, grid: OccupancyMap) -> None:
        self.grid = grid
        self.clearances = array("d")
        """The distance from the footprint to the nearest obstacle, in m, for each row."""
        self.scans: list[tuple[Pose, Scan]] = []
        """Scans with the car's true pose. They are spread evenly over a run of any length."""
        self.others: list[Sequence[tuple[float, ...]]] = []
        """For each row, each other car or walker: x, y, yaw, half length, half width, radius."""
        self._stride, self._count = 1, 0

    def add_scan(self, pose: Pose, scan: Scan) -> None:
        if self._count % self._stride == 0:
            self.scans.append((pose, scan))
        self._count += 1
        if len(self.scans) > _MAX_SCANS:
            self.scans, self._stride = self.scans[::2], 2 * self._stride

    @property
    def nearest_row(self) -> int:
        """The row of the log with the least clearance."""
        return int(np.nanargmin(self.clearances))

    @property
    def least_clearance(self) -> float:
        return self.clearances[self.nearest_row]
