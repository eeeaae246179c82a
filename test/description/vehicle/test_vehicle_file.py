from pathlib import Path

import pytest

from ackermann_description.vehicle.template import vehicle_text
from ackermann_description.vehicle.vehicle import Vehicle
from ackermann_description.vehicle_file import PRESETS, load_vehicle, stated_settings
from ackermann_kinematics.errors import AckermannError

THREE = "geometry:\n  wheelbase: 1.0\n  rear_track: 0.6\n  wheel_radius: 0.12\n"


def load(text, encoding="utf-8", **changes):
    Path("car.yaml").write_text(text, encoding)
    return load_vehicle("car.yaml", changes)


def test_the_defaults_suit_the_largest_and_the_smallest_wheels():
    for wheelbase, radius in ((5, 1), (0.1, 0.01)):
        size = {"geometry.wheelbase": wheelbase, "geometry.wheel_radius": radius}
        track = {"geometry.rear_track": 0.6 * wheelbase}
        assert load_vehicle("default", size | track).lidar_3d.z > 2 * radius


def test_the_default_preset_is_the_declared_defaults():
    assert load_vehicle("default") == Vehicle()


def test_the_rest_follows_from_three_dimensions():
    vehicle = load(THREE)
    assert (vehicle.geometry.front_track, vehicle.geometry.wheel_width) == (0.6, 0.06)
    assert (vehicle.body.mass, vehicle.body.wheel_mass, vehicle.lidar.z) == (40, 1.2, 0.4)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (THREE.replace("\n", "\r\n"), "utf-8-sig"),
        (THREE, "utf-16"),
        (THREE.upper(), "utf-8"),
        ("---\n# My car\n\n" + THREE + "\nlimits:\nsteering:\n  # lag: 1\n", "utf-8"),
        (THREE.replace("1.0", "1").replace("0.6", "'0.6'").replace("0.12", "12e-2"), "utf-8"),
        ("geometry.wheelbase: 1\ngeometry: {rear_track: .6, wheel_radius: 0.12}", "utf-8"),
    ],
)
def test_a_file_as_people_type_it(text, encoding):
    assert load(text, encoding) == load(THREE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            THREE + "  wheel_widht: 0.05",
            "car.yaml:5: geometry.wheel_widht: no such setting; did you mean geometry.wheel_width?",
        ),
        (THREE + "max_speed: 1", "did you mean limits.max_speed"),
        (
            THREE + "steering:\n  max_angle: 30",
            ":6: steering.max_angle: 30 is outside 0.05 to 1.571 rad;"
            " if that is degrees, write 0.5236",
        ),
        (THREE.replace("1.0", "1000"), "if that is millimetres, write 1"),
        (
            THREE.replace("0.6", "-0.6"),
            ":3: geometry.rear_track: -0.6 is outside 0.05 to 3 m; it cannot be negative",
        ),
        (THREE + "  wheelbase: 1.1", ":5: geometry.wheelbase: is also on line 2"),
        (THREE + "limits: {}\nLimits: {}", ":6: limits: is also on line 5"),
        (THREE.replace("0.12", "0,12"), "with a decimal point"),
        (THREE.replace("0.12", "12 cm"), "no unit"),
        (THREE.replace("0.12", ".nan"), "not a number"),
        (THREE.replace("0.12", ""), "wheel_radius: '' is not a number"),
        (THREE.replace("0.12", "[0.12]"), "not a list"),
        (THREE.replace("0.12", "{front: 0.12}"), "wheel_radius.front: no such setting"),
        (THREE.replace("0.12", "0.6"), "not the diameter"),
        (THREE.replace("0.6", "2.9") + "steering.max_angle: 0.7", "about its inner wheel"),
        (THREE.replace("  rear", "\trear"), "no tabs"),
        (THREE.replace(": ", ":"), "with the space"),
        ("geometry: {wheelbase: 1}", "geometry.rear_track: is missing"),
        (THREE + "sources:\n  - topic: joy", "name each one"),
        (THREE + "sources.joy: {topic: cmd_vel}", "is taken by sources.cmd_vel"),
        (THREE + "sources.joy: {topic: joy, type: Joy}", "not one of Twist,"),
        ("", "has no settings"),
        ("a: &a {a: *a, b: *a, c: *a}", "is missing"),
        ("#" * 300_000, "is over 200 kB"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_gets_one_line_with_the_place_and_the_remedy(text, message):
    with pytest.raises(AckermannError) as error:
        load(text)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_a_change_is_not_blamed_on_the_file():
    with pytest.raises(AckermannError, match=r"^geometry\.wheelbase: 99 is outside"):
        load(THREE, **{"geometry.wheelbase": "99"})


def test_sources_add_to_the_defaults_or_change_them():
    sources = load(
        THREE + "sources: {joy: {topic: joy/cmd, manual: yes}, teleop: {timeout: 1}}"
    ).sources
    assert (sources["joy"].topic, sources["joy"].manual) == ("joy/cmd", True)
    assert (sources["teleop"].topic, sources["teleop"].timeout) == ("teleop/cmd_vel", 1)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_written_file_reads_back(preset):
    extras = {"hardware.parameters.Port": 'a: "b" #c ü 🚗', "sources.joy.topic": "joy"}
    assert load(vehicle_text(stated_settings(preset, extras))) == load_vehicle(preset, extras)


@pytest.mark.parametrize(
    ("key", "advice"),
    [
        ("body.height", "choose from body.mass, "),
        ("tyres.width", "choose from tyres.friction"),
        ("lidar.width", "choose from lidar.enabled, "),
        ("steering.rate", "did you mean steering.max_rate?"),
        ("limits.max_angle", "did you mean steering.max_angle?"),
        ("limit.max_speed", "did you mean limits.max_speed?"),
    ],
)
def test_a_setting_of_another_section_is_offered_only_if_it_means_the_same(key, advice):
    with pytest.raises(AckermannError) as error:
        load_vehicle("default", {key: 1})
    assert f"no such setting; {advice}" in str(error.value)


def test_further_lidars_and_stops_go_by_their_names():
    vehicle = load(THREE + "Lidars: {Rear: {yaw: 3, masks: '2.9 : -2.9,'}}\ne_stops.radio.topic: r")
    rear = vehicle.enabled_lidars["lidars.rear"]
    assert (rear.z, rear.frame, rear.topic) == (0.4, "rear_link", "rear/scan")
    assert rear.masked_sectors == ((2.9, pytest.approx(0.4832, abs=1e-4)),)
    assert list(vehicle.e_stops) == ["e_stop", "gamepad", "radio"]
    assert load(vehicle_text(stated_settings("car.yaml"))) == vehicle


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("lidar.masks: 135:225", "in radians"),
        ("lidar.masks: 2,4:3,9", "is not like '2.4:-2.4, 1.5:1.6'"),
        ("lidars.rear.topic: scan", "lidars.rear.topic: is taken by lidar"),
        ("e_stops.radio.topic: e_stop", "is taken by e_stops.e_stop"),
        ("e_stops.radio.heartbeat: 1", "e_stops.radio.topic: '' is not a topic name"),
        ("tyres.friction: 0.01", "at least 0.05, or 0 if unknown"),
    ],
)
def test_a_wrong_lidar_stop_or_friction_is_named(line, words):
    with pytest.raises(AckermannError, match=words):
        load(THREE + line)
