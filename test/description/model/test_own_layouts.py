"""Forklifts, tuggers and four-wheel steering, imported: each has a wheelbase of 1.2 m.

The models' origin is on the ground, midway between the axles.
"""

import json
import math
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import ackermann, variants
from trap_car import joint

from ackermann_description.model.urdf import car_model
from ackermann_description.reading.urdf import read_robot
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError


def tyre(name, parent, xyz, radius, axis="0 1 0", kind="continuous"):
    shape = f"""<visual><origin rpy="{math.pi / 2} 0 0"/>
      <geometry><cylinder radius="{radius}" length="0.06"/></geometry></visual>"""
    roll = joint(f"{name}_roll", kind, parent, name, xyz, axis=axis)
    return f'<link name="{name}">{shape}</link>{roll}'


def fixed(name, x, y, radius=0.15, **options):
    return tyre(name, "body", f"{x} {y} {radius}", radius, **options)


def kingpin(name, x, y, stop, more=""):
    kind, stops = ("revolute", f'lower="-{stop}" upper="{stop}"') if stop else ("continuous", "")
    return f"""<link name="{name}_hub"/><joint name="{name}_steer" type="{kind}">{more}
      <parent link="body"/><child link="{name}_hub"/><origin xyz="{x} {y} 0"/><axis xyz="0 0 1"/>
      <limit {stops} effort="1" velocity="1"/></joint>"""


def steered(name, x, y, radius=0.15, stop=0.8, trail=0, more="", **options):
    wheel = tyre(name, f"{name}_hub", f"{-trail} 0 {radius}", radius, **options)
    return kingpin(name, x, y, stop, more) + wheel


def pair(make, name, x, y=0.35, **options):
    return make(f"{name}_l", x, y, **options) + make(f"{name}_r", x, -y, **options)


def drives(*names):
    command = '<command_interface name="velocity"/>'
    joints = "".join(f'<joint name="{name}_roll">{command}</joint>' for name in names)
    hardware = "<hardware><plugin>mine/Board</plugin></hardware>"
    return f'<ros2_control name="car" type="system">{hardware}{joints}</ros2_control>'


def mimics(leader, multiplier):
    return f'<mimic joint="{leader}_steer" multiplier="{multiplier}"/>'


def saved(parts):
    Path("truck.urdf").write_text(f"""<robot name="truck"><link name="body"><visual>
      <origin xyz="0 0 0.4"/><geometry><box size="1.6 0.6 0.4"/></geometry></visual></link>
      <link name="laser"/>{joint("mount", "fixed", "body", "laser", "0.1 0 0.9")}{parts}</robot>""")
    return "truck.urdf"


def imported(parts, *options):
    said = ackermann("new", "car.yaml", "--from-urdf", saved(parts), *options)
    return load_vehicle("car.yaml"), " ".join(said.split())


def built(vehicle):
    return read_robot(ElementTree.fromstring(car_model(vehicle).urdf), Path("made.urdf"))


FRONT_PAIR, REAR_PAIR = pair(fixed, "a", 0.6), pair(fixed, "b", -0.6)
FORKLIFT = FRONT_PAIR + pair(steered, "b", -0.6, 0.3)
ROVER = pair(steered, "a", 0.6) + pair(steered, "b", -0.6)
TUGGER = steered("a", 0.6, 0, stop=1.4) + REAR_PAIR
STACKER = pair(fixed, "a", 0.6, radius=0.04) + steered("b", -0.6, 0, stop=2)
FORKS = '<link name="forks"><visual><geometry><box size="1 0.5 0.04"/></geometry></visual></link>'
FORKS += joint("lift", "prismatic", "body", "forks", "1.3 0 0.05")

# The steered axle, whether it has one wheel, the driven one, and base_footprint's x in the model.
LAYOUTS = {
    "forklift": (FORKLIFT, "rear", False, "front", 0.6),
    "rover": (ROVER, "both", False, "all", 0),
    "tugger": (TUGGER, "front", True, "rear", -0.6),
    "tugger, driven by its one wheel": (TUGGER + drives("a"), "front", True, "front", -0.6),
    "three-wheeled forklift": (FRONT_PAIR + steered("b", -0.6, 0), "rear", True, "front", 0.6),
    "stacker": (STACKER, "rear", True, "rear", 0.6),
}


