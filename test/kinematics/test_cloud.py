import math

import numpy as np
import pytest

from ackermann_kinematics.cloud import flatten
from ackermann_kinematics.lidar import Lidar3d
from ackermann_kinematics.scan import Mount

OUTLINE = (-0.1, 0.6, 0.2)


def flattened(points, frame=None, grade=0.0, **changes):
    """By whole degrees, from a lidar 0.2 m ahead of the axle and 0.3 m up."""
    lidar, points = Lidar3d(x=0.2, z=0.3, samples=361, **changes), np.array(points, np.float32)
    return flatten(0.0, points.reshape(-1, 3), frame or lidar.mount, lidar, OUTLINE, grade)


def scan_of(points, **turned):
    ranges = flattened(points, **turned).ranges
    return {ray - 180: ranges[ray] for ray in np.flatnonzero(np.isfinite(ranges))}


def test_only_what_the_car_could_hit_is_kept():
    floor, ceiling, bonnet = (1, 0, -0.3), (1, 0, 0.2), (0.3, 0, -0.1)
    kerb, wall, behind = (2, 0, -0.2), (3, 0, 0), (-1, 0, 0)
    unread = [(math.inf,) * 3, (math.nan, 0, 0)]
    seen = scan_of([floor, ceiling, bonnet, kerb, wall, behind, (0, 1.5, 0), *unread])
    assert seen == pytest.approx({-180: 1, 0: 2, 90: 1.5, 180: 1})
    assert scan_of([]) == {}


def test_a_tilted_or_turned_lidar_gives_a_level_scan_about_its_own_heading():
    assert scan_of([(0.6, 0, 0)], pitch=math.radians(30)) == {}, "that is the floor"
    assert scan_of([(3**0.5, 0, 1)], pitch=math.radians(30)) == pytest.approx({0: 2})
    assert scan_of([(0, 1, 0)], roll=math.pi, yaw=1.0) == pytest.approx({-90: 1})


def test_a_cloud_in_a_frame_of_its_own_is_turned_back():
    frame = Mount(0.2, z=0.34, yaw=math.pi)
    assert scan_of([(0, 2, -0.04), (1, 0, 0)], frame=frame) == pytest.approx(
        {-180: 1, -90: 2, 180: 1}
    )


def test_each_obstacle_is_as_high_as_its_own_face():
    scan = flattened([(2, 0, -0.2), (2.05, 0, -0.1), (3, 0, 0.05)])
    assert (scan.ranges[180], scan.heights[180]) == pytest.approx((2, 0.2))


def test_a_direction_without_even_the_floor_is_unknown():
    floor, zero = (2, 0, -0.3), (0, 0, 0)
    assert flattened([floor, zero]).ranges[180] == math.inf
    assert np.isnan(flattened([floor, zero]).ranges).sum() == 360
    assert np.isinf(flattened([(2, 0, 1)], lowest_angle=0).ranges).all(), "it never sees the floor"
    assert np.isnan(flattened([zero], lowest_angle=0).ranges).all()


def ramp(grade):
    """It begins 2 m ahead of the lidar."""
    return [(x, 0, grade * max(0, x - 2) - 0.3) for x in np.arange(1, 8, 0.25)]


def test_a_ramp_is_floor_up_to_the_stated_grade():
    assert scan_of(ramp(0.18)) == {0: 2.5}
    assert scan_of(ramp(0.18), grade=0.18) == {}
    assert scan_of(ramp(0.36), grade=0.18) == {0: 2.5}
    assert scan_of([], grade=0.18) == {}


def test_an_obstacle_is_measured_from_the_ramp_that_it_stands_on():
    crate, branch = [(6, 0, 0.42 + 0.15), (6, 0, 0.42 + 0.6)], (5, 0, 0.24 + 0.5)
    scan = flattened([*ramp(0.18), *crate, branch], grade=0.18)
    assert (scan.ranges[180], scan.heights[180]) == pytest.approx((6, 0.6))


def test_the_ground_is_judged_by_the_wheels_and_by_what_lies_behind_but_not_by_another_ray():
    assert scan_of([(0.6, 0, -0.15)], grade=0.18) == pytest.approx({0: 0.6})
    bar, floor_behind, floor_beside = (4, 0, 0), (4.5, 0, -0.3), (4, 0.2, -0.3)
    assert scan_of([bar, floor_behind], grade=0.18) == {0: 4}
    assert scan_of([bar, floor_beside], grade=0.18) == {}
