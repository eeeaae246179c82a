"""Ranges and clearances against brute-force geometry."""

import math
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from maps import ranges_in_yard, save_map, yard
from support import ROOT

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.occupancy_map import OccupancyMap
from ackermann_kinematics.pose import Pose
from ackermann_tools.simulation import Simulation, TrueCar
from ackermann_tools.simulation.walls import Walls

NO_STOP = {"obstacles.stop": False}
ALL_ROUND = np.exp(1j * np.linspace(-math.pi, math.pi, 181))


def scattered(dice, share):
    """A grid of 0.1 m cells at the origin, and the lower corners of its occupied cells."""
    occupied = dice.random((50, 70)) < share
    rows, columns = np.nonzero(occupied)
    return OccupancyMap(np.int8(100 * occupied), 0.1), 0.1 * np.c_[columns, rows]


@pytest.mark.parametrize("share", [0.003, 0.1])
def test_ranges_are_those_of_the_slab_method_from_inside_and_outside_the_map(share):
    dice = np.random.default_rng(0)
    grid, corners = scattered(dice, share)
    walls = Walls(grid)
    for x, y, yaw in dice.uniform([-2, -2, -4], [9, 7, 4], (40, 3)):
        rays = ALL_ROUND * np.exp(1j * yaw)
        along = np.c_[rays.real, rays.imag][:, None]
        faces = np.array([(corners + side - (x, y)) / along for side in (0, 0.1)])
        enters, leaves = faces.min(axis=0).max(axis=2).clip(0), faces.max(axis=0).min(axis=2)
        expected = np.where((enters < leaves) & (enters < 6), enters, np.inf).min(axis=1)
        assert walls.ranges(Pose(x, y, yaw), ALL_ROUND, 6.0) == pytest.approx(expected, abs=1e-9)


def test_no_ray_slips_between_the_cells_of_a_diagonal_wall():
    rows, columns = np.indices((41, 41)) - 20
    walls = Walls(OccupancyMap(np.int8(100 * (abs(rows) + abs(columns) == 19)), 1.0))
    eighths = np.exp(1j * math.pi / 4 * np.arange(8))
    for start in (20.0, 20.5, 21.0):
        assert walls.ranges(Pose(start, start), eighths, 99.0).max() < 20


def test_clearance_is_the_distance_from_the_outline():
    dice, outline = np.random.default_rng(1), (-0.1, 0.5, 0.2)
    grid, corners = scattered(dice, 0.01)
    walls, touches = Walls(grid), 0
    body = np.add.outer(np.linspace(-0.1, 0.5, 121), 1j * np.linspace(-0.2, 0.2, 81))
    body = np.r_[body[[0, -1]].ravel(), body[:, [0, -1]].ravel(), body[::8, ::8].ravel()]
    for x, y, yaw in dice.uniform([-2, -2, -4], [9, 7, 4], (200, 3)):
        points = body * np.exp(1j * yaw) + complex(x, y)
        beyond = abs(np.c_[points.real, points.imag][:, None] - corners - 0.05) - 0.05
        expected = np.linalg.norm(beyond.clip(0), axis=2).min()
        assert expected - 0.003 <= walls.clearance(outline, Pose(x, y, yaw)) <= expected + 1e-9
        touches += not expected
    assert touches > 10


def test_the_lidar_has_its_mount_and_rate_in_a_turned_map():
    lidar = {"x": 0.3, "y": 0.1, "yaw": 1, "rate": 40, "field_of_view": 4.7, "range": 4.5}
    vehicle = load_vehicle("default", {f"lidar.{key}": lidar[key] for key in lidar} | NO_STOP)
    simulation, times = Simulation(vehicle, yard(yaw=0.5), start=(0.4, -1, 0.2)), set()
    for _ in range(150):
        observation = simulation.step(0.8, 0.3)
        times.add(observation.scan.time)
    assert len(times) == 3 * 40 + (0 in times)
    assert observation.scan.time == observation.time

    x, y, yaw = observation.pose.advanced(0.3, 0.1, 0).seen_from(Pose(yaw=0.5))
    expected = ranges_in_yard(x, y, yaw + 1 + np.linspace(-2.35, 2.35, 360))
    assert 0 < (expected > 4.5).sum() < 300
    assert observation.scan.ranges == pytest.approx(np.where(expected < 4.5, expected, np.inf))


def test_the_lidar_is_noisy_on_request_and_absent_without_a_map():
    simulation = Simulation(load_vehicle(), yard(), truth=TrueCar(noise=True))
    scan, [*_, later] = simulation.observation.scan, [simulation.step(0).scan for _ in range(5)]
    assert np.std(later.ranges - scan.ranges) == pytest.approx(0.01 * math.sqrt(2), rel=0.2)
    assert np.std(scan.ranges - ranges_in_yard(0.2, 0, scan.angles)) == pytest.approx(0.01, rel=0.2)
    assert Simulation(load_vehicle()).step(1).scan is None
    assert (
        Simulation(load_vehicle("default", {"lidar.enabled": False}), yard()).step(1).scan is None
    )


def test_a_map_without_walls_and_unknown_cells_are_open_floor():
    simulation = Simulation(load_vehicle(), save_map(np.full((20, 20), 205)))
    for _ in range(100):
        observation = simulation.step(1)
    assert observation.pose.x > 1.4
    assert observation.clearance == observation.scan.ranges.min() == math.inf
    simulation.save("out")


def test_walls_work_where_numba_can_write_no_cache():
    # Files stand where the folders of the caches would be, since root may write anywhere.
    shutil.copy(ROOT / "ackermann_tools/simulation/grid_search.py", ".")
    Path("__pycache__").touch()
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), "__pycache__")
    code = "import grid_search; print(grid_search.point_to_box(4 + 5j, 1.0, 1.0))"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | blocked)
    assert float(printed) == 5