@pytest.mark.parametrize("name", variants(LAYOUTS, ["forklift", "rover", "tugger", "stacker"]))
def test_each_layout_is_clean_and_its_wheels_turn_with_their_own_joints(name):
    parts, axle, single, driven, origin = LAYOUTS[name]
    vehicle, _ = imported(parts)
    assert (vehicle.steering.axle, vehicle.steering.single_wheel) == (axle, single)
    assert (vehicle.drivetrain.driven, vehicle.geometry.wheelbase) == (driven, 1.2)
    assert vehicle.geometry.wheel_radius == 0.15
    assert (vehicle.lidar.x, vehicle.lidar.z) == pytest.approx((0.1 - origin, 0.9))
    assert vehicle.footprint[:2] == pytest.approx((-0.8 - origin, 0.8 - origin))
    assert "No faults found" in ackermann("check", "truck.urdf", "--vehicle", "car.yaml")

    model, robot = (
        read_robot(ElementTree.fromstring(Path("truck.urdf").read_text()), Path()),
        built(vehicle),
    )
    for shape in model.shapes:
        [ours] = [each for each in robot.shapes if each.link == shape.link]
        assert ours.position == pytest.approx(shape.position - (origin, 0, 0), abs=1e-6)
        if shape.size[0] == 0.3:
            joints = [each.name for each in robot.chains[shape.link] if "trim" not in each.name]
            assert joints == [each.name for each in model.chains[shape.link]]


def test_a_forklifts_forks_are_its_front_overhang_and_its_lock_is_within_its_stops():
    vehicle, said = imported(FORKLIFT + FORKS)
    assert vehicle.body.front_overhang == pytest.approx(1.2)
    assert (vehicle.geometry.front_track, vehicle.geometry.rear_track) == (0.7, 0.6)
    assert "fixed at zero: lift." in said
    radius = 1.2 / math.tan(vehicle.steering.max_angle)
    assert 0.7 < math.atan(1.2 / (radius - 0.3)) < 0.7501


@pytest.mark.parametrize(("stop", "lock"), [(1.4, 1.35), (3.2, 1.57), (None, 1.57)])
def test_a_single_wheel_steers_to_its_stop_or_across_the_car(stop, lock):
    vehicle, _ = imported(steered("a", 0.6, 0, stop=stop) + REAR_PAIR)
    assert vehicle.steering.max_angle == pytest.approx(lock, abs=1e-4)
    result = json.loads(ackermann("check", "truck.urdf", "--json"))
    assert result["turning_radius"] == pytest.approx(0.20697 if stop == 1.4 else 0, abs=1e-5)


def test_four_wheel_steering_is_told_and_both_axles_reach_their_stops_together():
    # About a centre 2 m to the side, and 0.4 m ahead of the rear axle.
    front, rear = math.atan(0.8 / 1.65), math.atan(0.4 / 1.65)
    parts = pair(steered, "a", 0.6, stop=front) + pair(steered, "b", -0.6, stop=rear)
    vehicle, said = imported(parts)
    assert "steering.axle: both" in said
    assert vehicle.steering.rear_ratio == pytest.approx(0.5)
    assert vehicle.lidar.x == pytest.approx(0.3)
    result = json.loads(ackermann("check", "truck.urdf", "--json"))
    assert result["turning_radius"] == pytest.approx(2)


def test_a_rear_wheels_inner_stop_is_the_clockwise_one_on_the_left():
    tree = ElementTree.parse(saved(FORKLIFT))
    tree.find("joint[@name='b_l_steer']/limit").set("upper", "0.6")
    tree.find("joint[@name='b_r_steer']/limit").set("lower", "-0.6")
    tree.write("truck.urdf")
    result = json.loads(ackermann("check", "truck.urdf", "--json"))
    assert result["turning_radius"] == pytest.approx(1.2 / math.tan(0.8) + 0.3, abs=1e-5)


