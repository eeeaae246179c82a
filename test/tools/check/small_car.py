"""A correct car to plant faults in: wheelbase 0.33 m, tracks 0.24 m, wheel radius 0.05 m."""

import math
import re
from pathlib import Path
from xml.etree import ElementTree

from ackermann_description.platforms import HUMBLE
from ackermann_tools.check.diagnosis import diagnose

STOP = 0.65
TURNING_RADIUS = 0.33 / math.tan(STOP) + 0.12


def inertial(mass, xx, yy, zz):
    return f"""<inertial><origin xyz="0 0 0"/><mass value="{mass}"/>
        <inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/></inertial>"""


def joint(name, kind, parent, child, xyz="0 0 0", axis="0 0 1", rpy="0 0 0"):
    stops = f'lower="-{STOP}" upper="{STOP}"' if kind == "revolute" else ""
    return f"""<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>
        <origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>
        <limit {stops} effort="5" velocity="50"/></joint>"""


def wheel(name, parent, xyz):
    return f"""<link name="{name}">{inertial(0.2, 0.00014, 0.00025, 0.00014)}
        <collision><origin rpy="1.5708 0 0"/>
        <geometry><cylinder radius="0.05" length="0.03"/></geometry></collision></link>
        {joint(f"{name}_roll", "continuous", parent, name, xyz, "0 1 0")}
        <gazebo reference="{name}"><mu1>0.9</mu1><mu2>0.9</mu2></gazebo>"""


def steered_wheel(side, y):
    return f"""<link name="{side}_knuckle">{inertial(0.02, 1e-5, 1e-5, 1e-5)}</link>
        {joint(f"{side}_steer", "revolute", "body", f"{side}_knuckle", f"0.165 {y} 0")}
        {wheel(f"front_{side}", f"{side}_knuckle", "0 0 0")}"""


def urdf(front=None, more=""):
    return f"""<robot name="small"><link name="base_link"/>
        {joint("mount", "fixed", "base_link", "body", "0.165 0 0.05")}
        <link name="body">{inertial(3, 0.0065, 0.041, 0.046)}
        <collision><geometry><box size="0.4 0.15 0.06"/></geometry></collision></link>
        {front or steered_wheel("left", 0.12) + steered_wheel("right", -0.12)}
        {wheel("rear_left", "body", "-0.165 0.12 0")}
        {wheel("rear_right", "body", "-0.165 -0.12 0")}
        {more}</robot>"""


def put(name, path, /, **attributes):
    """An edit: set attributes on a part of the link or joint of this name."""
    return lambda robot: robot.find(f"*[@name='{name}']/{path}").attrib.update(attributes)


def add(xml, to="."):
    return lambda robot: robot.find(to).extend(ElementTree.fromstring(f"<all>{xml}</all>"))


def drop(parent, path):
    return lambda robot: robot.find(parent).remove(robot.find(f"{parent}/{path}"))


def unset(name, path, attribute):
    return lambda robot: robot.find(f"*[@name='{name}']/{path}").attrib.pop(attribute)


def listed(name, command="", more="", attributes=""):
    """A joint of `<ros2_control>`."""
    command = command and f'<command_interface name="{command}"/>'
    states = '<state_interface name="position"/><state_interface name="velocity"/>'
    return f'<joint name="{name}" {attributes}>{command}{states}{more}</joint>'


def control(*joints, hardware="mine/Board"):
    return add(f"""<ros2_control name="car" type="system">
        <hardware><plugin>{hardware}</plugin></hardware>{"".join(joints)}</ros2_control>""")


def plugin(filename, name, tags=""):
    return add(f'<gazebo><plugin filename="{filename}" name="{name}">{tags}</plugin></gazebo>')


def gazebo_control(*joints, tags="<parameters>own.yaml</parameters>"):
    """Two edits."""
    name = "gz_ros2_control::GazeboSimROS2ControlPlugin"
    hardware = control(*joints, hardware="gz_ros2_control/GazeboSimSystem")
    return hardware, plugin("gz_ros2_control-system", name, tags)


def grip(name, mu1, mu2, more=""):
    return add(f'<gazebo reference="{name}"><mu1>{mu1}</mu1><mu2>{mu2}</mu2>{more}</gazebo>')


def tyre(name, xml):
    def edit(robot):
        geometry = robot.find(f"link[@name='{name}']/collision/geometry")
        geometry[:] = [ElementTree.fromstring(xml)]

    return edit


def saved(*edits, text=None):
    robot = ElementTree.fromstring(text or urdf())
    for edit in edits:
        edit(robot)
    ElementTree.ElementTree(robot).write("car.urdf")
    return Path("car.urdf")


def findings(*edits, text=None, platform=HUMBLE, **options):
    return diagnose(saved(*edits, text=text), platform=platform, **options).findings


def told(finding):
    return f"{finding.place} {finding.problem} {finding.fix}"


def assert_only(found, kind, words):
    assert [finding.kind for finding in found] == [kind], found
    assert re.search(words, told(found[0]))
