"""Controller, plugin and Nav2 settings, against the small car."""

import re
from pathlib import Path

import pytest
from small_car import add, findings, told

from ackermann_kinematics.errors import AckermannError

SETTINGS = """\
/**/steering:
  ros__parameters:
    front_wheels_names: [right_steer, left_steer]
    rear_wheels_names:
      - rear_right_roll
      - rear_left_roll
    wheelbase: 0.33
    front_wheel_track: 0.24
    rear_wheel_track: 2.4e-1
    rear_wheels_radius: 0.05
car1:
  newer:
    ros__parameters:
      traction_joints_names: [rear_right_roll, rear_left_roll]
      steering_track_width: 0.0
planner_server:
  ros__parameters:
    GridBased.plugin: nav2_smac_planner/SmacPlannerHybrid
    GridBased.minimum_turning_radius: 0.8
controller_server:
  ros__parameters:
    Pursuit:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      use_rotate_to_heading: false
    Sampling:
      plugin: nav2_mppi_controller::MPPIController
      motion_model: Ackermann
      AckermannConstraints: {min_turning_r: 0.6}
costmap:
  ros__parameters:
    footprint: "[[0.38, 0.135], [0.38, -0.135], [-0.05, -0.135], [-0.05, 0.135]]"
"""


def with_settings(old="", new="", *edits):
    assert old in SETTINGS
    Path("settings.yaml").write_text(SETTINGS.replace(old, new))
    return findings(*edits, controllers=[Path("settings.yaml")])


def test_true_settings_are_clean():
    assert with_settings() == []


@pytest.mark.parametrize(
    ("old", "new", "kind", "words"),
    [
        ("wheelbase: 0.33", "wheelbase: 0.35", "dimension", r"settings.yaml:7: .*Write 0.33\."),
        ("2.4e-1", "0.2", "dimension", "rear_wheel_track .*Write 0.24"),
        ("radius: 0.05", "radius: 0.1", "dimension", "Write 0.05"),
        (
            "right_steer, left_steer",
            "left_steer, right_steer",
            "sides-swapped",
            r"\[right_steer, left_steer\]",
        ),
        (
            "[rear_right_roll, rear_left_roll]",
            "[rear_left_roll, rear_right_roll]",
            "sides-swapped",
            "traction",
        ),
        ("- rear_right", "- rear_left", "listed-twice", r"\[rear_right_roll, rear_left_roll\]"),
        ("[right_steer,", "[right_hinge,", "unknown-joint", "right_hinge"),
        (
            "right_steer, left_steer",
            "front_right_roll, front_left_roll",
            "wrong-joint",
            "right_steer",
        ),
        # The inner wheel meets its stop on a radius of 0.33 / tan 0.65 + 0.12 = 0.554 m.
        ("radius: 0.8", "radius: 0.2", "turning-radius", "0.554 m.*at least 0.56"),
        ("turning_r: 0.6", "turning_r: 0.5", "turning-radius", "min_turning_r"),
        ("{min_turning_r: 0.6}", "{}", "turning-radius", "is 0.2 m"),
        ("GridBased.minimum_turning_radius: 0.8", "", "turning-radius", "is 0.4 m"),
        ("use_rotate_to_heading: false", "", "nav2-plugin", "use_rotate_to_heading: false"),
        ("model: Ackermann", "model: DiffDrive", "nav2-plugin", "motion_model: Ackermann"),
        ("PlannerHybrid", "Planner2D", "nav2-plugin", "SmacPlannerHybrid"),
        ("[0.38,", "[0.2,", "footprint", r"0.18 m .*\[0.38, 0.135\]"),
        ('footprint: "', 'robot_radius: 0.22\n    footprint: "[]" #', "footprint", "robot_radius"),
    ],
)
def test_a_wrong_setting_is_the_only_finding(old, new, kind, words):
    [finding] = with_settings(old, new)
    assert finding.kind == kind
    assert re.search(words, told(finding))


def test_the_controller_needs_its_command_interfaces():
    joints = "".join(
        f'<joint name="{name}"><command_interface name="velocity"/></joint>'
        for name in ("left_steer", "right_steer", "rear_left_roll", "rear_right_roll")
    )
    [finding] = with_settings("", "", add(f"<ros2_control>{joints}</ros2_control>"))
    assert re.search('right_steer, .*left_steer .*name="position"', told(finding))


def test_gazebos_own_plugin_is_compared_too():
    def plugin(left, wheelbase, limit):
        return add(f"""<gazebo><plugin filename="ignition-gazebo-ackermann-steering-system"
            name="ignition::gazebo::systems::AckermannSteering">
            <left_joint>front_left_roll</left_joint><left_joint>{left}</left_joint>
            <wheel_base>{wheelbase}</wheel_base><steering_limit>{limit}</steering_limit>
            </plugin></gazebo>""")

    assert findings(plugin("rear_left_roll", 0.33, 0.6)) == []
    found = findings(plugin("rear_right_roll", 1.0, 0.7))
    assert [each.kind for each in found] == ["sides-swapped", "dimension", "steering-stop"]


def test_the_file_that_the_model_gives_to_gazebo_is_read_unasked():
    Path("own.yaml").write_text("steering: {ros__parameters: {wheelbase: 0.5}}")
    [finding] = findings(
        add('<gazebo><plugin filename="gz"><parameters>own.yaml</parameters></plugin></gazebo>')
    )
    assert finding.place == "own.yaml:1: wheelbase"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("0.33", "0,33", "settings.yaml:7: wheelbase is '0,33'.*decimal point"),
        ("    wheelbase", "\twheelbase", "settings.yaml:7: .*spaces"),
        (SETTINGS, "joy: {ros__parameters: {rate: 20}}", "nothing to compare"),
        (SETTINGS, "", "has no parameters"),
        (SETTINGS, "a: &a {b: *a}", "nests too deep"),
        (SETTINGS, "#" * 300_000, "is over 200 kB"),
    ],
    ids=["comma", "tab", "unrelated", "empty", "endless", "huge"],
)
def test_a_bad_file_is_refused_with_the_cause(old, new, words):
    with pytest.raises(AckermannError, match=words):
        with_settings(old, new)
