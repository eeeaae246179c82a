"""The supervisor's time. At 32 Hz a gap of over 1/16 s is late, and one over 0.185 s a stall."""

import pytest

from ackermann_kinematics.supervisor.overruns import OverrunDetector
from ackermann_kinematics.supervisor.settings import Commands


def after_ticks(*sixteenths):
    time = OverrunDetector(Commands(rate=32))
    for each in sixteenths:
        time.follow(100 + each / 16)
        time.new_stall()
        time.on_awake()
    return time


def test_it_starts_at_zero_and_never_runs_backwards():
    time = after_ticks()
    moves = [(time.follow(clock), time.now) for clock in (100, 100.5, 40, 40.25)]
    assert moves == [(0, 0), (0.5, 0.5), (-60.5, 0.5), (0.25, 0.75)]


@pytest.mark.parametrize(("gap", "stall"), [(0.05, 0), (0.184, 0), (0.186, 0.186), (3, 3)])
def test_a_gap_in_which_the_actuators_may_have_timed_out_is_reported_once(gap, stall):
    time = after_ticks(0, 1)
    time.follow(100 + 1 / 16 + gap)
    assert time.new_stall() == pytest.approx(stall)
    assert (time.new_stall(), time.just_stalled) == (0, bool(stall))


def test_a_stall_before_the_first_tick_counts_from_the_first_call():
    time = after_ticks()
    for clock in (5, 5.125, 5.25):
        time.follow(clock)
    assert time.new_stall() == 0.25


@pytest.mark.parametrize(
    ("ticks", "earliest"),
    [
        ((0, 1, 2), 2),
        ((0, 1, 3), 1),  # After a late tick, for two more ticks,
        ((0, 1, 3, 3.9), 1),
        ((0, 1, 3, 4), 4),
        ((0, 1, 17, 18, 19, 20), 1),  # and after a stall, for 0.2 s.
        ((0, 1, 17, 18, 19, 20, 21), 21),
        ((0, 1, 3, 5), 1),  # A gap adds to the one before, unless the queues have drained.
        ((0, 1, 3, 5, 7), 3),
        ((0, 1, 3, 4, 6), 4),
        ((0, 1, 17, 18, 20), 1),
        ((0, 1, 17, 18, 19, 20, 21, 23), 21),
    ],
)
def test_a_message_may_have_waited_since_the_gap_began(ticks, earliest):
    assert after_ticks(*ticks).earliest_arrival == pytest.approx(earliest / 16)


def test_a_gap_that_several_messages_notice_is_still_one_gap():
    time = after_ticks(0, 1, 3)
    for clock in (100 + 5 / 16, 100 + 5.5 / 16):
        time.follow(clock)
        assert (time.new_stall(), time.earliest_arrival) == (0, 1 / 16)
