"""Fields as a planner gives them: each row by its two ends, and each turn by many points."""

import math

import numpy as np
import pytest

from ackermann_kinematics.car import Car
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.pose import Pose
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.polyline import subdivided

CAR, RADIUS, LENGTH, ROWS = Car(), 0.5 / math.tan(0.5236), 13.0, 4
TILT = np.exp(0.7j)


def u_turn(width, radius):
    quarter = (math.pi / 2 * radius, 1 / radius)
    return [quarter, (width - 2 * radius, 0), quarter]  # With less width, it reverses.


def field(width, turn):
    """Rows along x from 0 to `LENGTH`, before they are tilted. No turn means square ends."""
    points = []
    for row in range(ROWS):
        pose = Pose(LENGTH * (1 - row % 2), row * width, math.pi * (row % 2))
        points += [pose.advanced(-LENGTH, 0, 0)[:2], pose[:2]]
        for length, curvature in turn if row < ROWS - 1 else ():
            for _ in range(count := math.ceil(abs(length) / 0.1)):
                pose = pose.advanced(length / count, 0, (-1) ** row * curvature * length / count)
                points.append(pose[:2])
    places = np.array(points) @ [1, 1j] * TILT
    return np.c_[places.real, places.imag]


def untilted(points):
    places = np.asarray(points) @ [1, 1j] / TILT
    return places.real, places.imag


def worst_in_the_field(plan, width):
    x, y = untilted(plan.points)
    assert (x[[0, -1]], y[[0, -1]]) == pytest.approx(np.array([(0, 0), (0, 3 * width)]), abs=0.02)
    inside = y[(x > 0) & (x < LENGTH)]
    return np.abs(inside - width * np.round(inside / width)).max()


@pytest.mark.parametrize("rounded", [False, True], ids=["ends", "close points, to 1 cm"])
@pytest.mark.parametrize(
    ("width", "radius"), [(0.5, 0.25), (1.2, 0.6), (1.7, 0.85), (3, 0.4), (8, 0.4), (1, 0), (3, 0)]
)
def test_a_tight_headland_turn_is_named_and_stays_out_of_the_rows(width, radius, rounded):
    points = field(width, u_turn(width, radius) if radius else [])
    plan = prepare(subdivided(points, 0.25).round(2) if rounded else points, CAR, 1.0)
    assert worst_in_the_field(plan, width) < 0.02
    assert [segment.direction for segment in plan.segments] == [1]
    assert np.abs(plan.segments[0].curvatures).max() < 1 / RADIUS
    x, _ = untilted([place[:2] for place in plan.tight_places])
    assert len(x) >= ROWS - 1
    assert (np.abs(x - LENGTH / 2) > LENGTH / 2 - 0.1).all()
    assert "3 headland turns go farther out" in plan.feasibility


def test_a_path_that_a_car_has_driven_is_moved_least_and_so_leaves_its_rows():
    plan = prepare(field(1.2, u_turn(1.2, 0.6)), CAR, 1.0, driven=True)
    assert worst_in_the_field(plan, 1.2) > 0.2


@pytest.mark.parametrize(("width", "cusps"), [(2.5, 0), (1.0, 6)])
def test_turns_that_the_car_can_drive_are_left_alone(width, cusps):
    plan = prepare(field(width, u_turn(width, 1.0)), CAR, 1.0)
    assert worst_in_the_field(plan, width) < 0.01
    assert (plan.tight_places, plan.outliers, len(plan.segments) - 1) == ([], (), cusps)
    assert plan.moved < 0.01


def test_a_turn_that_needs_more_headland_than_is_allowed_is_refused_with_both_remedies():
    with pytest.raises(AckermannError, match=r"headland turn .*max_error.* radius of 1.00 m"):
        prepare(field(1.2, u_turn(1.2, 0.6)), CAR, 1.0, max_error=1.0)


def test_a_tight_turn_with_a_reversal_is_refused_if_it_would_swing_into_the_rows():
    with pytest.raises(AckermannError, match=r"headland turn .* swing into the rows"):
        prepare(field(0.8, u_turn(0.8, 0.6)), CAR, 1.0)


def test_a_wider_turn_is_not_laid_over_the_longer_rows_of_a_slanting_headland():
    rows = [(0, 0), (10, 0), (10, 0.5), (0, 0.5), (0, 1), (13, 1), (13, 1.5), (0, 1.5)]
    with pytest.raises(AckermannError, match=r"turn from \(9.9\d, 0.00\) .* swing into the rows"):
        prepare(rows, CAR, 1.0)
