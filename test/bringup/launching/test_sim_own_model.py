"""An imported car, the further sensors, and front and all-wheel drive, in Gazebo."""

import math
from pathlib import Path

import numpy as np
import pytest
from car_harness import simulated_car
from ros_harness import NO_RENDERING, Bench, drive, pose_of
from test_sim_sensors import RED_WALL, world_with

# isort: split
from nav_msgs.msg import Odometry
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Image, Imu, LaserScan, NavSatFix, PointCloud2
from sensor_msgs_py.point_cloud2 import read_points
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer
from trap_car import imported

EXTRA = """<robot><gazebo reference="chassis"><sensor name="second" type="imu"><topic>mine</topic>
  <update_rate>10</update_rate></sensor></gazebo></robot>"""
SENSORS = (
    "lidar_3d.enabled=true lidar_3d.pitch=0.1 lidar_3d.yaw=0.5 lidar_3d.noise=0 lidar_3d.rate=5"
    " lidar_3d.samples=180 lidar_3d.layers=8 lidar.rate=2 imu.enabled=false"
    " depth_camera.enabled=true depth_camera.x=0.68 depth_camera.yaw=-0.2 depth_camera.rate=1"
    " depth_camera.width=80 depth_camera.height=60 gps.enabled=true gps.noise=0 gps.latitude=60"
)


def placed(tf, message, points):
    """Points of a message, in base_footprint."""
    found = tf.lookup_transform("base_footprint", message.header.frame_id, Time()).transform
    q, at = found.rotation, found.translation
    return Rotation.from_quat([q.x, q.y, q.z, q.w]).apply(points) + np.array([at.x, at.y, at.z])


def cloud_points(cloud):
    points = np.column_stack([read_points(cloud)[axis] for axis in "xyz"]).astype(float)
    return points[np.isfinite(points).all(axis=1)]


def scan_points(scan):
    ranges = np.array(scan.ranges)
    angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
    directions = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    return directions[np.isfinite(ranges)] * ranges[np.isfinite(ranges), None]


@pytest.mark.long
def test_an_imported_cars_sensors_read_a_wall_and_it_stops_for_it(tmp_path):
    imported()
    Path("extra.xacro").write_text(EXTRA)
    settings = f"set:={SENSORS} model.extra=extra.xacro"
    with Bench() as bench:
        bench.give_display()
        world = world_with(RED_WALL, tmp_path)
        car = simulated_car(
            bench, "vehicle:=car.yaml", settings, world, "namespace:=red", namespace="red"
        )
        latched = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        fixed = car.record("tf_static", TFMessage, qos=latched)
        clouds = [
            car.record(name, PointCloud2, qos=2) for name in ("points", "depth_camera/points")
        ]
        scans = [car.record(name, LaserScan) for name in ("trap/scan", "points/scan")]
        depths = car.record("depth_camera/depth/image_raw", Image, qos=2)
        fixes, extra = car.record("gps/fix", NavSatFix), car.record("mine", Imu)
        everything = [*clouds, *scans, depths, fixes, extra]
        bench.until(lambda: all(len(each) > 1 for each in (*everything, fixed)), "every sensor")
        *at_rest, depth, first_fix, _ = (each[-1] for each in everything)
        with car.commanded(drive(1, 0)):
            for x in (0.5, 1.5):  # Each wait has a timeout, and rendering is slow.
                bench.until(lambda x=x: pose_of(car.truth[-1])[0] > x, f"x = {x}")
            car.rests()
            car.let_pass(0.6)

    tf = Buffer()
    for transform in (each for message in fixed for each in message.transforms):
        tf.set_transform_static(transform, "test")
    for message in at_rest:
        read = scan_points if isinstance(message, LaserScan) else cloud_points
        x, y, z = placed(tf, message, read(message)).T
        wall = x[(x > 1) & (abs(y) < 1) & (z > 0.1)]
        print(f"{message.header.frame_id}: wall at {wall.min():.4f} to {wall.max():.4f} m of 3")
        assert wall == pytest.approx(3, abs=0.03)
        assert len(wall) > 10
    middle = np.frombuffer(depth.data, np.float32).reshape(60, 80)[29:31, 39:41].mean()
    assert placed(tf, depth, [0, 0, middle])[0] == pytest.approx(3, abs=0.01)
    assert extra[-1].header.frame_id == "chassis"

    # On the WGS 84 ellipsoid at 60°, a degree of longitude is 55 800 m.
    assert (first_fix.latitude, first_fix.longitude) == pytest.approx((60, 9), abs=1e-7)
    east, travelled = (
        (fixes[-1].longitude - first_fix.longitude) * 55_800,
        pose_of(car.truth[-1])[0],
    )
    print(f"the GPS moved {east:.4f} m of {travelled:.4f}")
    assert east == pytest.approx(travelled, abs=0.01)
    assert placed(tf, first_fix, [0, 0, 0])[2] == pytest.approx(first_fix.altitude, abs=0.005)
    assert 2.85 < travelled + 0.7 < 3, "the nose did not stop just short of the wall"


@pytest.mark.parametrize("driven", ["front", "all"])
@pytest.mark.long
def test_other_driven_wheels_keep_the_arc_and_stop_when_the_supervisor_dies(driven):
    with Bench() as bench:
        askew = "imu.roll=2.5 imu.pitch=0.4 imu.topic=gyro"
        car = simulated_car(bench, f"{NO_RENDERING} drivetrain.driven={driven} {askew}")
        odom = car.record("odom", Odometry)
        wheels = [f"{end}_{side}_wheel" for end in ("rear", "front") for side in ("left", "right")]
        with car.commanded(drive(1, math.radians(20))):
            car.reaches(1)
            car.let_pass(1.5)
            spins = [car.joint(name, "velocity") for name in wheels]
            truth, estimate = car.truth[-1].twist.twist, odom[-1].twist.twist
            assert not any("slip:" in each.status[0].message for each in car.diagnostics)
            car.launch.child("supervisor").kill()
            bench.until(
                lambda: max(abs(car.joint(name, "velocity")) for name in wheels) < 0.01,
                "every wheel to stop",
            )
    assert spins == pytest.approx([14.8468, 18.4865, 16.0383, 19.4564], rel=0.01)
    for twist in (truth, estimate):
        assert (twist.linear.x, twist.angular.z) == pytest.approx((1, 1 / 1.3737), rel=0.015)
