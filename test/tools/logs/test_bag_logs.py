import json
from pathlib import Path

import bags
import numpy as np
import pytest
from support import ackermann, calibrated
from synthetic import TRACK, TRUTH, WHEELBASE, synthetic_log

from ackermann_description.vehicle_file import load_vehicle
from ackermann_kinematics.car import Car
from ackermann_tools.drivers.calibration_drive import calibration_drive
from ackermann_tools.simulation.embedded import simulate
from ackermann_tools.simulation.true_car import TrueCar

LOG = synthetic_log(seconds=20, rate=25)
TIME, ZERO = LOG["time"], 0 * LOG["time"]
COMMAND = bags.drive(LOG["speed"], LOG["steering"])
MOCAP = bags.pose(LOG["x"], LOG["y"], LOG["yaw"])
WHEELS = bags.odometry(ZERO, ZERO, ZERO, LOG["speed"])
THEIRS = {"/drive": COMMAND, "/vesc/odom": WHEELS, "/mocap/pose": MOCAP}


def assert_true(result):
    truth = {name: getattr(TRUTH, name, 0) for name in result["calibration"]}
    assert result["calibration"] == pytest.approx(truth, abs=0.03)
    assert result["calibration"]["speed_scale"] == pytest.approx(TRUTH.speed_scale, abs=0.005)


@pytest.mark.parametrize("form", bags.FORMATS)
def test_each_format_calibrates_and_is_refused_when_cut_off(tmp_path, form):
    bag = bags.write_bag(tmp_path, TIME, THEIRS, form)
    assert_true(calibrated(bag))

    file = bag if form == "ros1" else next(bag.glob("drive*"))
    whole = file.read_bytes()
    for share in (0, 0.5, 0.95):
        file.write_bytes(whole[: int(share * len(whole))])
        for verb in ("calibrate", "report"):
            for given in {bag, file}:
                message = ackermann(verb, given, status=2)
                assert f"{given}: is cut off" in message
                assert len(message.splitlines()) == 2


def test_a_folder_of_csv_files_is_not_taken_for_a_broken_bag(tmp_path):
    (tmp_path / "drive.csv").touch()
    assert f"such as {tmp_path / 'drive.csv'}" in ackermann("calibrate", tmp_path, status=2)


def test_a_recording_that_never_closed_can_be_read_from_its_storage_file(tmp_path):
    bag = bags.write_bag(tmp_path, TIME, THEIRS)
    (bag / "metadata.yaml").unlink()
    assert "ros2 bag reindex" in ackermann("calibrate", bag, status=2)
    assert_true(calibrated(next(bag.glob("*.db3"))))


def test_unstamped_twists_join_a_simulated_clock(tmp_path):
    asked = bags.twist(1 + ZERO, np.tan(LOG["steering"]) / WHEELBASE)
    topics = {"/cmd_vel": asked, "/odom": WHEELS, "/mocap/pose": MOCAP}
    assert_true(calibrated(bags.write_bag(tmp_path, TIME, topics, real_time_factor=0.4)))


def test_a_gyro_serves_where_there_is_no_pose_and_odometry_never_does(tmp_path):
    topics = {"/drive": COMMAND, "/odom": WHEELS, "/imu": bags.imu(LOG["yaw_rate"])}
    bag = bags.write_bag(tmp_path, TIME, topics)
    found = calibrated(bag, "--set", f"calibration.speed_scale={TRUTH.speed_scale}")["calibration"]
    assert found["steering_gain"] == pytest.approx(TRUTH.steering_gain, rel=0.02)
    assert found["speed_scale"] is None
    assert "no reference" in ackermann("calibrate", bag, "--column", "yaw_rate=", status=2)
    assert "cannot give x" in ackermann("calibrate", bag, "--column", "x=/imu", status=2)
    both = ("--column", "x=/odom", "--column", "speed=/odom")
    assert "comes from the wheels" in ackermann("calibrate", bag, *both, status=2)


@pytest.mark.parametrize(
    ("mount", "up"),
    [("imu.roll=3.14159", (0, 0, -1)), ("imu.pitch=0.6435", (-0.6, 0, 0.8))],
)
def test_a_gyro_is_turned_as_the_vehicle_file_says(tmp_path, mount, up):
    topics = {"/drive": COMMAND, "/odom": WHEELS, "/imu": bags.imu(LOG["yaw_rate"], up)}
    bag = bags.write_bag(tmp_path, TIME, topics)
    found = calibrated(bag, "--set", mount, "--set", f"calibration.speed_scale={TRUTH.speed_scale}")
    assert found["calibration"]["steering_gain"] == pytest.approx(TRUTH.steering_gain, rel=0.02)
    ackermann("report", bag, "--set", mount, "--out", "out")
    run = np.genfromtxt("out/run.csv", delimiter=",", names=True)
    assert run["true_yaw_rate"][::2] == pytest.approx(LOG["yaw_rate"], abs=0.001)


def test_several_cars_are_listed_and_naming_one_topic_chooses_the_rest(tmp_path):
    other = {"/drive": bags.drive(ZERO, ZERO), "/vesc/odom": WHEELS, "/mocap/pose": MOCAP}
    topics = {
        f"/{car}{name}": stream
        for car, streams in (("blue", other), ("red", THEIRS))
        for name, stream in streams.items()
    }
    bag = bags.write_bag(tmp_path, TIME, topics)
    listed = ackermann("calibrate", bag, status=2)
    assert "--column x=TOPIC from /blue/mocap/pose, /red/mocap/pose" in listed
    assert_true(calibrated(bag, "--column", "steering=red/drive"))
    assert "--topic truth=TOPIC" in ackermann("report", bag, status=2)


