"""The proving ground on vehicles that steer the rear axle, both axles, or a single wheel."""

import math
import re

import pytest
from steady_circles import FRONT, REAR, TYRES
from support import variants
from test_proving_ground import causes_of, verdicts_of

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.geometry import Geometry
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.proving.verdicts import judge
from ackermann_tools.simulation.embedded import simulate

LONG = pytest.mark.long
REACH_TRUCK = {"steering.axle": "rear", "drivetrain.driven": "rear"}


def failures(verdicts):
    return [each for each in verdicts if not each.passed]


@pytest.mark.parametrize(
    ("preset", "figures"),
    [
        # R = 1.3 / tan 1.05, and the wheels are at -atan(1.3 / (R ∓ 0.425)).
        ("forklift", {"radius": 0.7457, "rear left wheel": -1.3289, "rear right wheel": -0.8377}),
        # R = 0.25 / tan 0.55, and the inner wheels are at ±atan(0.25 / (R - 0.19)).
        ("rover", {"radius": 0.4078, "front left wheel": 0.8542, "rear left wheel": -0.8542}),
        ("tugger", {"radius": 0.0009, "centre wheel": 1.57}),
    ],
)
def test_full_lock_has_the_figures_of_the_geometry(preset, figures):
    verdicts = verdicts_of(load_vehicle(preset), ["full-lock-left"])
    assert failures(verdicts) == []
    checks = {each.quantity: each for each in verdicts}
    for quantity, value in figures.items():
        assert checks[quantity].expected == pytest.approx(value, abs=2e-4)
        assert checks[quantity].measured == pytest.approx(value, abs=1e-3)


@LONG
@pytest.mark.parametrize(
    ("preset", "changes"),
    [
        *((preset, {}) for preset in ("forklift", "rover", "tugger")),
        ("rover", {"steering.rear_ratio": 0.3, "drivetrain.driven": "rear"}),
        ("tugger", {"drivetrain.driven": "rear"}),
        ("tugger", {"steering.axle": "rear"}),
        ("tugger", REACH_TRUCK),
    ],
    ids=str,
)
def test_each_layout_passes_every_manoeuvre(preset, changes):
    assert failures(verdicts_of(load_vehicle(preset, changes), [])) == []


@pytest.mark.parametrize("preset", ["forklift", "rover"])
def test_each_axles_slip_is_measured_wherever_the_base_frame_is(preset):
    tyres = {key: value for key, value in TYRES.items() if "stiffness" in key}
    understeer, rear_slip = verdicts_of(load_vehicle(preset, tyres), ["understeer"])
    assert understeer.measured == pytest.approx(1 / FRONT - 1 / REAR, abs=0.01)
    assert rear_slip.measured == pytest.approx(1 / REAR, abs=0.01)


def test_a_turn_in_place_is_judged_at_the_wheel():
    verdicts = verdicts_of(load_vehicle("tugger", REACH_TRUCK), ["turn-in-place"])
    assert failures(verdicts) == []
    measured = {each.quantity: each.measured for each in verdicts}
    assert measured["centre wheel"] == pytest.approx(-math.pi / 2, abs=0.002)
    assert measured["wheel speed"] == pytest.approx(math.sqrt(0.8 * 1.1), rel=0.01)
    assert measured["wheel acceleration"] == pytest.approx(0.7, rel=0.02)


@pytest.mark.parametrize(
    ("running", "quantity"),
    [({"limits.max_lateral_accel": 1}, "wheel speed"), ({"limits.max_accel": 1}, "wheel accel")],
)
def test_a_wheel_that_is_over_its_limits_in_place_fails(running, quantity):
    vehicle = load_vehicle("tugger")
    [run] = manoeuvres(vehicle, ["turn-in-place"])
    failed = failures(judge(vehicle, {run.name: simulate(vehicle.changed(running), run.driver())}))
    assert failed[0].quantity.startswith(quantity)
    assert list(causes_of(failed)) == ["supervisor"]


def test_a_car_that_cannot_turn_in_place_is_not_asked_to():
    assert "turn-in-place" in [run.name for run in manoeuvres(load_vehicle("tugger"))]
    with pytest.raises(AckermannError, match="single_wheel"):
        manoeuvres(load_vehicle("forklift"), ["turn-in-place"])


def test_axles_that_miss_the_centre_fail(monkeypatch):
    ideal = Geometry.wheel_angles
    monkeypatch.setattr(
        Geometry,
        "wheel_angles",
        lambda size, steering, *_: ideal(size, steering)[:2] + ideal(size, steering, 90)[2:],
    )
    failed = failures(verdicts_of(load_vehicle("rover"), ["full-lock-left"]))
    [miss] = [each for each in failed if each.quantity == "centre miss"]
    assert miss.measured > math.radians(1)
    assert not any(each.quantity.startswith("front") for each in failed)


@pytest.mark.parametrize(
    ("preset", "truth", "fault", "text"),
    [
        ("forklift", {"reversed_joint": "rear_left"}, "reversed_rear_left", "rear_left_steering"),
        ("tugger", {"reversed_joint": "centre"}, "reversed_steering", "centre_steering"),
        ("rover", {"steering_gain": 0.9}, "steering_gain", r"0\.900 times"),
        *variants(
            [
                (
                    "forklift",
                    {"reversed_joint": "front_left"},
                    "reversed_front_left",
                    "front_left_wheel",
                ),
                (
                    "rover",
                    {"reversed_joint": "rear_right"},
                    "reversed_rear_right",
                    "rear_right_steering",
                ),
                ("tugger", {"steering_gain": 1.1}, "steering_gain", r"1\.100 times"),
            ],
            default=[],
        ),
        *(
            pytest.param(preset, *case, marks=LONG)
            for preset in ("forklift", "rover", "tugger")
            for case in [
                ({"steering_offset": -0.02}, "steering_offset", "-1.15°"),
                ({"steering_gain": 0}, "stuck_steering", "steering_joint"),
                ({"wheelbase_scale": 1.1}, "wheelbase", "wheelbase"),
                ({"radius_scale": 1.05}, "wheel_radius", "speed_scale=1.0[45]"),
                ({"patch_size": 100}, "wheel_spin", "driven wheels"),
            ]
        ),
    ],
    ids=str,
)
def test_a_fault_is_named_with_its_wheel(preset, truth, fault, text):
    names = ["straight", "watchdog-stop", "circle-left"]
    causes = causes_of(verdicts_of(load_vehicle(preset), names, **truth))
    assert list(causes) == [fault]
    assert re.search(text, causes[fault])
