"""Front and all-wheel drive, and imported cars, on MuJoCo."""

import numpy as np
import pytest
from random_cars import drive_random_car
from support import ackermann
from trap_car import imported

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.simulation import Simulation


@pytest.mark.parametrize("driven", ["front", "all"])
def test_the_car_passes_the_proving_ground(driven):
    ackermann("prove", "--vehicle", "racer", "--set", f"drivetrain.driven={driven}")


def test_an_imported_car_passes_under_its_own_joint_names():
    imported()
    ackermann("prove", "full-lock-left", "--vehicle", "car.yaml")


@pytest.mark.parametrize("driven", ["front", "all"])
@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_car_stays_in_control_with_other_driven_wheels(seed, driven):
    outcome = drive_random_car(seed, {"drivetrain.driven": driven})
    assert outcome.severity < 1
    assert not outcome.false_alarm


def stopping_distance(driven):
    floor = {"tyres.friction": 0.5, "limits.max_decel": 20, "drivetrain.driven": driven}
    simulation = Simulation(load_vehicle("racer", floor))
    start = [simulation.step(4.0, 0.0) for _ in range(150)][-1].pose
    end = [simulation.step(0.0, 0.0) for _ in range(150)][-1].pose
    assert abs(end.yaw) < 0.01
    return np.hypot(end.x - start.x, end.y - start.y)


def test_all_wheel_drive_stops_shorter_on_the_same_floor():
    shortest = 4.0**2 / (2 * 0.5 * 9.81)
    assert stopping_distance("all") == pytest.approx(shortest, rel=0.06)
    assert stopping_distance("rear") > 2 * shortest
