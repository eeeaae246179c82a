"""The shipped hillside in Gazebo, judged by the true pose."""

import math

import numpy as np
import pytest
from car_harness import simulated_car
from ros_harness import NO_RENDERING, PLATFORM, Bench, drive, pose_of
from scipy.spatial.transform import Rotation

# isort: split
from sensor_msgs.msg import Imu

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.hillside import TREES, TRUNK_RADIUS

SLOPE = math.radians(10)
ON_SLOPES = f"terrain.max_slope={SLOPE}"
SOFT_TYRES = "tyres.cornering_stiffness_front=5 tyres.cornering_stiffness_rear=6"


def place_of(odometry):
    place = odometry.pose.pose.position
    return np.array([place.x, place.y, place.z])


def creep(car):
    """How far a car that has come to rest moves in three seconds."""
    car.rests()
    car.let_pass(0.5)
    before = place_of(car.truth[-1])
    car.let_pass(3)
    return math.dist(before, place_of(car.truth[-1]))


@pytest.mark.long
@pytest.mark.parametrize("more", ["", f"{SOFT_TYRES} imu.pitch=0.3"], ids=["plain", "soft tyres"])
def test_a_car_starts_on_the_ground_turns_without_slip_and_stays_parked(more):
    with Bench() as bench:
        start, settings = ("x:=-5", "y:=-6", "yaw:=1.2"), f"{NO_RENDERING} {ON_SLOPES} {more}"
        car = simulated_car(bench, "world:=hillside", *start, settings)
        x, _, z = place_of(car.truth[-1])
        assert pose_of(car.truth[-1]) == pytest.approx((-5, -6, 1.2), abs=0.02)
        assert z == pytest.approx(x * math.tan(SLOPE), abs=0.002)
        imu, creeps = car.record("imu", Imu), [creep(car)]
        with car.commanded(drive(0.8, 0.5)):
            bench.until(lambda: abs(pose_of(car.truth[-1])[2]) > 2.6, "a turn downhill")
        creeps.append(creep(car))
    print(f"crept {creeps} m")
    assert max(creeps) < 1e-4

    reports = [each.message for array in car.diagnostics for each in array.status]
    assert "tracking" in reports
    assert not any("slip" in each for each in reports)
    # Early releases of Fortress take the starting pose for level.
    if PLATFORM.gazebo != "Fortress" and not more:
        turn, felt = imu[-1].orientation, [each.linear_acceleration for each in imu[-100:]]
        gravity = np.mean([(each.x, each.y, each.z) for each in felt], axis=0)
        in_the_world = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply(gravity)
        assert in_the_world == pytest.approx((0, 0, 9.8), abs=0.05)


@pytest.mark.long
def test_full_speed_downhill_ends_short_of_a_tree():
    """The floor has just the friction that the car counts on."""
    (x, y), vehicle = TREES[0], load_vehicle("default")
    with Bench() as bench:
        bench.give_display()
        start, settings = (f"x:={x + 9}", f"y:={y}", "yaw:=3.14159"), "tyres.friction=0.6"
        car = simulated_car(bench, "world:=hillside", *start, f"set:={settings} {ON_SLOPES}")
        car.says("obstacles=guarded")
        with car.commanded(drive(99, 0)):
            car.reaches(vehicle.limits.max_speed)
            bench.until(lambda: abs(car.truth[-1].twist.twist.linear.x) < 0.01, "the stop")
            car.says("standing=an obstacle is")
            car.let_pass(1)
    # The trunk is upright, so the top of the nose is nearest to it.
    nose = vehicle.footprint.nose * math.cos(SLOPE) + vehicle.lidar.z * math.sin(SLOPE)
    gap = min(place_of(each)[0] for each in car.truth) - nose - x - TRUNK_RADIUS
    print(f"rests {gap:.3f} m from the trunk")
    assert 0.5 < gap / vehicle.margin < 2
