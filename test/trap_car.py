"""A car with the traps of published ones: wheelbase 0.6 m, tyres of 0.07 m, 0.44 m apart.

Its root is turned and at the body's centre, its right side is mirrored, its front wheels hang on a
suspension 0.04 m outside their kingpins, with camber, and its meshes are in millimetres.
"""

import math
from pathlib import Path

from support import ackermann

LIDAR = """<gazebo reference="laser"><sensor name="hokuyo" type="ray"><pose>0 0 0.012 0 0 0</pose>
  <update_rate>20</update_rate>
  <ray><scan><horizontal><samples>181</samples><min_angle>-1.5</min_angle><max_angle>1.5</max_angle>
  </horizontal></scan><range><min>0.1</min><max>9</max></range><noise><stddev>0.002</stddev></noise></ray>
  <plugin name="laser" filename="libgazebo_ros_laser.so"><topicName>/trap/scan</topicName>
  <frameName>/laser</frameName></plugin></sensor></gazebo>"""


def joint(name, kind, parent, child, xyz="0 0 0", rpy="0 0 0", axis="0 0 1"):
    stop = {"revolute": 0.6, "prismatic": 0.02}.get(kind)
    limit = f'<limit lower="-{stop}" upper="{stop}" effort="1" velocity="1"/>' if stop else ""
    return f"""<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
      <origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>{limit}</joint>"""


def wheel(name, parent, xyz, roll):
    """The mesh's axis is z, and its middle is 0.04 m out along that."""
    return f"""<link name="{name}_wheel"><visual><origin xyz="0 0 0.04"/><geometry>
      <mesh filename="package://trap/meshes/tyre.obj" scale="0.001 0.001 0.001"/></geometry>
      </visual></link><gazebo reference="{name}_wheel"><material>Gazebo/Blue</material></gazebo>
      {joint(f"{name}_axle", "continuous", parent, f"{name}_wheel", xyz, f"{roll} 0 0")}"""


def side(name, sign):
    outwards, hub = -sign * math.pi / 2, f"0.3 {sign * 0.18} -0.055"
    return f"""<link name="{name}_strut"/><link name="{name}_knuckle"/>
      {joint(f"{name}_spring", "prismatic", "chassis", f"{name}_strut", hub)}
      {joint(f"{name}_steer", "revolute", f"{name}_strut", f"{name}_knuckle", axis=f"0 0 {sign}")}
      {wheel(f"front_{name}", f"{name}_knuckle", "0 0 0", outwards + sign * 0.05)}
      {wheel(f"rear_{name}", "chassis", f"-0.3 {sign * 0.18} -0.05", outwards)}"""


def model(more=LIDAR):
    """Write the package, and return the model's file."""
    Path("trap/meshes").mkdir(parents=True, exist_ok=True)
    Path("trap/package.xml").write_text("<package><name>trap</name></package>")
    rim = [(70 * math.cos(n * math.tau / 24), 70 * math.sin(n * math.tau / 24)) for n in range(24)]
    points = [f"v {x} {y} {z}" for x, y in rim for z in (-15, 15)]
    faces = [f"f {n + 1} {(n + 1) % 48 + 1} {(n + 2) % 48 + 1}" for n in range(48)]
    Path("trap/meshes/tyre.obj").write_text("\n".join([*points, *faces, ""]))
    Path("trap/car.urdf").write_text(f"""<robot name="trap"><link name="base_link"/>
      <material name="green"><color rgba="0 1 0 1"/></material>
      <link name="chassis"><visual><geometry><box size="0.8 0.3 0.1"/></geometry>
      <material name="green"/></visual></link><link name="laser"/>
      {joint("turned", "fixed", "base_link", "chassis", rpy=f"0 0 {math.pi / 2}")}
      {joint("laser_mount", "fixed", "chassis", "laser", "0.2 0 0.1")}
      {side("left", 1)}{side("right", -1)}
      <gazebo><plugin name="drive" filename="libgazebo_ros_ackermann_drive.so"/></gazebo>
      {more}</robot>""")
    return Path("trap/car.urdf")


def imported(more=LIDAR):
    """Write `car.yaml`, and return what `new` printed, as one line."""
    return " ".join(ackermann("new", "car.yaml", "--from-urdf", model(more)).split())
