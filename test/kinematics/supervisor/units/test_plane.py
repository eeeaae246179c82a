"""Points as complex numbers, and boxes round them."""

import math

import numpy as np
import pytest

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.plane import Box, seen_from

BOX = Box(back=-1, front=3, right=-2, left=4)


def test_a_car_that_faces_north_has_the_west_on_its_left():
    assert seen_from(Pose(1, 2, math.pi / 2), np.array([1 + 5j, 2j])) == pytest.approx([3, 1j])


def test_a_box_holds_its_edges_and_nothing_beyond():
    edges = np.array([-1, 3, -2j, 4j])
    assert BOX.contains(edges).all()
    assert not BOX.contains(1.01 * edges).any()


def test_a_box_grows_on_every_side():
    assert BOX.grown(0.5) == (-1.5, 3.5, -2.5, 4.5)


@pytest.mark.parametrize(("point", "distance"), [(6 + 8j, 5), (-4 - 6j, 5), (5j, 1), (1 + 1j, 0)])
def test_the_distance_is_from_the_nearest_edge_or_corner_to_the_nearest_point(point, distance):
    assert BOX.distance_to(np.array([100, point])) == pytest.approx(distance)


@pytest.mark.filterwarnings("error")
def test_a_ray_leaves_by_the_first_side_that_it_meets():
    directions = np.array([1, -1, 1j, -1j, 0.8 + 0.6j, -0.28 - 0.96j])
    assert BOX.exit_distance(0.5 + 1j, directions) == pytest.approx(
        [2.5, 1.5, 3, 3, 2.5 / 0.8, 3 / 0.96]
    )


@pytest.mark.filterwarnings("error")
def test_a_ray_from_outside_has_left_already_and_one_along_an_edge_has_not():
    assert BOX.exit_distance(5, np.array([1 + 0j])) == [0]
    assert BOX.exit_distance(-2j, np.array([1 + 0j])) == [3]
    assert BOX.exit_distance(-1, np.array([1j])) == [4]
