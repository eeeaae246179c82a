"""The caps against textbook cases, for a car whose wheels weigh next to nothing."""

import math

import pytest
from cars import changed

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.limiter import Tick, limit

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
