"""Front and all-wheel drive, and imported cars, on MuJoCo."""

from xml.etree import ElementTree

import pytest
from random_cars import drive_random_car, stopping_distance
from support import ackermann
from trap_car import model


@pytest.mark.long
@pytest.mark.parametrize("driven", ["front", "all"])
def test_the_car_passes_the_proving_ground(driven):
    ackermann("prove", "--vehicle", "racer", "--set", f"drivetrain.driven={driven}")


def test_an_imported_car_passes_with_its_own_joint_names_and_mimicked_steering():
    tree = ElementTree.parse(path := model())
    ElementTree.SubElement(tree.find("joint[@name='right_steer']"), "mimic", joint="left_steer")
    tree.write(path)
    assert "mimics the other" in ackermann("new", "car.yaml", "--from-urdf", path)
    ackermann("prove", "full-lock-left", "--vehicle", "car.yaml")


@pytest.mark.parametrize("driven", ["front", "all"])
@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=pytest.mark.long)])
def test_a_random_car_stays_in_control_with_other_driven_wheels(seed, driven):
    outcome = drive_random_car(seed, {"drivetrain.driven": driven})
    assert outcome.severity < 1
    assert not outcome.false_alarm


def test_all_wheel_drive_stops_shorter_on_the_same_floor():
    shortest = 4.0**2 / (2 * 0.5 * 9.81)
    assert stopping_distance("all") == pytest.approx(shortest, rel=0.06)
    assert stopping_distance("rear") > 2 * shortest
