"""Controller and Nav2 settings, against the small car."""

from pathlib import Path

import pytest
from small_car import assert_only, findings

from ackermann_description.platforms import HUMBLE, JAZZY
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
    controller_plugins: [Pursuit, Sampling]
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


def with_settings(old="", new="", platform=HUMBLE):
    assert old in SETTINGS
    Path("settings.yaml").write_text(SETTINGS.replace(old, new))
    return findings(platform=platform, controllers=[Path("settings.yaml")])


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
        ("model: Ackermann", "model: ackermann", "nav2-plugin", "motion_model: Ackermann"),
        ("planner/Smac", "planner::Smac", "plugin", "planner/SmacPlannerHybrid"),
        ("radius: 0.8", "radius: 1", "wrong-type", "decimal point"),
        ("GridBased", "Smac", "missing-setting", r"planner_plugins: \[Smac\]"),
        ("[0.38,", "[0.2,", "footprint", r"0.18 m .*\[0.38, 0.135\]"),
        ('footprint: "', 'robot_radius: 0.22\n    footprint: "[]" #', "footprint", "robot_radius"),
    ],
)
def test_a_wrong_setting_is_the_only_finding(old, new, kind, words):
    assert_only(with_settings(old, new), kind, words)


def test_nav2s_plugins_have_each_platforms_names():
    assert_only(with_settings(platform=JAZZY), "plugin", "nav2_smac_planner::SmacPlannerHybrid")
    assert with_settings("planner/Smac", "planner::Smac", platform=JAZZY) == []


def test_a_plugin_that_nav2_does_not_load_is_not_judged():
    assert with_settings("Sampling]", "]\n    Other.plugin: dwb_core::DWBLocalPlanner") == []


def test_a_radius_under_another_name_is_not_read():
    found = with_settings("minimum_turning_radius", "min_turning_radius")
    assert [each.kind for each in found] == ["ignored-setting", "turning-radius"]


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
