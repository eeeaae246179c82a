"""Faults in the steering and the wheels are found where they were planted, and nowhere else."""

import math

import pytest
from small_car import (
    assert_only,
    drop,
    findings,
    put,
    tyre,
)

PI = str(math.pi)

PLANTED = {
    "steering axis down": (
        "steering-axis",
        "left_steer .*0 0 1",
        put("left_steer", "axis", xyz="0 0 -1"),
    ),
    "frame rolled, axis not": (
        "steering-axis",
        "right_steer .*0 0 -1",
        put("right_steer", "origin", rpy=f"{PI} 0 0"),
        put("front_right_roll", "axis", xyz="0 -1 0"),
    ),
    "steering fixed": ("no-steering", "front_left", put("left_steer", ".", type="fixed")),
    "steering axis level": (
        "no-steering",
        "left_steer .*0 0 1",
        put("left_steer", "axis", xyz="1 0 0"),
    ),
    "no stops": (
        "steering-stop",
        "left_steer .*revolute",
        put("left_steer", ".", type="continuous"),
    ),
    "no travel": (
        "steering-stop",
        'left_steer .*upper="0.65"',
        put("left_steer", "limit", lower="0", upper="0"),
    ),
    "stops in degrees": (
        "steering-stop",
        'upper="0.5236"',
        put("left_steer", "limit", lower="-30", upper="30"),
    ),
    "inner stop short": (
        "steering-stop",
        "left_steer .*inner",
        put("left_steer", "limit", upper="0.45"),
    ),
    "outer stop short": (
        "steering-stop",
        "left_steer .*outer",
        put("left_steer", "limit", lower="-0.3"),
    ),
    "no effort": ("joint-limit", "left_steer .*effort 0", put("left_steer", "limit", effort="0")),
    "sides swapped": (
        "sides-swapped",
        "rear_right_roll, joint rear_left_roll",
        put("rear_left_roll", "origin", xyz="-0.165 -0.12 0"),
        put("rear_right_roll", "origin", xyz="-0.165 0.12 0"),
    ),
    "roll before steer": (
        "joint-order",
        "left_steer .*front_left_roll",
        put("front_left_roll", "parent", link="body"),
        put("front_left_roll", "child", link="left_knuckle"),
        put("front_left_roll", "origin", xyz="0.165 0.12 0"),
        put("left_steer", "parent", link="left_knuckle"),
        put("left_steer", "child", link="front_left"),
        put("left_steer", "origin", xyz="0 0 0"),
    ),
    "axes oppose": (
        "wheel-axis",
        'rear_right_roll .*"0 1 0"',
        put("rear_right_roll", "axis", xyz="0 -1 0"),
    ),
    "axle lengthwise": (
        "wheel-axis",
        'rear_left_roll .*"0 1 0"',
        put("rear_left_roll", "axis", xyz="1 0 0"),
    ),
    "axle upright": (
        "wheel-axis",
        'rear_left_roll .*"0 1 0"',
        put("rear_left_roll", "axis", xyz="0 0 1"),
    ),
    "wheel with stops": (
        "wheel-locked",
        "rear_left_roll",
        put("rear_left_roll", ".", type="revolute"),
    ),
    "wheel fixed": ("wheel-locked", "rear_left", put("rear_left_roll", ".", type="fixed")),
    "tyre lies flat": (
        "tyre-shape",
        'rear_left .*"-1.5708 0 0"',
        put("rear_left", "collision/origin", rpy="0 0 0"),
    ),
    "tyre off its axle": (
        "tyre-shape",
        "rear_left .*0.005 m",
        put("rear_left", "collision/origin", xyz="0.005 0 0"),
    ),
    "mesh tyre": (
        "wheel-collision",
        "rear_left .*mesh",
        tyre("rear_left", '<mesh filename="car.urdf"/>'),
    ),
    "no tyre": (
        "wheel-collision",
        "rear_left .*no collision",
        drop("link[@name='rear_left']", "collision"),
    ),
    "unlike radii": (
        "asymmetry",
        "0.055 and 0.05",
        tyre("rear_left", '<cylinder radius="0.055" length="0.03"/>'),
    ),
    "one weak servo": ("asymmetry", "effort.* 1 and 5", put("left_steer", "limit", effort="1")),
    "skewed axle": (
        "asymmetry",
        "0.02 m apart in x",
        put("rear_left_roll", "origin", xyz="-0.145 0.12 0"),
    ),
    "wheel too far out": (
        "asymmetry",
        "0.015 m to the side",
        put("rear_left_roll", "origin", xyz="-0.165 0.15 0"),
    ),
    "faces sideways": ("base-frame", 'rpy="0 0 -1.5708"', put("mount", "origin", rpy="0 0 1.5708")),
    "y is up": ("base-frame", 'rpy="1.5708 0 0"', put("mount", "origin", rpy="-1.5708 0 0")),
    "faces backwards": ("base-frame", r"\(-1 0 0\)", put("mount", "origin", rpy=f"0 0 {PI}")),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_the_only_finding(name):
    kind, words, *edits = PLANTED[name]
    assert_only(findings(*edits), kind, words)


def test_a_stop_must_allow_the_inner_wheels_angle():
    # At 0.5 rad the inner wheel stands at atan(0.33 / (0.33 / tan 0.5 - 0.12)) = 0.5984 rad.
    stops = [put(f"{side}_steer", "limit", lower="-0.5", upper="0.5") for side in ("left", "right")]
    [finding] = findings(*stops, max_angle=0.5)
    assert finding.place == "joint left_steer, joint right_steer"
    assert "0.5984" in finding.problem
    assert 'upper="0.6484"' in finding.fix
    assert findings(max_angle=0.5) == []
