"""`check` and `new --from-urdf`, on what `export` writes."""

import json
from dataclasses import asdict
from itertools import product
from pathlib import Path

import pytest
from support import ackermann, variants

from ackermann_description.vehicle_file import PRESETS, load_vehicle

SIZES = {"tiny.yaml": (0.15, 0.12, 0.02), "van.yaml": (3.0, 1.6, 0.35)}
CONTROLLERS = {"gazebo": "rpp", "hardware": "predictive"}
SETTINGS = ("--controllers", "out/controllers.yaml", "--nav2", "out/nav2.yaml")


@pytest.mark.parametrize(
    ("name", "target"),
    variants(
        product([*PRESETS, *SIZES], CONTROLLERS),
        [
            ("racer", "gazebo"),
            ("forklift", "gazebo"),
            ("tugger", "hardware"),
            ("rover", "hardware"),
        ],
    ),
)
def test_an_export_is_clean_and_gives_its_vehicle_back(name, target):
    controller = CONTROLLERS[target]
    if name in SIZES:
        text = "geometry: {{wheelbase: {}, rear_track: {}, wheel_radius: {}}}"
        Path(name).write_text(text.format(*SIZES[name]))
    ackermann(
        "export", "--vehicle", name, "--target", target, "--controller", controller, "--out", "out"
    )
    assert "No faults found." in ackermann("check", "out/robot.urdf", *SETTINGS, "--vehicle", name)

    ackermann("new", "again.yaml", "--from-urdf", "out/robot.urdf")
    original, again = load_vehicle(name), load_vehicle("again.yaml")
    assert again.steering.max_angle == pytest.approx(original.steering.max_angle, rel=1e-4)
    assert target != "gazebo" or again.tyres.friction == original.tyres.simulated_friction
    if name in ("forklift", "rover"):  # Their bodywork is drawn as wide as their tyres.
        original = original.changed({"body.width": 2 * original.footprint.half_width})
    for section in ("geometry", "body", *(("lidar", "imu") if target == "gazebo" else ())):
        for key, value in asdict(getattr(original, section)).items():
            expected = pytest.approx(value, rel=1e-4) if isinstance(value, float) else value
            assert getattr(getattr(again, section), key) == expected, key


@pytest.mark.parametrize("target", ["gazebo", "hardware"])
def test_an_export_for_jazzy_is_clean_there_and_not_on_humble(target, monkeypatch):
    monkeypatch.setenv("ROS_DISTRO", "jazzy")
    ackermann("export", "--vehicle", "cart", "--target", target, "--out", "out")
    said = ackermann("check", "out/robot.urdf", *SETTINGS)
    assert "Jazzy, with Harmonic" in said
    assert "Note" not in said
    said = ackermann("check", "out/robot.urdf", *SETTINGS, "--platform", "humble", status=1)
    assert "[ignored-setting]" in said


@pytest.mark.parametrize("driven", variants(["front", "all"], ["all"]))
def test_an_export_with_other_driven_wheels_is_clean(driven):
    ackermann("export", "--vehicle", "cart", "--set", f"drivetrain.driven={driven}", "--out", "out")
    assert "No faults found." in ackermann("check", "out/robot.urdf", *SETTINGS)


@pytest.fixture
def model():
    ackermann("export", "--out", "out")
    return Path("out/robot.urdf")


def test_faults_give_status_1_as_text_and_as_json(model):
    model.write_text(model.read_text().replace('<axis xyz="0 0 1"', '<axis xyz="0 0 -1"', 1))
    result = json.loads(ackermann("check", model, "--json", status=1))
    assert (result["wheelbase"], result["rear_track"], result["wheel_radius"]) == (0.5, 0.3, 0.06)
    assert result["wheels"]["rear_left"]["rolling_joint"] == "rear_left_wheel_joint"
    [finding] = result["findings"]
    assert finding["place"] == "joint front_left_steering_joint"
    text = ackermann("check", model, status=1)
    assert all(words in text for words in finding.values())


def test_another_vehicle_or_a_wider_lock_does_not_fit(model):
    assert "geometry.wheelbase: is 0.33" in ackermann(
        "check", model, "--vehicle", "racer", status=1
    )
    assert "[steering-stop]" in ackermann("check", model, "--max-angle", 0.6, status=1)


def test_bad_input_gives_status_2_and_writes_nothing(model):
    assert "write 0.5236" in ackermann("check", model, "--max-angle", 30, status=2)
    assert "NAME:=VALUE" in ackermann("check", model, "out/nav2.yaml", status=2)
    assert "XML" in ackermann("new", "car.yaml", "--from-urdf", "out/nav2.yaml", status=2)
    assert "one of" in ackermann(
        "new", "car.yaml", "--from-urdf", model, "--vehicle", "cart", status=2
    )
    assert not Path("car.yaml").exists()
    Path("car.yaml").write_text("mine")
    assert "already exists" in ackermann("new", "car.yaml", "--from-urdf", model, status=2)
    assert Path("car.yaml").read_text() == "mine"
