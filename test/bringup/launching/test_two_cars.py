"""Two cars share a world and a map, and know of each other only by their lidars."""

import math

import numpy as np
import pytest
from nav2_harness import NavigatingCar, clearance, own_map
from ros_harness import Bench, after, pose_of, seconds
from scipy.interpolate import interp1d

# isort: split
from sensor_msgs.msg import LaserScan

from ackermann_kinematics.pose import Pose

pytestmark = pytest.mark.long
PLACES = {"red": Pose(-1.5, 0, 0), "blue": Pose(4.5, 0, math.pi)}


def least_gap(red, blue, start):
    """Between their footprints, at the same instants."""
    tail, nose, side = blue.vehicle.footprint
    reds = after(red.truth, start)
    blues = np.array([pose_of(each) for each in blue.truth])
    blues[:, 2] = np.unwrap(blues[:, 2])
    blue_at = interp1d([seconds(each) for each in blue.truth], blues.T, fill_value="extrapolate")
    poses = [Pose(*pose_of(each)).seen_from(Pose(*blue_at(seconds(each)))) for each in reds]
    return clearance(red.vehicle, poses, [(tail, nose, -side, side)])


def test_two_cars_see_each_other_and_swap_places(tmp_path):
    on_map = own_map(tmp_path / "map")
    cars = "; ".join(f"namespace={name} x={x} yaw={yaw}" for name, (x, _, yaw) in PLACES.items())
    with Bench() as bench:
        bench.give_display()
        bench.launch("fleet.launch.py", on_map.replace("map:=", "world:="), f"cars:={cars}")
        red, blue = (
            NavigatingCar(bench, "join:=sim", on_map, f"x:={x}", f"yaw:={yaw}", namespace=name)
            for name, (x, _, yaw) in PLACES.items()
        )

        scans, lidar, nose = (
            red.record("scan", LaserScan),
            red.vehicle.lidar,
            red.vehicle.footprint.nose,
        )
        ranges = np.array(bench.until(lambda: scans, "a scan")[-1].ranges)
        assert ranges[len(ranges) // 2] == pytest.approx(6 - nose - lidar.x, abs=0.05)
        assert ranges.min() > 2, "the car sees its own box"

        start, goals = red.now, {red: (4.5, 0, 0), blue: (-1.5, 0, math.pi)}
        handles = {car: car.send(goal) for car, goal in goals.items()}
        for car, goal in goals.items():
            assert car.trip(handles[car], goal, start).within(0.1)
        gap = least_gap(red, blue, start)
        print(f"the cars passed {gap:.2f} m apart")
        assert gap > red.vehicle.margin
