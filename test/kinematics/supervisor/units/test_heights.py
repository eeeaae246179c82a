"""How high an obstacle is known to be, and which lidar could see one that low."""

import math
from dataclasses import replace

import numpy as np
import pytest
from rig import AHEAD, BEHIND, CAR, LEFT, LIDAR, RIGHT, scan

from ackermann_kinematics.lidar import Lidar3d
from ackermann_kinematics.supervisor.obstacles.heights import (
    blind_radius,
    heights_of,
    lowest_obstacle,
    would_see,
)
from ackermann_kinematics.supervisor.obstacles.rays import rays_of

LAYERED = Lidar3d(x=0.2, z=0.5, layers=9, lowest_angle=-0.2, highest_angle=0.2, min_height=0.05)
"""Its layers are 0.05 rad apart, and the longest stop ends 2 m ahead of it."""
LOOKING_DOWN = replace(LAYERED, layers=2, lowest_angle=-0.2, highest_angle=-0.1)


def sees(lidar, ray, distance, *heights):
    rays, each = rays_of(scan(lidar=lidar.flattened)), np.ones(len(heights), int)
    return would_see(lidar, rays, ray * each, distance * each, np.array(heights)).tolist()


def test_a_hit_is_as_high_as_a_planar_lidar():
    assert heights_of(scan(count=2), LIDAR).tolist() == [0.2, 0.2]


def test_a_hit_in_a_cloud_is_as_high_as_it_was_seen_and_at_least_above_the_floor():
    heights = np.array([0.5, 0.01, math.nan], np.float32)
    found = heights_of(scan(count=3, heights=heights), LAYERED)
    assert (found, found.dtype) == (pytest.approx([0.5, 0.05, 0.05]), np.float64)
    assert heights_of(scan(count=2), LAYERED).tolist() == [0.05, 0.05]


def test_a_planar_lidar_sees_what_reaches_to_two_centimetres_below_it():
    assert sees(LIDAR, AHEAD, 2, 0.2 - 0.02, 0.181) == [False, True]


@pytest.mark.parametrize(
    ("tilt", "ray", "elevation"),
    [
        ({}, AHEAD, -0.2),
        ({"pitch": 0.03}, AHEAD, -0.23),
        ({"pitch": 0.03}, BEHIND, -0.17),
        ({"pitch": 0.03}, 360, -0.2),
        ({"pitch": -0.6}, AHEAD, 0.4),
        ({"roll": 0.03}, LEFT, -0.17),
        ({"roll": 0.03}, RIGHT, -0.23),
        ({"roll": math.pi}, AHEAD, 0.1),
    ],
)
def test_a_3d_lidar_sees_what_reaches_two_centimetres_above_its_lowest_layer(tilt, ray, elevation):
    height = 0.5 + 2 * math.tan(elevation) + 0.02
    lidar = replace(LOOKING_DOWN, **tilt)
    assert sees(lidar, ray, 2, height - 0.002, height + 0.002) == [False, True]


@pytest.mark.parametrize(("pitch", "distance"), [(0, 3), (0.05, 2.2)])
def test_a_layer_that_has_met_the_floor_sees_nothing_beyond(pitch, distance):
    upper = 0.5 - distance * math.tan(0.1 + pitch)
    lidar = replace(LOOKING_DOWN, pitch=pitch)
    assert sees(lidar, AHEAD, distance, upper, upper + 0.03) == [False, True]


@pytest.mark.parametrize(
    ("tilt", "lowest"),
    [
        ({}, 0.2),
        ({"roll": math.pi}, 0.2),
        ({"pitch": -0.001}, 0.4),
        ({"roll": -0.01, "pitch": 0.01}, 0.4),
    ],
)
def test_the_lowest_obstacle_is_a_planar_lidars_height_or_twice_that_if_it_is_tilted(tilt, lowest):
    lidar = replace(LIDAR, **tilt)
    assert (lowest_obstacle(CAR, lidar), blind_radius(CAR, lidar)) == (lowest, 0)


def test_where_the_layers_reach_the_floor_it_is_their_gap_above_what_counts_as_floor():
    assert lowest_obstacle(CAR, LAYERED) == pytest.approx(0.05 + 0.02 + 0.1)
    assert blind_radius(CAR, LAYERED) == pytest.approx((0.5 - 0.17) / math.tan(0.2))


@pytest.mark.parametrize(
    ("changes", "elevation", "blind"),
    [
        ({"z": 1}, -0.2, 2),
        ({"z": 1, "pitch": 0.1}, -0.3, 2),
        ({"z": 1, "roll": math.pi, "lowest_angle": -0.1}, -0.2, 2),
        ({"pitch": -0.5}, 0.3, 0),
        ({"lowest_angle": 0}, 0, 0),
    ],
)
def test_where_they_all_pass_above_the_floor_it_is_the_lowest_layers_height(
    changes, elevation, blind
):
    lidar = replace(LAYERED, **changes)
    assert lowest_obstacle(CAR, lidar) == pytest.approx(lidar.z + 2 * math.tan(elevation))
    assert blind_radius(CAR, lidar) == pytest.approx(blind)


def test_a_lidar_below_the_lowest_obstacle_has_no_blind_radius():
    assert blind_radius(CAR, replace(LAYERED, z=0.1)) == 0


@pytest.mark.parametrize(
    ("distance", "height"),
    [
        (2, 0.5 - 2 * math.tan(0.2) + 0.05 + 2 * (0.01 + 0.05)),
        (6, 0.5 - 6 * math.tan(0.05) + 0.02),
    ],
)
def test_on_slopes_a_3d_lidar_must_see_a_whole_face_where_it_cannot_see_the_foot(distance, height):
    rays, each = rays_of(scan(lidar=LAYERED.flattened)), np.ones(2, int)
    heights = height + np.array([-0.002, 0.002])
    seen = would_see(LAYERED, rays, AHEAD * each, distance * each, heights, sloped=True)
    assert seen.tolist() == [False, True]
