"""Where the rays of a lidar point, however it is mounted."""

import math

import numpy as np
import pytest
from rig import which

from ackermann_kinematics.scan import Mount, Scan
from ackermann_kinematics.supervisor.obstacles.rays import Rays, rays_of

QUARTER = math.pi / 2
ASKEW = Mount(x=0.3, y=-0.1, yaw=0.7, z=0.4, roll=0.3, pitch=0.5)


def test_a_lidar_that_looks_left_has_its_first_ray_there():
    rays = rays_of(Scan(0, np.ones(3), 0, QUARTER, mount=Mount(1, 2, QUARTER)))
    assert (rays.origin, rays.spacing) == (1 + 2j, QUARTER)
    assert rays.directions == pytest.approx([1j, -1, -1j])


def test_upside_down_swaps_left_and_right():
    assert Rays(Mount(roll=math.pi), 0, QUARTER, 4).directions == pytest.approx([1, -1j, -1, 1j])


def test_a_tilted_ray_counts_from_three_tenths_of_the_lidars_height_to_twice_that_height():
    rays, angles = Rays(ASKEW, 0.2, 0.8, 7), 0.2 + 0.8 * np.arange(7)
    x, y, rise = ASKEW.rotation @ [np.cos(angles), np.sin(angles), 0 * angles]
    assert (rays.origin, rays.directions) == (0.3 - 0.1j, pytest.approx(x + 1j * y))
    assert 0.4 + rays.reach * rise == pytest.approx(np.where(rise < 0, 0.12, 0.8))
    assert rays.floor == pytest.approx(np.where(rise < 0, rays.reach, math.inf))


@pytest.mark.parametrize("mount", [Mount(z=0.2), Mount(z=0.2, roll=math.pi), Mount(pitch=0.3)])
def test_nothing_limits_a_level_lidar_or_one_of_unknown_height(mount):
    assert Rays(mount, 0, QUARTER, 4).reach.tolist() == [math.inf] * 4


@pytest.mark.parametrize("increment", [0.8, -0.8])
@pytest.mark.parametrize("mount", [ASKEW, ASKEW._replace(roll=3)])
def test_a_point_on_a_ray_is_found_on_that_ray_at_its_range(mount, increment):
    rays, ranges = Rays(mount, 0.6, increment, 7), np.arange(2.0, 9.0)
    indices, found = rays.towards(rays.origin + ranges * rays.directions)
    assert indices.tolist() == list(range(7))
    assert found == pytest.approx(ranges)


def test_a_point_belongs_to_the_nearest_ray_or_to_none_outside_the_view():
    bearings = np.array([-0.09, 0.09, 0.11, 0.49, 0.51, 3, -0.11])
    indices, _ = Rays(Mount(), 0, 0.2, 3).towards(np.exp(1j * bearings))
    assert indices.tolist() == [0, 0, 1, 2, 3, 3, 3]


def test_sectors_include_their_ends_and_may_wrap_round():
    rays = Rays(Mount(), -3, 1, 7)
    assert which(rays.within(((-1, 1), (2.9, 0.5)))) == [0, 2, 3, 6]
    assert not rays.within(()).any()
