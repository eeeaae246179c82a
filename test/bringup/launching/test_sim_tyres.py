"""Tyres with a slip angle in Gazebo, judged by the true pose and the measured joints."""

import math

import pytest
from car_harness import simulated_car
from ros_harness import NO_RENDERING, Bench, after, drive, pose_of, seconds
from steady_circles import HOLD, ROOM, SETTLING, SPEEDS, TYRES, Circle, steering_for
from test_sim_driving import stands_still, wheel_degrees
from trap_car import model


def changed(settings):
    return " ".join([NO_RENDERING, *(f"{key}={it}" for key, it in (ROOM | settings).items())])


def racer(bench, settings=TYRES):
    return simulated_car(bench, "vehicle:=racer", changed(settings))


def steady_circles(car):
    circles = []
    for speed in SPEEDS:
        with car.commanded(drive(speed, steering_for(speed))):
            car.let_pass(SETTLING + HOLD)
            truth, angles = after(car.truth, car.now - HOLD), map(math.radians, wheel_degrees(car))
        circles.append(Circle.of([*map(seconds, truth)], [*map(pose_of, truth)], *angles))
    return circles


@pytest.mark.long
@pytest.mark.parametrize("kind", ["all", "own model"])
def test_circles_widen_with_speed_as_the_single_track_model_says(kind):
    more = {"model.urdf": model("")} if kind == "own model" else {"drivetrain.driven": kind}
    with Bench() as bench:
        car = racer(bench, TYRES | more)
        circles = steady_circles(car)
        assert stands_still(car)
    print(*circles, sep="\n")
    for circle in circles:
        circle.check(half_step=0.002)
