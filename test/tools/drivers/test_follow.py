"""`ackermann follow` on the embedded simulator, judged from the true poses in run.csv."""

import itertools
import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from maps import save_map
from scipy.spatial import cKDTree
from shapes import arc, eight, three_point_turn
from support import ROOT, ackermann, real_data

from ackermann_description.vehicle_file import PRESETS, load_vehicle
from ackermann_kinematics.motion import Motion
from ackermann_kinematics.tracking.plan import prepare
from ackermann_kinematics.tracking.trackers import TRACKERS
from ackermann_tools.drivers.driver import Observation
from ackermann_tools.drivers.following import PathDriver

ROUGH = ("--true", "pose_noise=0.02", "--true", "lag_scale=2")
QUICK_PRESETS = {("racer", "predictive"), ("cart", "pure_pursuit"), ("forklift", "stanley")}


def saved(points, header="x,y"):
    np.savetxt("path.csv", points, delimiter=",", header=header)
    return "path.csv"


def follow(file, *options, status=0):
    """The JSON, and the columns of run.csv."""
    result = json.loads(
        ackermann("follow", file, "--out", "out", "--json", *options, status=status)
    )
    names = Path("out/run.csv").read_text().partition("\n")[0].split(",")
    return result, dict(
        zip(names, np.loadtxt("out/run.csv", delimiter=",", skiprows=1).T, strict=True)
    )


def worst_error(line, run):
    """By brute force: to the nearest of points half a millimetre apart."""
    along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    fine = np.array([np.interp(np.arange(0, along[-1], 0.0005), along, axis) for axis in line.T]).T
    return cKDTree(fine, balanced_tree=False).query(np.c_[run["x"], run["y"]])[0].max()


def mean_speed(run):
    return np.hypot(np.diff(run["x"]), np.diff(run["y"])).sum() / run["time"][-1]


def reversals(run):
    """The rows at which the car sets off the other way."""
    moving = np.flatnonzero(run["speed"])
    return moving[1:][np.diff(np.sign(run["speed"][moving])) != 0]


def long(*values):
    return [pytest.param(each, marks=pytest.mark.long) for each in values]


@pytest.mark.parametrize(
    ("tracker", "lag"),
    [
        ("predictive", 0.1),
        ("pure_pursuit", 0.04),
        *(pytest.param(each, 0.04, marks=pytest.mark.long) for each in ("predictive", "stanley")),
    ],
)
def test_the_eight_is_driven_to_a_centimetre(tracker, lag):
    result, run = follow(saved(eight()), "--set", f"steering.lag={lag}", "--tracker", tracker)
    assert worst_error(eight(4000), run) < 0.01
    assert mean_speed(run) > 0.9
    assert result["max_cross_track"] == pytest.approx(worst_error(eight(), run), abs=0.0003)
    assert (result["completed"], result["path"]["feasible"]) == (True, True)


@pytest.mark.parametrize("track", long("Spielberg", "Oschersleben"))
def test_a_race_line_is_driven_to_a_centimetre(track):
    file = real_data(f"racetracks/{track}_raceline.csv")
    line = np.loadtxt(file, delimiter=";")
    result, run = follow(file)
    assert worst_error(line[:, 1:3], run) < 0.01
    assert mean_speed(run) > 0.9
    assert result["distance"] == pytest.approx(line[-1, 0], abs=0.1)


@pytest.mark.long
def test_spielbergs_centre_line_is_too_tight_and_is_driven_within_the_track():
    file = real_data("racetracks/Spielberg_centerline.csv")
    line = np.loadtxt(file, delimiter=",")
    result, run = follow(file, "--speed", 2)
    assert not result["path"]["feasible"]
    error = worst_error(np.r_[line, line[:1]][:, :2], run)
    assert error == pytest.approx(result["path"]["moved"], abs=0.01)
    assert error < line[:, 2:].min() - 0.3
    assert (run["x"][-1], run["y"][-1]) == pytest.approx(line[0, :2], abs=0.01)


@pytest.mark.parametrize(
    ("preset", "tracker"),
    [
        pytest.param(*each, marks=() if each in QUICK_PRESETS else pytest.mark.long)
        for each in itertools.product(PRESETS, TRACKERS)
    ],
)
def test_every_preset_is_steady_with_noise_and_twice_the_lag(preset, tracker):
    vehicle = load_vehicle(preset)
    scale = max(vehicle.turning_radius / 0.866, 0.6)  # The noise does not shrink with the path.
    options = "--vehicle", preset, "--speed", scale, "--tracker", tracker, *ROUGH
    _, run = follow(saved(scale * eight()), *options)
    assert worst_error(scale * eight(), run) < 0.02 * scale
    ahead = vehicle.geometry.ruling_x  # A single wheel's speed is the one that is asked for.
    run["x"], run["y"] = (
        run["x"] + ahead * np.cos(run["yaw"]),
        run["y"] + ahead * np.sin(run["yaw"]),
    )
    assert mean_speed(run) > 0.8 * min(scale, 2)


