"""Paths as a GPS records them: with pauses, outliers, gaps and noise that wanders."""

import math

import numpy as np
import pytest
from scipy.signal import lfilter
from shapes import arc, three_point_turn

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.polyline import distances_to, subdivided

CAR = Car()
ROW = np.linspace((0, 0), (20, 0), 201)


def line(*corners, step=0.1):
    return subdivided(np.array(corners, float), step)


def paused(points, at, count=150):
    return np.insert(points, [at] * count, points[at], axis=0)


def noisy(points, noise, seed=0):
    """Noise that forgets itself in 50 points."""
    white = np.random.default_rng(seed).normal(0, noise, (500 + len(points), 2))
    return points + lfilter([math.sqrt(1 - 0.98**2)], [1, -0.98], white, axis=0)[500:]


def directions(plan):
    return [segment.direction for segment in plan.segments]


@pytest.mark.parametrize("at", [0, 100, 200])
@pytest.mark.parametrize(("noise", "decimals"), [(0.005, 2), (0.02, 4), (0.1, 4)])
def test_a_standstill_is_one_point(at, noise, decimals):
    points = noisy(paused(ROW, at), noise, at).round(decimals)
    plan = prepare(points, CAR, 1.0)
    assert directions(plan) == [1]
    assert np.abs(plan.points[:, 1]).max() < np.abs(points[:, 1]).max() + noise
    assert plan.length == pytest.approx(20, abs=0.01 + 5 * noise)


@pytest.mark.parametrize("at", [0, 100])
def test_a_localiser_that_jitters_only_at_rest(at):
    points = paused(ROW, at, 30)
    points[at : at + 30] += np.random.default_rng(1).normal(0, 0.02, (30, 2))
    plan = prepare(points, CAR, 1.0)
    assert directions(plan) == [1]
    assert np.abs(plan.points[:, 1]).max() < 0.02


@pytest.mark.parametrize("jump", [(0, 0.4), (-3, 0), (3, 0), (500_000, 5_000_000)])
@pytest.mark.parametrize(
    ("noise", "wrong"), [(0, [80]), (0, [80, 81, 82]), (0.02, [0]), (0.02, [80, 82, 200])]
)
def test_outliers_are_left_out_and_named(jump, noise, wrong):
    points = noisy(ROW, noise)
    points[wrong] += jump
    plan = prepare(points, CAR, 1.0)
    assert [outlier.point - 1 for outlier in plan.outliers] == wrong
    assert directions(plan) == [1]
    assert distances_to(ROW, plan.points).max() < 0.001 + 3 * noise


@pytest.mark.parametrize("decimals", [2, 3, 9])
def test_far_waypoints_of_a_drawn_path_are_no_outliers(decimals):
    bend = arc(2, math.pi / 2)
    plan = prepare(np.vstack([(-9, 0), bend, (2, 9), (2, 4)]).round(decimals), CAR, 1.0)
    assert not plan.outliers
    assert plan.length == pytest.approx(9 + math.pi + 7 + 5, abs=0.03)
    assert plan.length_in_reverse == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_points_that_were_clicked_at_uneven_distances_are_no_outliers(seed):
    random = np.random.default_rng(seed)
    clicks = random.normal(ROW[np.sort(random.choice(len(ROW), 50, replace=False))], 0.005)
    plan = prepare(clicks, CAR, 1.0)
    assert not plan.outliers
    assert plan.length == pytest.approx(np.ptp(clicks[:, 0]), abs=0.03)


def shunt(length, step):
    back = line((8, 0), (8 - length, 0), step=step)
    return np.vstack([line((0, 0), (8, 0)), back[1:-1], line(back[-1], (16, 0))])


@pytest.mark.parametrize(("noise", "length", "step"), [(0, 0.15, 0.01), (0.01, 0.3, 0.1)])
def test_a_short_shunt_is_kept(noise, length, step):
    plan = prepare(noisy(shunt(length, step), noise), CAR, 1.0)
    assert directions(plan) == [1, -1, 1]
    assert plan.length_in_reverse == pytest.approx(length, abs=0.005 + 4 * noise)


def test_a_shunt_as_slow_as_drift_is_mostly_kept_and_otherwise_left_out():
    plans = [prepare(noisy(shunt(0.5, 0.02), 0.01, seed), CAR, 1.0) for seed in range(8)]
    assert {tuple(directions(plan)) for plan in plans} <= {(1, -1, 1), (1,)}
    assert np.median([plan.length_in_reverse for plan in plans]) == pytest.approx(0.5, abs=0.04)


def test_a_three_point_turn_with_a_pause_at_each_cusp():
    turn = three_point_turn(1.5, 30)
    points = np.vstack([line((-8, 0), (0, 0)), paused(paused(turn, 60), 30), line((0, 0), (-8, 0))])
    plan = prepare(noisy(points, 0.05), CAR, 1.0)
    assert directions(plan) == [1, -1, 1]
    cusps = np.array([segment.points[-1] for segment in plan.segments[:2]])
    assert cusps == pytest.approx(turn[[30, 60]], abs=0.2)


def test_a_corner_that_was_walked_is_no_cusp():
    assert directions(prepare(noisy(line((0, 0), (8, 0), (4, 7)), 0.01), CAR, 1.0)) == [1]


def test_a_jump_backwards_is_refused_with_its_place():
    with pytest.raises(AckermannError, match=r"near \(9\.\d+, .* whether the car reversed"):
        prepare(noisy(np.vstack([ROW[:96], ROW[75:]]), 0.01), CAR, 1.0)


def test_a_long_gap_is_never_taken_for_a_reversal():
    # The car made a U-turn while there was no fix.
    points = np.vstack([line((0, 0), (10, 0)), line((14, 2), (0, 2))])
    with pytest.raises(AckermannError, match=r"near \(1[34]\.\d+, .* whether the car reversed"):
        prepare(noisy(points, 0.01), CAR, 1.0)


def test_a_turn_that_is_lost_in_the_noise_is_refused():
    points = np.vstack([line((-20, 0), (0, 0)), three_point_turn(1.5), line((0, 0), (-20, 0))])
    with pytest.raises(AckermannError, match="whether the car reversed"):
        prepare(np.random.default_rng(0).normal(points, 0.3), CAR, 1.0)


def test_the_yaws_and_speeds_of_a_recording_still_count():
    true = paused(ROW, 50)
    points, speeds = noisy(true, 0.02), np.where(true[:, 0] < 10, 0.8, 0.4)
    points[20] += 5
    [segment] = prepare(points, CAR, 1.0, np.full(len(true), math.pi), speeds=speeds).segments
    assert segment.direction == -1
    assert [segment.speed_at(8), segment.speed_at(10.5)] == pytest.approx([0.8, 0.4])
