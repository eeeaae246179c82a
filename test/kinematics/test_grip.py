"""The caps against textbook cases, for a car whose wheels weigh next to nothing."""

import math

import pytest
from cars import changed

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import SettingError
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.limiter import Tick, limit
from ackermann_kinematics.tracking.speeds import braking_speed

G, WHEELBASE, TRACK = 9.81, 0.5, 0.3
ANYTHING = dict.fromkeys(["max_accel", "max_decel", "emergency_decel", "max_lateral_accel"], 100)


def car_with(friction, height, **limits):
    return changed(
        Car(),
        tyres={"friction": friction},
        body={"mass": 100, "wheel_mass": 0.002, "centre_of_mass_height": height},
        steering={"max_angle": 0.05},
        limits=ANYTHING | limits,
    )


@pytest.mark.parametrize(("friction", "height"), [(1.0, 0.05), (0.4, 0.3)])
def test_the_driven_axle_gains_load_towards_the_nose_and_loses_it_towards_the_tail(
    friction, height
):
    car, used = car_with(friction, height), 0.97 * friction
    loaded, unloaded = (used * G / 2 / (1 + way * used * height / WHEELBASE) for way in (-1, 1))
    assert car.acceleration(1, 0, 1) == car.braking(-1, 0) == pytest.approx(loaded, rel=1e-3)
    assert car.acceleration(-1, 0, -1) == car.braking(1, 0) == pytest.approx(unloaded, rel=1e-3)


def test_a_low_car_corners_by_its_friction():
    assert car_with(0.5, 0.01).max_lateral_accel == pytest.approx(0.8 * 0.97 * 0.5 * G, rel=0.01)


def test_a_tall_car_stays_well_short_of_tipping_either_way():
    car = car_with(2.0, 0.6)
    assert car.max_lateral_accel == pytest.approx(0.8 * 0.7 * G * TRACK / 2 / 0.6, rel=0.02)
    for accel in (car.acceleration(1, 0, 1), car.braking(1, 0)):
        assert accel == pytest.approx(0.7 * G * WHEELBASE / 2 / 0.6, rel=1e-3)
    assert car.grip.limited_by == "body.centre_of_mass_height"


@pytest.mark.parametrize("height", [0.01, 0.1, 3])
@pytest.mark.parametrize("friction", [0.05, 1, 3])
def test_braking_weakens_in_a_bend_but_never_ends(friction, height):
    car = changed(car_with(friction, height), steering={"max_angle": 0.8})
    limit = car.cornering_speed(0.8)
    braking = [car.braking(share * limit, -0.8) for share in (0, 0.5, 1, 1.5)]
    assert braking == sorted(braking, reverse=True)
    assert braking[-1] > 0.15 * car.braking(0, 0)


@pytest.mark.parametrize("speed", [2.0, -1.0])
@pytest.mark.parametrize("emergency", [False, True])
def test_the_limiter_brakes_as_the_car_says(speed, emergency):
    car, tick = car_with(0.5, 0.1, max_decel=1), Tick(Motion(speed, 0.05), 0.05, 0.02, 0.02)
    sent, binding, _ = limit(car, tick, Motion(0, 0.05), 0.0, emergency)
    assert (abs(speed) - abs(sent.speed)) / 0.02 == pytest.approx(
        car.braking(speed, 0.05, emergency)
    )
    assert binding == {"tyres.friction" if emergency else "limits.max_decel"}


def test_one_step_of_the_speed_skids_the_tyres_for_a_tenth_of_the_wheelbase_at_most():
    car = changed(car_with(3, 0.005), drivetrain={"driven": "all"}, commands={"rate": 10})
    for accel in (car.acceleration(0, 0, 1), car.braking(1, 0)):
        assert (accel / 10) ** 2 / (2 * 3 * G) == pytest.approx(WHEELBASE / 10)


def test_only_a_moving_car_has_its_steering_slowed():
    grip = car_with(1, 0.1).grip
    assert grip.steering_rate(0, 0) == math.inf
    assert grip.steering_rate(-4, 0) == pytest.approx(grip.steering_rate(2, 0) / 2)


