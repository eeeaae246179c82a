"""MuJoCo's tyres with a slip angle, against the single-track formulas and the friction."""

import math

import numpy as np
import pytest
from steady_circles import FRONT, GRAVITY, REAR, TYRES, UNKNOWN_TYRES, WHEELBASE, on_mujoco

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import SettingError
from ackermann_tools.simulation.embedded import Simulation
from ackermann_tools.simulation.true_car import TrueCar

TRUE_TYRES = {"cornering_stiffness_front": FRONT, "cornering_stiffness_rear": REAR}


@pytest.mark.parametrize(
    ("settings", "truth"),
    [
        (TYRES, {}),
        (TYRES | {"drivetrain.driven": "front"}, {}),
        (TYRES | {"drivetrain.driven": "all"}, {}),
        (UNKNOWN_TYRES, TRUE_TYRES),
        (TYRES | {"tyres.cornering_stiffness_front": REAR}, {"cornering_stiffness_front": FRONT}),
    ],
    ids=["rear", "front", "all", "unknown to the file", "wrong in the file"],
)
def test_circles_widen_with_speed_as_the_single_track_model_says(settings, truth):
    for circle in on_mujoco(settings, **truth):
        circle.check()


@pytest.mark.parametrize(
    ("settings", "truth"), [(UNKNOWN_TYRES, {}), (TYRES, {"rigid_tyres": True})], ids=str
)
def test_rigid_tyres_go_where_they_point(settings, truth):
    for circle in on_mujoco(settings, **truth):
        assert circle.radius == pytest.approx(circle.rolling_radius, rel=0.05)
        assert circle.radius < 0.9 * circle.formula_radius


def test_beyond_its_grip_a_rear_driven_car_runs_wide_and_does_not_spin():
    friction = 0.6
    bold = {"tyres.friction": 3, "limits.max_lateral_accel": 20, "limits.max_accel": 0.5}
    vehicle = load_vehicle("racer", UNKNOWN_TYRES | bold | {"feedback.monitor": False})
    floor = {"patch_size": 100, "patch_friction": friction}
    tyres = {"cornering_stiffness_front": 5, "cornering_stiffness_rear": 6}
    simulation = Simulation(vehicle, truth=TrueCar(**tyres, **floor))
    for _ in range(600):
        simulation.step(5.0, 0.2)
    log = simulation.log
    lateral = log["true_speed"] * log["true_yaw_rate"] / GRAVITY
    assert log["true_speed"][-1] == pytest.approx(log["speed"][-1], rel=0.02)
    assert log["speed"][-1] ** 2 * math.tan(0.2) / WHEELBASE > 1.4 * friction * GRAVITY
    assert 0.88 * friction < lateral[-1] <= lateral.max() < friction


def test_the_tyres_are_stiff_lengthwise_and_hold_a_car_at_rest():
    simulation = Simulation(load_vehicle("racer", TYRES))
    for _ in range(60):
        simulation.step(5.0, 0.0)
    speeding_up = simulation.log.between(0.5, math.inf)
    rim_speed = speeding_up["left_wheel_speed"] * simulation.vehicle.geometry.wheel_radius
    assert speeding_up["true_speed"] == pytest.approx(rim_speed, rel=0.01)

    for speed in [2.0] * 100 + [0.0] * 100:
        parked = simulation.step(speed, 0.3).pose
    for steering in np.linspace(0.3, -0.3, 300):
        pose = simulation.step(0.0, steering).pose
    assert pose == pytest.approx(parked, abs=1e-3)


def test_true_tyres_that_make_no_sense_are_refused():
    with pytest.raises(SettingError, match="both axles"):
        Simulation(load_vehicle(), truth=TrueCar(cornering_stiffness_front=5))
    with pytest.raises(SettingError, match="set only one"):
        TrueCar(rigid_tyres=True, **TRUE_TYRES)
