"""Reeds-Shepp and Dubins curves, against geometry and against any other way to the same pose."""

import math
import random

import pytest

from ackermann_kinematics.pose import Pose, wrapped
from ackermann_tools.navigation.curves import shortest_curve


def end_of(pieces):
    pose = Pose()
    for side, length in pieces:
        pose = pose.advanced(length, 0.0, side * length)
    return pose


@pytest.mark.parametrize(
    ("place", "yaw", "reverses", "length"),
    [
        (3, 0, False, 3),
        (-3, 0, True, 3),
        (-3, 0, False, 3 + math.tau),
        (2j, math.pi, False, math.pi),
        (0, math.pi, True, math.pi),
        (0, math.pi, False, 7 * math.pi / 3),
        (0, 0, False, 0),
    ],
)
def test_known_lengths(place, yaw, reverses, length):
    assert shortest_curve(complex(place), float(yaw), reverses)[0] == pytest.approx(
        length, abs=1e-6
    )


@pytest.mark.parametrize("count", [2000, pytest.param(20_000, marks=pytest.mark.long)])
@pytest.mark.parametrize("reverses", [True, False])
def test_it_ends_on_the_pose_and_no_random_way_there_is_shorter(reverses, count):
    chance = random.Random(1)
    for _ in range(count):
        way = [
            (chance.choice([-1, 0, 1]), chance.uniform(-1.6 * reverses, 1.6))
            for _ in range(chance.randint(1, 5))
        ]
        x, y, yaw = end_of(way)
        length, pieces = shortest_curve(complex(x, y), yaw, reverses)
        end = end_of(pieces)
        assert math.dist(end[:2], (x, y)) + abs(wrapped(end.yaw - yaw)) < 1e-5
        assert length == pytest.approx(sum(abs(each) for _, each in pieces))
        assert length <= sum(abs(each) for _, each in way) + 1e-5
        assert reverses or min(each for _, each in pieces) > -1e-6
