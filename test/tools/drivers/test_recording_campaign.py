"""A few runs of the campaign of benchmarks/recordings.py."""

from pathlib import Path

import pytest
from recording_campaign import drive, recording


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in range(1, 6))]
)
def test_a_recording_is_driven_with_the_right_reversals(seed):
    assert drive(recording(seed), Path("path.csv")) == ("right", "")
