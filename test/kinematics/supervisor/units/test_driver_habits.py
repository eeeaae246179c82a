"""Drivers that clamp near ranges, and stamps that may be of the end of a sweep."""

import pytest
from rig import AHEAD, CAR, FOOTPRINT, LIDAR, read, scan, wall

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.supervisor.obstacles.readings import NOTHING, ScanReader
from ackermann_kinematics.supervisor.obstacles.stop import ObstacleStop


@pytest.mark.parametrize(
    ("reading", "range_min", "too_near", "hit"),
    [(0.7, 0.7, True, NOTHING), (0.71, 0.7, False, 0.71), (0.0195, 0.0195, False, NOTHING)],
)
def test_a_range_at_the_minimum_is_too_near_unless_it_is_an_error_code(
    reading, range_min, too_near, hit
):
    readings = read(scan({AHEAD: reading}, range_min=range_min))
    assert (readings.too_near[AHEAD], readings.hits[AHEAD]) == (too_near, hit)


def test_it_is_a_hit_if_the_minimum_is_each_scans_own():
    reader = ScanReader(LIDAR)
    for nearest in (2, 2.1):
        readings = reader.read(scan({AHEAD: nearest}, range_min=nearest), FOOTPRINT, 0)
    assert readings.hits[AHEAD] == 2.1


def test_a_range_under_the_minimum_shows_that_the_driver_reports_what_is_near():
    assert read(scan({AHEAD: 0.6}, range_min=0.7)).free_from[0] == 0


def test_a_doubtful_stamp_may_put_an_obstacle_nearer_until_a_slower_scan_shows_otherwise():
    stop, fast, rest = ObstacleStop(CAR, True), Motion(2, 0), Motion(0, 0)
    sweep = {"time_increment": 0.1 / 360}
    stop.update(CAR, 0, fast, 2, 0)
    stop.lidars["lidar"].on_scan(wall(1.6, time=0.1, **sweep), 0.2)
    stop.update(CAR, 0.2, fast, 2, 0)
    stop.update(CAR, 0.3, rest, 0, 0)  # It has come 0.2 m since the middle ray.
    assert stop.check(fast, fast, fast, False).distance == pytest.approx(0.9 - 2 * 0.1, abs=0.01)
    stop.lidars["lidar"].on_scan(wall(1.3, time=0.4, **sweep), 0.5)
    stop.update(CAR, 0.5, rest, 0, 0)
    assert stop.check(fast, fast, fast, False).distance == pytest.approx(0.8, abs=0.01)
