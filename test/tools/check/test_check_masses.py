"""Faults in masses and inertias."""

import pytest
from small_car import assert_only, drop, findings, put, tyre


def scaled_inertia(name, factor):
    def edit(robot):
        inertia = robot.find(f"link[@name='{name}']/inertial/inertia")
        inertia.attrib = {key: str(float(value) * factor) for key, value in inertia.items()}

    return edit


PLANTED = {
    "no inertial": ("no-mass", "left_knuckle", drop("link[@name='left_knuckle']", "inertial")),
    "zero mass": ("no-mass", "rear_left", put("rear_left", "inertial/mass", value="0")),
    "zero inertia": (
        "inertia-impossible",
        "left_knuckle .*zero",
        scaled_inertia("left_knuckle", 0),
    ),
    "no such body": (
        "inertia-impossible",
        'body .*izz="0.0456"',
        put("body", "inertial/inertia", izz="0.06"),
    ),
    "wheel inertia 30 times": (
        "inertia-size",
        'rear_left .*30 times.*iyy="0.00025"',
        scaled_inertia("rear_left", 30),
    ),
    "body inertia 30 times": (
        "inertia-size",
        'body .*30 times.*ixx="0.00652"',
        scaled_inertia("body", 30),
    ),
    "body inertia tiny": ("inertia-size", "body .*too small", scaled_inertia("body", 0.005)),
    "lopsided": (
        "centre-of-mass",
        'body .*left.*"0 0 0"',
        put("body", "inertial/origin", xyz="0 0.04 0"),
    ),
    "tail heavy": (
        "centre-of-mass",
        "body .*front axle",
        put("body", "inertial/origin", xyz="-0.18 0 0"),
    ),
    "a disc rounded past flat": (
        "inertia-impossible",
        "rear_left .*0.000281",
        put("rear_left", "inertial/inertia", iyy="0.000281"),
    ),
    "one knuckle ten times as heavy": (
        "asymmetry",
        "left_knuckle, link right_knuckle .*0.2 and 0.02 kg",
        put("left_knuckle", "inertial/mass", value="0.2"),
    ),
    "one wheel's inertia doubled": (
        "asymmetry",
        "rear_left, link rear_right .*0.00053 and 0.00106",
        scaled_inertia("rear_right", 2),
    ),
    "a mass in the wrong unit": (
        "mass-size",
        "body .*0.003 kg.*about 3",
        put("body", "inertial/mass", value="0.003"),
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_the_only_finding(name):
    kind, words, *edits = PLANTED[name]
    assert_only(findings(*edits), kind, words)


def test_a_shape_that_was_not_measured_is_not_blamed():
    mesh = tyre("body", '<mesh filename="package://absent/body.stl"/>')
    missing, light = findings(mesh, put("body", "inertial/mass", value="0.003"))
    assert_only([missing], "missing-file", "body .*package absent")
    assert_only([light], "mass-size", "body .*0.003 kg")