def test_a_rover_may_be_imported_with_its_rear_wheels_held_straight():
    vehicle, said = imported(ROVER, "--set", "steering.axle=front")
    assert vehicle.lidar.x == pytest.approx(0.7)
    assert "fixed at zero: b_l_steer, b_r_steer." in said


def test_a_model_that_seems_to_face_backwards_says_so_and_can_be_turned_round():
    parts = pair(fixed, "a", 0.6, axis="0 -1 0") + pair(steered, "b", -0.6, axis="0 -1 0")
    vehicle, said = imported(parts)
    assert (vehicle.steering.axle, vehicle.lidar.x) == ("front", pytest.approx(0.5))
    assert "--set steering.axle=rear" in said
    for text, options in (
        (parts, ["--set", "steering.axle=rear"]),
        (parts.replace("b_", "rear_"), []),
    ):
        Path("car.yaml").unlink()
        vehicle, _ = imported(text, *options)
        assert (vehicle.steering.axle, vehicle.lidar.x) == ("rear", pytest.approx(-0.5))
        assert built(vehicle).links["laser"].position[0] == pytest.approx(-0.5)


SUPPORTS = {
    "casters": pair(steered, "c", -0.6, radius=0.06, stop=None, trail=0.04),
    "casters on a row of their own": pair(steered, "c", 0, radius=0.15, stop=3.1416, trail=0.1),
    "casters without trail": pair(steered, "c", -0.6, radius=0.06, stop=None),
    "rollers beside the drive wheel": pair(fixed, "c", -0.6, radius=0.06),
    "rollers near the drive wheel": pair(fixed, "c", -0.2, radius=0.06),
    "skids": pair(fixed, "c", 0.2, radius=0.06, kind="fixed"),
}


@pytest.mark.parametrize("name", variants(SUPPORTS, ["casters", "rollers near the drive wheel"]))
def test_casters_and_rollers_only_ride_along(name):
    vehicle, said = imported(STACKER + SUPPORTS[name])
    assert (vehicle.steering.single_wheel, vehicle.geometry.wheelbase) == (True, 1.2)
    assert (vehicle.joints.centre_wheel, vehicle.geometry.front_track) == ("b_roll", 0.7)
    assert built(vehicle).chains["c_l"] == ()
    assert ("but not simulated: c_l, c_r." in said) == (name != "skids")


def test_small_rollers_against_tipping_are_no_third_axle():
    vehicle, _ = imported(FORKLIFT + pair(fixed, "c", -1, radius=0.03))
    assert (vehicle.steering.axle, vehicle.geometry.wheelbase) == ("rear", 1.2)


def test_wheels_of_another_size_stay_on_the_ground_and_still_steer():
    vehicle, said = imported(FRONT_PAIR + pair(steered, "b", -0.6, radius=0.1))
    robot = built(vehicle)
    assert robot.links["b_l"].position == pytest.approx([-1.2, 0.35, 0.1])
    assert robot.chains["b_l"][0].name == "b_l_steer"
    assert "b_l_roll" not in [each.name for each in robot.chains["b_l"]]
    assert "rear wheels are drawn with a radius of 0.1 m, but simulated with 0.15 m" in said
    assert "wheel_radius is 0.15, and the model has 0.1." in " ".join(
        car_model(vehicle.changed({"drivetrain.driven": "rear"})).notes
    )


def test_the_footprint_holds_wheels_that_are_larger_than_the_driven_ones():
    vehicle, _ = imported(FRONT_PAIR + pair(steered, "b", -0.6, radius=0.3))
    assert vehicle.footprint.tail == pytest.approx(-1.5)


def test_twin_wheels_and_rollers_in_tandem_count_as_one():
    twins = "".join(
        tyre(f"b{n}", "b_hub", f"0 {y} 0.15", 0.15) for n, y in enumerate((0.08, -0.08))
    )
    tandem = pair(fixed, "a", 0.65, radius=0.04) + pair(fixed, "c", 0.55, radius=0.04)
    vehicle, said = imported(tandem + kingpin("b", -0.6, 0, 1.4) + twins)
    assert (vehicle.steering.single_wheel, vehicle.geometry.wheelbase) == (True, 1.2)
    assert "centre line" not in said
    car_model(vehicle, "hardware")
    robot = built(vehicle)
    assert robot.chains["b0"] == robot.chains["b1"] != ()
    assert robot.links["b1"].position == pytest.approx([-1.2, -0.08, 0.15])
    assert robot.links["c_l"].position == pytest.approx([-0.05, 0.35, 0.04])


