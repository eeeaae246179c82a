"""Tracks and race lines on maps whose geometry is known."""

import math
import re

import numpy as np
import pytest
from cars import SMALL, changed

from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.navigation.obstacle_map import Grid
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.racing.expression import Expression
from ackermann_kinematics.racing.race_line import race_line
from ackermann_kinematics.racing.track import closed_track
from ackermann_kinematics.tyres import Tyres

CELL = 0.05
MIDDLES = np.arange(-7, 7, CELL) + CELL / 2
PLACES = MIDDLES + 1j * MIDDLES[:, None]
CAR = changed(SMALL, limits={"max_speed": 5, "max_lateral_accel": 3})
START = Pose(0, -2, 0)


def grid(walls):
    return Grid(walls, (-7, -7), CELL)


def from_axis(places, half_length=3.0):
    """The distance from a line along x, round which the tracks run."""
    return np.abs(places - np.clip(places.real, -half_length, half_length))


def stadium(inner=1.0, outer=3.0, half_length=3.0):
    """Two walls 0.1 m thick, with free floor behind them."""
    out = from_axis(PLACES, half_length)
    return (np.abs(out - inner + 0.05) < 0.05) | (np.abs(out - outer - 0.05) < 0.05)


def disc(x, y, radius):
    return np.abs(PLACES - complex(x, y)) < radius


def least_clearance(car, line, walls, slip=0.0):
    """By brute force, from the body's rectangle to the corners of the walls' cells."""
    corners = (
        PLACES[walls][:, None] + CELL / 2 * np.array([1 + 1j, 1 - 1j, -1 + 1j, -1 - 1j])
    ).ravel()
    tail, nose, half_width = car.footprint
    least = math.inf
    for place, yaw in zip(line.points @ [1, 1j], line.headings + slip, strict=True):
        seen = (corners[np.abs(corners - place) < 1.5] - place) * np.exp(-1j * yaw)
        nearest = np.clip(seen.real, tail, nose) + 1j * np.clip(seen.imag, -half_width, half_width)
        least = np.abs(seen - nearest).min(initial=least)
    return least


def curvatures(line):
    turns = np.angle(np.exp(1j * (np.roll(line.headings, -1) - np.roll(line.headings, 1))))
    return turns / 2 / (line.length / len(line.points))


def place_in(error):
    return complex(*map(float, re.search(r"\((\S+), (\S+)\)", str(error.value)).groups()))


@pytest.mark.parametrize(("yaw", "way"), [(0.5, 1), (3.0, -1)])
def test_the_centre_line_is_midway_and_runs_the_way_that_the_start_faces(yaw, way):
    track = closed_track(grid(stadium()), Pose(1, -1.2, yaw), 0.5)
    assert from_axis(track.centre @ [1, 1j]) == pytest.approx(2, abs=0.1)
    assert track.length == pytest.approx(12 + 4 * math.pi, rel=0.02)
    assert track.centre[0] == pytest.approx((1, -2), abs=0.2)
    assert np.sign(track.centre[1, 0] - track.centre[0, 0]) == way
    inwards, outwards = (track.left, track.right)[::way]
    assert inwards == pytest.approx(from_axis(track.centre @ [1, 1j]) - 1, abs=0.03)
    assert outwards == pytest.approx(3 - from_axis(track.centre @ [1, 1j]), abs=0.03)


def test_gaps_that_the_car_would_fit_through_are_no_short_cuts_and_specks_are_passed():
    gaps = disc(0, 1, 0.4) | disc(0, -1, 0.4) | disc(2, -3, 0.4) | disc(-6, 0, 0.4)
    specks = disc(2, 1.4, 0.04) | disc(-2, -2.7, 0.04) | disc(4.3, 0, 0.04)
    ragged = np.random.default_rng(1).random(PLACES.shape) < 0.3
    walls = (stadium() | (stadium(1.1, 2.9) & ragged)) & ~gaps | specks
    line = race_line(CAR, closed_track(grid(walls), START, 0.5), 0.1)
    out = from_axis(line.points @ [1, 1j])
    assert 1.1 < out.min() < out.max() < 2.9
    assert np.ptp(line.points[:, 0]) > 8
    assert 0.1 <= least_clearance(CAR, line, walls) < 0.13


def test_a_start_between_a_speck_and_the_wall_opens_no_short_cut():
    walls = stadium() & ~disc(-1, 1, 0.5) & ~disc(-1, -1, 0.5) | disc(2, -2.5, 0.04)
    assert np.ptp(closed_track(grid(walls), Pose(2, -2.8, 0), 0.5).centre[:, 0]) > 9


@pytest.mark.parametrize("seeds", [range(8), pytest.param(range(8, 40), marks=pytest.mark.long)])
def test_the_whole_track_is_found_among_many_specks(seeds):
    for seed in seeds:
        specks = np.random.default_rng(seed).random(PLACES.shape) < 0.001
        track = closed_track(grid(stadium() | (specks & ~disc(0, -2, 0.3))), START, 0.5)
        assert np.ptp(track.centre[:, 0]) > 8, seed


