"""What `go` says of a goal that it cannot reach. Each remedy that it names must work."""

import math

import pytest
from sites import CAR, NOSE, SIDE, TAIL, hall, navigating, partition

NEEDED = 0.11  # m: Smac takes 9 cells for the padded car, and the lidar one on each side


def obstruction(world, goal, **others):
    leg = navigating(world, **others)[1].go(goal)
    assert leg.distance < 0.002
    return leg.obstruction


def test_a_goal_off_the_map():
    assert "outside the map" in obstruction(hall(), (20, 0, 0)).reason


def test_a_goal_in_a_wall_and_one_too_near_it():
    assert "overlap a wall" in obstruction(hall(), (7.8, 0, 0)).reason
    found = obstruction(hall(), (8 - NOSE - 0.01, 1, 0))
    assert "would be 0.010 m from a wall" in found.reason
    assert math.dist((found.x, found.y), (8, 1)) < SIDE + 0.05


def test_a_start_too_near_a_wall():
    found = obstruction(hall(), (3, 0, 0), start=(0, 2.8 - SIDE - 0.01, 0))
    assert "where it is now, the car would be 0.010 m from a wall" in found.reason


def test_a_room_without_a_door():
    found = obstruction(hall(*partition()), (6, 0, 0))
    assert "closed off" in found.reason
    assert found.too_wide is None


@pytest.mark.parametrize("width", [0.3, pytest.param(0.35, marks=pytest.mark.long)])
def test_the_widest_of_the_doors_that_are_too_narrow_is_named(width):
    walls = *partition((-0.1, 0.1), (2, 2 + width)), *partition((-1, 0), x=1.5)
    found = obstruction(hall(*walls), (6, 0, 0))
    assert found.too_wide == pytest.approx(2 * SIDE + 2 * NEEDED - width, abs=1e-5)
    assert math.dist((found.x, found.y), (3.1, 2 + width / 2)) < 0.11


@pytest.mark.long
def test_a_door_that_is_widened_by_as_much_is_passed_both_ways():
    found = obstruction(hall(*partition((1, 1.3))), (6, 0, 0))
    widened = 1.3 + 0.05 * math.ceil(found.too_wide / 0.05)
    _, navigator = navigating(hall(*partition((1, widened))))
    for goal in [(6, 0, 0), (0, 0, 0)]:
        leg = navigator.go(goal)
        assert leg.reached
        assert not leg.too_tight


@pytest.mark.long
def test_a_corner_that_the_car_is_too_wide_for():
    corridor = hall((-2, 3, 0.3, 2.8), (-2, 8, -2.8, -0.3), (3.6, 8, -0.3, 2.8))
    found = obstruction(corridor, (3.3, 2, math.pi / 2))
    assert math.dist((found.x, found.y), (3.3, 0)) < 1.2  # It swings out before the corner.
    assert "too wide to get round a wall" in found.reason
    # At 45°, a box fits the corner if its width is √2 times the corridor's, less half its length.
    length, width = (each + 2 * NEEDED for each in (NOSE - TAIL, 2 * SIDE - found.too_wide))
    assert 0.4 < width + length / 2 <= math.sqrt(2) * 0.6


@pytest.mark.long
def test_a_corridor_that_the_car_turns_too_widely_for():
    forward_only = CAR.changed({"limits.max_reverse_speed": 0})
    corridor, goal = hall((-2, 8, 1.1, 2.8), (-2, 8, -2.8, -1.1), (4, 8, -3, 3)), (0, 0, math.pi)
    found = obstruction(corridor, goal, vehicle=forward_only, start=(-1.5, 0, 0))
    radius = CAR.turning_radius - found.turns_too_widely
    # A U-turn begins with the car's side at one wall, and its outer corner passes the other.
    outer = 1.15 * radius + SIDE
    assert 2.0 < outer + math.hypot(outer, NOSE) + 2 * NEEDED < 2.25

    nimble = forward_only.changed({"steering.max_angle": math.atan(0.5 / radius)})
    assert navigating(corridor, vehicle=nimble, start=(-1.5, 0, 0))[1].go(goal).reached
