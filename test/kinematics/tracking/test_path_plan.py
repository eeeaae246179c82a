import math

import numpy as np
import pytest
from cars import changed
from shapes import arc, eight, three_point_turn

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.plan import LONGEST_PATH, MAX_POINTS, prepare
from ackermann_kinematics.tracking.polyline import chords, distances_to, subdivided

CAR = Car()
RADIUS = 0.5 / math.tan(0.5236)
CORNER = np.array([(0.0, 0), (20, 0), (20, 20)])


def tightest(points):
    """The least radius of the circles through three points in a row."""
    a, b = points[1:-1] - points[:-2], points[2:] - points[1:-1]
    sides = np.hypot(*a.T) * np.hypot(*b.T) * np.hypot(*(a + b).T)
    return 1 / np.max(2 * np.abs(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / sides)


def directions(plan):
    return [segment.direction for segment in plan.segments]


def test_distances_are_to_the_line_and_not_to_its_points():
    line = np.array([(0.0, 0), (0, 0), (0.01, 0), (10, 0), (10, 5)])
    points = np.array([(4.0, 0.3), (-3, 4), (9, 2), (11, -1)])
    assert distances_to(line, points) == pytest.approx([0.3, 5, 1, math.sqrt(2)])


def test_distances_hold_on_laps_that_are_copies():
    lap = np.array([(0, 0), (0.1, 0), (3, 0), (3, 3.0)])
    on_it = subdivided(lap, 0.013)
    assert distances_to(np.tile(lap, (20, 1)), on_it).max() < 1e-9


@pytest.mark.parametrize("origin", [(0, 0), (500_000, 5_500_000)])
def test_a_drivable_path_stays_where_it_is(origin):
    plan = prepare(arc(1.0, 4.0) + origin, CAR, 1.0)
    assert not plan.tight_places
    assert np.hypot(*(plan.points - origin - (0, 1)).T) == pytest.approx(1.0, abs=0.001)
    assert plan.start == pytest.approx((*origin, 0), abs=0.01)


def test_repeated_points_and_uneven_spacing_change_nothing():
    random = np.random.default_rng(1)
    picks = np.sort([0, 1999, *random.integers(0, 2000, 600)]).repeat(random.integers(1, 4, 602))
    plan = prepare(eight(2000)[picks], CAR, 1.0)
    assert directions(plan) == [1]
    assert distances_to(eight(4000), plan.points).max() < 0.002


def test_a_lap_is_closed_whether_or_not_it_repeats_its_first_point():
    lap = arc(2.0, math.tau, 40)
    for points in (lap, lap[:-1]):
        assert prepare(points, CAR, 1.0).length == pytest.approx(4 * math.pi, abs=0.01)
    assert prepare(lap[:-4], CAR, 1.0).length == pytest.approx(4 * math.pi * 35 / 39, abs=0.01)


def test_three_sides_of_a_square_are_not_a_lap():
    plan = prepare([(0, 0), (9, 0), (9, 9), (0, 9)], CAR, 1.0)
    assert plan.points[-1] == pytest.approx((0, 9), abs=0.001)


@pytest.mark.parametrize("spacing", [100, 0.1])
def test_a_corner_is_named_and_moved_less_than_by_the_tightest_fillet(spacing):
    plan = prepare(subdivided(CORNER, spacing), CAR, 1.0)
    [place] = plan.tight_places
    assert place[:2] == pytest.approx((20, 0), abs=0.1)
    assert "tighter than the car's turning radius of 0.87 m in 1 place" in plan.feasibility
    assert RADIUS < tightest(plan.points) < 1.1 * RADIUS
    assert plan.moved == pytest.approx(np.hypot(*(plan.points - (20, 0)).T).min(), abs=0.002)
    assert plan.moved < (math.sqrt(2) - 1) * RADIUS
    x, y = plan.points.T
    assert np.abs(y[x < 14]).max() < 1e-6
    assert np.abs(x[y > 6] - 20).max() < 1e-6


def test_a_tight_bend_is_listed_once_however_many_laps_there_are():
    lap = [(5, 0), (10, 0), (10, 3), (0, 3), (0, 0), (5, 0)]
    plan = prepare(lap, CAR, 1.0, laps=5)
    corners = [place[:2] for place in plan.tight_places]
    assert corners == pytest.approx(np.array(lap[1:-1]), abs=0.1)
    assert not plan.headland_turns


@pytest.mark.parametrize("width", [0.2, 1.0])
def test_a_hairpin_is_widened_to_the_cars_circle(width):
    plan = prepare([(0, 0), (4, 0), (4, width), (0, width)], CAR, 1.0)  # too short for rows
    assert directions(plan) == [1]
    assert tightest(plan.points) > RADIUS
    assert plan.moved == pytest.approx(RADIUS - width / 2, abs=0.1)
    assert plan.points[-1] == pytest.approx((0, width), abs=0.005)


@pytest.mark.parametrize(("count", "noise"), [(1500, 0.02), (300, 0.02), (1500, 0.002)])
def test_a_recording_is_nearer_the_truth_once_smoothed_and_no_slower(count, noise):
    with_pauses = np.pad(eight(count), ((100, 100), (0, 0)), "edge")
    plan = prepare(np.random.default_rng(2).normal(with_pauses, noise), CAR, 1.0)
    assert directions(plan) == [1]
    assert not plan.tight_places
    assert np.sqrt(np.mean(distances_to(eight(4000), plan.points) ** 2)) < noise / 2
    assert plan.duration < 1.03 * prepare(eight(), CAR, 1.0).duration


@pytest.mark.parametrize("noise", [0, 0.01])
def test_cusps_are_found(noise):
    turn = three_point_turn(1.5, 100)
    plan = prepare(np.random.default_rng(3).normal(turn, noise), CAR, 1.0)
    assert directions(plan) == [1, -1, 1]
    ends = np.array([segment.points[-1] for segment in plan.segments])
    assert ends == pytest.approx(turn[99::100], abs=0.001 + 4 * noise)


def test_the_car_keeps_its_heading_through_a_crooked_cusp():
    plan = prepare([(0, 0), (6, 0), (0, 3)], CAR, 1.0)
    into, out_of = plan.segments
    assert math.cos(into.headings[-1] - out_of.headings[0]) < -math.cos(0.02)
    assert plan.tight_places[0][:2] == pytest.approx((6, 0), abs=0.001)


@pytest.mark.parametrize(
    ("points", "headings", "facing", "expected"),
    [
        (arc(2, 2), None, None, [1]),
        (arc(2, 2), np.linspace(0, 2, 60), None, [1]),
        (arc(2, 2), np.linspace(0, 2, 60) - math.pi, None, [-1]),
        (-arc(2, 2), np.zeros(60), None, [1]),
        (arc(2, 2), np.full(60, math.nan), None, [1]),
        ([(0, 0), (-2, 0), (1, 0)], [0, 0, 0], None, [-1, 1]),
        ([(0, 0), (-2, 0)], [0, 0], 0.1, [-1]),
        ([(0, 0), (-2, 0)], [0, 0], 3.0, [1]),
    ],
)
def test_headings_that_fit_tell_the_first_direction(points, headings, facing, expected):
    assert directions(prepare(points, CAR, 1.0, headings, facing)) == expected


def test_speeds_keep_every_limit_and_stop_at_each_end():
    plan = prepare(np.concatenate([CORNER, [(20, 10)]]), CAR, 5.0)
    for segment, top_speed in zip(plan.segments, (2.0, 1.0), strict=True):
        speeds = segment.speeds
        took = 2 * chords(segment.points) / (speeds[:-1] + speeds[1:])
        assert (speeds[0], speeds[-1]) == (0, 0)
        assert speeds.max() == pytest.approx(top_speed)
        assert (np.diff(speeds) / took).max() == pytest.approx(1.0, abs=0.01)
        assert (np.diff(speeds) / took).min() > -2.0
        assert (speeds**2 * np.abs(segment.curvatures)).max() < 1.0
        assert (np.abs(np.diff(np.arctan(0.5 * segment.curvatures))) / took).max() < 0.5


@pytest.mark.parametrize(
    ("points", "speed", "message"),
    [
        ([], 1, "needs 2 to"),
        (np.zeros((MAX_POINTS + 1, 2)), 1, "needs 2 to"),
        ([(1, 1), (1, 1)], 1, "goes nowhere"),
        ([(0, 0), (math.nan, 1)], 1, "point 2 .* not finite"),
        ([(0, 0), (1.01 * LONGEST_PATH * RADIUS, 0)], 1, "give it in metres"),
        ([(0, 0), (1, 0)] * 600, 1, "reverses over"),
        ([(0, 0), (1, 0)], 0.02, "commands.deadband"),
        (arc(0.1, math.tau), 1, "can turn nothing like"),
    ],
)
def test_refusals_name_their_cause(points, speed, message):
    with pytest.raises(AckermannError, match=message):
        prepare(points, CAR, speed)


def test_a_car_that_may_not_reverse_is_refused_a_cusp():
    car = changed(CAR, limits={"max_reverse_speed": 0})
    with pytest.raises(AckermannError, match=r"reverses from \(2.00, 0.00\).*max_reverse_speed"):
        prepare([(0, 0), (2, 0), (1, 0)], car, 1.0)
