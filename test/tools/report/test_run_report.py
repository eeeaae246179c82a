"""report.html shows what the log holds, whatever the log lacks, and needs nothing else."""

import html
import json
import re
from pathlib import Path

import bags
import numpy as np
import pytest
from maps import yard
from steady_circles import TYRES, UNKNOWN_TYRES
from support import ackermann

from ackermann_description.vehicle_file import load_vehicle
from ackermann_tools.logs.run_log import Row, RunLog
from ackermann_tools.report.blocks import Figures, Mark, Note, Plot, Series, Table
from ackermann_tools.report.chart import chart_of
from ackermann_tools.report.origin import Origin
from ackermann_tools.report.page import render_page
from ackermann_tools.report.playback import playback
from ackermann_tools.report.run import run_blocks, run_figures
from ackermann_tools.simulation.embedded import Simulation

TRUTH = ("x", "y", "yaw", "true_speed", "true_yaw_rate")
ODOMETRY = ("odom_x", "odom_y", "odom_yaw")


def circling(rows, without=()):
    """The default car on its circle of 1 m, at 0.5 m/s and 50 Hz."""
    log = RunLog(np.zeros((rows, len(Row._fields))))
    time = np.arange(rows) / 50
    pose = (np.sin(time / 2), 1 - np.cos(time / 2), time / 2)
    columns = dict(zip(("time", *TRUTH, *ODOMETRY), (time, *pose, 0.5, 0.5, *pose), strict=True))
    columns |= {"left_steering": 0.5317, "right_steering": 0.4101}
    for name, values in (columns | dict.fromkeys(without, np.nan)).items():
        log[name][:] = values
    return log


def page_of(log):
    return render_page(
        "A run", Origin(load_vehicle(), "a command"), run_blocks(load_vehicle(), log)
    )


def scene_of(page):
    return json.loads(re.search(r'<script type="application/json">(.*?)</script>', page)[1])


def test_the_demo_writes_one_page_that_agrees_with_its_log():
    result = json.loads(ackermann("demo", "--out", "out", "--json"))
    log = np.genfromtxt("out/run.csv", delimiter=",", names=True)
    page = Path("out/report.html").read_text("utf-8")
    frames = scene_of(page)["frames"]
    assert frames["left"] == pytest.approx(log["left_steering"], abs=1e-4)
    assert frames["x"] == pytest.approx(log["x"], abs=1e-4)
    assert result["distance"] == pytest.approx(abs(log["true_speed"]).sum() / 50, rel=0.01)
    assert log["true_speed"].min() < -0.1 < 0.1 < log["true_speed"].max()
    assert not re.search(r"https?:|\b(src|href)=|url\(|@import", page)


def test_figures_are_those_of_the_circle_wherever_odometry_began():
    log = circling(501)
    log["odom_x"][:], log["odom_y"][:] = 3 - log["y"], log["x"]
    log["odom_yaw"][:] += np.pi / 2
    log["odom_x"][-1] += 0.25
    assert run_figures(log) == pytest.approx(
        {
            "duration": 10,
            "distance": 5,
            "top_speed": 0.5,
            "peak_lateral_accel": 0.25,
            "worst_odometry_error": 0.25,
        },
        rel=1e-4,
    )


@pytest.mark.parametrize("rows", [1, 2, 50])
@pytest.mark.parametrize(
    "without",
    [(), TRUTH, ODOMETRY, TRUTH + ODOMETRY, Row._fields[1:]],
    ids=lambda names: len(names),
)
def test_what_a_log_lacks_is_left_out(rows, without):
    page = page_of(circling(rows, without))
    assert not re.search(r"\b(nan|inf)\b", page)
    assert ("<canvas" in page) == ("x" not in without or "odom_x" not in without)
    assert (">true</button>" in page) == ("x" not in without)
    assert ("Worst odometry error" in page) == (not without)


@pytest.mark.parametrize("tyres", [UNKNOWN_TYRES, TYRES], ids=["rigid", "understeering"])
def test_the_steered_and_the_true_radius_agree_while_the_steering_moves(tyres):
    vehicle = load_vehicle("racer", tyres)
    simulation = Simulation(vehicle)
    for speed, steering in [(0.5, 0.3), (0.5, -0.3), (2.5, -0.1)]:
        for _ in range(100):
            simulation.step(speed, steering)
    [replay] = playback(vehicle, simulation.log)
    frames = {name: np.array(each, float) for name, each in replay.scene["frames"].items()}
    swing, fast = (np.arange(300) >= 90) & (np.arange(300) < 190), -20
    assert np.ptp(frames["curvature"][swing]) > 1.8
    assert frames["steered_curvature"][swing] == pytest.approx(frames["curvature"][swing], abs=0.08)
    assert frames["steered_curvature"][fast] == pytest.approx(frames["curvature"][fast], rel=0.02)


def test_without_truth_the_replay_follows_odometry():
    scene = scene_of(page_of(circling(101, TRUTH)))
    assert not scene["true_pose"]
    assert scene["frames"]["x"][-1] == pytest.approx(np.sin(1), abs=1e-4)


@pytest.mark.parametrize("way", [1, -1], ids=["forwards", "backwards"])
def test_the_turning_centre_is_that_of_the_motion_even_in_a_slide(way):
    log = circling(101)
    log["yaw"][:] -= 0.2
    for name in ("x", "y", "yaw"):
        log[name][:] = log[name][::way].copy()
    frames = {name: np.array(each) for name, each in scene_of(page_of(log))["frames"].items()}
    to_centre = 1j * np.exp(1j * (frames["yaw"] + frames["slip"])) / frames["curvature"]
    assert frames["x"] + 1j * frames["y"] + to_centre == pytest.approx(np.full(101, 1j), abs=1e-3)


