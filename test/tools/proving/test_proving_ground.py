"""The proving ground passes a correct car, and fails a wrong one for the right reason."""

import json
import math
import re
import subprocess
import sys
from collections import deque
from pathlib import Path

import numpy as np
import pytest
from steady_circles import FRONT, REAR, TYRES, UNKNOWN_TYRES
from support import ROOT, ackermann

from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.errors import AckermannError
from ackermann_kinematics.grip import Grip
from ackermann_kinematics.motion import Command
from ackermann_kinematics.pose import Pose
from ackermann_tools.drivers.driver import Replay
from ackermann_tools.logs.run_log import RunLog
from ackermann_tools.proving.manoeuvres import manoeuvres
from ackermann_tools.proving.results import report_files
from ackermann_tools.proving.verdicts import all_passed, judge
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar

LONG = pytest.mark.long
SHORT = ("straight", "full-lock-left")


def verdicts_of(vehicle, names, **truth):
    runs = manoeuvres(vehicle, names)
    return judge(vehicle, {r.name: simulate(vehicle, r.driver(), TrueCar(**truth)) for r in runs})


def causes_of(verdicts):
    return {cause.fault: cause.text for verdict in verdicts for cause in verdict.causes}


def sized(wheelbase, **changes):
    size = {"wheelbase": wheelbase, "rear_track": 0.6 * wheelbase, "wheel_radius": wheelbase / 8}
    return Vehicle.from_settings({f"geometry.{key}": size[key] for key in size} | changes)


def test_the_default_car_passes_with_the_figures_of_its_geometry():
    result = json.loads(ackermann("prove", "--json", "--out", "out"))
    checks = {(each["manoeuvre"], each["quantity"]): each for each in result["checks"]}
    assert result["passed"]
    for key, value in {
        ("full-lock-left", "radius"): 0.8660,
        ("full-lock-left", "left wheel"): 0.6096,
        ("full-lock-right", "left wheel"): -0.4573,
    }.items():
        assert checks[key]["expected"] == pytest.approx(value, abs=1e-4)
        assert checks[key]["measured"] == pytest.approx(value, abs=1e-3)
    assert {path.stem for path in Path("out").glob("*.csv")} == {name for name, _ in checks}
    assert "39 of 39" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "vehicle",
    [
        pytest.param(load_vehicle("racer"), marks=LONG),
        pytest.param(load_vehicle("cart"), marks=LONG),
        sized(0.15),
        sized(3.0),
    ],
    ids=["racer", "cart", "0.15 m", "3 m"],
)
def test_a_correct_car_of_any_size_passes(vehicle):
    names = ["full-lock-right", "steering-step", "slalom", "watchdog-stop", "top-speed-stop"]
    assert [each for each in verdicts_of(vehicle, names) if not each.passed] == []


def test_a_car_that_is_as_its_calibration_says_passes():
    truth = {"steering_gain": 0.8, "steering_offset": 0.05, "steering_delay": 0.2}
    filed = {f"calibration.{key}": value for key, value in (truth | {"speed_scale": 1.1}).items()}
    vehicle = load_vehicle("default", filed)
    verdicts = verdicts_of(vehicle, [*SHORT, "steering-step"], radius_scale=1.1, **truth)
    assert [each for each in verdicts if not each.passed] == []


@pytest.mark.parametrize(
    ("truth", "fault", "figure"),
    [
        ({"wheelbase_scale": 1.1}, "wheelbase", 0.55),
        pytest.param({"wheelbase_scale": 0.9}, "wheelbase", 0.45, marks=LONG),
        ({"steering_offset": -0.02}, "steering_offset", math.degrees(-0.02)),
        ({"steering_gain": 0.9}, "steering_gain", 0.9),
        ({"steering_gain": 0.5}, "steering_gain", 0.5),  # These two trip the feedback monitor.
        pytest.param({"steering_offset": 0.1}, "steering_offset", math.degrees(0.1), marks=LONG),
        ({"radius_scale": 1.05}, "wheel_radius", 0.063),
        ({"steering_gain": -1}, "reversed_steering", None),
        ({"steering_gain": 0}, "stuck_steering", None),
        ({"reversed_joint": "rear_left"}, "reversed_rear_left", None),
        pytest.param({"reversed_joint": "rear_right"}, "reversed_rear_right", None, marks=LONG),
        pytest.param({"reversed_joint": "front_left"}, "reversed_front_left", None, marks=LONG),
        ({"reversed_joint": "front_right"}, "reversed_front_right", None),
        ({"patch_size": 100}, "wheel_spin", None),
    ],
    ids=str,
)
def test_a_wrong_car_fails_for_the_right_reason_alone(truth, fault, figure):
    causes = causes_of(verdicts_of(load_vehicle(), SHORT, **truth))
    assert list(causes) == [fault]
    if figure:
        assert float(re.search(r"-?\d+\.\d+", causes[fault])[0]) == pytest.approx(figure, rel=0.02)