def test_each_undercut_limit_is_named_with_both_numbers():
    gentle = {"max_accel": 1, "max_decel": 1, "emergency_decel": 1, "max_lateral_accel": 1}
    assert car_with(1, 0.05, **gentle).undercut_limits() == []
    assert car_with(1, 0.05, **gentle | {"max_accel": 5, "max_decel": 6}).undercut_limits() == [
        "limits.max_accel is 5 m/s², but this car's grip allows only 4.34 in reverse",
        "limits.max_decel is 6 m/s², but this car's grip allows only 4.34",
    ]
    [fast] = car_with(1, 0.05, **gentle | {"max_decel": 4, "max_speed": 25}).undercut_limits()
    assert "only 3.07 at top speed; a higher commands.rate" in fast


def on_slope(car, slope=0.17):
    return changed(car, terrain={"max_slope": slope})


@pytest.mark.parametrize(("driven", "share"), [("rear", 0.5), ("front", 0.5), ("all", 1.0)])
def test_a_low_car_loses_gravitys_pull_from_its_braking_and_its_climbing(driven, share):
    car = on_slope(changed(car_with(0.8, 0.005), drivetrain={"driven": driven}))
    left = G * (share * 0.97 * 0.8 * math.cos(0.17) - math.sin(0.17))
    for accel in (car.braking(1, 0), car.braking(-1, 0), car.acceleration(1, 0, 1)):
        assert accel == pytest.approx(left, rel=0.02)


def test_across_a_slope_a_low_car_slides_sooner_and_a_tall_one_tips_sooner():
    low = on_slope(changed(car_with(0.8, 0.005), drivetrain={"driven": "all"}))
    slides = G * (0.97 * 0.8 * math.cos(0.17) - math.sin(0.17))
    assert low.max_lateral_accel == pytest.approx(0.8 * slides, rel=0.02)
    tall = on_slope(car_with(2.0, 0.3))
    # By the outer wheels' lever, with 30% of the inner wheels' load kept.
    tips = G * ((math.cos(0.17) - 0.3) * TRACK / 2 / 0.3 - math.sin(0.17))
    assert 0 < tall.max_lateral_accel < 0.8 * tips
    # Standing askew, one wheel is the highest, and loses load both along and across the car.
    slope = tall.grip.steepest_slope()
    lost = G * math.sin(slope) * math.hypot(1 / WHEELBASE, 1 / TRACK) + 0.2 / WHEELBASE
    assert 0.3 / 2 * lost == pytest.approx(G * (math.cos(slope) - 0.3) / 4, rel=0.01)


def test_the_hardest_turn_on_a_slope_leaves_half_of_the_braking():
    car = on_slope(changed(car_with(0.6, 0.08), steering={"max_angle": 0.42}))
    assert car.braking(car.cornering_speed(0.42), 0.42) > 0.49 * car.braking(0, 0.42)


def test_gravitys_pull_comes_off_the_brakes_too_and_the_speed_plan_knows():
    level = car_with(3, 0.01, max_decel=2, emergency_decel=2.5)
    car, left = on_slope(level), 2.5 - G * math.sin(0.17)
    assert car.braking(1, 0) == car.braking(1, 0, emergency=True) == pytest.approx(left)
    assert braking_speed(car, 1e4) / braking_speed(level, 1e4) == pytest.approx(
        math.sqrt(left / 2), rel=0.01
    )


@pytest.mark.parametrize(
    ("car", "reason"),
    [
        (car_with(0.3, 0.005), r"only 0\.12\d rad .* slide, with a tyres.friction of 0.3$"),
        (car_with(0, 0.1), "friction of 0.6, which is assumed"),
        (car_with(3, 0.6), "lift a wheel, with a body.centre_of_mass_height of 0.6 m"),
        (car_with(3, 0.01, max_decel=1, emergency_decel=3), "pulls at 2.90 m/s².*emergency_decel"),
    ],
)
def test_a_slope_that_the_car_cannot_hold_is_refused_with_the_reason(car, reason):
    with pytest.raises(SettingError, match=f"terrain.max_slope.*{reason}"):
        on_slope(car, 0.3)
