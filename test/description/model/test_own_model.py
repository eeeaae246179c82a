"""`model.urdf` and `model.extra`: where the links end up, and what is said."""

import math
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from support import ackermann
from trap_car import imported, joint, model

from ackermann_description.model.urdf import car_model
from ackermann_description.reading.urdf import read_robot
from ackermann_description.vehicle.rewrite import rewrite_vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError

RACK = f"""<robot xmlns:xacro="http://www.ros.org/wiki/xacro"><link name="rack"><visual>
  <geometry><box size="1 1 1"/></geometry><material name="metal"/></visual></link>
  {joint("rack_joint", "fixed", "base_footprint", "rack", "$(arg geometry.wheelbase) 0 0.3")}
  <gazebo reference="rack"><sensor name="rear" type="gpu_lidar"><topic>rear/scan</topic></sensor>
  </gazebo></robot>"""


def built(name="car.yaml", target="gazebo", **changes):
    made = car_model(load_vehicle(name, changes), target)
    return read_robot(ElementTree.fromstring(made.urdf), Path("made.urdf")), " ".join(made.notes)


@pytest.mark.parametrize("target", ["gazebo", "hardware"])
def test_each_wheel_is_on_its_axle_and_turns_with_its_own_joints(target):
    imported()
    robot, _ = built(target=target)
    assert robot.root == "base_footprint"
    for end, x in (("front", 0.6), ("rear", 0)):
        for side, y in (("left", 0.22), ("right", -0.22)):
            link = f"{end}_{side}_wheel"
            [tyre] = [shape for shape in robot.shapes if shape.link == link]
            assert tyre.position == pytest.approx([x, y, 0.07], abs=2e-4)
            assert abs(tyre.rotation[:, 2]) == pytest.approx([0, 1, 0], abs=1e-6)
            *steering, axle = robot.chains[link]
            assert (axle.name, list(axle.axis)) == (f"{end}_{side}_axle", [0, 1, 0])
            assert [each.name for each in steering[:1]] == [f"{side}_steer"] * (end == "front")
    kingpin = robot.joints["right_steer"]
    assert [*kingpin.position[:2], *kingpin.axis] == pytest.approx([0.6, -0.18, 0, 0, 1])
    assert robot.chains["right_knuckle"][0] is kingpin


def test_the_body_keeps_its_links_and_looks_and_the_file_is_unchanged():
    before = model().read_bytes()
    said = imported()
    robot, _ = built()
    assert robot.links["chassis"].position == pytest.approx([0.3, 0, 0.12])
    assert robot.links["chassis"].rotation == pytest.approx(np.eye(3), abs=1e-6)
    assert robot.links["base_link"].rotation[:, 0] == pytest.approx([0, -1, 0], abs=1e-6)
    colours = {
        link.get("name"): colour.get("rgba")
        for link in robot.xml.findall("link")
        for colour in link.iter("color")
    }
    assert (colours["chassis"], colours["rear_left_wheel"]) == ("0 1 0 1", "0 0 1 1")
    assert len(colours) == 5, "our own bodywork shows"
    meshes = {mesh.get("filename") for mesh in robot.xml.iter("mesh")}
    assert meshes == {f"file://{Path('trap/meshes/tyre.obj').resolve()}"}
    names = [each.get("name") for each in robot.xml if each.tag in ("link", "joint")]
    assert len(names) == len(set(names))
    assert "fixed at zero: left_spring, right_spring." in said
    assert "left out: libgazebo_ros_ackermann_drive.so" in said
    assert Path("trap/car.urdf").read_bytes() == before


def test_an_import_lists_its_defaults_and_not_what_it_measured():
    said = imported().partition("Left at their defaults")[2]
    assert all(name in said for name in ("max_speed=2", "friction=0", "driven=rear", " mass="))
    assert not any(name in said for name in ("wheelbase", "max_angle", "samples"))


