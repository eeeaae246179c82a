"""The shipped hillside in Gazebo, judged by the true pose."""

import math

import pytest
from car_harness import simulated_car
from ros_harness import NO_RENDERING, Bench, pose_of

GRADE = math.tan(math.radians(10))


@pytest.mark.long
def test_a_car_starts_on_the_ground():
    with Bench() as bench:
        car = simulated_car(bench, "world:=hillside", "x:=-5", "y:=-6", "yaw:=1.2", NO_RENDERING)
    place = car.truth[-1].pose.pose.position
    assert pose_of(car.truth[-1]) == pytest.approx((-5, -6, 1.2), abs=0.02)
    assert place.z == pytest.approx(place.x * GRADE, abs=0.002)
