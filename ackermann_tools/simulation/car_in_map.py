"""A car in a map: what its lidars read, and how near it is to the walls and to what moves."""

import math
from collections.abc import Sequence

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Scan
from ackermann_tools.logs.map_log import MapLog
from ackermann_tools.simulation.bodies import Shape
from ackermann_tools.simulation.lidar import SimulatedLidar
from ackermann_tools.simulation.true_car import TrueCar
from ackermann_tools.simulation.walls import Walls


class CarInMap:
    """`clearance` and the main lidar's `scan` are the latest. `record` keeps them in `map_log`."""

    def __init__(self, vehicle: Vehicle, truth: TrueCar, walls: Walls, start: Pose) -> None:
        self.map_log = MapLog(walls.grid)
        self.clearance, self.nearest = math.inf, "a wall"
        self.scan: Scan | None = None
        self._walls = walls
        lidars = vehicle.enabled_lidars.items()
        self._lidars = {name: SimulatedLidar(each, truth, walls) for name, each in lidars}
        self._main = vehicle.main_lidar
        self._footprint, self._pose = vehicle.footprint, start
        self._radius = self._footprint.radius
        self._longest_step = min(self._footprint.length, 2 * self._footprint.half_width)
        self._to_walls = walls.most_clearance(start)
        self._others: Sequence[Shape] = ()
        self._recorded: Scan | None = None

    def move(self, now: float, pose: Pose, others: Sequence[Shape]) -> dict[str, Scan]:
        """Take the car's true pose, and return the scans that are due, by their lidars' names."""
        self._to_walls = self._wall_clearance(self._pose, pose)
        self._pose, self._others = pose, others
        self.clearance, self.nearest = self._to_walls, "a wall"
        for other in others:
            if (gap := Shape.of_car(self._footprint, pose).gap_to(other)) < self.clearance:
                self.clearance, self.nearest = gap, "a walker" if other.radius else "another car"
        scans = {}
        for name, lidar in self._lidars.items():
            if scan := lidar.scan(now, pose, others):
                scans[name] = scan
        self.scan = scans.get(self._main, self.scan)
        return scans

    def record(self) -> None:
        self.map_log.clearances.append(self.clearance)
        if self.scan and self.scan is not self._recorded:
            self._recorded = self.scan
            self.map_log.add_scan(self._pose, self.scan)
        if self._others:
            self.map_log.others.append([(*each.middle, *each[1:]) for each in self._others])

    def _wall_clearance(self, before: Pose, pose: Pose) -> float:
        # No point of the footprint has moved farther than this.
        moved = math.hypot(pose.x - before.x, pose.y - before.y)
        moved += self._radius * abs(pose.yaw - before.yaw)
        # In one long tick, a fast car could pass right through a wall.
        steps = math.ceil(moved / self._longest_step)
        for step in range(1, steps):
            between = Pose(*(a + (b - a) * step / steps for a, b in zip(before, pose, strict=True)))
            if not self._walls.clearance(self._footprint, between, self._longest_step):
                return 0.0
        most = self._to_walls + moved + self._walls.grid.resolution
        return self._walls.clearance(self._footprint, pose, most)
