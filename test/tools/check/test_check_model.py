"""Each fault is found where it was planted and nowhere else, and correct models are clean."""

import math
import re

import pytest
from small_car import (
    STOP,
    TURNING_RADIUS,
    add,
    drop,
    findings,
    inertial,
    joint,
    put,
    saved,
    steered_wheel,
    told,
    tyre,
    urdf,
)

from ackermann_tools.check.diagnosis import diagnose

PI = str(math.pi)
REAR_GRIP = "gazebo[@reference='rear_left']"


def control(*names, tag="ros2_control"):
    return add(f"<{tag}>" + "".join(f'<joint name="{name}"/>' for name in names) + f"</{tag}>")


def grip(name, mu1, mu2, more=""):
    return add(f'<gazebo reference="{name}"><mu1>{mu1}</mu1><mu2>{mu2}</mu2>{more}</gazebo>')


def scaled_inertia(name, factor):
    def edit(robot):
        inertia = robot.find(f"link[@name='{name}']/inertial/inertia")
        inertia.attrib = {key: str(float(value) * factor) for key, value in inertia.items()}

    return edit


def plugin(filename, name):
    return add(f'<gazebo><plugin filename="{filename}" name="{name}"/></gazebo>')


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
    "commanded past the stop": (
        "steering-stop",
        'command 0.8.*upper="0.85"',
        add(
            '<ros2_control><joint name="left_steer"><command_interface name="position">'
            '<param name="max">0.8</param></command_interface></joint>'
            '<joint name="right_steer"/></ros2_control>'
        ),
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
        tyre("rear_left", '<mesh filename="gone.stl"/>'),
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
    "friction missing": ("friction-missing", "rear_left .*0.9", drop(".", REAR_GRIP)),
    "friction zero": (
        "friction-missing",
        "rear_left.*rear_right",
        grip("rear_left", 0, 0),
        grip("rear_right", 0, 0),
    ),
    "friction unequal": ("friction-unequal", "0.3 0.3 on the left", grip("rear_left", 0.3, 0.3)),
    "friction undirected": (
        "friction-unequal",
        "<fdir1>0 0 -1<",
        grip("rear_left", 1, 0.5),
        grip("rear_right", 1, 0.5),
    ),
    "sensor on no link": (
        "unknown-link",
        "bodyy.*such as body",
        add('<gazebo reference="bodyy"><sensor/></gazebo>'),
    ),
    "sensor in no frame": (
        "unknown-link",
        "frame laser",
        add('<gazebo reference="body"><sensor><gz_frame_id>laser</gz_frame_id></sensor></gazebo>'),
    ),
    "joint on no link": (
        "unknown-link",
        "lidar .*'roof'",
        add('<link name="laser"/>' + joint("lidar", "fixed", "roof", "laser")),
    ),
    "loose link": ("loose-link", "laser", add('<link name="laser"/>')),
    "link twice": ("listed-twice", "base_link", add('<link name="base_link"/>')),
    "classic plugin": (
        "classic-plugin",
        "gz_ros2_control-system",
        plugin("libgazebo_ros2_control.so", "control"),
    ),
    "wheel twice": (
        "listed-twice",
        "Change one to rear_right_roll",
        control("rear_left_roll", "rear_left_roll"),
    ),
    "wheel never": (
        "not-listed",
        "Add rear_right_roll",
        control("rear_left_roll", tag="transmission"),
    ),
    "no such joint": ("unknown-joint", "such as left_steer", control("left_stear")),
    "mimics nothing": (
        "unknown-joint",
        "mimics servo",
        add('<mimic joint="servo"/>', "joint[@name='left_steer']"),
    ),
}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_fault_is_the_only_finding(name):
    kind, words, *edits = PLANTED[name]
    [finding] = findings(*edits)
    assert finding.kind == kind
    assert re.search(words, told(finding))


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
        control("rear_left_roll"),
    ],
    "a steering wheel, a spinning lidar and a drive shaft": [
        add(
            f'<link name="{name}">{inertial(0.01, 2e-6, 2e-6, 2e-6)}<visual><origin rpy="{rpy}"/>'
            f'<geometry><cylinder radius="{radius}" length="0.02"/></geometry></visual></link>'
            + joint(name, "continuous", "body", name, xyz, axis)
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
            + joint("token", "continuous", "body", "token", "-0.165 0 -0.002", "0 1 0")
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
    parallel = diagnose(saved(add('<mimic joint="left_steer"/>', "joint[@name='right_steer']")))
    for diagnosis in (tricycle, parallel):
        assert diagnosis.findings == []
        assert diagnosis.car.max_angle == pytest.approx(STOP)


def test_a_forklift_keeps_its_front():
    text = urdf().replace('"0.165 0.12', '"-0.1650 0.12').replace('"0.165 -0.12', '"-0.1650 -0.12')
    diagnosis = diagnose(saved(text=text.replace('"-0.165 ', '"0.165 ')))
    assert diagnosis.findings == []
    assert diagnosis.car.steered is diagnosis.car.rear


def test_a_stop_must_allow_the_inner_wheels_angle():
    # At 0.5 rad the inner wheel stands at atan(0.33 / (0.33 / tan 0.5 - 0.12)) = 0.5984 rad.
    stops = [put(f"{side}_steer", "limit", lower="-0.5", upper="0.5") for side in ("left", "right")]
    [finding] = findings(*stops, max_angle=0.5)
    assert finding.place == "joint left_steer, joint right_steer"
    assert "0.5984" in finding.problem
    assert 'upper="0.6484"' in finding.fix
    assert findings(max_angle=0.5) == []


def test_two_joints_to_one_wheel_name_the_wheel_that_is_left_out():
    found = findings(put("rear_right_roll", "child", link="rear_left"))
    assert {("listed-twice", "link rear_left"), ("loose-link", "link rear_right")} <= {
        (each.kind, each.place) for each in found
    }
