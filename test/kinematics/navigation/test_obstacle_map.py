import math

import numpy as np
import pytest

from ackermann_kinematics.car import Car
from ackermann_kinematics.navigation.obstacle_map import Grid, ObstacleMap

CAR = Car()
TAIL, NOSE, SIDE = CAR.footprint


@pytest.mark.parametrize(
    ("ahead", "left", "distance"),
    [
        (NOSE + 0.2, 0.05, 0.2),
        (TAIL - 0.1, -0.1, 0.1),
        (0.26, SIDE + 0.01, 0.01),
        (NOSE + 0.3, -SIDE - 0.4, 0.5),
        (0.2, SIDE - 0.03, -0.03),
        (NOSE + 2, 0, 1.0),
    ],
)
def test_distances_are_from_the_outline_and_negative_within_it(ahead, left, distance):
    facing_north = np.array([(3, 4, math.pi / 2)])
    obstacles = ObstacleMap(CAR, [(3 - left, 4 + ahead)])
    assert obstacles.clearances(facing_north, 1.0) == pytest.approx([distance])


def test_slopes_agree_with_finite_differences():
    obstacles = ObstacleMap(CAR, [(0.3, 0.1)])
    poses = np.random.default_rng(0).uniform((-0.5, -0.5, -3), (0.5, 0.5, 3), (200, 3))
    distances, slopes = obstacles.gaps(poses, 5.0)
    for nudge, slope in zip(1e-7 * np.eye(3), slopes, strict=True):
        change = obstacles.gaps(poses + nudge, 5.0).distances - distances
        assert change / 1e-7 == pytest.approx(slope, abs=1e-4)


def test_a_grid_gives_the_edges_of_what_is_near():
    occupied = np.zeros((100, 200), bool)
    occupied[10:13, 20:23] = occupied[90, 190] = True
    edges = Grid(occupied, (-1.0, 5.0), 0.1).edges(np.array([(1.0, 6.0)]), 3.0)
    ring = {(x, y) for x in (1.05, 1.15, 1.25) for y in (6.05, 6.15, 6.25)} - {(1.15, 6.15)}
    assert set(map(tuple, edges.round(6))) == ring


def test_a_point_inside_the_car_is_not_hidden_by_a_wall_beside_it():
    wall = [(x, SIDE + 0.03) for x in np.arange(-1, 2, 0.02)]
    obstacles = ObstacleMap(CAR, [*wall, ((TAIL + NOSE) / 2, SIDE - 0.01)])
    assert obstacles.clearances(np.zeros((1, 3)), 1.0) == pytest.approx([-0.01])
