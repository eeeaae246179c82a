"""Which space the latest scans and some earlier ones have looked into."""

import math

import numpy as np
import pytest
from rig import AHEAD, LEFT, RIGHT, coverage, on_ray, scan, view

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.scan import Mount
from ackermann_kinematics.supervisor.obstacles.coverage import Coverage, unseen
from ackermann_kinematics.supervisor.obstacles.plane import Box

BODY = Box(-0.25, 1, -0.25, 0.25)
OPEN, DEAD_AHEAD, WALL_AHEAD = scan(), scan({(150, 210): 0}), scan({(150, 210): 1})


def is_unseen(*lidars, leading=False):
    """Of a point 2 m ahead of the lidar. Each lidar is a list of scans, the oldest first."""
    points = np.array([on_ray(AHEAD, 2), on_ray(LEFT, 2)])
    covered = [coverage(*map(view, scans)) for scans in lidars]
    ahead, beside = unseen(points, np.array([leading, False]), covered)
    assert not beside
    return ahead


def test_three_scans_are_the_latest_and_eight_are_kept_a_quarter_of_the_size_apart():
    covered = Coverage(size=2)
    for step in range(30):
        covered.add(view(OPEN, Pose(0, 0.25 * step, step)))
    assert [each.pose.y for each in covered.latest] == [7.25, 7, 6.75]
    assert [each.pose.y for each in covered.earlier] == [6.75 - 0.75 * n for n in range(8)]


def test_the_latest_scans_fill_each_others_dropouts():
    assert not is_unseen([DEAD_AHEAD, OPEN, DEAD_AHEAD, DEAD_AHEAD], leading=True)
    assert is_unseen([DEAD_AHEAD, OPEN, DEAD_AHEAD, DEAD_AHEAD, DEAD_AHEAD])


def test_one_lidar_fills_the_gap_of_another():
    assert not is_unseen([DEAD_AHEAD], [OPEN], [DEAD_AHEAD], leading=True)
    assert not is_unseen([WALL_AHEAD], [OPEN])
    assert not is_unseen([DEAD_AHEAD, OPEN, WALL_AHEAD])


@pytest.mark.parametrize("leading", [True, False])
def test_an_earlier_scan_is_enough_for_the_flank_but_not_for_the_leading_end(leading):
    assert is_unseen([OPEN, *[DEAD_AHEAD] * 3], leading=leading) == leading


def test_a_shadow_is_unseen_unless_an_earlier_scan_saw_into_it():
    assert is_unseen([WALL_AHEAD], leading=True)
    assert not is_unseen([OPEN, *[WALL_AHEAD] * 3], leading=True)


@pytest.mark.parametrize("older", [0, 3])
def test_each_point_needs_only_one_scan_that_saw_it(older):
    points = np.array([on_ray(AHEAD, 2), on_ray(LEFT, 2), on_ray(RIGHT, 2)])
    one_way = [scan({(ray - 5, ray + 5): math.inf}, rest=0) for ray in (AHEAD, LEFT)]
    lidars = [coverage(*map(view, [each, *[scan(rest=0)] * older])) for each in one_way]
    assert unseen(points, np.zeros(3, bool), lidars).tolist() == [False, False, True]


def test_what_the_latest_scans_saw_adds_up():
    points = np.array([on_ray(AHEAD, 2), on_ray(LEFT, 2)])
    one_way = [scan({(ray - 5, ray + 5): math.inf}, rest=0) for ray in (AHEAD, LEFT)]
    lidar = coverage(*map(view, [scan(rest=0), *one_way]))
    assert not unseen(points, np.zeros(2, bool), [lidar]).any()


def test_without_a_scan_nothing_is_surrounded():
    assert not coverage().surrounds(BODY, Pose(), 1)


@pytest.mark.parametrize(("radius", "surrounded"), [(6.4, True), (6.5, False)])
def test_the_latest_range_must_cover_the_mount_the_way_since_and_the_radius(radius, surrounded):
    covered = coverage(view(DEAD_AHEAD), view(OPEN, Pose(1, 1, 2)))
    assert covered.surrounds(BODY, Pose(4, 5), radius) == surrounded  # 12 - 0.5 - 5


@pytest.mark.parametrize("edge", [-0.125, 0.875, 0.125j, -0.125j])
@pytest.mark.parametrize(("factor", "surrounded"), [(1, True), (1.01, False)])
def test_the_near_zone_must_lie_within_the_body(edge, factor, surrounded):
    place = complex(edge * factor)
    covered = coverage(view(scan(mount=Mount(place.real, place.imag))))
    assert covered.surrounds(BODY, Pose(), 1) == surrounded
