"""The mistakes that sources make."""

import pytest
from rig import CAR

from ackermann_kinematics.motion import Command
from ackermann_kinematics.supervisor.arbiter import Offer
from ackermann_kinematics.supervisor.input_warnings import SIDEWAYS, TOO_TIGHT, InputWarnings


def after(*turns):
    """Each turn is the steering asked, the steering held, and for how long. Full lock is 0.5."""
    warnings = InputWarnings()
    for asked, held, duration in turns:
        warnings.on_twist(CAR, Offer("cmd_vel", Command(1, 1), 10, 0, 1), asked, held, 10, duration)
    return warnings.recent(CAR, 10)


def test_a_mistake_is_named_by_its_topic_for_three_seconds_after_it_was_last_made():
    warnings = InputWarnings()
    warnings.add("teleop", SIDEWAYS, 1)
    warnings.add("teleop", SIDEWAYS, 2)
    assert warnings.recent(CAR, 4.99) == [f"teleop/cmd_vel: {SIDEWAYS}"]
    assert warnings.recent(CAR, 5) == []


@pytest.mark.parametrize(
    ("turn", "named"),
    [
        ((-0.51, -0.48, 2), True),
        ((0.51, 0.48, 1.9), False),
        ((0.5, 0.5, 2), False),
        ((0.6, 0.475, 2), False),
    ],
)
def test_two_seconds_of_asking_for_more_at_full_lock_are_a_mistake(turn, named):
    assert after(turn) == [f"cmd_vel: {TOO_TIGHT}"] * named


@pytest.mark.parametrize(("again", "named"), [(0.9, False), (1, True), (5, True)])
def test_other_turns_count_against_that_time_but_earn_no_credit(again, named):
    assert bool(after((0, 0, 9), (1, 0.5, 1.5), (0, 0, 0.5), (1, 0.5, again))) == named
