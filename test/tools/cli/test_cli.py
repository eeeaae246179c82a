import json
from pathlib import Path

import pytest
from steady_circles import TYRES
from support import ackermann

from ackermann_description.vehicle_file import load_vehicle


def test_wheels_prints_every_wheel_the_servo_and_the_motor():
    result = json.loads(
        ackermann(
            "wheels", "--speed", 1, "--yaw-rate", 1, "--json", "--set", "drivetrain.gear_ratio=3"
        )
    )
    expected = {
        "radius": 1,
        "left_steering": 0.5317,
        "rear_right_speed": 19.1667,
        "servo_angle": 0.4636,
        "motor_rpm": 477.4648,
    }
    assert {key: result[key] for key in expected} == pytest.approx(expected, abs=1e-4)
    assert "22.22°" in ackermann("wheels", "--speed", 1, "--steering", 0.34907)


def test_wheels_adds_the_understeer_to_the_angles_and_not_to_the_speeds():
    tyres = [word for key, value in TYRES.items() for word in ("--set", f"{key}={value}")]
    result = json.loads(ackermann("wheels", "--speed", 2, "--yaw-rate", 1, "--json", *tyres))
    # 2 m/s² is 0.2039 g, so tan(angle) = 0.25 + 0.2039 × (1/4 - 1/8).
    expected = {
        "radius": 2,
        "servo_angle": 0.2688,
        "understeer": 0.2688 - 0.2450,
        "left_steering": 0.2918,
        "rear_slip_angle": 0.0255,
        "rear_right_speed": 35.8333,
    }
    assert {key: result[key] for key in expected} == pytest.approx(expected, abs=2e-4)
    said = ackermann("wheels", "--speed", 2, "--steering", 0.52, *tyres, status=2)
    assert "the tightest radius is 0.954 m" in said


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("wheels --speed 1", "one of --yaw-rate and --steering"),
        ("wheels --speed 0 --yaw-rate 1", "cannot turn in place"),
        ("wheels --speed 1 --steering 20", "beyond steering.max_angle"),
        ("wheels --speed nan --steering 0", "not a finite number"),
        ("demo --vehicle lorry", "the presets are cart, default, forklift"),
        ("demo --set limits.max_sped=1", "did you mean limits.max_speed"),
        ("demo --set limits.max_speed", "is not KEY=VALUE"),
        ("demo --true steering_gian=1", "did you mean steering_gain"),
        ("drive nothing.csv", "does not exist"),
        ("new no/such/folder/car.yaml", "No such file or directory"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(arguments, words):
    output = ackermann(*arguments.split(), status=2)
    assert words in output
    assert output.count("\n") == 1


def test_new_writes_a_file_that_loads_and_never_over_another():
    ackermann("new", "car.yaml", "--vehicle", "racer", "--set", "geometry.rear_track=0.3")
    assert load_vehicle("car.yaml").geometry.front_track == 0.3
    text = Path("car.yaml").read_text("utf-8")
    assert "already exists" in ackermann("new", "car.yaml", status=2)
    assert Path("car.yaml").read_text("utf-8") == text


def test_export_replaces_its_own_files_but_not_edited_ones():
    ackermann("export", "--out", "out")
    ackermann("export", "--out", "out", "--vehicle", "cart")
    assert "wheelbase: 1.65" in Path("out/controllers.yaml").read_text()
    Path("out/robot.urdf").write_text("mine")
    assert "robot.urdf: is a file of yours" in ackermann("export", "--out", "out", status=2)
    assert Path("out/robot.urdf").read_text() == "mine"
    assert "wheelbase: 1.65" in Path("out/controllers.yaml").read_text()


def test_each_run_gets_a_folder_of_its_own():
    Path("go.csv").write_text("time,speed,steering\n0,0.2,0\n")
    ackermann("drive", "go.csv")
    ackermann("drive", "go.csv")
    assert sorted(path.parent.name for path in Path("runs").glob("*/report.html")) == [
        "drive-1",
        "drive-2",
    ]


@pytest.mark.parametrize(
    ("preset", "motion", "angles", "speeds"),
    [
        # On a radius of 2 m, a wheel at (x, y) stands at atan(x / (2 - y)).
        (
            "forklift",
            (1, 0.5),
            {"rear_left": -0.6900, "rear_right": -0.4921},
            {"front_left": 3.5227},
        ),
        (
            "rover",
            (1, 0.5),
            {"front_left": 0.1373, "front_right": 0.1137}
            | {"rear_left": -0.1373, "rear_right": -0.1137},
            {"rear_left": 9.1359},
        ),
        ("tugger", (0, -0.5), {"centre": -1.57}, {"centre": 0.5 * 1.1 / 0.15}),
    ],
)
def test_wheels_prints_the_wheels_of_each_layout(preset, motion, angles, speeds):
    speed, yaw_rate = motion
    options = "--vehicle", preset, "--speed", speed, "--yaw-rate", yaw_rate, "--json"
    result = json.loads(ackermann("wheels", *options))
    steered = {key[: -len("_steering")]: at for key, at in result.items() if "_steering" in key}
    assert steered == pytest.approx(angles, abs=1e-4)
    assert {key: result[f"{key}_speed"] for key in speeds} == pytest.approx(speeds, abs=1e-4)
    assert result["yaw_rate"] == pytest.approx(yaw_rate)
