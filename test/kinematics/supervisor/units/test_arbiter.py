"""Which source is in control. A command is fresh for 0.5 s, and the hold-off takes 3 s."""

import math
from dataclasses import replace

import pytest

from ackermann_kinematics.car import Car
from ackermann_kinematics.motion import STOP, Command
from ackermann_kinematics.supervisor.arbiter import Arbiter
from ackermann_kinematics.supervisor.conversion import asks_to_move
from ackermann_kinematics.supervisor.inhibits import Cause, Who
from ackermann_kinematics.supervisor.settings import Commands, Source

GO = Command(1)
SOURCES = {
    "nav": Source("nav/cmd"),
    "other": Source("other/cmd"),
    "brief": Source("brief/cmd", timeout=0.25),
    "peer": Source("peer/cmd", priority=100),
    "person": Source("person/cmd", priority=100, manual=True),
    "stick": Source("stick/cmd", priority=50, manual=True, yield_when_idle=True),
    "guard": Source("guard/cmd", priority=200),
}


class Desk:
    def __init__(self, **settings):
        self.arbiter, self.commands = Arbiter(SOURCES), Commands(**settings)

    def send(self, now, **commands):
        for source, command in commands.items():
            timeout = self.arbiter.timeout(source, self.commands)
            driving = asks_to_move(Car(commands=self.commands), command)
            self.arbiter.on_command(source, command, now, now, timeout, driving)

    def winner(self, now, who=Who.ANYONE, **commands):
        self.send(now, **commands)
        offer = self.arbiter.choose(now, self.commands, who)
        return offer and offer.source

    def why_nobody(self, now):
        assert self.winner(now) is None
        return self.arbiter.why_nobody(now, self.commands)


def test_an_offer_knows_its_arrival_and_the_time_since_the_one_before():
    arbiter, commands = Arbiter(SOURCES), Commands()
    assert arbiter.take_over(commands) == []
    arbiter.on_command("nav", GO, 1.25, 1, 0.5, True)
    assert arbiter.choose(1.25, commands, Who.ANYONE) == ("nav", GO, 1, math.inf, 0.5)
    arbiter.on_command("nav", STOP, 1.5, 1.25, 0.5, False)
    assert arbiter.choose(1.5, commands, Who.ANYONE) == ("nav", STOP, 1.25, 0.25, 0.5)


def test_the_highest_priority_wins_and_among_equals_the_one_in_control_stays():
    desk = Desk()
    assert desk.winner(0, nav=GO) == "nav"
    assert desk.winner(0.25, other=GO) == "nav"
    assert desk.winner(0.5) == "other"
    assert desk.winner(0.5, nav=GO) == "other"
    assert desk.winner(0.5, guard=STOP) == "guard"


@pytest.mark.parametrize(
    ("source", "later_setting", "life"),
    [("nav", 0.5, 0.5), ("brief", 0.1, 0.25), ("nav", 5, 0.5), ("nav", 0.1, 0.1)],
)
def test_a_command_lives_for_the_shortest_timeout_since_it_came(source, later_setting, life):
    desk = Desk()
    desk.send(0.2, **{source: GO})
    desk.commands = replace(desk.commands, timeout=later_setting)
    assert desk.winner(0.199 + life) == source
    assert desk.why_nobody(0.2 + life) == Cause.NO_COMMAND()


def test_it_stays_even_if_its_equal_was_there_first():
    desk = Desk(resume_after_take_over=True, hold_off=0)
    assert desk.winner(0, Who.PERSON, peer=GO, person=GO) == "person"
    assert desk.winner(0.25) == "person"


def test_forgotten_commands_are_not_obeyed():
    desk = Desk()
    desk.send(0, nav=GO)
    desk.arbiter.forget_commands()
    assert desk.winner(0) is None