def test_a_report_says_how_it_was_made():
    Path("my car.csv").write_text("time,speed,steering\n0,0.2,0\n")
    options = "--vehicle racer --set limits.max_speed=2.5 --true noise=true --out out"
    ackermann("drive", "my car.csv", *options.split())
    page = html.unescape(Path("out/report.html").read_text("utf-8"))
    assert re.findall(r"<dd>(.*)</dd>", page)[:3] == [
        f"ackermann drive 'my car.csv' {options}",
        "racer, limits.max_speed=2.5",
        "noise=true",
    ]
    assert re.search(r">geometry.wheelbase</td>\s*<td[^>]*>0.33<", page)


@pytest.mark.long
def test_two_hours_make_a_page_that_can_be_mailed():
    page = page_of(circling(360_001))
    assert len(page) < 3_000_000
    assert scene_of(page)["frames"]["time"][-1] == 7200


def test_thinning_keeps_single_peaks_and_gaps():
    x, y = np.arange(360_000.0), np.zeros(360_000)
    y[[100_001, 200_003, 300_007]] = 5, -3, np.nan
    chart = chart_of(Plot("", "", "", [Series("", x, y)]))
    [trace] = chart.traces
    across, down = np.array(re.findall(r"(\d+) (\d+)", trace.line), float).T / chart.size
    drawn = chart.y.high - down * chart.y.span
    assert len(drawn) < 5000
    assert (drawn.max(), drawn.min()) == pytest.approx((5, -3), abs=0.001)
    assert chart.x.low + across[drawn.argmax()] * chart.x.span == pytest.approx(100_001, abs=50)
    assert trace.line.count("M") == 2


def test_equal_axes_keep_a_circle_round():
    chart = chart_of(Plot("", "", "", [Series("", [0, 1], [0, 30])], equal_axes=True))
    assert chart.x.span / chart.y.span == pytest.approx(chart.aspect)


def test_text_stays_text():
    text = '"></script><b>{{ 7 * 7 }}'
    labels = {"marks": [Mark(text, 0, 0)], "family": True, "x_names": [f"'{text}"]}
    blocks = [
        Figures([(text, text)]),
        Note(text, text),
        Table(text, [text], [[text]]),
        Plot(text, text, text, [Series(text, [0, 1], [0, 1])], **labels),
    ]
    page = render_page(text + "\udcff", Origin(load_vehicle(), text, text, text), blocks)
    assert "<b>" not in page
    assert page.count("</script>") == 1
    assert page.encode().count(b"&lt;b&gt;{{ 7 * 7 }}") == 22


@pytest.mark.parametrize(
    ("preset", "wheels"),
    [
        ("forklift", {"rear left": (-1.3, 0.425), "rear right": (-1.3, -0.425)}),
        ("tugger", {"centre": (1.1, 0)}),
        (
            "rover",
            {"front left": (0.25, 0.19), "front right": (0.25, -0.19)}
            | {"rear left": (-0.25, 0.19), "rear right": (-0.25, -0.19)},
        ),
    ],
)
def test_the_replay_has_the_wheels_of_each_layout_from_any_log(tmp_path, preset, wheels):
    vehicle = load_vehicle(preset)
    simulation = Simulation(vehicle)
    for _ in range(100):
        simulation.step(0.5, yaw_rate=0.25)
    simulation.save("embedded")
    log, ideal = simulation.log, [np.arctan(x / (2 - y)) for x, y in wheels.values()]
    still = np.zeros(len(log))
    joints = {name: still + at for name, at in zip(vehicle.steering_joints, ideal, strict=True)}
    joints |= dict.fromkeys(vehicle.driven.joints, log["time"])
    topics = {"/ground_truth": bags.pose(log["x"], log["y"], log["yaw"])}
    bag = bags.write_bag(
        tmp_path, log["time"], topics | {"/joint_states": bags.joint_states(joints)}
    )
    ackermann("report", "embedded/run.csv", "--vehicle", preset, "--out", "csv")
    ackermann("report", bag, "--vehicle", preset, "--out", "bag")
    for folder in ("embedded", "csv", "bag"):
        scene = scene_of(Path(folder, "report.html").read_text("utf-8"))
        drawn = {it["label"]: (it["x"], it["y"]) for it in scene["car"]["wheels"] if it["label"]}
        frames = {name: values[90] for name, values in scene["frames"].items()}
        assert drawn == wheels
        assert [frames[label] for label in wheels] == pytest.approx(ideal, abs=0.002)
        assert [frames["curvature"], frames["steered_curvature"]] == pytest.approx([0.5] * 2, 0.01)


def test_the_key_names_the_path_and_the_walls_in_colours_of_their_own():
    Path("path.csv").write_text("x,y\n0,0\n1,0\n")
    Path("run.csv").write_text(circling(50).csv())
    ackermann("report", "run.csv", "--path", "path.csv", "--map", yard(), "--out", "out")
    page = Path("out/report.html").read_text("utf-8")
    key = dict(re.findall(r'<span style="--colour: var\((.*?)\)">(.*?)<', page))
    assert {"reference path", "walls"} < set(key.values())
    assert '<span class="walls">walls' in page


def test_a_bend_that_is_too_tight_gets_a_ring():
    Path("path.csv").write_text("x,y\n0,0\n3,0\n3,3\n")
    ackermann("follow", "path.csv", "--out", "out")
    page = Path("out/report.html").read_text("utf-8")
    [ring] = re.findall(r'class="mark" data-x="(.*?)" data-y="(.*?)"\s*><span>tightest', page)
    assert [*map(float, ring)] == pytest.approx([3, 0], abs=0.1)