def test_the_outline_holds_all_that_a_lidar_would_see_of_the_car():
    bumper = """<link name="bumper"><visual><geometry><box size="0.1 0.6 0.1"/></geometry></visual>
      <collision><geometry><sphere radius="0.01"/></geometry></collision></link>"""
    imported(bumper + joint("bolt", "fixed", "chassis", "bumper", "0.45 0 0"))
    assert load_vehicle("car.yaml").footprint == pytest.approx((-0.1, 0.8, 0.3), abs=1e-3)


def test_a_lidar_that_is_only_a_link_is_found_and_a_car_without_one_has_none():
    assert "put on its link laser" in imported(more="")
    lidar = load_vehicle("car.yaml").lidar
    assert (lidar.x, lidar.z, lidar.frame) == (0.5, 0.22, "laser")
    Path("trap/car.urdf").write_text(Path("trap/car.urdf").read_text().replace("laser", "mast"))
    ackermann("new", "blind.yaml", "--from-urdf", "trap/car.urdf")
    assert not load_vehicle("blind.yaml").lidar.enabled


def test_a_missing_mesh_is_named_and_the_collision_shows_instead():
    lid = """<link name="lid"><visual><geometry><mesh filename="package://gone/lid.stl"/></geometry>
      </visual><collision><geometry><sphere radius="0.01"/></geometry></collision></link>"""
    assert "package://gone/lid.stl" in imported(lid + joint("hinge", "fixed", "chassis", "lid"))
    [shape] = [each for each in built()[0].shapes if each.link == "lid"]
    assert (shape.kind, shape.collides) == ("sphere", False)


def test_a_base_footprint_in_another_place_gives_way():
    ground = joint("ground", "fixed", "chassis", "base_footprint", "0 0 -0.12")
    assert "now model_base_footprint" in imported(f'<link name="base_footprint"/>{ground}')
    assert built()[0].links["model_base_footprint"].position == pytest.approx([0.3, 0, 0])


def test_a_file_that_has_drifted_says_so_and_its_wheels_follow_it():
    imported()
    assert "differs from its model" not in built()[1]
    robot, notes = built(**{"geometry.wheelbase": 0.65, "lidar.x": 0.4})
    assert "geometry.wheelbase is 0.65, and the model has 0.6." in notes
    assert "the link laser is at x y z roll pitch yaw = 0.5 0 0.22 0 0 0" in notes
    [tyre] = [shape for shape in robot.shapes if shape.link == "front_left_wheel"]
    assert tyre.position[0] == pytest.approx(0.65)


def test_the_model_is_found_from_the_vehicle_file_and_only_when_it_is_needed():
    imported()
    Path("moved").mkdir()
    for name in ("trap", "car.yaml"):
        shutil.move(name, "moved")
    rewrite_vehicle("moved/car.yaml", {"calibration.steering_gain": 0.9})
    assert '"trap/car.urdf"' in Path("moved/car.yaml").read_text()
    assert "chassis" in built("moved/car.yaml")[0].links
    shutil.rmtree("moved/trap")
    assert load_vehicle("moved/car.yaml").changed({"limits.max_speed": 1}).lidar.frame == "laser"
    with pytest.raises(AckermannError, match=r"model\.urdf: there is no file .*moved/trap"):
        built("moved/car.yaml")


@pytest.mark.parametrize(
    ("links", "reason"),
    [
        (("rear_left_wheel", "rear_right_wheel"), "its whole rear axle pivots on pivot"),
        (("left_strut", "right_strut"), "its whole front axle pivots on pivot"),
    ],
)
def test_steering_that_no_vehicle_file_describes_is_refused(links, reason):
    tree = ElementTree.parse(
        path := model('<link name="beam"/>' + joint("pivot", "revolute", "chassis", "beam"))
    )
    for link in links:
        tree.find(f"joint/child[@link='{link}']/../parent").set("link", "beam")
    tree.write(path)
    assert reason in ackermann("new", "car.yaml", "--from-urdf", path, status=2)
    assert not Path("car.yaml").exists()


