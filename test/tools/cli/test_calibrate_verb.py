import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from imperfect_cars import recording_of
from support import ackermann, calibrated, real_data
from synthetic import TRUTH, WHEELBASE, G, csv_text, racing, racing_weave, synthetic_log, weave

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.actuators import Calibration
from ackermann_kinematics.calibration.calibrate import calibrate
from ackermann_tools.calibrating.settings import KEYS
from ackermann_tools.cli.calibration_output import as_blocks
from ackermann_tools.report.blocks import Note, Plot

DART = {
    "time": "vicon time",
    "speed": "vel encoder",
    "x": "vicon x",
    "y": "vicon y",
    "yaw": "vicon yaw",
}
LOG = synthetic_log(seconds=20, rate=25)


def saved(text, name="log.csv"):
    Path(name).write_text(text, "utf-8")
    return name


def dart(stamp, lines=None):
    text = real_data(f"dart/car_1_Datarecording_09_16_2024_{stamp}.csv").read_text("utf-8")
    log = saved("\n".join(text.splitlines()[:lines]))
    columns = [f"--column={role}={name}" for role, name in DART.items()]
    return calibrated(log, "--set", "geometry.wheelbase=0.1735", *columns)


def gain_at_a_wide_command(found):
    """This car's steering flattens outwards. Its logs are mostly of commands near 0.8."""
    curve = Calibration(found["steering_gain"], slip_gain=found["slip_gain"] or 0)
    return curve.effective_steering(curve.true_angle(0.8)) / 0.8


def test_a_real_slow_drive():
    result = dart("10_01_01")
    found = result["calibration"]
    assert 0.34 <= gain_at_a_wide_command(found) <= 0.40
    assert -0.015 <= found["steering_offset"] <= 0
    assert 0.05 <= result["delay_plus_lag"] <= 0.14
    assert 0.98 <= found["speed_scale"] <= 1.01
    assert "0.1735 m: check that with a tape measure" in result["notes"][0]


def test_a_real_straight_gives_only_the_scale():
    found = dart("10_01_01", lines=1350)["calibration"]
    assert 0.98 <= found.pop("speed_scale") <= 1.01
    assert set(found.values()) == {None}


def test_a_real_sliding_drive_gives_the_gain_and_the_tyres():
    result = dart("10_27_02")
    # The slow log has 0.386 by plain least squares, by which this one has 0.24.
    assert gain_at_a_wide_command(result["calibration"]) == pytest.approx(0.386, rel=0.15)
    assert 2 < result["tyres"]["cornering_stiffness_front"] < 5
    assert 5 < result["tyres"]["cornering_stiffness_rear"] < 8


def test_a_straight_writes_the_scale_and_leaves_the_gain():
    ackermann("new", "car.yaml", "--set", "calibration.steering_gain=0.7")
    log = saved(csv_text(synthetic_log(steering=lambda _: 0.0)))
    text = ackermann("calibrate", log, "--vehicle", "car.yaml", "--write")
    assert "weaving left and right" in " ".join(text.split())
    calibration = load_vehicle("car.yaml").calibration
    assert calibration.steering_gain == 0.7
    assert calibration.speed_scale == pytest.approx(1.04, abs=0.005)


@pytest.mark.parametrize(
    ("log", "options", "status", "message"),
    [
        (LOG | {"steering": -LOG["steering"]}, [], 1, "a sign is reversed"),
        (LOG | {"speed": 0 * LOG["speed"]}, [], 1, "hardly moves"),
        (LOG, ["--set", "geometry.wheelbase=0.45"], 2, "change the file first"),
    ],
)
def test_nothing_doubtful_is_written(log, options, status, message):
    ackermann("new", "car.yaml")
    before = Path("car.yaml").read_bytes()
    arguments = saved(csv_text(log)), "--vehicle", "car.yaml", "--write", *options
    assert message in " ".join(ackermann("calibrate", *arguments, status=status).split())
    assert Path("car.yaml").read_bytes() == before


