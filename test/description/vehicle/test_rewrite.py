from pathlib import Path

import pytest

from ackermann_description.vehicle.rewrite import rewrite_vehicle
from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle.vehicle import SETTINGS
from ackermann_description.vehicle_file import PRESETS, load_vehicle, stated_settings
from ackermann_kinematics.errors import AckermannError

CAR = "# Größe\ngeometry: {wheelbase: 0.5, rear_track: 0.3, wheel_radius: 0.06}  # taped\n"
GAIN = {"calibration.steering_gain": 0.9}
HELP = SETTINGS["calibration.steering_gain"].help


@pytest.fixture
def file():
    return Path("my car.yaml")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "calibration:\n  steering_gain: 0.9\n"),
        ("# end", "# end\ncalibration:\n  steering_gain: 0.9\n"),
        ("Calibration:\n Steering_Gain: '1' # a\n", "Calibration:\n Steering_Gain: 0.9 # a\n"),
        ("calibration.steering_gain: 1.1\n", "calibration.steering_gain: 0.9\n"),
        ("calibration: # a\nlimits:\n", "calibration: # a\n  steering_gain: 0.9\nlimits:\n"),
        ("calibration: {slip_gain: 0}\n", "calibration: {steering_gain: 0.9, slip_gain: 0}\n"),
        (
            "calibration:\n    slip_gain: 0  # a\n\n# b\nlimits:\n",
            "calibration:\n    steering_gain: 0.9\n    slip_gain: 0  # a\n\n# b\nlimits:\n",
        ),
        (
            f"calibration:\n  # steering_gain: 1.0  # {HELP}\n   slip_gain: 0\n",
            f"calibration:\n   steering_gain: 0.9    # {HELP}\n   slip_gain: 0\n",
        ),
        (
            "calibration:\n  # steering_gain: 1.2 was wrong\n",
            "calibration:\n  steering_gain: 0.9\n  # steering_gain: 1.2 was wrong\n",
        ),
    ],
)
def test_only_the_setting_changes(file, before, after, newline):
    mark = "\N{BYTE ORDER MARK}" if newline == "\r\n" else ""
    file.write_bytes((mark + CAR + before).replace("\n", newline).encode())
    rewrite_vehicle(file, GAIN)
    assert file.read_bytes().decode() == (CAR + after).replace("\n", newline)


def test_a_new_file_keeps_every_explanation(file):
    text = vehicle_text(stated_settings("racer"))
    file.write_text(text, "utf-8")
    values = GAIN | {"calibration.steering_offset": -0.0125, "odometry.radius_mismatch": 1e-05}
    rewrite_vehicle(file, values)
    assert load_vehicle(file) == load_vehicle("racer", values)
    lines = zip(text.splitlines(), file.read_text("utf-8").splitlines(), strict=True)
    changed = [(old, new) for old, new in lines if old != new]
    assert len(changed) == len(values)
    assert all(old[35:] == new[35:] for old, new in changed)


def test_a_link_stays_a_link_and_the_mode_is_kept(file):
    file.write_text(CAR, "utf-8")
    file.chmod(0o640)
    link = Path("link.yaml")
    link.symlink_to(file)
    rewrite_vehicle(link, GAIN)
    assert link.is_symlink()
    assert load_vehicle(file).calibration.steering_gain == 0.9
    assert file.stat().st_mode & 0o777 == 0o640
    assert set(Path().iterdir()) == {file, link}


def test_a_preset_is_never_written_by_any_name(file, monkeypatch):
    file.write_text(CAR, "utf-8")
    monkeypatch.setitem(PRESETS, "mine", file.absolute())
    Path("link.yaml").symlink_to(file)
    for name in ("mine", file, "link.yaml"):
        with pytest.raises(AckermannError, match="is a preset"):
            rewrite_vehicle(name, GAIN)
    assert file.read_text("utf-8") == CAR


@pytest.mark.parametrize(
    ("more", "values", "message"),
    [
        ("", {"geometry.rear_track": 2.5}, r"would not load: steering\.max_angle"),
        (
            "hardware:\n  parameters: &same {steering_gain: 1}\ncalibration: *same\n",
            GAIN,
            "anchors",
        ),
    ],
)
def test_a_change_that_would_spoil_the_file_leaves_it_alone(file, more, values, message):
    file.write_text(CAR + more, "utf-8")
    with pytest.raises(AckermannError, match=message):
        rewrite_vehicle(file, values)
    assert file.read_text("utf-8") == CAR + more
    assert list(Path().iterdir()) == [file]


def test_a_full_disk_leaves_the_file_whole(file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    file.write_text(CAR, "utf-8")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(AckermannError, match="is unchanged: No space"):
        rewrite_vehicle(file, GAIN)
    assert file.read_text("utf-8") == CAR
    assert list(Path().iterdir()) == [file]
