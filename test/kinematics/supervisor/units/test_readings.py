"""The manual's table of what a ray says."""

import math
from dataclasses import replace

import numpy as np
import pytest
from rig import AHEAD, DEGREE, FOOTPRINT, LEFT, LIDAR, RIGHT, read, scan, which

from ackermann_kinematics.supervisor.obstacles.readings import NOTHING, ScanReader

AT_THE_NOSE = replace(LIDAR, x=1.0)


def last_of(*scans, lidar=LIDAR):
    reader = ScanReader(lidar)
    return [reader.read(each, FOOTPRINT, 0.0) for each in scans][-1]


def meaning(readings, ray=AHEAD):
    return readings.hits[ray], readings.free_from[ray], readings.free_to[ray]


@pytest.mark.parametrize(
    ("reading", "hit", "free_from", "free_to"),
    [
        (3, 3, 0, 3),
        (0.02, 0.02, 0, 0.02),
        (math.inf, NOTHING, 0.125, 8),
        (8, NOTHING, 0.125, 8),
        (0.001, NOTHING, 0, 8),
        (0.0014, NOTHING, 0, 8),
        (0.002, NOTHING, 0, 0),
        (0.0195, NOTHING, 0, 0),
        (0, NOTHING, 0, 0),
        (math.nan, NOTHING, 0, 0),
        (-math.inf, NOTHING, 0, 0),
    ],
)
def test_a_ray_is_a_hit_or_free_or_unknown(reading, hit, free_from, free_to):
    readings = read(scan({AHEAD: reading}, lidar=AT_THE_NOSE, range_max=8), AT_THE_NOSE)
    assert meaning(readings) == (hit, free_from, free_to)
    assert readings.too_near[AHEAD] == (reading == -math.inf)


def test_a_setting_makes_zero_and_nan_free_but_no_error_code():
    lidar = replace(LIDAR, no_reading_is_free=True)
    readings = read(scan({0: 0, 1: math.nan, 2: 0.005}), lidar)
    assert readings.free_to[:4].tolist() == [12, 12, 0, 12]


def test_masked_rays_and_those_that_end_on_the_car_say_nothing():
    lidar = replace(LIDAR, masks="1.56:1.61")
    readings = read(scan({AHEAD: 0.4, LEFT: 3, LEFT + 1: -math.inf}), lidar)
    assert which(readings.blocked) == [AHEAD, LEFT, LEFT + 1, LEFT + 2]
    assert which(readings.free_to == 0) == which(readings.blocked)
    assert (readings.hits == NOTHING).all()
    assert not readings.too_near.any()


def test_the_car_itself_is_found_in_the_cars_frame_for_a_lidar_off_its_middle():
    lidar = replace(LIDAR, y=0.2)
    assert which(read(scan({RIGHT: 0.3, LEFT: 0.3}, lidar=lidar), lidar).blocked) == [RIGHT]


@pytest.mark.parametrize(("steering", "hit"), [(0, 0.36), (0.5, NOTHING)])
def test_a_steered_wheel_is_no_obstacle(steering, hit):
    assert ScanReader(LIDAR).read(scan({LEFT: 0.36}), FOOTPRINT, steering).hits[LEFT] == hit


@pytest.mark.parametrize(("reading", "hit", "free_to"), [(1.3, 1.3, 1.3), (1.9, NOTHING, 1.4)])
def test_a_lidar_that_looks_down_does_not_take_the_floor_for_an_obstacle(reading, hit, free_to):
    lidar = replace(LIDAR, pitch=math.asin(0.1))  # It is 0.06 m above the floor at 1.4 m.
    readings = read(scan({AHEAD: reading}, lidar=lidar), lidar)
    assert meaning(readings) == pytest.approx((hit, 0, free_to))


@pytest.mark.parametrize(
    ("reading", "free_from"), [(-math.inf, 0), (0.1, 0), (0.11, 0.125), (0, 0.125)]
)
def test_silence_clears_the_near_zone_once_the_driver_has_reported_something_there(
    reading, free_from
):
    scans = scan({LEFT: reading}, range_min=0.1), scan(range_min=0.1)
    assert last_of(*scans).free_from[AHEAD] == free_from


@pytest.mark.parametrize(
    ("stated", "limits"),
    [
        ([(0.05, 8)], (0.125, 8)),
        ([(0.3, 20), (0.3, 20)], (0.3, 20)),
        ([(0.3, math.inf)], (0.3, 12)),
        ([(0.3, NOTHING)], (0.3, 12)),
        ([(0.3, 8), (0.4, 7), (0.4, 7)], (0.125, 12)),
    ],
)
def test_the_drivers_limits_count_unless_they_change_from_scan_to_scan(stated, limits):
    readings = last_of(*(scan(range_min=low, range_max=high) for low, high in stated))
    assert (readings.min_range, readings.max_range) == limits


def test_limits_that_are_each_scans_own_nearest_and_farthest_hit_clear_nothing():
    scans = [scan({LEFT: near, RIGHT: 3}, range_min=near, range_max=3) for near in (2, 2.1)]
    assert meaning(last_of(*scans), RIGHT) == (3, 0, 3)
    assert meaning(last_of(*scans), AHEAD) == (NOTHING, 0.125, 12)


class TestGaps:
    def test_an_unknown_ray_knows_its_gap_and_the_nearer_hit_beside_it(self):
        readings = read(scan({9: 2, (10, 12): 0, 99: 4, (100, 104): 0, 105: 3}, rest=5))
        rays = [9, 10, 12, 13, 100, 104]
        assert readings.gaps[rays] / DEGREE == pytest.approx([0, 3, 3, 0, 5, 5])
        assert readings.flanks[rays].tolist() == [0, 2, 2, 0, 3, 3]

    @pytest.mark.parametrize("hit", [9, 13])
    def test_a_gap_beside_open_space_has_no_flank(self, hit):
        assert read(scan({hit: 2, (10, 12): 0})).flanks[11] == 0

    @pytest.mark.parametrize(("count", "gap"), [(360, 5), (270, 95), (362, 5)])
    def test_a_gap_goes_on_round_the_back_through_what_the_lidar_does_not_scan(self, count, gap):
        readings = read(scan({(0, 1): 0, (count - 3, count): 0}, rest=5, count=count))
        assert readings.gaps[[0, -1]] / DEGREE == pytest.approx([gap, gap])

    def test_without_any_reading_the_gap_is_the_whole_circle(self):
        assert set(read(scan(rest=0)).gaps) == {math.tau}


class TestProbablyFree:
    @pytest.mark.parametrize(("width", "free"), [(44, True), (45, False)])
    def test_rays_that_have_worked_are_so_in_a_gap_of_under_45_degrees(self, width, free):
        readings = last_of(scan(rest=5), scan({(100, 99 + width): 0}, rest=5))
        assert which(readings.probably_free) == (list(range(100, 100 + width)) if free else [])

    def test_rays_that_have_never_worked_are_not_even_if_the_number_of_rays_changes(self):
        fine = scan({(200, 203): 0}, rest=5, count=720, angle_increment=DEGREE / 2)
        assert which(last_of(fine, scan({(99, 102): 0}, rest=5)).probably_free) == [99, 102]

    def test_nothing_is_once_the_driver_has_sent_inf(self):
        assert not last_of(scan(), scan({100: 0}, rest=5)).probably_free.any()

    def test_a_ray_that_ends_on_the_car_is_not(self):
        readings = last_of(scan(rest=5), scan({AHEAD: 0.3, LEFT: np.nan}, rest=5))
        assert which(readings.probably_free) == [LEFT]
