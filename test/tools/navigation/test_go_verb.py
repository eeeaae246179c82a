"""`ackermann go`, its file of stations and its report."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pytest
from sites import body, hall, navigating
from support import ROOT, ackermann

from ackermann_description.world.map_file import write_map
from ackermann_kinematics.errors import AckermannError
from ackermann_tools.paths.stations import read_stations


def test_the_json_has_each_leg():
    [leg] = json.loads(ackermann("go", "--goal", 0.5, 0, 0, "--out", "out", "--json"))["legs"]
    assert (leg["station"], leg["reached"], leg["obstruction"]) == ("goal 1", True, None)
    assert leg["distance"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.long
def test_the_demo_parks_on_each_station(monkeypatch, tmp_path):
    [command] = re.findall(r"^demo:.*\n.*/ackermann (.*)", (ROOT / "Makefile").read_text(), re.M)
    monkeypatch.chdir(ROOT)
    result = json.loads(ackermann(*command.split(), "--out", tmp_path, "--json"))
    assert [leg["station"] for leg in result["legs"]] == ["shelves", "bay", "charger"]
    assert all(leg["position_error"] < 0.02 and not leg["too_tight"] for leg in result["legs"])


def test_a_station_that_is_not_reached_fails_the_run_and_the_next_is_tried():
    name = '<b>"wall"</b> & co'
    Path("stations.csv").write_text(f"Name;X (m);Y (m);Yaw (rad)\n{name};1,5;-2,3;0\n007;1;0;0\n")
    printed = ackermann("go", "--goals", "stations.csv", "--out", "out", status=1)
    assert "1 of 2 stations reached" in printed
    assert re.search(r"007 +reached", printed)
    assert f"Not reached ({name}): on the goal, the car would overlap a wall" in printed
    page = Path("out/report.html").read_text("utf-8")
    assert name not in page
    assert name in html.unescape(page)


def test_the_world_may_differ_from_the_map():
    files = write_map(hall(), Path("map.yaml")), write_map(hall((2, 3, -1, 1)), Path("world.yaml"))
    printed = ackermann("go", "--map", files[0], "--world", files[1], "--goal", 1.8, 0, 0, status=1)
    assert "an obstacle that is not on the map" in printed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("", "give either --goal"),
        ("--goal 1 0 90", "give it in rad"),
        ("--goal 1 0 nan", "not a finite number"),
        ("--goal 1 0 0 --start 1 -2.3 0", "would start on a wall"),
    ],
)
def test_bad_arguments(arguments, words):
    assert words in ackermann("go", *arguments.split(), status=2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("name,x,y\ndock,1,2\n", "needs the columns name, x, y and yaw"),
        ("name,x,y,yaw_deg\ndock,1,2,90\n", "not in SI units"),
        ("name,x,y,yaw\ndock,1,2,0\nbay,1,2,90\n", ":3: a yaw of 90"),
        ("name,x,y,yaw\ndock,1,2,0\nbay,3,1,1\nTotal,4,3,1\n", ":4: 'Total' looks like a spread"),
        ("name,x,y,yaw\ndock,1,2,\n", ":2: yaw is empty"),
        ("name,x,y,yaw\ndock,1,inf,0\n", ":2: x, y or yaw is not finite"),
    ],
)
def test_bad_stations(text, words):
    Path("stations.csv").write_text(text)
    with pytest.raises(AckermannError, match=words):
        read_stations(Path("stations.csv"))


def test_the_swept_area_covers_the_car_all_the_way_and_no_more():
    simulation, navigator = navigating(hall())
    navigator.go((1, 1, 3))
    navigator.save("out")
    page = Path("out/report.html").read_text("utf-8")
    [path] = re.findall(r'class="tint"[^>]*--true[^>]* d="([^"]*)"', page)
    corners = np.array(re.findall(r"-?[\d.]+", path), float).view(complex).reshape(-1, 4)
    covered = body(simulation)[::7, ::3].reshape(-1, 1, 1)
    edges = np.roll(corners, -1, axis=1) - corners
    outside = -((covered - corners) * edges.conj()).imag / np.abs(edges)
    assert outside.max(axis=2).min(axis=1).max() < 0.02
    assert (
        np.abs(corners.reshape(-1, 1) - body(simulation)[[0, 14, -15, -1]].ravel()).min(1).max()
        < 0.002
    )