@pytest.mark.parametrize(
    ("who", "winner"),
    [
        (Who.ANYONE, "guard"),
        (Who.PERSON, "person"),
        (Who.CREEPING_PERSON, "person"),
        (Who.NOBODY, None),
    ],
)
def test_only_those_who_may_drive_are_chosen(who, winner):
    assert Desk().winner(0, who, guard=GO, person=GO) == winner


@pytest.mark.parametrize(
    ("stick", "winner"),
    [
        (Command(-0.03, 0.01), "nav"),
        (Command(-0.04), "stick"),
        (Command(0, steering=-0.02), "stick"),
    ],
)
def test_a_resting_stick_gives_way(stick, winner):
    assert Desk().winner(0, nav=GO, stick=stick) == winner


class TestAnInterruptedSource:
    def interrupted(self, **settings):
        desk = Desk(**settings)
        desk.send(1, nav=GO)
        desk.arbiter.interrupt(["other", "nav"])
        return desk

    def test_it_is_named_until_it_has_been_silent_for_its_timeout(self):
        desk = self.interrupted()
        desk.send(1.25, nav=GO)
        assert desk.why_nobody(1.74) == Cause.INTERRUPTED("nav/cmd")
        assert desk.why_nobody(1.75) == Cause.NO_COMMAND()

    @pytest.mark.parametrize(
        ("now", "excused", "winner"),
        [(1.49, 0, None), (1.5, 0, "nav"), (3.49, 2, None), (3.5, 2, "nav")],
    )
    def test_that_silence_counts_without_a_tick_but_not_during_a_stall(self, now, excused, winner):
        desk = self.interrupted()
        desk.arbiter.excuse_silence(excused)
        assert desk.winner(now, nav=GO) == winner

    @pytest.mark.parametrize(
        ("speed", "deadband", "winner"), [(0, 0, "nav"), (0.02, 0.03, "nav"), (-0.03, 0.03, None)]
    )
    def test_a_stop_lets_it_start_anew(self, speed, deadband, winner):
        desk = self.interrupted(deadband=deadband)
        desk.send(1, nav=Command(speed))
        assert desk.winner(1, nav=GO) == winner

    def test_one_that_was_not_driving_need_not(self):
        desk = Desk()
        desk.send(1, nav=STOP)
        desk.arbiter.interrupt(["nav", "other"])
        assert desk.winner(1, nav=GO) == "nav"
        assert desk.winner(1.5, other=GO) == "other"


class TestATakeOver:
    @pytest.mark.parametrize(
        ("source", "interrupted"),
        [("nav", True), ("peer", True), ("guard", False), ("stick", False)],
    )
    def test_it_interrupts_autonomy_up_to_the_persons_priority(self, source, interrupted):
        desk = Desk(hold_off=0)
        desk.winner(0, person=GO)
        desk.winner(0.25, **{source: GO})
        assert desk.winner(0.5, **{source: GO}) == (None if interrupted else source)

    @pytest.mark.parametrize(
        ("source", "resume", "ends"),
        [("person", False, True), ("person", True, False), ("guard", False, False)],
    )
    def test_it_ends_the_goals_unless_they_are_to_resume(self, source, resume, ends):
        desk = Desk(resume_after_take_over=resume)
        desk.winner(0, **{source: GO})
        assert desk.arbiter.take_over(desk.commands) == [Cause.TAKEN_OVER()] * ends

    def test_those_below_are_held_off_for_a_while(self):
        desk = Desk(resume_after_take_over=True)
        desk.winner(1, person=GO)
        assert desk.winner(2, guard=GO) == "guard"
        desk.send(3.75, nav=GO)
        assert desk.why_nobody(3.99) == Cause.HELD_OFF()
        assert desk.winner(4) == "nav"

    def test_or_until_they_are_released(self):
        desk = Desk(hold_until_released=True)
        desk.winner(1, person=GO)
        assert desk.winner(99, nav=GO) is None
        desk.arbiter.end_hold_off()
        assert desk.winner(99) == "nav"
