"""Correct models, however they are built, are clean and are measured rightly."""

import math

import pytest
from small_car import (
    STOP,
    TURNING_RADIUS,
    add,
    control,
    grip,
    inertial,
    joint,
    listed,
    plugin,
    put,
    saved,
    steered_wheel,
    tyre,
    urdf,
)

from ackermann_tools.check.diagnosis import diagnose

PI = str(math.pi)
CORRECT = {
    "plain": [],
    "right side rolled by π, axes negated": [
        put("right_steer", "origin", rpy=f"{PI} 0 0"),
        put("right_steer", "axis", xyz="0 0 -1"),
        put("front_right_roll", "axis", xyz="0 -1 0"),
        put("rear_right_roll", "origin", rpy=f"{PI} 0 0"),
        put("rear_right_roll", "axis", xyz="0 -1 0"),
    ],
    "a turned frame under a true root": [
        add('<link name="root"/>' + joint("turn", "fixed", "root", "base_link", rpy="0 0 0.7")),
        put("mount", "origin", rpy="0 0 -0.7"),
    ],
    "stops of an Ackermann linkage": [
        put("left_steer", "limit", lower="-0.47"),
        put("right_steer", "limit", upper="0.47"),
    ],
    "a wheel that mimics in reverse": [
        put("rear_right_roll", "axis", xyz="0 -1 0"),
        add('<mimic joint="rear_left_roll" multiplier="-1"/>', "joint[@name='rear_right_roll']"),
        control(listed("rear_left_roll")),
    ],
    "a steering wheel, a spinning lidar and a drive shaft": [
        add(
            f'<link name="{name}">{inertial(0.01, 2e-6, 2e-6, 2e-6)}<visual><origin rpy="{rpy}"/>'
            f'<geometry><cylinder radius="{radius}" length="0.02"/></geometry></visual></link>'
            + joint(f"{name}_joint", "continuous", "body", name, xyz, axis)
        )
        for name, xyz, axis, rpy, radius in [
            ("helm", "0.05 0.04 0.1", "1 0 0", "0 1.5708 0", 0.06),
            ("lidar", "0.1 0 0.06", "0 0 1", "0 0 0", 0.04),
            ("shaft", "0 0 -0.02", "1 0 0", "0 1.5708 0", 0.01),
        ]
    ],
    "a token wheel for a bicycle controller": [
        add(
            f'<link name="token">{inertial(0.001, 1e-8, 1e-8, 1e-8)}'
            '<visual><geometry><sphere radius="0.003"/></geometry></visual></link>'
            + joint("token_roll", "continuous", "body", "token", "-0.165 0 -0.002", "0 1 0")
        )
    ],
    "sphere tyres": [tyre(name, '<sphere radius="0.05"/>') for name in ("rear_left", "rear_right")],
    "directed friction": [
        grip(name, 1, 0.5, "<fdir1>0 0 1</fdir1>") for name in ("rear_left", "rear_right")
    ],
    "a Fortress plugin": [
        plugin("libignition-gazebo-imu-system.so", "ignition::gazebo::systems::Imu")
    ],
}


@pytest.mark.parametrize("name", CORRECT)
def test_a_correct_model_is_clean_and_measured(name):
    diagnosis = diagnose(saved(*CORRECT[name]))
    car = diagnosis.car
    assert diagnosis.findings == []
    assert (
        car.wheelbase,
        car.front.kingpin_track,
        car.rear.track,
        car.rear.radius,
    ) == pytest.approx((0.33, 0.24, 0.24, 0.05))
    assert car.turning_radius == pytest.approx(TURNING_RADIUS)


def test_names_play_no_part_in_finding_the_wheels():
    text = (
        urdf().replace("front", "a").replace("rear", "b").replace("left", "p").replace("right", "q")
    )
    car = diagnose(saved(text=text)).car
    assert [wheel.link for wheel in car.wheels] == ["a_p", "a_q", "b_p", "b_q"]


def test_a_tricycle_and_a_parallel_linkage_steer_right_up_to_the_stop():
    tricycle = diagnose(saved(text=urdf(front=steered_wheel("only", 0))))
    mimic = add('<mimic joint="left_steer"/>', "joint[@name='right_steer']")
    parallel = diagnose(saved(mimic, control(listed("left_steer"))))
    for diagnosis in (tricycle, parallel):
        assert diagnosis.findings == []
        assert diagnosis.car.max_angle == pytest.approx(STOP)


def test_a_forklift_keeps_its_front():
    text = urdf().replace('"0.165 0.12', '"-0.1650 0.12').replace('"0.165 -0.12', '"-0.1650 -0.12')
    diagnosis = diagnose(saved(text=text.replace('"-0.165 ', '"0.165 ')))
    assert diagnosis.findings == []
    assert diagnosis.car.steered is diagnosis.car.rear


def test_the_front_track_is_between_the_kingpins_on_a_beam_that_turns_too():
    beam = f'<link name="beam">{inertial(0.1, 5e-4, 1e-5, 5e-4)}</link>'
    beam += joint("turntable", "revolute", "body", "beam", "0.165 0 0")
    edits = [add(beam)]
    for side, y in (("left", 0.12), ("right", -0.12)):
        edits += [
            put(f"{side}_steer", "parent", link="beam"),
            put(f"{side}_steer", "origin", xyz=f"0 {y} 0"),
        ]
    assert diagnose(saved(*edits)).car.front.kingpin_track == pytest.approx(0.24)
