"""An outdoor world: ground that rises to the east at 10°, with some trees."""

import math
from pathlib import Path
from xml.etree import ElementTree

from ackermann_description.world.map_world import EMPTY_WORLD
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.terrain import tilt_on_slope

HILLSIDE = "hillside"
SLOPE = math.radians(10)
TREES = ((8, 8), (-8, 8), (0, 14), (18, 12), (-18, 15), (10, 22), (-6, 24), (26, 20))
"""The x and y of each trunk, in m. All are north of the start, and the south is open."""
TRUNK_RADIUS = 0.25  # m

_GRASS = "0.4 0.55 0.25 1"
_TREE = """
<model name="tree_{number}">
  <static>true</static>
  <pose>{x} {y} {z} 0 0 0</pose>
  <link name="tree">
    <collision name="trunk">
      <pose>0 0 1.5 0 0 0</pose>
      <geometry><cylinder><radius>{radius}</radius><length>4</length></cylinder></geometry>
    </collision>
    <visual name="trunk">
      <pose>0 0 1.5 0 0 0</pose>
      <geometry><cylinder><radius>{radius}</radius><length>4</length></cylinder></geometry>
      <material><ambient>0.4 0.27 0.15 1</ambient><diffuse>0.4 0.27 0.15 1</diffuse></material>
    </visual>
    <visual name="crown">
      <pose>0 0 4.6 0 0 0</pose>
      <geometry><sphere><radius>1.6</radius></sphere></geometry>
      <material><ambient>0.1 0.35 0.12 1</ambient><diffuse>0.1 0.35 0.12 1</diffuse></material>
    </visual>
  </link>
</model>"""


def write_hillside(path: Path) -> Path:
    """Write the empty world, with its floor tilted and the trees on it, as the SDF file `path`."""
    sdf = ElementTree.parse(EMPTY_WORLD)
    [world] = sdf.findall("world")
    world.set("name", HILLSIDE)
    [floor] = world.findall("model")
    ElementTree.SubElement(floor, "pose").text = f"0 0 0 0 {-SLOPE} 0"
    for colour in floor.findall("link/visual/material/*"):
        colour.text = _GRASS
    for number, (x, y) in enumerate(TREES):
        tree = _TREE.format(number=number, x=x, y=y, z=x * math.tan(SLOPE), radius=TRUNK_RADIUS)
        world.append(ElementTree.fromstring(tree))
    ElementTree.indent(sdf)
    sdf.write(path, "utf-8")
    return path


def on_hillside(start: Pose) -> Mount:
    """Return the 3D pose of a car that is on the ground at `start`."""
    roll, pitch = tilt_on_slope(SLOPE, start.yaw)
    return Mount(*start, start.x * math.tan(SLOPE), roll, pitch)