def test_commands_from_before_the_calibration_are_not_fitted(tmp_path):
    bag = bags.write_bag(tmp_path, TIME[:50], {"/supervisor/sent": COMMAND, "/mocap/pose": MOCAP})
    assert "record actuators/drive" in ackermann("calibrate", bag, status=2)


def test_a_clock_that_restarts_is_refused(tmp_path):
    kind, fields = MOCAP
    restarted = kind, fields | {"header.stamp.sec": (1 + TIME % 10).astype(int)}
    bag = bags.write_bag(tmp_path, TIME, THEIRS | {"/mocap/pose": restarted}, real_time_factor=1)
    assert "/mocap/pose: time goes back" in ackermann("calibrate", bag, status=2)


def test_a_report_of_only_odometry_leaves_the_rest_unknown_and_names_as_text(tmp_path):
    topics = {"/<b>odom": bags.odometry(0.5 * TIME, ZERO, ZERO, ZERO)}
    result = json.loads(
        ackermann("report", bags.write_bag(tmp_path, TIME, topics), "--out", "out", "--json")
    )
    assert result["distance"] == pytest.approx(0.5 * TIME[-1], rel=0.01)
    assert result["worst_odometry_error"] is None
    page = Path("out/report.html").read_text("utf-8")
    assert "&lt;b&gt;odom" in page
    assert "<b>odom" not in page


@pytest.fixture(scope="module")
def our_run(tmp_path_factory):
    """An embedded run as Gazebo would record it: namespaced, with trims, away from the origin."""
    vehicle = load_vehicle("default")
    truth = TrueCar(steering_gain=0.9, radius_scale=1.03)
    log = simulate(vehicle, calibration_drive(vehicle), truth).between(0, 46)
    zero, sides = 0 * log["time"], ("left", "right")
    joints = {}
    for side, steering, trim, wheel in zip(
        sides, Car().steering_joints, Car().trim_joints, Car().driven.joints, strict=True
    ):
        joints[steering], joints[trim] = log[f"{side}_steering"] - 0.05, zero + 0.05
        joints[wheel] = np.cumsum(log[f"{side}_wheel_speed"]) * vehicle.tick
    topics = {
        "ground_truth": bags.odometry(3 - log["y"], log["x"], log["yaw"] + np.pi / 2, zero),
        "odom": bags.odometry(log["odom_x"], log["odom_y"], log["odom_yaw"], zero),
        "joint_states": bags.joint_states(joints),
        "actuators/joints": bags.joint_states(dict.fromkeys(Car().driven.joints, zero)),
        "actuators/drive": bags.drive(log["speed"], log["actuator_steering"]),
        "supervisor/asked": bags.drive(log["asked_speed"], log["asked_steering"]),
        "supervisor/sent": bags.drive(log["speed"], log["steering"]),
        "cmd_vel": bags.twist(zero, zero),
    }
    named = {f"/car/{name}": stream for name, stream in topics.items()}
    return log, bags.write_bag(tmp_path_factory.mktemp("ours"), log["time"], named, "mcap", 2.5)


def test_our_bag_gives_the_log_of_the_run(our_run):
    log, bag = our_run
    result = json.loads(ackermann("report", bag, "--out", "out", "--json"))
    read = np.genfromtxt("out/run.csv", delimiter=",", names=True)
    for name in ("time", "speed", "steering", "asked_speed", "actuator_steering", "left_steering"):
        np.testing.assert_allclose(read[name], log[name], atol=1e-5, err_msg=name)
    for name in ("true_speed", "true_yaw_rate"):
        np.testing.assert_allclose(read[name], log[name], atol=0.03, err_msg=name)
    np.testing.assert_allclose(read["right_wheel_speed"], log["right_wheel_speed"], atol=0.3)
    drift = np.hypot(log["x"] - log["odom_x"], log["y"] - log["odom_y"]).max()
    assert result["worst_odometry_error"] == pytest.approx(drift, rel=0.01)


def test_our_bag_calibrates_with_no_options(our_run):
    _, bag = our_run
    result = calibrated(bag)
    assert result["read"] == {
        "pose": "/car/ground_truth",
        "speed": "/car/joint_states",
        "steering": "/car/actuators/drive",
    }
    assert result["calibration"]["steering_gain"] == pytest.approx(0.9, rel=0.02)
    assert result["calibration"]["speed_scale"] == pytest.approx(1.03, rel=0.005)
    assert result["odometry"]["effective_track"] == pytest.approx(TRACK, rel=0.03)
    for role, why in (("x", "comes from the wheels"), ("speed", "already calibrated")):
        assert why in ackermann("calibrate", bag, "--column", f"{role}=/car/odom", status=2)


@pytest.mark.parametrize(
    "positions",
    [
        ("geometry_msgs/msg/PointStamped", {"point.x": LOG["x"], "point.y": LOG["y"]}),
        bags.pose(LOG["x"], LOG["y"], ZERO),
        # At 45° north, a degree is 78,847 m to the east and 111,132 m to the north.
        (
            "sensor_msgs/msg/NavSatFix",
            {"longitude": 7 + LOG["x"] / 78_847, "latitude": 45 + LOG["y"] / 111_132},
        ),
    ],
    ids=["points", "poses without orientation", "satellite fixes"],
)
def test_positions_serve_as_the_reference(tmp_path, positions):
    topics = {"/drive": COMMAND, "/vesc/odom": WHEELS, "/gps": positions}
    result = calibrated(bags.write_bag(tmp_path, TIME, topics))
    assert result["read"]["position"] == "/gps"
    assert result["calibration"]["steering_gain"] == pytest.approx(TRUTH.steering_gain, rel=0.03)
    assert result["calibration"]["speed_scale"] == pytest.approx(TRUTH.speed_scale, abs=0.005)
