"""When a lidar counts as blind, and where its scans are put."""

import math

import numpy as np
import pytest
from cars import changed
from rig import AHEAD, CAR, DEGREE, FOOTPRINT, LEFT, scan, wall

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.inhibits import Cause
from ackermann_kinematics.supervisor.obstacles.lidar_monitor import LidarMonitor
from ackermann_kinematics.supervisor.obstacles.motion_estimate import MotionEstimate
from ackermann_kinematics.supervisor.obstacles.readings import NOTHING

STOPPED, EMPTY, FROZEN = (
    cause("scan") for cause in (Cause.SCANS_STOPPED, Cause.SCANS_EMPTY, Cause.SCANS_FROZEN)
)


class Watch:
    """A lidar on a car that has had this speed since time zero."""

    def __init__(self, car=CAR, speed=0.0, steering=0.0, name="lidar"):
        self.car, self.sent = car, Motion(speed, steering)
        self.monitor, self.motion = LidarMonitor(car, name, True), MotionEstimate(car)
        self.motion.advance(car, 0, self.sent, speed, steering)

    def take(self, *scans, late=0.0):
        now = scans[-1].time + late
        for each in scans:
            self.monitor.on_scan(each, now)
        self.motion.advance(self.car, now, self.sent, *self.sent)
        return [view for view, _ in self.monitor.views(self.car, now, self.motion, FOOTPRINT)]

    def blindness(self, now):
        return self.monitor.blindness(self.car, now)


@pytest.mark.parametrize(("own", "timeout"), [(0, 0.5), (2, 2)])
def test_it_is_blind_until_its_first_scan_and_a_timeout_after_the_stamp_of_its_last(own, timeout):
    watch = Watch(changed(CAR, lidar={"timeout": own}))
    assert watch.blindness(0) == Cause.NO_SCAN_YET("scan", "lidar")
    watch.take(scan(time=1), late=timeout)
    assert watch.blindness(1 + timeout) is None
    assert watch.blindness(1.01 + timeout) == STOPPED


def test_a_stall_of_our_own_is_blamed_for_one_timeout():
    watch = Watch()
    watch.take(scan())
    watch.monitor.on_stall(3)
    assert watch.blindness(3.49) == Cause.SCANS_AFTER_STALL("scan")
    assert watch.blindness(3.5) == STOPPED


def test_one_that_is_not_required_guards_from_its_first_scan_even_a_misplaced_one():
    placed, misplaced = LidarMonitor(CAR, "lidar", False), LidarMonitor(CAR, "lidar", False)
    assert (placed.guards, placed.stamp_uncertainty) == (False, 0)
    placed.on_scan(scan(), 0)
    misplaced.on_misplaced_scan(EMPTY)
    assert placed.guards
    assert misplaced.guards


def test_a_misplaced_scan_blinds_it_at_once():
    watch, problem = Watch(), Cause.FRAME_UNKNOWN("scan", "laser", "lidar")
    watch.take(scan())
    watch.monitor.on_misplaced_scan(problem)
    assert watch.blindness(0) == problem


@pytest.mark.parametrize(
    ("bad", "late", "cause"),
    [
        (scan(count=0), 0, Cause.SCANS_MALFORMED),
        (scan(angle_increment=0), 0, Cause.SCANS_MALFORMED),
        (scan(angle_increment=math.inf), 0, Cause.SCANS_MALFORMED),
        (scan(angle_min=math.nan), 0, Cause.SCANS_MALFORMED),
        (scan(), 0.51, Cause.SCANS_TOO_OLD),
    ],
)
def test_a_malformed_or_old_scan_is_named_and_not_used(bad, late, cause):
    watch = Watch()
    assert watch.take(bad, late=late) == []
    assert watch.blindness(late) == cause("scan")


@pytest.mark.parametrize(("known", "blindness"), [(6, EMPTY), (7, None)])
def test_over_two_percent_of_the_rays_need_a_reading_but_fewer_still_show_hits(known, blindness):
    watch = Watch()
    assert len(watch.take(scan({(1, known): 2}, rest=0, count=300))) == 1
    assert watch.blindness(0) == blindness
    assert len(watch.monitor.coverage.latest) == (blindness is None)


@pytest.mark.parametrize(
    ("hits", "blindness"),
    [
        ((10, 179, 300), EMPTY),
        ((10, 181, 300), None),
        ((100, 200, 291), EMPTY),
        ((100, 200, 289), None),
        ((), None),
    ],
)
def test_hits_on_all_sides_do_not_vanish_at_once(hits, blindness):
    watch = Watch()
    watch.take(scan(dict.fromkeys(hits, 2)))
    assert len(watch.take(scan(time=1))) == (blindness is None)
    assert watch.blindness(1) == blindness