def test_a_drive_wheel_beside_the_centre_line_is_simulated_and_really_driven_only_by_twists():
    caster = steered("c", -0.6, 0.25, radius=0.1, stop=None, trail=0.06)
    vehicle, said = imported(FRONT_PAIR + steered("b", -0.6, -0.25) + caster)
    assert "0.25 m beside the centre line" in said
    assert vehicle.lidar.y == 0
    assert built(vehicle).links["b"].position == pytest.approx([-1.2, 0, 0.15])

    driver = {"base.command_topic": "in", "base.command_type": "Twist", "base.odometry_topic": "o"}
    car_model(vehicle.changed(driver), "hardware")
    for changes in (
        {},
        driver | {"base.command_topic": ""},
        driver | {"base.command_type": "AckermannDrive"},
        driver | {"base.odometry_topic": ""},
        driver | {"base.speed_of_wheels": True},
    ):
        with pytest.raises(AckermannError, match=r"0\.25 m beside the centre line.*own driver"):
            car_model(vehicle.changed(changes), "hardware")


def towed(x, stop):
    wheels = (tyre(f"t{n}", "t_hub", f"-1 {y} 0.15", 0.15) for n, y in enumerate((0.35, -0.35)))
    return kingpin("t", x, 0, stop) + "".join(wheels)


def tied(multiplier):
    rear = [
        steered(f"b_{side}", -0.6, y, more=mimics(f"a_{side}", multiplier))
        for side, y in (("l", 0.35), ("r", -0.35))
    ]
    return pair(steered, "a", 0.6) + "".join(rear)


REFUSED = {
    "crab": (tied(1), "crab steering"),
    "articulated": (FRONT_PAIR + towed(0.2, 0.7), "articulated steering"),
    "a forklift with a trailer": (
        FORKLIFT + towed(-1, None),
        "bends at t_steer, as with a trailer",
    ),
    "a tugger with a trailer": (TUGGER + towed(-1, None), "a trailer"),
    "differential drive": (
        FRONT_PAIR + steered("c", -0.6, 0, radius=0.06, stop=None, trail=0.04),
        "a caster swivels freely on c_steer",
    ),
    "three steered wheels": (steered("a", 0.6, 0) + pair(steered, "b", -0.6), "single wheel"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_other_steering_is_refused_with_the_reason(name):
    parts, reason = REFUSED[name]
    assert reason in ackermann("new", "car.yaml", "--from-urdf", saved(parts), status=2)
    assert not Path("car.yaml").exists()


def test_rear_wheels_that_mimic_against_the_front_ones_give_the_ratio():
    vehicle, _ = imported(tied(-0.5))
    assert vehicle.steering.rear_ratio == pytest.approx(math.tan(0.4) / math.tan(0.8), rel=1e-4)


def test_a_file_with_other_wheels_than_its_model_is_refused():
    vehicle, _ = imported(FORKLIFT)
    with pytest.raises(AckermannError, match=r"has the wheels .*steering\.single_wheel"):
        car_model(vehicle.changed({"steering.single_wheel": True}))


def test_a_very_wide_rover_gets_a_lock_that_keeps_the_turning_centre_outside_its_wheels():
    vehicle, said = imported(
        "".join(pair(steered, *at, 1.2, stop=2) for at in (("a", 0.6), ("b", -0.6)))
    )
    assert 1.2 < 0.6 / math.tan(vehicle.steering.max_angle) < 1.3
    assert "steering.max_angle is cut" in said


def test_rear_wheels_with_next_to_no_travel_do_not_steer():
    vehicle, _ = imported(pair(steered, "a", 0.6) + pair(steered, "b", -0.6, stop=0.001))
    assert vehicle.steering.axle == "front"
