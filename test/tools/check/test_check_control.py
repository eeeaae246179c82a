"""`<ros2_control>` blocks, transmissions and mimic joints."""

import pytest
from small_car import add, assert_only, control, findings, gazebo_control, listed

from ackermann_description.platforms import HUMBLE, JAZZY

MIMIC = add('<mimic joint="left_steer"/>', "joint[@name='right_steer']")
LEFT = listed("left_steer", "position")
UP_TO_08 = '<command_interface name="position"><param name="max">0.8</param></command_interface>'


def transmission(name):
    return add(f'<transmission><joint name="{name}"/></transmission>')


PLANTED = {
    "mimics nothing": (
        "unknown-joint",
        "mimics servo",
        add('<mimic joint="servo"/>', "joint[@name='left_steer']"),
    ),
    "commanded past the stop": (
        "steering-stop",
        'command 0.8.*upper="0.85"',
        control(listed("left_steer", more=UP_TO_08), listed("right_steer")),
    ),
    "wheel twice": (
        "listed-twice",
        "Change one to rear_right_roll",
        control(listed("rear_left_roll") * 2),
    ),
    "wheel never": ("not-listed", "Add rear_right_roll", transmission("rear_left_roll")),
    "no such joint": ("unknown-joint", "such as left_steer", control(listed("left_stear"))),
    "words swapped": (
        "unknown-joint",
        "such as front_right_roll",
        transmission("right_front_roll"),
    ),
    "no hardware": ("refused", "a name and a type and a <hardware>", add("<ros2_control/>")),
    "a stray tag": ("refused", "<param>", control("<param/>")),
    "an interface mistyped": (
        "refused",
        "Name it position",
        control(LEFT, listed("right_steer", "positon")),
    ),
    "a knuckle on mimic alone": ("mimic", 'right_steer .*Fortress.*name="mimic">left_steer', MIMIC),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_the_only_finding(name):
    kind, words, *edits = PLANTED[name]
    assert_only(findings(*edits), kind, words)


@pytest.mark.parametrize(
    ("right", "on_humble", "on_jazzy"),
    [
        ("", ["mimic"], ["mimic"]),
        (listed("right_steer"), ["mimic"], []),
        (listed("right_steer", more='<param name="mimic">left_steer</param>'), [], []),
        (listed("right_steer", "position"), [], ["mimic"]),
        (listed("right_steer", "position", attributes='mimic="false"'), [], []),
    ],
)
def test_each_platform_has_its_own_way_to_mimic(right, on_humble, on_jazzy):
    for platform, kinds in ((HUMBLE, on_humble), (JAZZY, on_jazzy)):
        found = findings(MIMIC, *gazebo_control(LEFT, right), platform=platform)
        assert [each.kind for each in found] == kinds


def test_on_hardware_a_linkage_mimics():
    assert findings(MIMIC, control(LEFT)) == []


@pytest.mark.parametrize(("name", "kind"), [("mount", "refused"), ("virtual", "unknown-joint")])
def test_only_jazzy_needs_each_joint_to_move_in_the_model(name, kind):
    block = control(listed(name), hardware="mock_components/GenericSystem")
    assert findings(block) == []
    assert_only(findings(block, platform=JAZZY), kind, name)
