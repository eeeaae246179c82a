"""A map of a room with walls, scaled to a vehicle."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ackermann_description.navigation.sizing import Sizing
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.occupancy_map import FREE, OCCUPIED, OccupancyMap
from ackermann_kinematics.pose import Pose


class Wall(NamedTuple):
    """A box on the floor, by the coordinates of its faces."""

    west: float
    east: float
    south: float
    north: float


_WALLS = (
    Wall(-4.2, -4.0, -5.7, 4.7),
    Wall(7.0, 7.2, -5.7, 4.7),
    Wall(-4.0, 7.0, -5.7, -5.5),
    Wall(-4.0, 7.0, 4.5, 4.7),
    Wall(0.0, 3.0, -2.4, -2.2),  # to drive around
    Wall(-4.0, -2.5, 3.0, 4.5),  # so that no two corners look alike to a lidar
)


@dataclass(frozen=True)
class Room:
    walls: tuple[Wall, ...]
    cell: float
    """The map's resolution, in m. The walls' faces lie on the edges of its cells."""

    @staticmethod
    def around(vehicle: Vehicle) -> "Room":
        """Return a room in which this vehicle can turn around at the origin."""
        sizing = Sizing(vehicle)
        faces = np.rint(np.array(_WALLS) * sizing.scale / sizing.cell) * sizing.cell
        return Room(tuple(Wall(*wall) for wall in faces.round(6).tolist()), sizing.cell)

    @property
    def bounds(self) -> Wall:
        west, east, south, north = zip(*self.walls, strict=True)
        return Wall(min(west), max(east), min(south), max(north))

    def grid(self) -> OccupancyMap:
        origin = Pose(self.bounds.west, self.bounds.south)

        def span(low: float, high: float, first: float) -> slice:
            return slice(round((low - first) / self.cell), round((high - first) / self.cell))

        def cells_of(wall: Wall) -> tuple[slice, slice]:
            return span(wall.south, wall.north, origin.y), span(wall.west, wall.east, origin.x)

        cells = np.full([each.stop for each in cells_of(self.bounds)], FREE, np.int8)
        for wall in self.walls:
            cells[cells_of(wall)] = OCCUPIED
        return OccupancyMap(cells, self.cell, origin)
