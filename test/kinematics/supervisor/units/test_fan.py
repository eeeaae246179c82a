"""The fan of arcs that slipping tyres may take, and what it adds to the sweep."""

import cmath
import math

import numpy as np
import pytest
from rig import FOOTPRINT, close_to
from test_swept_path import CLEAR, carried, lidar_that, room

from ackermann_kinematics.pose import Pose
from ackermann_kinematics.supervisor.obstacles.fan import Fan, offsets
from ackermann_kinematics.supervisor.obstacles.swept_path import SweptPath

TRAVELS = np.linspace(0, 6, 601)


def fanned(curvature, right, left, direction=1):
    """A sweep whose fan lies between the arcs of these two curvatures."""
    edges = ([*((each - curvature) * TRAVELS**2 / 2)] for each in (right, left))
    fan = Fan(curvature, [*TRAVELS], *edges, length=0.01)
    return SweptPath(FOOTPRINT, direction, 0.0, curvature, curvature, fan)


@pytest.mark.parametrize(("right", "left", "width"), [(-0.3, 0.2, 0.3), (-0.1, 0.2, 0.2)])
def test_the_width_is_that_of_the_wider_side(right, left, width):
    assert Fan(0, [0, 1, 2], [0, right, 0], [0, left, 0], 1).width == width


def test_an_edge_is_straight_between_travels_stays_beyond_them_and_takes_a_cars_length():
    fan = Fan(0.5, [0, 4], [-0.2, -0.6], [0, 0.8], length=2)
    right, left = fan.edges(np.array([1.0, 3.0, 5.0]))
    assert right == pytest.approx([0.5 - 0.6 / 4, 0.5 - 1.0 / 9, 0.5 - 1.2 / 25])
    assert left == pytest.approx([0.5 + 0.4 / 4, 0.5 + 1.2 / 9, 0.5 + 1.6 / 25])


def test_the_nearest_arc_passes_through_a_point_in_the_fan_and_is_an_edge_for_others():
    points = np.array([carried(0, (3, curvature)) for curvature in (-0.2, 0.15, 0.35, 0.6)])
    assert fanned(0.3, 0.1, 0.4).fan.nearest_arcs(points) == close_to([0.1, 0.15, 0.35, 0.4])


@pytest.mark.parametrize("leading", [1.5, -0.25])
def test_an_offset_is_the_distance_to_the_left_of_where_a_car_on_the_arc_would_be(leading):
    on_arc = carried(0, (2, 0.4))
    pose = Pose(on_arc.real, on_arc.imag, 0.8)
    moved, turned = pose.advanced(0, 0.001, 0), pose.advanced(0, 0, 0.001)
    assert offsets([pose, moved, turned], leading, 0.4) == pytest.approx(
        [0, 0, 0.001, 0.001, 0, 0.001 * leading], abs=1e-6
    )


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("curvature", [0.0, 0.1, 0.5])
def test_what_lies_on_any_arc_of_the_fan_ends_the_way(curvature, direction):
    point = carried(1.2 if direction > 0 else -0.45, (3 * direction, curvature))
    sweep = fanned(0.3, -0.1, 0.6, direction)
    assert room(sweep._replace(fan=None), point) == CLEAR
    # The arc that is swept takes the rear axle to the point, and not the nose.
    assert room(sweep, point).free == pytest.approx(3, rel=0.03)


def test_beside_the_fan_the_margin_is_kept_and_widens_as_ever():
    sweep = fanned(0.3, 0, 0.3)
    assert room(sweep, 3 - 0.415j).free == close_to(1.8)
    assert room(sweep, 3 - 0.425j) == CLEAR


def test_the_steerings_own_arc_counts_even_if_the_fan_leaves_it():
    assert room(fanned(0, 0.4, 0.5), 3).free == close_to(1.8)


def test_the_bounds_grow_by_the_fans_width():
    box = fanned(0, -0.1, 0).bounds(2)
    assert box == pytest.approx((-0.25 - 1.8, 3.2 + 1.8, -0.42 - 1.8, 0.42 + 1.8))


@pytest.mark.parametrize("direction", [1, -1])
def test_the_outlines_show_both_edges_too(direction):
    outlines = fanned(0.3, 0.1, 0.4, direction).footprints(1.8)
    corner = complex(-0.25 if direction > 0 else -0.45, -0.4)
    assert [each[0] for each in outlines[9::10]] == close_to(
        [carried(corner, (1.8 * direction, curvature)) for curvature in (0.3, 0.1, 0.4)]
    )


@pytest.mark.parametrize("side", [1, -1])
def test_the_leading_corner_must_not_enter_unseen_space_along_an_edge(side):
    sweep = fanned(0, *sorted((0, 0.5 * side)))
    reached = 2j + (1 + 0.25j - 2j) * cmath.rect(1, 0.95 * 0.5)  # after 0.95 m
    lidars = lidar_that(sees=lambda points: side * points.imag < reached.imag)
    assert sweep.seen_distance(2.2, Pose(), lidars) == pytest.approx(0.9 - 0.2)
    assert sweep._replace(fan=None).seen_distance(2.2, Pose(), lidars) == math.inf
