"""Turns a map's occupied cells into walls in Gazebo.

The walls are one mesh, because Gazebo is slow to load and to simulate thousands of boxes.
"""

import struct
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from ackermann_description.model.gazebo_sensors import RAY_SLOPE
from ackermann_description.navigation.sizing import scale_of
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.world.occupancy_map import OccupancyMap, rectangles, runs
from ackermann_kinematics.errors import AckermannError

EMPTY_WORLD = Path(__file__).with_name("empty.sdf")
MAX_FACES = 500_000
_HEIGHT = 0.5  # m, for the default car
_OVER_LIDAR = 1.5  # times the lidar's height
# Binary STL. Ubuntu's numpy-stl would print a warning of NumPy's at every launch.
_STL_HEADER = struct.Struct("<80xI")
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
# The walls are slippery, so that a tyre cannot climb them.
_MODEL = """
<model name="walls">
  <static>true</static>
  <pose>{origin.x} {origin.y} 0 0 0 {origin.yaw}</pose>
  <link name="walls">
    <collision name="walls">
      <geometry><mesh><uri/></mesh></geometry>
      <surface><friction><ode><mu>0.1</mu><mu2>0.1</mu2></ode></friction></surface>
    </collision>
    <visual name="walls">
      <geometry><mesh><uri/></mesh></geometry>
      <material><ambient>0.4 0.45 0.5 1</ambient><diffuse>0.4 0.45 0.5 1</diffuse></material>
    </visual>
  </link>
</model>"""


def wall_height(vehicle: Vehicle) -> float:
    """Return the walls' height in m. It is scaled to the car, and its lidars cannot see over it."""
    lidars = vehicle.scanner, *vehicle.enabled_lidars.values()
    over = [_OVER_LIDAR * lidar.z + RAY_SLOPE * lidar.range for lidar in lidars]
    return max(_HEIGHT * scale_of(vehicle), *over)


def write_map_world(grid: OccupancyMap, height: float, path: Path) -> Path:
    """Write the empty world with these walls in it as the SDF file `path`, and a mesh beside it."""
    sdf = ElementTree.parse(EMPTY_WORLD)
    [world] = sdf.findall("world")
    world.set("name", path.stem)
    if grid.occupied.any():
        mesh_path = path.with_suffix(".stl").resolve()
        mesh_path.write_bytes(_stl(grid, height))
        world.append(ElementTree.fromstring(_MODEL.format(origin=grid.origin)))
        for uri in world.iter("uri"):
            uri.text = str(mesh_path)
    ElementTree.indent(sdf)
    sdf.write(path, "utf-8")
    return path


def _stl(grid: OccupancyMap, height: float) -> bytes:
    faces = np.concatenate([_sides(grid.occupied), _tops(grid.occupied)])
    if len(faces) > MAX_FACES:
        raise AckermannError(
            f"the map's walls have {len(faces):,} faces, and the limit is {MAX_FACES:,};"
            " clean the specks from its image, or crop it"
        )
    corners = faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    triangles = np.zeros(len(corners), _STL_TRIANGLE)
    triangles["corners"] = corners * (grid.resolution, grid.resolution, height)
    edges = np.diff(corners, axis=1)
    triangles["normal"] = np.sign(np.cross(edges[:, 0], edges[:, 1]))  # All are along an axis.
    return _STL_HEADER.pack(len(triangles)) + triangles.tobytes()


def _sides(occupied: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the walls' vertical faces. Each has four corners, anticlockwise seen from outside."""
    faces = []
    for cells, axes in ((occupied, [0, 1, 2]), (occupied.T, [1, 0, 2])):
        steps = np.diff(np.pad(cells, ((1, 1), (0, 0))).astype(np.int8), axis=0)
        for step in (1, -1):
            line, first, end = runs(steps == step).T
            floor, top = np.zeros_like(line), np.ones_like(line)
            corners = [
                (first, line, floor),
                (end, line, floor),
                (end, line, top),
                (first, line, top),
            ]
            face = np.transpose(corners, (2, 0, 1))[..., axes]
            # Both swapping the axes and facing the other way mirror a face.
            faces.append(face if (step == 1) == (cells is occupied) else face[:, ::-1])
    return np.concatenate(faces)


def _tops(occupied: NDArray[np.bool_]) -> NDArray[np.intp]:
    x, y, width, depth = rectangles(occupied).T
    top = np.ones_like(x)
    corners = [(x, y, top), (x + width, y, top), (x + width, y + depth, top), (x, y + depth, top)]
    return np.transpose(corners, (2, 0, 1))
