"""What the parsers of ROS and Gazebo refuse or drop."""

import shutil
import subprocess
from pathlib import Path

import pytest
from small_car import add, assert_only, findings, joint, put, saved, unset, urdf

from ackermann_tools.check.diagnosis import diagnose

STEER, BODY = "joint[@name='left_steer']", "link[@name='body']"
RED = '<material name="red"><color rgba="1 0 0 1"/></material>'


def visual(shape, more=""):
    return add(f"<visual><geometry>{shape}</geometry>{more}</visual>", BODY)


PLANTED = {
    "joint on no link": (
        "unknown-link",
        "lidar .*'roof'",
        add('<link name="laser"/>' + joint("lidar", "fixed", "roof", "laser")),
    ),
    "loose link": ("loose-link", "laser", add('<link name="laser"/>')),
    "a loop": (
        "refused",
        "joint back .*base_link.*loop",
        add(joint("back", "fixed", "rear_left", "base_link")),
    ),
    "a word for a size": ("refused", "body .*'tall'", visual('<sphere radius="tall"/>')),
    "a word for a mass": ("refused", "body .*'3kg'", put("body", "inertial/mass", value="3kg")),
    "a word for a tyre's place": (
        "refused",
        "rear_left .*'pi/2 0 0'",
        put("rear_left", "collision/origin", rpy="pi/2 0 0"),
    ),
    "link twice": ("listed-twice", "base_link", add('<link name="base_link"/>')),
    "no name": ("refused", "<robot>", lambda robot: robot.attrib.clear()),
    "a version": ("refused", "2.0", lambda robot: robot.set("version", "2.0")),
    "no effort": ("refused", "left_steer .*effort", unset("left_steer", "limit", "effort")),
    "no velocity": (
        "refused",
        "rear_left_roll .*velocity",
        unset("rear_left_roll", "limit", "velocity"),
    ),
    "a space after a number": ("refused", "'5 '", put("left_steer", "limit", effort="5 ")),
    "a tab between numbers": ("refused", "tab", put("left_steer", "axis", xyz="0\t0 1")),
    "empty dynamics": ("refused", "damping", add("<dynamics/>", STEER)),
    "a bare safety controller": ("refused", "k_velocity", add("<safety_controller/>", STEER)),
    "a material twice": ("listed-twice", "red", add(RED * 2)),
    "a nameless material": (
        "refused",
        "body .*name",
        visual('<sphere radius="0.01"/>', "<material/>"),
    ),
    "a capsule": ("refused", "body .*cylinder", visual('<capsule radius="0.01" length="0.1"/>')),
    "a moment left out": ("refused", "body .*ixy", unset("body", "inertial/inertia", "ixy")),
    "a joint named as its link": (
        "refused",
        "joint rear_left .*Rename",
        put("rear_left_roll", ".", name="rear_left"),
    ),
    "a nameless sensor": (
        "refused",
        "sensor",
        add('<gazebo reference="body"><sensor type="imu"/></gazebo>'),
    ),
    "a nameless plugin": ("refused", "plugin a", add('<gazebo><plugin filename="a"/></gazebo>')),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_the_only_finding(name):
    kind, words, *edits = PLANTED[name]
    assert_only(findings(*edits), kind, words)


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("ign"), reason="needs Fortress")
@pytest.mark.parametrize("name", [None, *PLANTED])
def test_the_real_parser_objects_to_each_and_to_nothing_else(name):
    model = saved(*(PLANTED[name][2:] if name else ()))
    said = subprocess.run(["ign", "sdf", "-k", model], capture_output=True, text=True, check=False)
    assert ("Error" in said.stderr) == bool(name)


def test_a_tab_between_numbers_is_refused_unless_xacro_reads_it_first():
    model = Path("car.urdf")
    model.write_text(urdf().replace("0.165 0 0.05", "0.165\t0 0.05"))
    assert_only(diagnose(model).findings, "refused", "xyz .*tab")
    assert diagnose(model.rename("car.xacro")).findings == []


def test_a_car_that_is_fixed_to_the_world_cannot_drive():
    world = add('<link name="world"/>' + joint("pin", "fixed", "world", "base_link"))
    assert_only(findings(world), "pinned", "joint pin")


def test_a_missing_visual_is_a_fault_unless_its_package_may_be_elsewhere():
    assert_only(findings(visual('<mesh filename="gone.stl"/>')), "missing-file", "gone.stl")
    Path("big.stl").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert_only(findings(visual('<mesh filename="big.stl"/>')), "missing-file", "git lfs pull")
    diagnosis = diagnose(saved(visual('<mesh filename="package://absent/a.stl"/>')))
    assert diagnosis.findings == []
    assert "absent" in diagnosis.notes[0]


def test_two_joints_to_one_wheel_name_the_wheel_that_is_left_out():
    found = findings(put("rear_right_roll", "child", link="rear_left"))
    assert {("listed-twice", "link rear_left"), ("loose-link", "link rear_right")} <= {
        (each.kind, each.place) for each in found
    }


def test_a_loop_is_found_wherever_the_file_has_it():
    def reordered(robot):
        robot[:] = reversed(robot)

    loop = add(joint("back", "continuous", "front_left", "base_link"))
    diagnosis = diagnose(saved(loop, reordered))
    assert_only(diagnosis.findings, "refused", "joint back")
    assert diagnosis.car.wheelbase == pytest.approx(0.33)
    ring = joint("ab", "fixed", "a", "b") + joint("ba", "fixed", "b", "a")
    found = findings(add(f'<link name="a"/><link name="b"/>{ring}'))
    assert_only(found, "loose-link", "link a, link b .*loop")