def test_a_car_that_understeers_as_its_file_says_passes():
    names = ["circle-reverse", "full-lock-left", "watchdog-stop", "understeer", "top-speed-stop"]
    verdicts = verdicts_of(load_vehicle("racer", TYRES), names)
    assert [each for each in verdicts if not each.passed] == []
    measured = {each.quantity: each.measured for each in verdicts}
    assert measured["understeer"] == pytest.approx(1 / FRONT - 1 / REAR, rel=0.1)
    assert measured["rear slip"] == pytest.approx(1 / REAR, rel=0.03)


def test_tyres_that_the_file_lacks_are_measured_and_nothing_else_is_blamed():
    truth = {"cornering_stiffness_front": FRONT, "cornering_stiffness_rear": REAR}
    names = [*SHORT, "understeer", "top-speed-stop"]
    causes = causes_of(verdicts_of(load_vehicle("racer", UNKNOWN_TYRES), names, **truth))
    assert list(causes) == ["cornering_stiffness"]
    advice = re.findall(r"=(\d+\.\d+)", causes["cornering_stiffness"])
    assert [*map(float, advice)] == pytest.approx([FRONT, REAR], rel=0.05)


@pytest.mark.parametrize(
    ("truth", "fault"),
    [
        ({"rigid_tyres": True}, "cornering_stiffness"),
        ({"wheelbase_scale": 1.1}, "wheelbase"),
        pytest.param({"steering_gain": 0.9}, "steering_gain", marks=LONG),
        pytest.param({"steering_offset": -0.02}, "steering_offset", marks=LONG),
        pytest.param({"radius_scale": 1.05}, "wheel_radius", marks=LONG),
        pytest.param({"reversed_joint": "rear_left"}, "reversed_rear_left", marks=LONG),
        pytest.param({"reversed_joint": "front_right"}, "reversed_front_right", marks=LONG),
        pytest.param({"patch_size": 100}, "wheel_spin", marks=LONG),
    ],
    ids=str,
)
def test_understeer_hides_no_other_fault(truth, fault):
    verdicts = verdicts_of(load_vehicle("racer", TYRES), [*SHORT, "understeer"], **truth)
    assert list(causes_of(verdicts)) == [fault]


def test_a_car_with_one_speed_is_not_asked_for_its_understeer():
    vehicle = load_vehicle("default", {"limits.max_speed": 0.5, "drivetrain.min_speed": 0.45})
    assert "understeer" not in [run.name for run in manoeuvres(vehicle)]
    with pytest.raises(AckermannError, match="two speeds"):
        manoeuvres(vehicle, ["understeer"])


def test_two_faults_are_told_apart():
    causes = causes_of(verdicts_of(load_vehicle(), SHORT, steering_offset=-0.02, radius_scale=0.9))
    assert set(causes) == {"steering_offset", "wheel_radius"}


@pytest.mark.parametrize("truth", [{"lag_scale": 4}, {"steering_delay": 0.12}], ids=str)
def test_slow_steering_is_measured(truth):
    response, _ = verdicts_of(load_vehicle(), ["steering-step"], **truth)
    assert response.measured - response.expected == pytest.approx(0.12, abs=0.01)
    assert list(causes_of([response])) == ["steering_lag"]


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"calibration.steering_gain": 1.1}, "calibration"),
        pytest.param({"calibration.speed_scale": 1.05}, "calibration", marks=LONG),
        ({"calibration.slip_gain": 0.1}, "calibration"),
        ({"steering.ackermann_percent": 0, "steering.max_angle": 0.9}, "scrub"),
    ],
    ids=str,
)
def test_a_file_can_be_the_cause(changes, fault):
    verdicts = verdicts_of(load_vehicle("default", changes), SHORT, keep_calibration=True)
    assert list(causes_of(verdicts)) == [fault]


@pytest.mark.parametrize(
    ("name", "running"),
    [("watchdog-stop", {"commands.timeout": 1}), ("steering-step", {"steering.max_rate": 1})],
)
def test_a_supervisor_with_other_limits_fails(name, running):
    vehicle = load_vehicle()
    [run] = manoeuvres(vehicle, [name])
    log = simulate(vehicle.changed(running), run.driver())
    assert list(causes_of(judge(vehicle, {name: log}))) == ["supervisor"]