@pytest.mark.parametrize("tracker", ["predictive", *long("pure_pursuit", "stanley")])
@pytest.mark.parametrize("preset", ["tugger", *long("forklift", "rover")])
def test_each_layout_follows_an_arc_both_ways(preset, tracker):
    for direction in (1, -1):
        yaws = np.linspace(0, 1.5, 60) + (direction < 0) * math.pi
        file = saved(np.c_[arc(3, 1.5), yaws], "x,y,yaw")
        _, run = follow(file, "--vehicle", preset, "--speed", 0.8, "--tracker", tracker)
        assert (direction * run["speed"]).max() > 0.7
        error = np.abs(np.hypot(run["x"], run["y"] - 3) - 3).max()
        assert error < 0.02


def test_a_steering_offset_is_learnt():
    _, run = follow(saved([(0, 0), (15, 0)]), "--true", "steering_offset=0.05")
    assert np.abs(run["y"][run["x"] > 12]).max() < 0.002


@pytest.mark.parametrize("tracker", TRACKERS)
def test_a_shunt_shorter_than_the_look_ahead_turns_back_at_each_cusp(tracker):
    look_ahead = ("--set", "tracking.look_ahead=0.8", "--set", "tracking.look_ahead_time=0")
    _, run = follow(saved([(0, 0), (1, 0), (0.6, 0), (1.6, 0)]), "--tracker", tracker, *look_ahead)
    assert run["x"][reversals(run)] == pytest.approx([1.0, 0.6], abs=0.01)
    assert run["x"][-1] == pytest.approx(1.6, abs=0.01)


def test_a_three_point_turn_turns_the_car_round():
    _, run = follow(saved(three_point_turn(1.5)), *ROUGH)
    assert len(reversals(run)) == 2
    assert worst_error(three_point_turn(1.5), run) < 0.02
    assert run["yaw"][-1] == pytest.approx(math.pi, abs=0.03)


@pytest.mark.parametrize("tracker", TRACKERS)
def test_an_arc_in_reverse_is_as_accurate_as_forward(tracker):
    errors = {}
    for direction in (1, -1):
        yaws = np.linspace(0, 2, 60) + (direction < 0) * math.pi
        file = saved(np.c_[arc(1.5, 2), yaws], "x,y,yaw")
        _, run = follow(file, "--speed", 0.5, "--tracker", tracker)
        assert (direction * run["speed"]).max() == pytest.approx(0.5)
        errors[direction] = np.abs(np.hypot(run["x"], run["y"] - 1.5) - 1.5).max()
    assert errors[-1] < errors[1] + 0.002
    assert errors[1] < 0.005


def test_a_whole_lap_is_driven_and_the_car_stops_without_hunting():
    _, run = follow(saved(arc(1.5, math.tau)), *ROUGH)
    assert run["yaw"][-1] == pytest.approx(math.tau, abs=0.02)
    assert math.hypot(run["x"][-1], run["y"][-1]) < 0.02
    assert (np.diff(np.flatnonzero(run["speed"])) == 1).all()


def test_laps_are_timed_at_the_start_line_and_not_at_the_crossing():
    result, _ = follow(saved(eight()), "--laps", 3)
    first, flying, last = result["lap_times"]
    assert flying == pytest.approx(30.49, abs=0.1)
    # From rest at 1 m/s², half a second is lost, and about as much in stopping.
    assert (first - flying, last - flying) == pytest.approx((0.5, 0.6), abs=0.15)


def test_flying_laps_neither_start_nor_end_at_rest():
    result, _ = follow(saved(arc(1.2, math.tau, 100)), "--flying", "--laps", 2)
    assert result["lap_times"] == pytest.approx([1.2 * math.tau] * 2, abs=0.03)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["--speed=3"], "--speed is 3"),
        (["--path-speeds"], "the file's top speed is 4"),
        (["--path-speeds", "--speed=3"], "--speed is 3"),
        (["--path-speeds", "--speed=2"], ""),
    ],
)
def test_a_top_speed_that_undercuts_what_was_asked_is_named(options, named):
    said = ackermann("follow", saved([(0, 0, 4), (1, 0, 4)], "x,y,speed"), *options)
    assert ("limits.max_speed holds the car to 2 m/s" in said) == bool(named)
    assert named in said


def test_the_files_speeds_are_limits_on_every_lap_and_are_named_when_unused():
    lap = arc(2, math.tau, 200)
    file = saved(np.c_[lap, np.where(lap[:, 1] < 2, 1.3, 0.8)], "x_m,y_m,vx_mps")
    _, run = follow(file, "--path-speeds", "--laps", 2)
    assert run["yaw"][-1] == pytest.approx(2 * math.tau, abs=0.01)
    assert run["speed"][run["y"] > 2.1] == pytest.approx(0.8, abs=0.001)
    assert run["speed"][run["yaw"] > math.tau].max() == pytest.approx(1.3)
    short = saved([(0, 0, 1), (1, 0, 1)], "x_m,y_m,vx_mps")
    assert "--path-speeds uses them" in ackermann("follow", short)


