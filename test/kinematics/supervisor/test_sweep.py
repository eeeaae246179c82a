"""The closed form for a rectangle on an arc, against moving the rectangle in small steps."""

import math

import numpy as np
import pytest

from ackermann_kinematics.car import Car
from ackermann_kinematics.limits import Steering
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.swept_path import SweptPath

STEP, LENGTH = 0.001, 4.0  # m
SPREAD = 0.01
FOOTPRINT = PaddedFootprint(Car())
POINTS = np.random.default_rng(0).uniform(-1.5, 1.5, (1000, 2)) @ [1, 1j]


def stepped_travel(curvature, direction):
    """To each point's first step inside the margin."""
    steps = np.arange(0, LENGTH, STEP)
    headings = np.exp(1j * curvature * direction * steps)
    positions = np.cumsum(headings * direction * STEP) - direction * STEP
    seen = (POINTS[:, None] - positions) / headings
    back, front, _, side = FOOTPRINT.with_margin(direction)
    end = FOOTPRINT.body.front if direction > 0 else FOOTPRINT.body.back
    side += SPREAD * np.maximum(direction * (POINTS.real[:, None] - end), 0)
    inside = (seen.real > back) & (seen.real < front) & (np.abs(seen.imag) < side)
    return np.where(inside.any(axis=1), steps[inside.argmax(axis=1)], np.inf)


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("curvature", [0, 0.3, -1.2, 2.5])
def test_travel_and_bounds_agree_with_small_steps(curvature, direction):
    expected = stepped_travel(curvature, direction)
    travel = FOOTPRINT.travel_to(POINTS, curvature, direction, SPREAD)[0]
    travel[travel > LENGTH] = np.inf
    assert np.isfinite(expected).sum() > 50
    # A point that only grazes the edge may fall either way.
    assert np.isclose(travel, expected, atol=5 * STEP).mean() > 0.995
    for length in (0.1, 1.0, 3.0):
        box = SweptPath(FOOTPRINT, direction, 0.0, curvature, curvature).bounds(length)
        assert box.contains(POINTS[expected < length]).all()


@pytest.mark.parametrize("direction", [1, -1])
@pytest.mark.parametrize("steering", [1.0, 1.35, -1.5, 1.57])
@pytest.mark.parametrize("axle", ["front", "rear"])
def test_a_car_that_turns_about_a_point_under_itself_meets_points_on_every_side(
    axle, steering, direction
):
    layout = Steering(max_angle=1.57, axle=axle, single_wheel=True)
    footprint, curvature = PaddedFootprint(Car(steering=layout)), math.tan(steering) / 0.5
    tail, nose, _, side = footprint.body
    points = footprint.outside_padding(POINTS / 2)
    points = points[~footprint.with_margin(direction).contains(points)]
    turns, centre = np.arange(0, 6, 0.002), 1j / curvature
    seen = (points[:, None] - centre) * np.exp(-1j * direction * np.sign(steering) * turns) + centre
    inside = (seen.real > tail) & (seen.real < nose) & (np.abs(seen.imag) < side)
    touch = np.where(inside.any(axis=1), turns[inside.argmax(axis=1)], np.inf)
    assert np.isfinite(touch).sum() > 100

    sweep = SweptPath(
        footprint, direction, 0, curvature, curvature, None, *[math.cos(steering)] * 2
    )
    per_turn = 0.5 / abs(math.sin(steering))  # m of the wheel
    for point, turn in zip(points[touch < 6], touch[touch < 6], strict=True):
        room = sweep.free_distance(np.array([point]), turn * per_turn, 0.0)
        assert room.free <= room.to_touch < turn * per_turn or room.free == 0
