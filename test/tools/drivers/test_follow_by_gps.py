"""`follow --pose`, judged by the true pose in run.csv."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import ackermann

METRES_PER_DEGREE = 111_132  # of latitude, at 45°


@pytest.fixture
def north():
    Path("north.csv").write_text(f"latitude,longitude\n45,9\n{45 + 8 / METRES_PER_DEGREE:.9f},9\n")
    return "north.csv"


def followed(*arguments, status=0):
    result = json.loads(ackermann("follow", *arguments, "--out", "run", "--json", status=status))
    return result, np.genfromtxt("run/run.csv", delimiter=",", names=True)


def test_degrees_are_driven_by_gps_and_the_car_waits_in_an_outage(north):
    result, run = followed(north, "--true", "gps_outage=5:14", "--true", "steering_offset=0.02")
    assert result["pose"] == "gps"
    assert abs(run["x"]).max() < 0.15
    assert run["y"][-1] == pytest.approx(8, abs=0.1)
    assert abs(run["true_speed"][(run["time"] > 12) & (run["time"] < 14)]).max() < 0.01
    assert "tracking.max_uncertainty" in result["waits"][-1]["reason"]
    fixes = np.genfromtxt("run/gps.csv", delimiter=",", names=True)
    assert np.isnan(fixes["fix_x"]).sum() == 9 * 5
    ackermann("report", "run/run.csv", "--out", "again")
    for folder in ("run", "again"):
        assert "no fix: the estimate" in Path(folder, "report.html").read_text("utf-8")
    assert Path("again/gps.csv").read_text() == Path("run/gps.csv").read_text()


def test_a_plain_receiver_does_not_move_and_is_told_what_to_set(north, monkeypatch):
    monkeypatch.setattr("ackermann_tools.cli.verbs.follow.PATIENCE", 1.0)
    result, run = followed(north, "--set", "gps.enabled=true", status=1)
    assert abs(run["y"]).max() < 0.001
    assert "Without RTK, set that and tracking.max_error to 2.4 m" in result["lost"]


def test_by_odometry_large_wheels_overshoot(north):
    _, run = followed(north, "--pose", "odometry", "--true", "radius_scale=1.05")
    assert run["y"][-1] == pytest.approx(8 * 1.05, abs=0.05)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--true", "gps_outage=9:5"], "is not START:END"),
        (["--true", "gps_outage=1:5", "--pose", "truth"], "this car has no GPS"),
    ],
)
def test_an_outage_that_cannot_happen_is_refused(north, arguments, message):
    assert message in ackermann("follow", north, *arguments, status=2)
