"""The embedded simulator's floor at 10°."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Mount
from ackermann_tools.simulation import Simulation, TrueCar
from ackermann_tools.simulation.mujoco_car import MujocoCar

SLOPE = math.radians(10)


def on_the_slope(preset="default", start=(0, 0, 0), stated=SLOPE, **truth):
    vehicle = load_vehicle(preset, {"terrain.max_slope": stated})
    return Simulation(vehicle, start=start, truth=TrueCar(slope=SLOPE, **truth))


def hold(simulation, seconds, speed, steering=0.0):
    return [simulation.step(speed, steering) for _ in range(round(50 * seconds))][-1]


@pytest.mark.parametrize(("preset", "yaw"), [("default", 0), ("racer", 2.5), ("cart", 1.2)])
def test_a_parked_car_stays_where_it_is(preset, yaw):
    simulation = on_the_slope(preset, (3, -2, yaw))
    parked = hold(simulation, 1, 0).pose
    assert parked == pytest.approx((3, -2, yaw), abs=0.005)
    assert math.dist(hold(simulation, 3, 0).pose[:2], parked[:2]) < 1e-4


def test_the_pose_is_seen_from_above_while_the_wheels_measure_the_slope():
    last = hold(on_the_slope(), 4, 1)
    assert last.pose.x / last.odometry.x == pytest.approx(math.cos(SLOPE), abs=0.004)


def test_the_imu_feels_the_slope_and_a_mast_leans_with_the_car():
    start, truth = Pose(3, -2, 2.0), TrueCar(slope=SLOPE, imu_orientation=False)
    car = MujocoCar(load_vehicle(), truth, start)
    up = np.array([-math.sin(SLOPE), 0, math.cos(SLOPE)])
    forward = np.array([math.cos(2), math.sin(2), math.cos(2) * math.tan(SLOPE)])
    forward /= np.linalg.norm(forward)
    axes = np.array([forward, np.cross(up, forward), up])
    assert car.accelerometer()[:3] == pytest.approx(9.81 * axes[:, 2], abs=0.02)
    mast = np.array([0.3, 0.1, 1.0])
    assert car.seen_from_above(Mount(x=0.3, y=0.1, z=1.0)) == pytest.approx(
        start[:2] + (mast @ axes)[:2], abs=0.001
    )
    assert car.known_tilt is None
    tilt = MujocoCar(load_vehicle(), TrueCar(slope=SLOPE), start).known_tilt
    assert tilt == pytest.approx(Rotation.from_matrix(axes.T).as_euler("xyz")[:2], abs=0.001)


@pytest.mark.parametrize(("stated", "slips"), [(SLOPE, False), (0, True)])
def test_a_turn_on_a_stated_slope_is_no_slip_to_an_imu_without_an_orientation(stated, slips):
    simulation = on_the_slope(stated=stated, imu_orientation=False, noise=True)
    hold(simulation, 2, 0, 0.4)
    hold(simulation, 6, 0.9, 0.4)
    assert simulation.log["slipping"].any() == slips