def test_a_car_that_its_supervisor_holds_is_not_blamed_on_its_tyres():
    vehicle = load_vehicle()
    held = vehicle.changed({"limits.max_speed": 0})
    runs = manoeuvres(vehicle, [*SHORT, "watchdog-stop"])
    verdicts = judge(vehicle, {run.name: simulate(held, run.driver()) for run in runs})
    assert list(causes_of(verdicts)) == ["stopped"]


def test_caps_that_ignore_load_transfer_fail_the_stop_from_top_speed_alone(monkeypatch):
    settings = {"limits.max_speed": 7, "limits.max_decel": 6, "tyres.friction": 1.2}
    vehicle = load_vehicle("racer", settings)
    names = ["watchdog-stop", "top-speed-stop"]
    assert all_passed(verdicts_of(vehicle, names))

    def half_the_friction_circle(grip, wanted, speed=0.0, steering=0.0):
        lateral = speed**2 * math.tan(steering) / grip.geometry.wheelbase
        return min(abs(wanted), math.sqrt((grip.friction * 9.81) ** 2 - lateral**2) / 2)

    monkeypatch.setattr(Grip, "traction", half_the_friction_circle)
    failed = [each for each in verdicts_of(vehicle, names) if not each.passed]
    assert {each.manoeuvre for each in failed} == {"top-speed-stop"}
    assert list(causes_of(failed)) == ["grip"]


def test_a_floor_with_less_grip_than_the_file_says_is_named():
    for stated, causes in ({"tyres.friction": 1.2}, ["grip"]), ({}, []):
        racer = load_vehicle("racer", stated)
        verdicts = verdicts_of(racer, ["top-speed-stop"], patch_size=100, patch_friction=0.6)
        assert list(causes_of(verdicts)) == causes


class AfterFullLock:
    """A driver that takes over at full lock, and whose messages arrive two ticks late."""

    HANDOVER = 2.0

    def __init__(self, driver):
        self.driver, self.under_way = driver, deque([None, None])
        self.before = Replay.of_segments([(self.HANDOVER, Command(0.0, steering=-1.0))], 0.02)

    @property
    def finished(self):
        return self.driver.finished and not any(self.under_way)

    def command(self, seen):
        if not self.before.finished:
            return self.before.command(seen)
        self.under_way.append(self.driver.command(seen._replace(time=seen.time - self.HANDOVER)))
        return self.under_way.popleft()


@pytest.mark.parametrize(
    "names",
    [("straight", "steering-step", "watchdog-stop"), pytest.param((), marks=LONG)],
    ids=["some", "all"],
)
def test_a_correct_car_passes_from_any_start_with_late_messages_and_gazebos_lag(names):
    vehicle, logs = load_vehicle("racer", {"steering.lag": 0}), {}
    in_gazebo = vehicle.changed({"steering.lag": 0.04})
    for run in manoeuvres(vehicle, names):
        log = simulate(in_gazebo, AfterFullLock(run.driver()), start=Pose(40.0, -7.0, 3.0))
        log["time"][:] -= AfterFullLock.HANDOVER
        logs[run.name] = log.between(0, math.inf)
    assert [each for each in judge(vehicle, logs) if not each.passed] == []


def test_a_log_that_is_empty_short_or_without_truth_never_passes():
    vehicle = load_vehicle()
    [run] = manoeuvres(vehicle, ["straight"])
    log = simulate(vehicle, run.driver())
    blind = log.between(0, math.inf)
    blind["x"][:] = np.nan
    for broken in (RunLog([]), log.between(0, run.duration - 1), blind):
        verdicts = judge(vehicle, {"straight": broken})
        assert {(each.passed, each.measured) for each in verdicts} == {(False, None)}
        assert list(causes_of(verdicts)) == ["no_data"]
        assert "0 of 3" in report_files(vehicle, {"straight": broken}, verdicts, "")["report.html"]


def test_a_car_that_may_not_reverse_is_not_asked_to():
    vehicle = load_vehicle("default", {"limits.max_reverse_speed": 0})
    names = [{run.name for run in manoeuvres(each)} for each in (load_vehicle(), vehicle)]
    assert names[0] - names[1] == {"circle-reverse"}


@LONG
def test_the_calibration_drive_is_a_manoeuvre_on_request():
    [verdict] = verdicts_of(load_vehicle("racer"), ["calibration"])
    assert (verdict.manoeuvre, verdict.passed) == ("calibration", True)


def test_judging_and_reporting_do_not_load_the_embedded_simulator():
    script = "import sys, ackermann_tools.proving.results; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert "ackermann_tools.proving.manoeuvres" in loaded
    assert not {"mujoco", "ackermann_tools.simulation.embedded"} & set(loaded)
