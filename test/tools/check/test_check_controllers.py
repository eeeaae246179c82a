"""The controllers that a manager loads get every key that they need, and read all that they get."""

import re
from pathlib import Path

import pytest
from small_car import assert_only, findings, gazebo_control, listed, put, saved, told

from ackermann_description.platforms import HUMBLE, JAZZY
from ackermann_tools.check.diagnosis import diagnose

MANAGER = """\
controller_manager:
  ros__parameters:
    update_rate: 100
    steer: {type: ackermann_steering_controller/AckermannSteeringController}
"""
OLD = """\
steer:
  ros__parameters:
    front_wheels_names: [right_steer, left_steer]
    rear_wheels_names: [rear_right_roll, rear_left_roll]
    wheelbase: 0.33
    front_wheel_track: 0.24
    rear_wheel_track: 0.24
    front_wheels_radius: 0.05
    rear_wheels_radius: 0.05
    use_stamped_vel: true
"""
NEW = """\
steer:
  ros__parameters:
    steering_joints_names: [right_steer, left_steer]
    traction_joints_names: [rear_right_roll, rear_left_roll]
    wheelbase: 0.33
    traction_track_width: 0.24
    traction_wheels_radius: 0.05
"""
JOINTS = "".join(
    listed(f"{side}_steer", "position") + listed(f"rear_{side}_roll", "velocity")
    for side in ("left", "right")
)


def loaded(text, *edits, joints=JOINTS, platform=HUMBLE, tags=""):
    """As the file that the model gives to Gazebo."""
    Path("own.yaml").write_text(text, "utf-8")
    gazebo = gazebo_control(joints, tags=f"<parameters>own.yaml</parameters>{tags}")
    return diagnose(saved(*gazebo, *edits), platform=platform)


def test_jazzy_takes_either_names_and_humble_only_its_own():
    assert loaded(MANAGER + OLD).findings == loaded(MANAGER + NEW, platform=JAZZY).findings == []
    old = loaded(MANAGER + OLD, platform=JAZZY)
    assert old.findings == []
    assert "old names front_wheels_names" in old.notes[0]
    found = " ".join(map(told, loaded(MANAGER + NEW).findings))
    assert re.search("traction_track_width is not read .*Write rear_wheel_track in", found)
    assert "Write front_wheel_track: 0.24" in found


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        ("wheelbase", "wheel_base", "ignored-setting", "own.yaml:9: wheel_base .*wheelbase"),
        ("use_stamped_vel: true", "linear.x.max_velocity: 2.0", "ignored-setting", "Remove"),
        ("front_wheels_radius: 0.05", "", "missing-setting", "front_wheels_radius: 0.05"),
        ("use_stamped_vel: true", "reference_timeout: 1", "wrong-type", "decimal point"),
        ("0.33", '"0.33"', "wrong-type", "no quotes"),
        ("rate: 100", "rate: 100.0", "wrong-type", "whole number"),
        ("update_rate: 100", "", "missing-setting", "update_rate"),
        ("[right_steer, left_steer]", "[left_steer]", "wrong-joint", "takes 2"),
        ("SteeringController", "Controller", "plugin", "/AckermannSteeringController"),
        ("use_stamped_vel: true", "base_frame_id:", "refused", "no value"),
        ("use_stamped_vel: true", "rear_wheels_state_names: []", "refused", "no value"),
        ("use_stamped_vel: true", "pose_covariance_diagonal: [0, 0.1]", "refused", "mixes"),
        (
            "0.24\n    rear_wheel_track: 0.24",
            "&a 0.24\n    rear_wheel_track: *a",
            "refused",
            "alias",
        ),
        ("type:", "type\xa0:", "refused", "U\\+00A0"),
        ("true\n", "true\nrate: 5", "refused", "ros__parameters"),
    ],
)
def test_a_wrong_key_is_the_only_finding(old, new, kind, words):
    assert_only(loaded((MANAGER + OLD).replace(old, new)).findings, kind, words)


def test_the_type_may_stand_in_the_controllers_own_block():
    manager, kind = MANAGER.split("    steer: {")
    text = manager + NEW.replace("wheelbase", "wheel_base") + "    " + kind.replace("}", "")
    assert_only(loaded(text, platform=JAZZY).findings, "ignored-setting", "wheel_base")


def test_a_block_under_another_name_leaves_the_controller_without_keys():
    found = loaded(MANAGER + OLD.replace("steer:", "steering:")).findings
    assert {each.kind for each in found} == {"missing-setting"}
    assert "wheelbase: 0.33" in " ".join(map(told, found))


def test_the_blocks_must_fit_the_plugins_namespace():
    tags = "<ros><namespace>/car</namespace></ros>"
    assert_only(
        loaded(MANAGER + OLD, tags=tags).findings, "missing-setting", "/car/controller_manager"
    )
    for manager, steer in (("/**/", "/**/"), ("car/", "/car/"), ("/*/", "/car/")):
        assert loaded(manager + MANAGER + steer + OLD, tags=tags).findings == []


def test_a_later_file_completes_and_overrides_an_earlier_one():
    first, second = Path("first.yaml"), Path("second.yaml")
    first.write_text(MANAGER + OLD.replace("0.33", "0.5").replace("rear_wheel_track: 0.24", ""))
    second.write_text("/**: {ros__parameters: {wheelbase: 0.33, rear_wheel_track: 0.24, other: 1}}")
    assert findings(controllers=[first, second]) == []


def test_another_cars_block_is_left_alone():
    van = OLD.replace("steer:", "van:").replace("0.33", "3.1").replace("0.24", "1.7")
    diagnosis = loaded(MANAGER + OLD + van)
    assert diagnosis.findings == []
    assert "van seems to be for another car" in diagnosis.notes[0]


def test_jazzy_steers_by_the_driven_track_unless_it_is_told():
    narrow = [
        put(f"{side}_steer", "origin", xyz=f"0.165 {y} 0")
        for side, y in (("left", 0.1), ("right", -0.1))
    ]
    found = loaded(MANAGER + NEW, *narrow, platform=JAZZY).findings
    assert_only(found, "dimension", "steering_track_width, by default is 0.24.*0.2 m")
    own = "    steering_track_width: 0.2"
    assert loaded(MANAGER + NEW + own, *narrow, platform=JAZZY).findings == []


def test_jazzy_cannot_be_told_to_take_bare_twists():
    found = loaded(MANAGER + OLD.replace("true", "false"), platform=JAZZY).findings
    assert_only(found, "ignored-setting", "use_stamped_vel")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            'command_interface name="position"',
            'command_interface name="effort"',
            "position command",
        ),
        ('<state_interface name="velocity"/>', "", "rear_left_roll .*velocity state"),
    ],
)
def test_the_controller_needs_its_interfaces(old, new, words):
    assert_only(
        loaded(MANAGER + OLD, joints=JOINTS.replace(old, new)).findings, "not-listed", words
    )


def test_a_forwarding_controller_needs_its_interface_too():
    manager = MANAGER + "    push: {type: velocity_controllers/JointGroupVelocityController}\n"
    push = "push: {ros__parameters: {joints: [left_steer]}}"
    assert_only(
        loaded(manager + OLD + push).findings, "not-listed", "left_steer .*velocity command"
    )
