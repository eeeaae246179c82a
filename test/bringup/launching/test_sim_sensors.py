"""Sensors, TF and odometry in Gazebo."""

import math

import numpy as np
import pytest
from car_harness import simulated_car
from ros_harness import NO_RENDERING, Bench, after, drive, needs, pose_of, seconds, twist

# isort: split
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, Image, LaserScan, NavSatFix
from support import ROOT
from tf2_msgs.msg import TFMessage

RED_WALL = """<model name="wall"><static>true</static><pose>3.1 0 1 0 0 0</pose><link name="wall">
  <visual name="wall"><geometry><box><size>0.2 20 2</size></box></geometry>
    <material><ambient>1 0 0 1</ambient><diffuse>1 0 0 1</diffuse></material></visual>
</link></model></world>"""


def world_with(extra, folder, floor_friction=10):
    empty = (ROOT / "ackermann_description/world/empty.sdf").read_text()
    world = empty.replace("</world>", extra).replace(">10</mu", f">{floor_friction}</mu")
    (folder / "world.sdf").write_text(world)
    return f"world:={folder}/world.sdf"


def slip_reports(car):
    return [array for array in car.diagnostics if "wheels slip" in array.status[0].message]


@pytest.fixture(scope="module")
def car(tmp_path_factory):
    """It faces a wall at x = 3 m. Each test begins where the last one has left it."""
    with Bench() as bench:
        bench.give_display()
        settings = "set:=camera.enabled=true camera.width=160 camera.height=120 camera.rate=2"
        settings += " gps.enabled=true gps.noise=0.02 lidar.x=0.3"
        settings += " lidar.range=60"  # ogre2 would put the floor at 26 m.
        yield simulated_car(bench, world_with(RED_WALL, tmp_path_factory.mktemp("wall")), settings)


@pytest.mark.platform
def test_the_lidar_and_the_camera_see_a_wall(car):
    scans, images = car.record("scan", LaserScan), car.record("camera/image_raw", Image, qos=5)
    infos = car.record("camera/camera_info", CameraInfo)
    car.bench.until(lambda: len(scans) > 10 and images and infos, "scans and pictures")

    scan = scans[-1]
    angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    ranges = np.array([each.ranges for each in scans[-10:]])
    ahead = np.abs(angles) < 0.8
    distances = ranges[:, ahead] * np.cos(angles[ahead])
    print(f"wall at {distances.mean():.4f} m of 2.7")
    assert distances.mean(axis=0) == pytest.approx(2.7, abs=0.03)
    assert distances.std(axis=0).mean() == pytest.approx(0.01, rel=0.5)
    assert np.isinf(ranges[:, np.abs(angles) > 1.6]).all(), "the lidar sees the car or the floor"
    assert scan.header.frame_id == "laser_link"

    picture = np.frombuffer(images[-1].data, np.uint8).reshape(120, 160, 3)
    red, green, blue = picture[40, 70:90].mean(axis=0)
    assert red > 100 > 3 * max(green, blue)
    assert picture[115, 70:90, 1].mean() > 80, "the grey floor is at the bottom"
    assert images[-1].header.frame_id == infos[-1].header.frame_id == "camera_optical_link"
    assert infos[-1].k[0] == pytest.approx(80 / math.tan(0.6), rel=0.01)


def test_the_gps_has_noisy_fixes_at_the_worlds_origin(car):
    fixes = car.record("gps/fix", NavSatFix)
    car.bench.until(lambda: len(fixes) > 1, "two fixes")
    assert (fixes[-1].latitude, fixes[-1].longitude) == pytest.approx((45, 9), abs=1e-5)
    assert abs(fixes[-1].latitude - fixes[-2].latitude) > 1e-12


def test_full_speed_by_teleop_ends_at_the_margin_from_the_wall(car):
    nose, margin = 0.59, 0.05
    with car.commanded(drive(99, 0), "teleop/drive"):
        car.bench.until(lambda: car.speed > 1, "the car to drive")
        car.says("standing=an obstacle is")
        car.let_pass(1)
        assert car.speed == 0
    gaps = [3 - nose - pose_of(each)[0] for each in car.truth]
    assert 0.5 * margin < min(gaps) <= gaps[-1] < 2 * margin


def test_a_killed_supervisor_stops_the_car_before_the_launch_ends(car):
    with car.commanded(twist(-1), "teleop/cmd_vel"):
        car.reaches(-1)
        car.launch.child("supervisor").kill()
        car.bench.until(lambda: car.launch.popen.poll() is not None, "the launch to end")
    last = after(car.truth, seconds(car.truth[-1]) - 0.1)
    assert math.dist(pose_of(last[0])[:2], pose_of(last[-1])[:2]) < 1e-3
    assert car.launch.wait() != 0
    assert "supervisor failed" in car.launch.output


@pytest.mark.parametrize("ekf", [False, True])
@pytest.mark.long
def test_the_tf_tree_is_whole_with_one_publisher_of_the_pose(ekf):
    needs("robot_localization")
    with Bench() as bench:
        bench.give_display()
        camera = "set:=camera.enabled=true camera.width=32 camera.height=32"
        car = simulated_car(bench, f"ekf:={ekf}", camera)
        latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        fixed, moving = car.record("tf_static", TFMessage, qos=latched), car.record("tf", TFMessage)

        def poses():
            return [t for each in moving for t in each.transforms if t.header.frame_id == "odom"]

        bench.until(lambda: len(fixed) >= 2 and poses(), "transforms")
        with car.commanded(twist(0.8, 0.5)):
            car.let_pass(4)
        car.rests()
        car.let_pass(0.5)
        publishers = {each.node_name for each in bench.node.get_publishers_info_by_topic("/tf")}

    assert publishers == {"robot_state_publisher", "ekf" if ekf else "odometry"}
    links = {(t.child_frame_id, t.header.frame_id) for m in fixed + moving for t in m.transforms}
    parents = dict(links)
    assert len(parents) == len(links)
    assert set(parents.values()) - set(parents) == {"odom"}
    assert parents["base_footprint"] == "odom"
    assert {"laser_link", "imu_link", "camera_optical_link", "front_left_wheel"} <= set(parents)
    place = poses()[-1].transform.translation
    assert math.dist((place.x, place.y), pose_of(car.truth[-1])[:2]) < 0.05


@pytest.mark.long
def test_no_slip_is_reported_at_the_default_limits():
    with Bench() as bench:
        car = simulated_car(bench, f"{NO_RENDERING} steering.ackermann_percent=70")
        for speed, steering, duration in [(2, 0, 2.5), (2, 0.6, 3), (-1, -0.6, 4), (0, 0, 1)]:
            with car.commanded(drive(speed, steering)):
                car.let_pass(duration)
    assert max(each.drive.speed for each in car.sent) > 1.99
    assert not slip_reports(car)


@pytest.mark.long
def test_slip_on_ice_is_reported_and_widens_the_covariance(tmp_path):
    with Bench() as bench:
        car = simulated_car(bench, NO_RENDERING, world_with("</world>", tmp_path, 0.03))
        odom = car.record("odom", Odometry)
        car.let_pass(1)
        with car.commanded(twist(2)):
            car.let_pass(1.5)
    began = next(seconds(each) for each in car.sent if each.drive.speed)
    print(f"slip reported after {seconds(slip_reports(car)[0]) - began:.3f} s")
    assert seconds(slip_reports(car)[0]) - began < 0.3
    last = odom[-1]
    error = pose_of(last)[0] - pose_of(after(car.truth, seconds(last) - 0.02)[0])[0]
    assert 0.5 < error < 3 * math.sqrt(last.pose.covariance[0])