@pytest.mark.parametrize(
    ("hits", "is_blind"),
    [
        ({(160, 200): 2}, False),
        ({(160, 180): 2, (181, 200): 1}, True),
        ({(170, 180): 2, (181, 190): 1}, False),
    ],
    ids=["one thing", "two things", "too few rays to tell"],
)
def test_nor_do_two_things_on_one_side(hits, is_blind):
    watch = Watch()
    watch.take(scan(hits))
    watch.take(scan(time=1))
    assert bool(watch.blindness(1)) == is_blind


def test_only_the_four_newest_scans_wait():
    views = Watch().take(*(scan(rest=distance) for distance in range(1, 7)))
    assert [each.readings.hits[AHEAD] for each in views] == [3, 4, 5, 6]


def test_scans_are_read_with_the_wheels_where_they_are():
    [view] = Watch(steering=0.5).take(scan({LEFT: 0.36}))
    assert view.readings.hits[LEFT] == NOTHING


def test_a_high_3d_lidar_is_blind_near_by_and_keeps_its_earlier_scans_farther_apart():
    car = changed(CAR, lidar_3d={"enabled": True, "z": 2})  # blind for 2 m, to the end of a stop
    for watch, kept in (Watch(speed=2), [0.8, 0.4, 0]), (Watch(car, 2, name="lidar_3d"), [0.6, 0]):
        views = [watch.take(scan(time=0.1 * step))[0] for step in range(5)]
        assert [each.pose.x for each in watch.monitor.coverage.earlier] == pytest.approx(kept)
    assert views[0].ring == pytest.approx((2, 12))


class TestARepeatedScan:
    def blindness(self, repeated, moved):
        watch = Watch(speed=moved)
        watch.take(repeated)
        assert watch.take(repeated._replace(time=1)) == []
        return watch.blindness(1)

    @pytest.mark.parametrize(
        ("moved", "blindness"),
        [(0, None), (0.03, None), (-0.03, None), (0.05, FROZEN), (-0.05, FROZEN)],
    )
    def test_it_is_frozen_once_the_car_has_moved_four_centimetres(self, moved, blindness):
        assert self.blindness(scan({(170, 190): 2, 0: math.nan}), moved) == blindness

    @pytest.mark.parametrize(("last", "blindness"), [(181, None), (182, FROZEN)])
    def test_three_rays_must_contradict_it(self, last, blindness):
        assert self.blindness(scan({(180, last): 2, (269, 271): 9}), moved=0.05) == blindness

    def test_three_hits_are_enough_for_that(self):
        assert self.blindness(scan({(179, 181): 2}), moved=0.05) == FROZEN

    def test_each_hit_is_compared_with_its_own_rays(self):
        assert self.blindness(scan({(170, 190): 2, (268, 272): 1}), moved=0.05) == FROZEN

    def test_one_with_only_a_stray_or_two_is_as_good_as_empty(self):
        watch, strays = Watch(speed=1), scan({10: 2, 20: 2})
        watch.take(strays)
        assert len(watch.take(strays._replace(time=1))) == 1

    def test_a_straight_corridor_looks_the_same_all_along(self):
        sines = np.abs(np.sin(DEGREE * (np.arange(360) - 180)))
        corridor = scan(range_max=4)._replace(ranges=1 / np.maximum(sines, 0.01))
        assert self.blindness(corridor, moved=0.5) is None

    def test_hits_that_have_left_the_field_of_view_contradict_nothing(self):
        narrow = scan(rest=0.6, count=20, angle_min=-10 * DEGREE)
        assert self.blindness(narrow, moved=1) is None

    def test_the_timeout_runs_from_the_original(self):
        watch = Watch(speed=0.25)
        for time in (1, 1.125, 1.25):
            watch.take(wall(2, time=time))
        assert (watch.blindness(1.5), watch.blindness(1.51)) == (None, FROZEN)


@pytest.mark.parametrize(
    ("sweep", "late", "first_ray_at", "duration", "doubt"),
    [
        (0.2, 0.19, 1, 0.2, 0.2),
        (0.2, 0.17, 0.8, 0.2, 0),
        (0.5, 0, 1, 0, 0),
        (-0.2, 0.1, 1, 0, 0),
    ],
)
def test_a_stamp_is_of_the_first_ray_unless_the_scan_came_too_soon(
    sweep, late, first_ray_at, duration, doubt
):
    watch = Watch(speed=2)
    [view] = watch.take(scan(time=1, time_increment=sweep / 360), late=late)
    assert (view.pose.x, view.speed) == pytest.approx((2 * first_ray_at, 2))
    assert view.points_at(np.zeros(360))[AHEAD] == pytest.approx(view.pose.x + duration + 0.5)
    assert watch.monitor.stamp_uncertainty == pytest.approx(doubt)
