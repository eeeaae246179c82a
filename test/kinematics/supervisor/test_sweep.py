"""The closed form for a rectangle on an arc, against moving the rectangle in small steps."""

import numpy as np
import pytest

from ackermann_kinematics.car import Car
from ackermann_kinematics.supervisor.obstacles.padded_footprint import PaddedFootprint
from ackermann_kinematics.supervisor.obstacles.sweep import Sweep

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
        box = Sweep(FOOTPRINT, direction, 0.0, curvature, curvature).bounds(length)
        assert box.holds(POINTS[expected < length]).all()
