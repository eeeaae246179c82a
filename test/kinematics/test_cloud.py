import math

import numpy as np
import pytest

from ackermann_kinematics.cloud import Flattener
from ackermann_kinematics.scan import Mount

OUTLINE = (-0.1, 0.6, 0.2)


def scan_of(points, **turned):
    """By whole degrees, from a lidar 0.2 m ahead of the axle and 0.3 m up."""
    flattener = Flattener(Mount(0.2, z=0.3, **turned), OUTLINE, 0.05, 0.4, math.pi, 361)
    ranges = flattener.ranges(np.array(points, dtype=np.float32).reshape(-1, 3))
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