def test_a_spreadsheet_gives_the_same_result():
    plain = calibrated(saved(csv_text(LOG)))["calibration"]
    assert plain["steering_gain"] == pytest.approx(0.85, rel=0.02)
    sheet = csv_text(LOG, ";").replace(".", ",").upper().replace("\n", "\n;;\n\n", 5)
    assert calibrated(saved("Drive in the hall\n" + sheet))["calibration"] == plain


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (csv_text(LOG).replace("steering", "servo"), [], "--column steering=NAME from time, servo"),
        (csv_text(LOG), ["--column", "speed=rpm"], "has no column 'rpm'"),
        (csv_text(LOG), ["--column", "heading=yaw"], "the roles are time, steering"),
        (
            csv_text(LOG),
            ["--column", "x=", "--column", "yaw=", "--column", "yaw_rate="],
            "has no reference",
        ),
        (csv_text(LOG).partition("\n")[2], [], "has no header"),
        (csv_text(LOG | {"time": 1000 * LOG["time"]}), [], "give time in seconds"),
        (csv_text(LOG | {"time": LOG["time"] % 10}), [], "time goes back"),
        (csv_text(LOG), ["--write"], "is a preset"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_bad_input_gets_one_line(text, options, message):
    (line,) = ackermann("calibrate", saved(text), *options, status=2).splitlines()
    assert message in line


@pytest.mark.parametrize("rows", [1, 2, 30])
def test_a_tiny_log_withholds_everything(rows):
    log = saved(csv_text({name: values[100 : 100 + rows] for name, values in LOG.items()}))
    for options in ([], ["--column", "yaw_rate=yaw_rate"], ["--column", "speed="]):
        assert set(calibrated(log, *options)["calibration"].values()) == {None}


def test_names_stay_text_in_the_report():
    name = "<img src=x>"
    log = saved(csv_text(LOG).replace("steering", name), f"{name}.csv")
    ackermann("calibrate", log, "--column", f"steering={name}", "--out", "out")
    page = Path("out/report.html").read_text("utf-8")
    assert "<img" not in page
    assert page.count("&lt;img src=x&gt;") >= 2
    assert "after, held out" in page


def short_log(number, speed):
    log = synthetic_log(
        lambda time: 0.7 * weave(2 * time + 3 * number),
        lambda _: speed,
        replace(TRUTH, understeer=0.05),
        seconds=3,
        seed=number,
    )
    return saved(csv_text(log), f"{number}.csv")


def test_logs_that_are_each_too_short_are_enough_together():
    logs = [short_log(number, 0.8 + 0.1 * number) for number in range(12)]
    for too_few in (logs[-1:], logs[-1:] * 12):
        assert "too short" in calibrated(*too_few)["withheld"]["steering_gain"]
    found = calibrated(*logs, "--out", "out")["calibration"]
    assert found["steering_gain"] == pytest.approx(0.85, rel=0.02)
    assert found["steering_offset"] == pytest.approx(0.015, abs=0.002)
    assert found["speed_scale"] == pytest.approx(1.04, abs=0.005)


def test_logs_of_different_kinds_are_not_mixed():
    gyro = {name: LOG[name] for name in ("time", "steering", "speed", "yaw_rate")}
    logs = saved(csv_text(LOG)), saved(csv_text(gyro), "gyro.csv")
    assert "gyro.csv: has yaw_rate, speed" in ackermann("calibrate", *logs, status=2)


def test_a_plot_does_not_join_across_what_was_left_out():
    log = synthetic_log(speed=lambda time: 0.0 if 12 < time < 18 else 0.8)
    findings = calibrate(recording_of(log), load_vehicle())
    plots = [
        each
        for each in as_blocks(findings, load_vehicle(), {}, Note("", ""))
        if isinstance(each, Plot)
    ]
    lines = [series for plot in plots for series in plot.series if series.style == "line"]
    assert len(lines) == 2
    for line in lines:
        assert np.isnan(line.y).sum() == 1
        assert np.nanmax(np.diff(line.x)) < 0.3


def test_a_fault_comes_first_and_present_values_stand_beside_new_ones():
    log = saved(csv_text(LOG | {"steering": -LOG["steering"]}))
    options = "--set", "calibration.speed_scale=0.97", "--out", "out"
    text = ackermann("calibrate", log, *options, status=1)
    assert text.startswith("Fault: a sign is reversed")
    assert re.search(r"speed_scale +0\.9700 +1\.0[34]", text)
    page = Path("out/report.html").read_text("utf-8")
    assert page.index("a sign is reversed") < page.index("held out") < page.index("0.9700")


def test_the_tyres_are_written_and_the_page_marks_what_changed():
    ackermann("new", "car.yaml")
    truth = replace(TRUTH, rear_compliance=1 / 8, understeer=(1 / 5 - 1 / 8) / (G * WHEELBASE))
    log = saved(csv_text(synthetic_log(racing_weave, racing, truth)))

    def page(*options):
        ackermann("calibrate", log, "--vehicle", "car.yaml", "--out", "out", *options)
        text = Path("out/report.html").read_text("utf-8")
        return text, set(re.findall(r'class="marked">\s*<th scope="row">(\w+)', text))

    text, offered = page()
    assert "<h2>Not written</h2>" in text
    assert not load_vehicle("car.yaml").tyres.stiffness_known
    before = load_vehicle("car.yaml").settings()
    text, marked = page("--write")
    assert "<h2>Written</h2>" in text
    after = load_vehicle("car.yaml").settings()
    assert marked == offered == {name for name, key in KEYS.items() if after[key] != before[key]}
    assert after["tyres.cornering_stiffness_front"] == pytest.approx(5, rel=0.05)
    assert after["tyres.cornering_stiffness_rear"] == pytest.approx(8, rel=0.05)