@pytest.mark.parametrize(
    ("name", "wheelbase"), [("default", 0.5), pytest.param("car.yaml", 0.6, marks=pytest.mark.long)]
)
def test_extra_links_and_sensors_go_on_either_model(name, wheelbase):
    imported()
    Path("rack.xacro").write_text(RACK)
    robot, _ = built(name, **{"model.extra": "rack.xacro"})
    assert robot.links["rack"].position == pytest.approx([wheelbase, 0, 0.3])
    for sensors in (True, False):
        made = car_model(
            load_vehicle(name, {"model.extra": "rack.xacro", "model.sensors": sensors})
        )
        assert ("rear/scan" in [each.ros_topic for each in made.outputs]) == sensors
    assert built(name, "hardware", **{"model.extra": "rack.xacro"})[0].xml.find("gazebo") is None


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('"rack"', '"base_link"', "already has a base_link"),
        ("base_footprint", "roof", "no link 'roof'; the car has base_footprint, base_link"),
        ("1 1 1", "1 1 tall", "link rack: <box size> is '1 1 tall'"),
        ("</robot>", '<link name="flag"/></robot>', "flag has no parent"),
    ],
)
def test_a_mistake_in_the_extra_file_is_named(old, new, problem):
    Path("rack.xacro").write_text(RACK.replace(old, new))
    with pytest.raises(AckermannError, match=problem):
        built("default", **{"model.extra": "rack.xacro"})


def test_a_sensor_has_a_full_pose_and_a_frame_of_any_name():
    mount = {"lidar.frame": "/laser", "lidar.roll": math.pi, "lidar.yaw": math.pi / 2}
    axes = built("default", **mount)[0].links["laser"].rotation
    assert axes == pytest.approx(np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]]), abs=1e-6)
    with pytest.raises(AckermannError, match=r"lidar\.topic: .* is not a valid topic name"):
        load_vehicle("default", {"lidar.topic": "${1/0}"})


def test_joints_may_be_renamed_even_to_the_name_of_a_link():
    names = {"joints.rear_left_wheel": "rear_left_wheel", "joints.front_left_steering": "servo"}
    robot, _ = built("default", "hardware", **names)
    assert robot.joints["rear_left_wheel"].position == pytest.approx([0, 0.15, 0.06])
    assert "rear_left_wheel" not in robot.links
    assert robot.xml.find("ros2_control/joint[@name='servo']/command_interface") is not None
    with pytest.raises(AckermannError, match=r"joints\.front_left_wheel: another joint"):
        load_vehicle("default", {"joints.front_left_wheel": "motor_joint"})


def test_a_part_with_a_bad_number_is_named_and_left_out_as_ros_does():
    flag = """<link name="flag"><visual><geometry><cylinder radius="0.01" length="flag_height"/>
      </geometry></visual><visual><geometry><box size="0.1 0.1 0.1"/></geometry></visual></link>"""
    said = imported(flag + joint("pole", "fixed", "chassis", "flag"))
    assert "link flag: <cylinder length> is 'flag_height'" in said
    assert load_vehicle("car.yaml").geometry.wheelbase == 0.6
    assert [each.tag for each in built()[0].xml.findall("link[@name='flag']/*/geometry/*")] == [
        "box"
    ]


def test_a_joint_that_closes_a_loop_is_named_and_left_out():
    said = imported(joint("back", "fixed", "rear_left_wheel", "base_link"))
    assert "close a loop are left out: back." in said
    assert built()[0].links["chassis"].position == pytest.approx([0.3, 0, 0.12])


def test_a_mesh_that_git_lfs_has_not_fetched_is_named_and_left_out():
    Path("lid.dae").write_text("version https://git-lfs.github.com/spec/v1\n")
    mesh = '<visual><geometry><mesh filename="../lid.dae"/></geometry></visual>'
    said = imported(f'<link name="lid">{mesh}</link>' + joint("hinge", "fixed", "chassis", "lid"))
    assert "lid.dae (run `git lfs pull`)" in said
    assert built()[0].xml.find("link[@name='lid']/visual") is None
