"""A car in a map: what its lidar reads, and how near it is to the walls."""

import math

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Scan
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.simulation.lidar import SimulatedLidar
from ackermann_tools.simulation.true_car import TrueCar
from ackermann_tools.simulation.walls import Walls


class CarInMap:
    """`clearance` and `scan` are the latest. `map_log` keeps them for the report."""

    def __init__(self, vehicle: Vehicle, truth: TrueCar, grid: OccupancyMap, start: Pose) -> None:
        self.map_log = MapLog(grid)
        self.clearance = math.inf
        self.scan: Scan | None = None
        self._walls = Walls(grid)
        self._lidar = SimulatedLidar(vehicle, truth, self._walls)
        self._outline, self._pose = vehicle.outline, start
        tail, nose, half_width = vehicle.outline
        self._radius = math.hypot(max(nose, -tail), half_width)
        self._longest_step = min(nose - tail, 2 * half_width)

    def move(self, now: float, pose: Pose) -> Scan | None:
        """Take the car's true pose, and return a new scan if one is due."""
        before, self._pose = self._pose, pose
        # No point of the outline has moved farther than this.
        moved = math.dist(before[:2], pose[:2]) + self._radius * abs(pose.yaw - before.yaw)
        most = self.clearance + moved + self._longest_step
        self.clearance = self._walls.clearance(self._outline, pose, most)
        # In one long tick, a fast car could pass right through a wall.
        steps = math.ceil(moved / self._longest_step)
        for step in range(1, steps):
            between = Pose(*(a + (b - a) * step / steps for a, b in zip(before, pose, strict=True)))
            if not self._walls.clearance(self._outline, between, self._longest_step):
                self.clearance = 0.0
        if scan := self._lidar.scan(now, pose):
            self.scan = scan
            self.map_log.add_scan(pose, scan)
        return scan
