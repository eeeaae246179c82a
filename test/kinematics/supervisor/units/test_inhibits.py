"""What each kind of reason does to the car."""

import runpy

import pytest

from ackermann_kinematics.supervisor import inhibits
from ackermann_kinematics.supervisor.inhibits import Cause, strictest


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_each_kind_of_reason_has_the_effect_that_the_manual_gives():
    # The table is built on import, which a mutation run has behind it. So build it again.
    causes = runpy.run_module(inhibits.__name__)["Cause"]
    for name, word, remedy, *effect in [
        ("EMERGENCY_STOP", "emergency", "release", "NOBODY", "emergency", True),
        ("NO_HEARTBEAT", "heartbeat", "false", "NOBODY", "emergency", False),
        ("WHEEL_BLOCKED", "blocked", "follows", "PERSON", "emergency", True),
        ("JOINTS_SILENT", "stopped", "reading", "PERSON", "emergency", False),
        ("SCANS_STOPPED", "scans", "good scan", "CREEPING_PERSON", "ordinary", False),
        ("OBSTACLE", "obstacle", "override", "ANYONE", "as needed", False),
    ]:
        rule = causes[name].value
        assert [rule.who.name, rule.braking.value, rule.ends_goals] == effect
        assert word in rule.text
        assert remedy in rule.cleared_by


def test_the_details_fill_the_text():
    assert str(Cause.JOINTS_MISNAMED("a", "b")) == "joint_states has a but not b"


def test_the_first_of_those_that_let_the_fewest_drive_counts():
    found = [Cause.RUNAWAY(), Cause.SCANS_EMPTY(), Cause.SCANS_FROZEN(), Cause.NO_COMMAND()]
    assert (strictest(found), strictest([])) == (Cause.SCANS_EMPTY(), None)