def test_on_a_ring_the_fastest_line_is_the_innermost_circle():
    """A circle takes 2π √(r / a), at the plan's 90% of the lateral limit."""
    line = race_line(CAR, closed_track(grid(stadium(2, 4, 0)), Pose(0, -3, 0), 0.5), 0.2)
    radius = 2 + 0.2 + CAR.footprint.half_width
    assert np.hypot(*line.points.T) == pytest.approx(radius + 0.02, abs=0.03)
    assert line.lap_time == pytest.approx(math.tau * math.sqrt(radius / 2.7), rel=0.01)


def test_a_slow_car_takes_the_shortest_way():
    car = changed(CAR, limits={"max_speed": 0.5})
    line = race_line(car, closed_track(grid(stadium()), START, 0.5), 0.1)
    shortest = 12 + math.tau * (1.1 + car.footprint.half_width)
    assert line.lap_time == pytest.approx(shortest / 0.5, rel=0.015)


def test_a_fast_car_swings_out_and_keeps_to_its_limits_all_round():
    line = race_line(CAR, closed_track(grid(stadium(0.2, 2)), Pose(0, -1, 0), 0.5), 0.1)
    assert np.abs(line.points[:, 1]).max() > 1
    assert np.abs(curvatures(line)).max() < 1 / CAR.turning_radius
    assert 2.6 < (np.abs(curvatures(line)) * line.speeds**2).max() < 3
    accel = (np.roll(line.speeds, -1) ** 2 - line.speeds**2) / 2 / (line.length / len(line.points))
    assert -CAR.limits.max_decel < accel.min() < accel.max() < 1.001 * CAR.limits.max_accel


def test_a_long_nose_is_clear_of_the_walls_also_when_the_tyres_slip():
    car = changed(CAR, body={"front_overhang": 0.5})
    car = changed(car, tyres=vars(Tyres(1.2, 3, 3)))
    walls = stadium(0.8, 1.8)
    line = race_line(car, closed_track(grid(walls), Pose(0, -1.3, 0), 0.5), 0.1)
    slip = curvatures(line) * line.speeds**2 / 9.81 / 3
    assert 0.1 <= min(least_clearance(car, line, walls, each) for each in (0, slip)) < 0.13


def test_a_narrow_place_is_named_with_its_width():
    with pytest.raises(AckermannError, match=r"only 0\.[34]\d m wide .* needs 0\.50 m") as error:
        closed_track(grid(stadium() | disc(1, 3, 1.6)), START, 0.5)
    assert place_in(error) == pytest.approx(1 + 1.2j, abs=0.3)


def test_a_hairpin_that_the_car_cannot_turn_is_named():
    walls = stadium(0.1, 2.5) | ((PLACES.real > 1) & (from_axis(PLACES) > 0.8))
    car = changed(CAR, steering={"max_angle": 0.3})
    with pytest.raises(AckermannError, match=r"too tight .* turning radius of 1\.07 m") as error:
        race_line(car, closed_track(grid(walls), Pose(-1, -1, 0), 0.5), 0.1)
    assert place_in(error) == pytest.approx(3, abs=1.5)


@pytest.mark.parametrize(
    ("walls", "start", "cause"),
    [
        (stadium(), Pose(9, 0, 0), r"outside the map, which spans \(-7.00, -7.00\) to \(7.00"),
        (stadium(), Pose(0, -3.05, 0), "on a wall"),
        (stadium(), Pose(0, -2, 1.5), r"faces across the track; give a yaw near -?[03]\.[01]"),
        (stadium() & ~disc(0, -3, 0.4) | disc(7, 0, 1), Pose(0, -6.5, 0), "is one through"),
        (stadium(), Pose(0, 0, 0), "does not lead round any wall"),
        (stadium() | disc(0, 2, 1.2), START, "does not lead round any wall"),
        (stadium(-1) | disc(0, 0, 0.1), START, "does not lead round any wall"),
    ],
    ids=[
        "outside",
        "on a wall",
        "across",
        "beyond a gap",
        "in the infield",
        "blocked",
        "a room with a speck",
    ],
)
def test_without_a_track_at_the_start_the_cause_is_named(walls, start, cause):
    with pytest.raises(AckermannError, match=cause):
        closed_track(grid(walls), start, 0.5)


def test_an_expression_has_the_slopes_that_calculus_gives():
    unknowns = np.array([[2.0, 3.0], [5.0, 7.0], [1.0, 1.0]])
    x, y = Expression.of(unknowns, 0), Expression.of(unknowns, 1)
    result = 1 - (x * y - x**3) / y
    assert result.values == pytest.approx([1 - 2 + 8 / 3])
    assert np.ravel([result.slopes[0], result.slopes[1]]) == pytest.approx([-1 + 4, -8 / 9])
