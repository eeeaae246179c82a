"""A few runs of the campaign of benchmarks/recordings.py."""

from pathlib import Path

import pytest
from recording_campaign import drive, recording


def test_a_recording_is_driven_with_the_right_reversals():
    assert drive(recording(0), Path("path.csv")) == ("right", "")


@pytest.mark.long
def test_recordings_are_driven_with_the_right_reversals_or_refused():
    outcomes = [drive(recording(seed), Path("path.csv")) for seed in range(1, 6)]
    assert [kind for kind, _ in outcomes if kind != "right"] in ([], ["refused"]), outcomes
