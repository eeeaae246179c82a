"""A car in a map: what its lidars read, and how near it is to the walls."""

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
    """`clearance` and the main lidar's `scan` are the latest. `map_log` keeps them."""

    def __init__(self, vehicle: Vehicle, truth: TrueCar, grid: OccupancyMap, start: Pose) -> None:
        self.map_log = MapLog(grid)
        self.clearance = math.inf
        self.scan: Scan | None = None
        self._walls = Walls(grid)
        lidars = vehicle.enabled_lidars.items()
        self._lidars = {name: SimulatedLidar(each, truth, self._walls) for name, each in lidars}
        self._main = "lidar_3d" if vehicle.lidar_3d.enabled else next(iter(self._lidars), "")
        self._outline, self._pose = vehicle.footprint, start
        self._radius = self._outline.radius
        self._longest_step = min(self._outline.length, 2 * self._outline.half_width)

    def move(self, now: float, pose: Pose) -> dict[str, Scan]:
        """Take the car's true pose, and return the scans that are due, by their lidars' names."""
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
        scans = {name: it for name, lidar in self._lidars.items() if (it := lidar.scan(now, pose))}
        if scan := scans.get(self._main):
            self.scan = scan
            self.map_log.add_scan(pose, scan)
        return scans
