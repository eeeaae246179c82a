import math
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from ruamel.yaml import YAML
from steady_circles import TYRES
from support import variants

from ackermann_description.model.controllers import (
    check_steerable,
    controller_settings,
    trim_angles,
)
from ackermann_description.model.joint_limits import check_within_reach
from ackermann_description.model.urdf import robot_urdf
from ackermann_description.platforms import HUMBLE, JAZZY
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError


def model(target="gazebo", **changes):
    return ElementTree.fromstring(robot_urdf(load_vehicle("default", changes), target))


def place(robot, link):
    """Of a link in base_footprint, where no joint on the way is turned."""
    if link == "base_footprint":
        return np.zeros(3)
    joint = robot.find(f"joint/child[@link='{link}']/..")
    origin = np.array(joint.find("origin").get("xyz", "0 0 0").split(), dtype=float)
    return origin + place(robot, joint.find("parent").get("link"))


def test_gazebos_tyres_are_nearly_rigid_unless_the_file_states_them():
    rigid = model().findall("gazebo/plugin/wheel/slip_compliance_lateral")
    assert [0 < float(each.text) < 0.005 for each in rigid] == [True] * 4
    # A joint takes the name of a wheel's link, which must then give way.
    robot = model(**TYRES, **{"joints.rear_left_wheel": "rear_left_wheel"})
    wheels = robot.findall("gazebo/plugin/wheel")
    assert [float(each.findtext("slip_compliance_lateral")) for each in wheels] == pytest.approx(
        [1 / 4, 1 / 4, 1 / 8, 1 / 8]
    )
    for wheel in wheels:
        assert robot.find(f"link[@name='{wheel.get('link_name')}']/collision") is not None
        assert float(wheel.findtext("wheel_normal_force")) == pytest.approx(6.2 * 9.81 / 4)


def test_wheels_and_sensors_are_where_the_file_puts_them():
    robot = model(**{"geometry.front_track": 0.2, "lidar.x": 0.4, "lidar.y": -0.1, "lidar.z": 0.3})
    assert place(robot, "front_left_wheel") == pytest.approx([0.5, 0.1, 0.06])
    assert place(robot, "rear_right_wheel") == pytest.approx([0, -0.15, 0.06])
    assert place(robot, "laser_link") == pytest.approx([0.4, -0.1, 0.3])


@pytest.mark.parametrize(
    ("changes", "height"),
    [({}, 0.072), *(({"body.centre_of_mass_height": each}, each) for each in (0.04, 0.3))],
)
def test_the_centre_of_mass_is_where_the_file_puts_it(changes, height):
    robot = model(**changes)
    offset = robot.find("link[@name='base_link']/inertial/origin").get("xyz").split()
    centre = place(robot, "base_link") + np.array(offset, dtype=float)
    assert centre == pytest.approx([0.25, 0, height])


@pytest.mark.parametrize(("width", "half_outline"), [(0.5, 0.25), (0.2, 0.165)])
def test_a_stated_width_reaches_the_model_and_the_outline(width, half_outline):
    box = model(**{"body.width": width}).find("link[@name='base_link']/collision/geometry/box")
    assert float(box.get("size").split()[1]) == width
    assert load_vehicle("default", {"body.width": width}).footprint[2] == pytest.approx(
        half_outline
    )


def test_a_wheel_has_the_inertia_of_a_cylinder():
    inertia = model().find("link[@name='rear_left_wheel']/inertial/inertia").attrib
    assert float(inertia["iyy"]) == pytest.approx(0.3 * 0.06**2 / 2)
    assert float(inertia["ixx"]) == pytest.approx(0.3 * (3 * 0.06**2 + 0.03**2) / 12)


def test_joint_limits_allow_for_the_inner_wheel():
    limit = model().find("joint[@name='front_left_steering_joint']/limit").attrib
    assert 0.6096 < float(limit["upper"]) == -float(limit["lower"]) < 0.7
    assert float(limit["velocity"]) > 1.31 * 0.5


def test_hardware_has_no_trims_and_takes_its_parameters_as_text():
    text = "a: b #c ${1/0} $(find x) <d> &"
    changes = {
        "hardware.parameters.Port": text,
        "hardware.parameters.rear_left_wheel_joint.id": "7",
    }
    urdf = robot_urdf(load_vehicle("default", changes), "hardware")
    assert "trim" not in urdf
    assert "gazebo" not in urdf
    as_ros_passes_it = ElementTree.fromstring(
        YAML().load(f"description: {urdf}".replace("\n", "\n "))["description"]
    )
    assert as_ros_passes_it.find("ros2_control/hardware/param[@name='Port']").text == text
    assert (
        as_ros_passes_it.find("ros2_control/joint[@name='rear_left_wheel_joint']/param").text == "7"
    )


def test_a_parameter_for_a_joint_that_is_not_there_is_refused():
    with pytest.raises(AckermannError, match="the joints are"):
        model("hardware", **{"hardware.parameters.left_joint.id": "7"})


