"""What tests in several folders share."""

import json
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ackermann_tools.cli.main import main

ROOT = Path(__file__).resolve().parents[1]


def ackermann(*arguments, status=0):
    """Run the command, check its exit status, and return what it printed."""
    result = CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def variants(cases, default):
    """Parameters for a test. Only the cases in `default` run without `--long`."""
    cases = [each if isinstance(each, tuple) else (each,) for each in cases]
    default = [each if isinstance(each, tuple) else (each,) for each in default]
    assert all(each in cases for each in default)
    return [
        pytest.param(*each, marks=() if each in default else pytest.mark.long) for each in cases
    ]


def calibrated(*arguments, status=0):
    return json.loads(ackermann("calibrate", *arguments, "--json", status=status))


def real_data(name):
    """A public log or track. They are not ours to ship, so a test skips without them."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data file {name} is not beside this checkout")
    return path


def fit_circle(x, y):
    """The centre's x and y, and the radius, by least squares."""
    x, y = np.asarray(x), np.asarray(y)
    a, b, c = np.linalg.lstsq(np.c_[2 * x, 2 * y, np.ones_like(x)], x * x + y * y, rcond=None)[0]
    return a, b, np.sqrt(c + a * a + b * b)
