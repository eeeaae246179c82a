"""The body, its padding and its margin, and how far they go before they meet a point."""

import math

import numpy as np
import pytest
from cars import changed
from rig import CAR, FOOTPRINT, close_to, which

from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint

POINTS = np.random.default_rng(1).uniform(-1.6, 1.6, (300, 2)) @ [1, 1j]


def test_the_rectangles_follow_from_the_outline_and_the_margin():
    footprint = PaddedFootprint(CAR)
    assert (footprint.body, footprint.length, footprint.margin) == (
        (-0.25, 1, -0.25, 0.25),
        1.25,
        0.2,
    )
    assert footprint.padded == pytest.approx((-0.3308, 1.0808, -0.3308, 0.3308))
    assert footprint.with_margin(1) == pytest.approx((-0.25, 1.2, -0.4, 0.4))
    assert footprint.with_margin(-1) == pytest.approx((-0.45, 1, -0.4, 0.4))


@pytest.mark.parametrize(("tail", "corner"), [(0.25, 1 + 0.25j), (1.5, -1.5 + 0.25j)])
def test_the_radius_reaches_the_farthest_corner(tail, corner):
    car = changed(CAR, body={"rear_overhang": tail})
    assert PaddedFootprint(car).radius == pytest.approx(abs(corner))


def test_a_return_is_the_car_itself_between_its_ends_and_within_the_padding_of_its_sides():
    on, off = [0.99, -0.24, 0.32j, -0.32j], [1, -0.25, 0.33j, -0.34j, 0.5 + 0.33j]
    assert which(PaddedFootprint(CAR).self_filter(np.array(on + off), 0.0)) == [0, 1, 2, 3]


@pytest.mark.parametrize("steering", [math.pi / 6, -math.pi / 6])
def test_steered_wheels_stick_out_by_their_radius_times_the_sine(steering):
    on, off = [0.38 + 0.39j, 0.62 - 0.39j], [0.5 + 0.395j, 0.375 + 0.39j, 0.625 + 0.39j]
    assert which(FOOTPRINT.self_filter(np.array(on + off), steering)) == [0, 1]


def test_points_in_the_padding_move_out_of_it_and_those_in_the_body_are_dropped():
    staying = [1 + 0.1j, -0.25 - 0.1j, 0.5 + 0.4j]
    points = np.array([0.5, 0.5 + 0.25j, 0.2 + 0.26j, 0.9 - 0.3j, *staying])
    moved = [0.2 + 0.3308j, 0.9 - 0.3308j]
    assert FOOTPRINT.outside_padding(points) == pytest.approx(moved + staying)


def test_on_a_straight_the_margin_widens_with_the_distance_but_the_padding_does_not():
    points = np.array([3, 3 + 0.59j, 3 - 0.61j, 3 + 0.34j, 3 + 0.32j, 1.1, -0.3, 0.5 + 0.41j])
    margin, padding = np.minimum(PaddedFootprint(CAR).travel_to(points, 0, 1, spread=0.1), 99)
    assert margin == close_to([1.8, 1.8, 99, 1.8, 1.8, 0, 99, 99])
    assert padding == close_to([1.92, 99, 99, 99, 1.92, 0.02, 99, 99])


def test_a_point_on_the_edge_of_the_margin_is_in_it():
    points = np.array([-0.25, 1.2, 0.4j, -0.4j])
    assert FOOTPRINT.travel_to(points, 0.5, 1, 0)[0].tolist() == [0, 0, 0, 0]


def test_a_point_that_only_grazes_the_inner_side_or_the_outer_corner_is_met():
    # The centre is at 0.5 m. The inner side circles at 0.1 m, and the corner at 1.5 m.
    travel = FOOTPRINT.travel_to(np.array([0.6j, 2j]), 2, 1, 0)[0]
    assert travel == pytest.approx([0.5 * math.pi, 0.5 * (math.pi - math.asin(1.2 / 1.5))])


@pytest.mark.filterwarnings("error")
def test_a_car_that_turns_about_a_point_within_its_margin_is_already_at_that_point():
    assert FOOTPRINT.travel_to(np.array([0.26j]), 4, 1, 0).tolist() == [[0], [0]]


@pytest.mark.filterwarnings("error")
def test_the_turning_centre_is_never_met():
    assert FOOTPRINT.travel_to(np.array([2j]), 0.5, 1, 0).tolist() == [[math.inf]] * 2


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("curvature", [0.4, -2])
def test_on_an_arc_a_point_is_met_when_it_first_touches_the_rectangle(curvature, direction):
    centre, circle = 1j / curvature, math.tau / abs(curvature)
    travels = FOOTPRINT.travel_to(POINTS, curvature, direction, 0)
    for travel, lead, side in zip(travels, (0.2, 0.08), (0.4, 0.33), strict=True):
        # The last row is at the travel that was found, or after a whole circle.
        so_far = np.linspace(0, 1, 40)[:, None] * np.minimum(travel, circle)
        seen = centre + (POINTS - centre) * np.exp(-1j * curvature * direction * so_far)
        back, front = -0.25 - lead * (direction < 0), 1 + lead * (direction > 0)
        outside = np.max([back - seen.real, seen.real - front, abs(seen.imag) - side], axis=0)
        assert ((travel == 0) == (outside[0] <= 0)).all()
        assert (outside[:-1, travel > 0] > 0).all()
        assert abs(outside[-1, (travel > 0) & (travel < math.inf)]).max() < 1e-9
        assert (travel[travel < math.inf] < circle).all()
