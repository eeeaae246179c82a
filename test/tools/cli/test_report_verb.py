"""`ackermann report` of a run.csv, against a path and a map."""

import json
from pathlib import Path

import numpy as np
import pytest
from maps import yard
from support import ROOT, ackermann

from ackermann_description.vehicle_file import load_vehicle


def saved_run(header="time,x,y,yaw", length=2.0, side=0.3):
    """Along x at 1 m/s, and `side` to the left of that at x = 1. The third pose is missing."""
    time = np.arange(round(50 * length) + 1) / 50
    table = np.c_[time + 1.7e9, time, np.interp(time, [0, 1, 2], [0, side, 0]), 0 * time]
    table[2, 1:] = np.nan
    np.savetxt("log.csv", table, delimiter=",", header=header, comments="")
    return "log.csv"


def reported(*arguments, status=0):
    return json.loads(ackermann("report", *arguments, "--json", "--out", "out", status=status))


def test_a_stored_run_is_written_again_as_it_was():
    stored = ROOT / "test/released/run.csv"
    assert "give --vehicle" in ackermann("report", stored, "--out", "out")
    assert Path("out/run.csv").read_text() == stored.read_text()


@pytest.mark.parametrize("header", ["time,x,y,yaw", "Time (s),odom_x,odom_y,odom_yaw"])
def test_a_run_is_judged_against_a_path_and_a_map(header):
    Path("path.csv").write_text("east,north\n0,0\n2,0\n")
    path = "--path", "path.csv", "--column", "x=east", "--column", "y=north"
    result = reported(saved_run(header), *path, "--map", yard(half_y=1))
    assert result["max_cross_track"] == pytest.approx(0.3)
    assert result["worst_place"] == pytest.approx({"time": 1, "x": 1, "y": 0.3})
    assert result["least_clearance"] == pytest.approx(1 - 0.3 - load_vehicle().footprint[2])
    assert ("Judged by odometry" in Path("out/report.html").read_text("utf-8")) == (
        "odom" in header
    )


@pytest.mark.parametrize("option", ["--column", "--run-column"])
def test_a_runs_columns_can_be_named(option):
    log = saved_run("stamp,Pose X,pose_y,pose_theta", side=0)
    named = [
        f"{option}={each}" for each in ("time=stamp", "x=Pose X", "y=pose_y", "yaw=pose_theta")
    ]
    assert reported(log, *named)["distance"] == pytest.approx(2, abs=0.05)
    assert "--run-column ROLE=NAME from stamp" in ackermann("report", log, named[0], status=2)


def test_a_run_is_judged_against_a_path_that_this_car_would_be_refused():
    Path("path.csv").write_text("x,y\n0,0\n2,0\n2,2\n")
    strict = "--set", "tracking.max_error=0.01"
    result = reported(saved_run(), "--path", "path.csv", *strict)
    assert result["max_cross_track"] == pytest.approx(0.3)


def test_a_run_through_a_wall_fails():
    assert reported(saved_run(length=5), "--map", yard(), status=1)["touched"]


def test_a_yaw_that_wraps_is_unwrapped():
    Path("log.csv").write_text("time,x,y,yaw\n0,0,0,3.1\n1,-1,0,-3.1\n")
    reported("log.csv")
    yaws = np.genfromtxt("out/run.csv", delimiter=",", names=True)["yaw"]
    assert yaws == pytest.approx([3.1, 2 * np.pi - 3.1])


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("x,y\n0,0\n1,0\n", "", "has no column 'time'"),
        ("time,x,y\n0,0,0\n", "", "needs the columns x, y and yaw"),
        ("time,x (mm),y (mm),yaw\n0,0,0,0\n", "", "x_(mm) is not in SI units"),
        ("time,x,y,yaw\n0,0,0,90\n1,0,1,90\n", "", "yaw fits the path as degrees"),
        ("time,x,y,yaw\n1,0,0,0\n0,0,0,0\n", "", "log.csv:3: time is not finite, or goes back"),
        ("time,x,y,yaw\n0,0,0,0\n9000,0,0,0\n", "", "the limit is"),
        ("time,x,y,yaw\n0,0,0,0\n", "--topic odom=odom", "is not a bag"),
        ("time,x,y,yaw\n0,nan,nan,nan\n", "--map map.yaml", "has no pose"),
    ],
)
def test_what_is_no_run_is_refused(text, options, words):
    yard()
    Path("log.csv").write_text(text)
    assert words in ackermann("report", "log.csv", *options.split(), status=2)
