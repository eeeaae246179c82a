"""Gazebo's plugins load, and read every tag that they are given."""

import pytest
from small_car import add, assert_only, control, findings, gazebo_control, plugin, put, saved

from ackermann_description.platforms import HUMBLE, JAZZY
from ackermann_tools.check.diagnosis import diagnose

TAGS = """
    <left_joint>front_left_roll</left_joint><left_joint>rear_left_roll</left_joint>
    <right_joint>rear_right_roll</right_joint>
    <left_steering_joint>left_steer</left_steering_joint>
    <right_steering_joint>right_steer</right_steering_joint>
    <wheel_base>0.33</wheel_base><wheel_radius>0.05</wheel_radius>
    <kingpin_width>0.24</kingpin_width><wheel_separation>0.24</wheel_separation>
    <steering_limit>0.6</steering_limit>"""
CLASSIC = "<max_steer>0.35</max_steer><max_steering_angle>1.4</max_steering_angle>"
HARDWARE, CONTROL = gazebo_control()


def ackermann(old="", new="", names=HUMBLE):
    assert old in TAGS
    return plugin(**names.system("AckermannSteering"), tags=TAGS.replace(old, new))


PLANTED = {
    "a tag mistyped": (
        "ignored-setting",
        "<wheelbase> .*<wheel_base>",
        ackermann("wheel_base", "wheelbase"),
    ),
    "a tag of Classic's": (
        "ignored-setting",
        "<right_joint>",
        ackermann("right_joint", "rear_right_joint"),
    ),
    "no joint": (
        "missing-setting",
        "<right_joint>rear_right_roll<",
        ackermann("<right_joint>rear_right_roll</right_joint>"),
    ),
    "no wheelbase": (
        "dimension",
        "by default is 1,.*0.33",
        ackermann("<wheel_base>0.33</wheel_base>"),
    ),
    "another wheelbase": ("dimension", "0.33", ackermann("0.33", "0.4")),
    "the other side": ("sides-swapped", "rear_left_roll", ackermann("rear_left", "rear_right")),
    "the other job": (
        "wrong-joint",
        "Write left_steer",
        ackermann(">left_steer", ">front_left_roll"),
    ),
    "past the stops": ("steering-stop", "steering_limit", ackermann("0.6", "0.7")),
    "a hand wheel": (
        "classic-plugin",
        "ackermann-steering-system",
        plugin("libgazebo_ros_ackermann_drive.so", "drive", CLASSIC),
    ),
    "Classic's control": (
        "classic-plugin",
        "gz_ros2_control-system",
        plugin("libgazebo_ros2_control.so", "control"),
    ),
    "a free name": ("plugin", "systems::Imu", plugin("gz-sim-imu-system", "imu")),
    "a library mistyped": ("plugin", "imu-system", plugin("gz-sim-imu", "gz::sim::systems::Imu")),
    "outside gazebo": ("plugin", "inside <gazebo>", add('<plugin filename="a" name="b"/>')),
    "on a link": (
        "plugin",
        "no reference",
        ackermann(),
        lambda robot: robot[-1].set("reference", "body"),
    ),
    "hardware alone": ("plugin", "no plugin", HARDWARE),
    "control alone": ("plugin", "no <ros2_control>", CONTROL),
    "mock hardware": (
        "plugin",
        "GazeboSimSystem",
        CONTROL,
        control(hardware="mock_components/GenericSystem"),
    ),
    "no parameters": ("missing-setting", "<parameters>", *gazebo_control(tags="")),
    "a colon": ("refused", "colon", HARDWARE, CONTROL, add("<about>car: small</about>")),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_the_only_finding(name):
    kind, words, *edits = PLANTED[name]
    assert_only(findings(*edits), kind, words)


@pytest.mark.parametrize("names", [HUMBLE, JAZZY], ids=lambda each: each.name)
@pytest.mark.parametrize("platform", [HUMBLE, JAZZY], ids=lambda each: each.name)
def test_each_gazebo_takes_the_names_of_either(platform, names):
    assert findings(ackermann(names=names), HARDWARE, CONTROL, platform=platform) == []


def test_only_harmonic_reads_the_gains():
    gain = "<position_proportional_gain>0.5</position_proportional_gain>"
    edits = [
        ackermann("<wheel_base>", "<steer_p_gain>5</steer_p_gain><wheel_base>"),
        *gazebo_control(tags=f"<parameters>own.yaml</parameters>{gain}"),
    ]
    assert findings(*edits, platform=JAZZY) == []
    assert_only(findings(*edits), "ignored-setting", "steer_p_gain.*position_proportional_gain")


def test_only_humble_has_the_old_control_library():
    name = "ign_ros2_control::IgnitionROS2ControlPlugin"
    old = plugin("libign_ros2_control-system.so", name, "<parameters>own.yaml</parameters>")
    assert findings(HARDWARE, old) == []
    assert_only(findings(HARDWARE, old, platform=JAZZY), "plugin", '"gz_ros2_control-system"')


def test_a_plugin_that_is_not_known_gets_a_note():
    diagnosis = diagnose(saved(plugin("libMine.so", "Mine", "<gain>1</gain>")))
    assert diagnosis.findings == []
    assert "libMine.so" in diagnosis.notes[0]


def test_a_plugin_that_is_not_known_may_mean_either_track():
    def mine(track):
        return plugin("libMine.so", "Mine", f"<wheel_separation>{track}</wheel_separation>")

    wider = [
        put(f"rear_{side}_roll", "origin", xyz=f"-0.165 {y} 0")
        for side, y in (("left", 0.14), ("right", -0.14))
    ]
    assert findings(*wider, mine(0.24)) == findings(*wider, mine(0.28)) == []
    assert_only(findings(*wider, mine(0.26)), "dimension", "0.28")
