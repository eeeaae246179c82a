"""One scan in the fixed frame, and the space that it covers."""

import math
from dataclasses import replace

import numpy as np
import pytest
from rig import AHEAD, BEHIND, FOOTPRINT, LEFT, LIDAR, RIGHT, on_ray, read, scan, view

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.readings import ScanReader
from ackermann_kinematics.supervisor.obstacles.view import View

NORTH = Pose(1, 2, math.pi / 2)
TWO = np.full(360, 2.0)


def covers(view, ray, *distances):
    """For each distance: whether the lidar looked there, and whether it would have seen a thing."""
    looked, seen = view.covers(np.array([on_ray(ray, each) for each in distances]))
    return list(zip(looked, seen, strict=True))


SEEN, HIDDEN, UNWATCHED = (True, True), (True, False), (False, False)


def test_points_are_placed_by_the_cars_pose():
    points = view(scan(), NORTH).points_at(TWO)
    assert points[[AHEAD, LEFT]] == pytest.approx([1 + 4.5j, -1 + 2.5j])


def test_each_ray_starts_where_the_car_was_at_its_time():
    points = View(read(scan()), NORTH, Pose(0.6, 2.8, math.pi / 2), 0, 0).points_at(TWO)
    assert points[[BEHIND, AHEAD]] == pytest.approx([1 + 0.5j, 0.8 + 4.9j])


def test_each_ray_is_turned_as_the_car_was_at_its_time():
    points = View(read(scan()), Pose(), Pose(yaw=0.4), 0, 0).points_at(TWO)
    assert points[[RIGHT, AHEAD]] == pytest.approx([(0.5 - 2j) * np.exp(0.1j), 2.5 * np.exp(0.2j)])


@pytest.mark.parametrize("last", [NORTH, Pose(0.98, 2.3, math.pi / 2 + 0.3)])
def test_a_point_is_traced_back_to_the_ray_that_measured_it(last):
    moving, rays = View(read(scan()), NORTH, last, 0, 0), [30, RIGHT, AHEAD, LEFT]
    found, ranges = moving.towards(moving.points_at(TWO)[rays])
    assert found.tolist() == rays
    assert ranges == pytest.approx(2, abs=1e-3)


def test_open_space_is_seen_from_the_minimum_range_to_the_maximum():
    assert covers(view(scan()), AHEAD, 0.12, 0.125, 12, 12.01) == [HIDDEN, SEEN, SEEN, UNWATCHED]


def test_what_is_covered_moves_with_the_pose():
    _, seen = view(scan(), NORTH).covers(np.array([1 + 14.4j, 1 + 14.6j]))
    assert seen.tolist() == [True, False]


def test_nothing_is_seen_within_the_blind_radius():
    assert covers(view(scan(), blind_radius=0.7), AHEAD, 0.69, 0.71) == [HIDDEN, SEEN]


def test_an_obstacle_hides_what_is_over_four_centimetres_behind_it():
    assert covers(view(scan({(179, 181): 2})), AHEAD, 0.01, 2.03, 2.04) == [SEEN, SEEN, HIDDEN]


@pytest.mark.parametrize("rays", [(180, 181), (179, 180)])
def test_one_that_is_two_rays_wide_hides_nothing(rays):
    assert covers(view(scan({rays: 2})), AHEAD, 5) == [SEEN]


@pytest.mark.parametrize(
    ("width", "flank", "sight"),
    [(3, 2, 12), (4, 2, 2), (29, 2, 2), (30, 2, 0), (90, 10.7, 0), (90, 10.9, 10.9)],
)
def test_a_gap_covers_space_only_if_it_is_a_dropout_or_the_end_of_a_corridor(width, flank, sight):
    reader = ScanReader(LIDAR)
    for each in (scan(rest=flank), scan({(179, 178 + width): math.nan}, rest=flank)):
        readings = reader.read(each, FOOTPRINT, 0.0)
    assert View(readings, Pose(), Pose(), 0, 0).sight[1][AHEAD] == sight


def test_a_wide_gap_that_has_never_had_a_reading_covers_nothing():
    assert view(scan({(179, 268): math.nan}, rest=10.9)).sight[1][AHEAD] == 0


def test_rays_that_meet_something_too_near_cover_nothing_even_between_walls():
    assert covers(view(scan({(175, 185): -math.inf}, rest=2)), AHEAD, 1) == [UNWATCHED]


def test_a_mask_between_walls_covers_nothing():
    masked = view(scan(rest=2), lidar=replace(LIDAR, masks="-0.1:0.1"))
    assert covers(masked, AHEAD, 1) == [UNWATCHED]


@pytest.mark.parametrize(("count", "covered"), [(357, SEEN), (356, UNWATCHED)])
def test_the_slit_between_the_last_ray_and_the_first_may_be_as_wide_as_a_dropout(count, covered):
    assert covers(view(scan(count=count)), 358, 5) == [covered]


def test_the_ring_is_what_every_direction_sees():
    assert view(scan({(10, 19): 0, (100, 110): math.inf}, rest=3)).ring == (0.125, 3)
