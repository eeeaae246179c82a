"""A walled room to suit a vehicle. Gazebo's world and Nav2's map are drawn from the same walls."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ackermann_description.navigation.sizing import Sizing
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.yaml_text import yaml_text

MAP_FILE = "room.yaml"
_IMAGE_FILE = "room.pgm"
_EMPTY_WORLD = Path(__file__).with_name("empty.sdf")
_ROUNDING = 1e-6  # cells; keeps a face that lies on a cell's edge out of the next cell
_WALL_MODEL = """
<model name="wall_{number}">
  <static>true</static>
  <pose>{centre} 0 0 0</pose>
  <link name="wall">
    <collision name="wall"><geometry><box><size>{size}</size></box></geometry></collision>
    <visual name="wall">
      <geometry><box><size>{size}</size></box></geometry>
      <material><ambient>0.4 0.45 0.5 1</ambient><diffuse>0.4 0.45 0.5 1</diffuse></material>
    </visual>
  </link>
</model>"""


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
    Wall(0.0, 3.0, -2.4, -2.2),  # to drive round
    Wall(-4.0, -2.5, 3.0, 4.5),  # so that no two corners look alike to a lidar
)


@dataclass(frozen=True)
class Room:
    walls: tuple[Wall, ...]
    height: float
    cell: float

    @staticmethod
    def around(vehicle: Vehicle) -> "Room":
        """With space to turn round at the origin, and walls that the lidar cannot see over."""
        sizing = Sizing(vehicle)
        walls = tuple(Wall(*(round(sizing.scale * face, 3) for face in wall)) for wall in _WALLS)
        return Room(walls, max(0.5 * sizing.scale, 1.5 * vehicle.lidar.z), sizing.cell)

    @property
    def bounds(self) -> Wall:
        west, east, south, north = zip(*self.walls, strict=True)
        return Wall(min(west), max(east), min(south), max(north))

    def world(self) -> str:
        """The empty world with these walls in it, as SDF."""
        sdf = ElementTree.parse(_EMPTY_WORLD).getroot()
        [world] = sdf.findall("world")
        world.set("name", "room")
        for number, (west, east, south, north) in enumerate(self.walls):
            centre = f"{(west + east) / 2:g} {(south + north) / 2:g} {self.height / 2:g}"
            size = f"{east - west:g} {north - south:g} {self.height:g}"
            model = _WALL_MODEL.format(number=number, centre=centre, size=size)
            world.append(ElementTree.fromstring(model))
        ElementTree.indent(sdf)
        return ElementTree.tostring(sdf, encoding="unicode") + "\n"

    def map_files(self) -> dict[str, str]:
        """For the map server, by file name. A cell is occupied if any wall reaches into it."""
        bounds = self.bounds
        rows, columns = self._cells(bounds)
        image = np.full((rows.stop, columns.stop), 255)
        for wall in self.walls:
            image[self._cells(wall)] = 0
        pixels = "\n".join(" ".join(map(str, row)) for row in image[::-1].tolist())
        description = {
            "image": _IMAGE_FILE,
            "resolution": self.cell,
            "origin": [bounds.west, bounds.south, 0.0],
            "negate": 0,
            "occupied_thresh": 0.65,
            "free_thresh": 0.25,
        }
        return {
            MAP_FILE: yaml_text(description),
            _IMAGE_FILE: f"P2\n{columns.stop} {rows.stop}\n255\n{pixels}\n",
        }

    def _cells(self, wall: Wall) -> tuple[slice, slice]:
        def span(low: float, high: float, origin: float) -> slice:
            first, last = (low - origin) / self.cell, (high - origin) / self.cell
            return slice(math.floor(first + _ROUNDING), math.ceil(last - _ROUNDING))

        west, _, south, _ = self.bounds
        return span(wall.south, wall.north, south), span(wall.west, wall.east, west)
