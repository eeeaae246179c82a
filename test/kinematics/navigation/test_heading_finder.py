"""The creep before a plan, for a localiser that needs half a metre to see the heading."""

import itertools

import pytest
from cars import PLAIN, changed

from ackermann_kinematics.motion import Motion
from ackermann_kinematics.navigation.heading_finder import HeadingFinder
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.tracking.settings import Tracking
from ackermann_kinematics.uncertainty import Uncertainty


def creep(free, car=PLAIN, needed=0.5):
    """The supervisor lets the car move only in the `free` directions. Also returns how far."""
    finder, sent, x = HeadingFinder(car, Tracking(), Navigation()), Motion(), 0.0
    for now in itertools.count(0, car.tick):
        assert now < 30, "the search does not end"
        speed = finder.command(now, Uncertainty(0.05, abs(x) > needed), sent).speed
        if finder.found or finder.failure:
            break
        sent = Motion(speed if any(speed * way > 0 for way in free) else 0.0)
        x += sent.speed * car.tick
    return finder, x


@pytest.mark.parametrize(("free", "end"), [((1, -1), 0.5), ((-1,), -0.5)])
def test_it_creeps_forward_or_else_backward(free, end):
    finder, x = creep(free)
    assert finder.found
    assert x == pytest.approx(end, abs=0.02)


@pytest.mark.parametrize(("free", "reverse"), [((), 1.0), ((-1,), 0.0)])
def test_a_car_that_cannot_move_gives_up(free, reverse):
    finder, x = creep(free, changed(PLAIN, limits={"max_reverse_speed": reverse}))
    assert "holds the car" in finder.failure
    assert (finder.found, x) == (False, 0)


def test_it_does_not_creep_for_ever():
    finder, x = creep((1,), needed=100)
    assert "was not found" in finder.failure
    assert x < 5
