"""`ackermann prove`: what it prints, its sweeps, and what it refuses."""

import json
import re
from pathlib import Path

import pytest
from support import ackermann


def test_a_failure_has_status_1_and_prints_its_cause():
    printed = ackermann("prove", "full-lock-left", "--true", "wheelbase_scale=1.1", status=1)
    assert re.search(r"radius +0\.866 m +0\.9\d\d m +±0\.009 m +FAIL +1", printed)
    assert "Likely cause 1: The car turns as if its wheelbase" in printed


def test_a_sweep_compares_the_values_in_their_order():
    sweep = ("--sweep", "geometry.wheelbase=0.8,0.4", "--json", "--out", "out")
    runs = json.loads(ackermann("prove", "full-lock-left", *sweep))["runs"]
    radii = {run["value"]: run["checks"][0]["measured"] for run in runs}
    assert list(radii) == ["0.8", "0.4"]
    assert radii == pytest.approx({"0.8": 0.8 * 3**0.5, "0.4": 0.4 * 3**0.5}, rel=0.005)
    page = Path("out/report.html").read_text("utf-8")
    assert "<h2>full-lock-left: radius</h2>" in page
    assert f"{radii['0.8']:.3f} m</td>" in page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("circel", "no such manoeuvre; choose from straight"),
        ("--set limits.max_speed=0", "allow 0 m/s"),
        ("slalom --set limits.max_speed=0.002 --set commands.deadband=0", "over 1200 s"),
        ("--sweep steering.lag=0.1", "2 to 16"),
        ("--sweep steering.lag=" + ",".join(f"0.{n}" for n in range(17)), "not 17"),
        ("--sweep steering.lag=0.1,7", "7 is outside"),
        ("--sweep true.lag_scal=1,2", "did you mean lag_scale"),
        ("--sweep steering.lag=0,1 --sweep limits.max_speed=1,2", "one setting at a time"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(arguments, message):
    assert message in ackermann("prove", *arguments.split(), status=2)
    assert not Path("runs").exists()


@pytest.mark.long
def test_a_sweep_marks_the_path_of_a_value_that_failed_in_another_manoeuvre():
    sweep = "--sweep", "true.lag_scale=1,4", "--out", "out"
    printed = ackermann("prove", "full-lock-left", "steering-step", *sweep, status=1)
    assert [line.split()[0] for line in printed.splitlines() if "FAIL" in line] == ["steering-step"]
    page = Path("out/report.html").read_text("utf-8")
    tags = re.findall(r'class="tag (\w*)"[^>]*>(\d)<', page)
    assert set(tags) == {("", "1"), ("bad", "4")}