def test_the_controller_takes_right_before_left():
    settings = controller_settings(load_vehicle())["/**/ackermann_steering_controller"]
    assert settings["ros__parameters"]["rear_wheels_names"][0] == "rear_right_wheel_joint"
    assert settings["ros__parameters"]["front_wheels_names"][0] == "front_right_steering_joint"


@pytest.mark.parametrize("target", ["gazebo", "hardware"])
@pytest.mark.parametrize(
    ("preset", "driven"),
    variants(
        product(["default", "forklift", "tugger", "rover"], ["front", "rear", "all"]),
        [("default", "all"), ("forklift", "front"), ("tugger", "all"), ("rover", "all")],
    ),
)
def test_each_commanded_joint_has_one_controller_and_a_wheels_has_a_timeout(preset, driven, target):
    vehicle = load_vehicle(preset, {"drivetrain.driven": driven})
    robot = ElementTree.fromstring(robot_urdf(vehicle, target))
    claimed = []
    for node in controller_settings(vehicle, target).values():
        settings = node["ros__parameters"]
        lists = [it for key, it in settings.items() if key == "joints" or key.endswith("_names")]
        claimed += (names := [name for each in lists for name in each])
        if any(name.endswith("_wheel_joint") for name in names):
            assert settings.get("reference_timeout", settings.get("cmd_vel_timeout")) == 0.2
    commanded = robot.findall("ros2_control/joint[command_interface]")
    assert sorted(claimed) == sorted(each.get("name") for each in commanded)


def test_a_servo_in_other_units_suits_a_board_but_not_the_controller():
    vehicle = load_vehicle("default", {"calibration.steering_gain": 0.3})
    with pytest.raises(AckermannError, match="use controller:=false"):
        check_steerable(vehicle)


def test_trims_take_the_controller_from_ideal_to_parallel():
    steering = math.radians(20)
    trims = trim_angles(load_vehicle(), steering, (steering, steering), HUMBLE)
    assert trims == pytest.approx([0.3491 - 0.3879, 0.3491 - 0.3171], abs=1e-4)


@pytest.mark.parametrize(("platform", "half_track"), [(HUMBLE, 0.15), (JAZZY, 0.1)])
def test_trims_make_up_for_the_track_that_the_controller_steers_by(platform, half_track):
    vehicle = load_vehicle("default", {"geometry.front_track": 0.2})
    wanted = math.atan(0.5 / 0.9), math.atan(0.5 / 1.1)  # on a circle of 1 m
    stock = math.atan(0.5 / (1 - half_track)), math.atan(0.5 / (1 + half_track))
    joints = controller_settings(vehicle)["/**/trim_controller"]["ros__parameters"]["joints"]
    trims = dict(zip(joints, trim_angles(vehicle, math.atan(0.5), wanted, platform), strict=True))
    assert stock[0] + trims["front_left_trim_joint"] == pytest.approx(wanted[0])
    assert stock[1] + trims["front_right_trim_joint"] == pytest.approx(wanted[1])


def test_a_live_setting_cannot_outrun_the_joints():
    check_within_reach(load_vehicle(), "steering.max_rate", 1.0)
    with pytest.raises(AckermannError, match="launch again"):
        check_within_reach(load_vehicle(), "steering.max_rate", 1.1)


def boxes(robot, kind):
    """The body's, as their least and greatest corner in base_footprint."""
    for shape in robot.findall(f"link[@name='base_link']/{kind}/geometry/box/../.."):
        centre = place(robot, "base_link") + np.array(
            shape.find("origin").get("xyz").split(), float
        )
        half = np.array(shape.find("geometry/box").get("size").split(), float) / 2
        yield centre - half, centre + half


@pytest.mark.parametrize("style", ["forklift", "tugger", "rover"])
@pytest.mark.parametrize("own_preset", variants([True, False], [True]))
def test_bodywork_keeps_to_the_footprint_and_out_of_the_lidars_plane(style, own_preset):
    other = {"body.style": style, "body.front_overhang": 0, "lidar.z": 0.14}
    vehicle = load_vehicle(style) if own_preset else load_vehicle("default", other)
    low, high = np.transpose(
        list(boxes(ElementTree.fromstring(robot_urdf(vehicle)), "visual")), (1, 2, 0)
    )
    tail, nose, side = vehicle.footprint
    assert (low < high).all()
    assert (low[0].min(), high[0].max()) == pytest.approx((tail, nose), abs=0.012)
    assert (low[1].min(), high[1].max()) == pytest.approx((-side, side))
    assert not ((low[2] < vehicle.lidar.z) & (vehicle.lidar.z < high[2])).any()


def test_only_a_forklifts_thin_forks_are_solid_ahead_of_its_mast():
    robot = ElementTree.fromstring(robot_urdf(load_vehicle("forklift")))
    (_, body), *forks = boxes(robot, "collision")
    assert body[0] == pytest.approx(0.3, abs=0.02)
    assert [high[0] for _, high in forks] == pytest.approx([1.3, 1.3])
    assert all(max(high[1:] - low[1:]) < 0.12 for low, high in forks)