@pytest.mark.parametrize(
    ("option", "message"),
    [("--path-speeds", "--column speed=3"), ("--laps=2", "ends 4.00 m from its start")],
)
def test_racing_needs_speeds_and_a_closed_path(option, message):
    assert message in ackermann("follow", saved(arc(2, math.pi)), option, status=2)


def test_a_corner_is_reported_in_words_and_in_the_report():
    said = ackermann("follow", saved([(0, 0), (3, 0), (3, 3)]), "--out", "out")
    assert "tighter than the car's turning radius" in said
    assert "Where the path moved" in Path("out/report.html").read_text("utf-8")


def test_an_outlier_is_named_and_the_row_is_driven_straight():
    row = np.linspace((0, 0), (6, 0), 61)
    row[30] = 3, 2
    result, run = follow(saved(row))
    assert np.abs(run["y"]).max() < 0.005
    assert result["path"]["outliers"] == [{"point": 31, "x": 3, "y": 2}]
    assert result["path"]["length_in_reverse"] == 0
    assert "1 outlier is left out: point 31 at (3.00, 2.00)" in ackermann("follow", "path.csv")


def test_the_metres_in_reverse_are_printed():
    assert "0.40 m in reverse" in ackermann("follow", saved([(0, 0), (1, 0), (0.6, 0), (1.6, 0)]))


def test_a_path_that_smoothing_moves_too_far_is_refused_before_the_car_moves():
    # A circle of the car's 0.87 m is 0.77 m wider than this hairpin on each side.
    hairpin = saved([(0, 0), (4, 0), (4, 0.2), (0, 0.2)])
    said = ackermann("follow", hairpin, "--set", "tracking.max_error=0.6", status=2)
    assert "over tracking.max_error (0.6 m)" in said
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("room", "status"), [(0.5, 2), pytest.param(1.5, 0, marks=pytest.mark.long)]
)
def test_a_path_that_smoothing_moves_into_a_wall_is_refused(room, status):
    pixels = np.full((100, 200), 255)
    pixels[: round(20 * (2.5 - room))] = 0
    walls = "--map", save_map(pixels, origin=[-2, -2.5, 0]), "--set", "obstacles.stop=false"
    said = ackermann(
        "follow", saved([(0, -0.1), (4, -0.1), (4, 0.1), (0, 0.1)]), *walls, status=status
    )
    assert ("smoothing would take the car into a wall" in said) == bool(status)


def test_the_worst_error_is_placed_at_the_corner_that_was_cut():
    Path("corner.csv").write_text("x,y\n0,0\n5,0\n5,5\n")
    printed = ackermann("follow", "corner.csv")
    place = re.search(r"Worst error from the path .* cm at \((.*), (.*)\), .* s", printed).groups()
    assert math.dist(map(float, place), (5, 0)) < 1.5 * load_vehicle().turning_radius


def test_a_car_that_loses_its_path_stops_and_fails():
    reversed_unseen = "--true", "steering_gain=-1", "--set", "feedback.monitor=false"
    result, run = follow(saved(eight()), *reversed_unseen, status=1)
    assert "lost its path" in result["lost"]
    assert not result["completed"]
    assert run["speed"][-1] == 0


def test_the_manuals_own_tracker_keeps_state_and_so_takes_out_an_offset():
    manual = (ROOT / "docs" / "following.md").read_text("utf-8")
    Path("my_tracker.py").write_text(re.search(r"```python\n(.*?)```", manual, re.S)[1])
    own = ("--tracker", "my_tracker:Pid", "--true", "steering_offset=0.05")
    result, run = follow(saved([(0, 0), (25, 0)]), *own)
    assert result["tracker"] == "my_tracker:Pid"
    # Its proportional term alone would leave 0.05 / 2 m.
    assert np.abs(run["y"]).max() > 0.01
    assert np.abs(run["y"][run["x"] > 22]).max() < 0.001


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mpc", "predictive, pure_pursuit, stanley or module:name"),
        ("nowhere:steer", "No module named 'nowhere'"),
        ("math:steer", "has no attribute 'steer'"),
        ("math:pi", "neither a function nor a class"),
    ],
)
def test_a_tracker_that_cannot_be_loaded_is_refused(name, message):
    assert message in ackermann("follow", saved([(0, 0), (1, 0)]), "--tracker", name, status=2)


def test_a_car_that_never_moves_is_given_up_on():
    vehicle = load_vehicle("default", {})
    plan = prepare([(0, 0), (1, 0)], vehicle, 1.0)
    driver = PathDriver(vehicle, plan)
    for now in (0.0, 1.0, 1000.0):
        assert not driver.finished
        driver.command(Observation(now, plan.start, Motion()))
    assert driver.finished
    assert "had not reached the end" in driver.lost


@pytest.mark.parametrize(
    ("points", "message"),
    [([(0, 0), (8000, 0)], "the limit is 7200 s"), ([(1, 1), (1, 1)], "path.csv: the path goes")],
)
def test_a_path_that_cannot_be_run_is_refused(points, message):
    assert message in ackermann("follow", saved(points), status=2)
