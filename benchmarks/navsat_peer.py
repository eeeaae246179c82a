"""A recorded drive, played to robot_localization with the settings of Nav2's GPS tutorial.

Those are two EKFs, on the wheels' velocities and a compass, and `navsat_transform` for the fixes.
`tuned` goes beyond the tutorial: it takes each fix at its stamp, and the car's tilt from the IMU.
"""

import cmath
from pathlib import Path

import numpy as np
from outdoor_trials import ANTENNA, WORLDS_ORIGIN, poses_of
from ros_harness import Bench, header, needs, seconds

# isort: split
from geometry_msgs.msg import Point, Quaternion
from nav_msgs.msg import Odometry
from robot_localization.srv import ToLL
from rosgraph_msgs.msg import Clock
from scipy.spatial.transform import Rotation, Slerp
from sensor_msgs.msg import Imu

from ackermann_description.yaml_text import yaml_text
from ackermann_kinematics.gps.settings import Gps

_FOR_LATE_FIXES = {"smooth_lagged_data": True, "history_length": 1.0}
_POSE = "x", "y", "z", "roll", "pitch", "yaw"
_STATES = *_POSE, *(f"v{each}" for each in _POSE), "ax", "ay", "az"
_PROCESS_NOISE = [1e-3, 0.3, 0.3, 0.01, 0.5, 0.5, 0.1, *[0.3] * 6]  # after that of x and y
_COMPASS_VARIANCE = 1e-6  # rad²
_MOST_AHEAD = 0.08  # s of the replay, so that a busy computer drops nothing
_SETTLING = 3.0  # m that the car drives before any error counts


def _ekf(world, position_noise, tuned):
    def using(*states):
        return [each in states for each in _STATES]

    place, turn = (_POSE[:3], _POSE[3:]) if tuned else (("x", "y"), ("yaw",))
    fixes = {"odom1": "odometry/gps", "odom1_config": using(*place), "odom1_queue_size": 10}
    noise = np.diag([position_noise, position_noise, *_PROCESS_NOISE])
    return {
        "frequency": 30.0,
        "two_d_mode": not tuned,
        "base_link_frame": "base_footprint",
        "world_frame": world,
        "odom0": "odom",
        "odom0_config": using("vx", "vy", "vz", "vyaw"),
        "odom0_queue_size": 10,
        "imu0": "imu",
        "imu0_config": using(*turn),
        "imu0_queue_size": 10,
        "process_noise_covariance": noise.ravel().tolist(),
        **(fixes if world == "map" else {}),
        **(_FOR_LATE_FIXES if tuned else {}),
    }


def _start(bench, tuned):
    navsat = {"frequency": 30.0, "zero_altitude": not tuned, "use_odometry_yaw": True}
    for name, executable, output, settings in [
        ("ekf_odom", "ekf_node", "local", _ekf("odom", 1e-3, tuned)),
        ("ekf_map", "ekf_node", "global", _ekf("map", 1.0, tuned)),
        ("navsat_transform", "navsat_transform_node", "global", navsat),
    ]:
        file = Path(bench.environment["TMPDIR"], f"{name}.yaml")
        file.write_text(yaml_text({name: {"ros__parameters": {"use_sim_time": True, **settings}}}))
        names = "-r", f"__node:={name}", "-r", f"odometry/filtered:=odometry/{output}"
        run = "ros2", "run", "robot_localization", executable
        bench.start(*run, "--ros-args", "--params-file", file, *names)
    mast = "--x {} --y {} --z {} --frame-id base_footprint --child-frame-id gps_link"
    bench.start(
        "ros2", "run", "tf2_ros", "static_transform_publisher", *mast.format(*ANTENNA).split()
    )


def peers_poses(drive, compass_error, tuned=False):
    """Rows of time, east, north and yaw. The compass reads the true yaw plus its error."""
    needs("robot_localization")
    times, turns = zip(
        *((seconds(it), it.pose.pose.orientation) for it in drive.truth), strict=True
    )
    attitude = Slerp(times, Rotation.from_quat([(it.x, it.y, it.z, it.w) for it in turns]))
    askew, fixes = Rotation.from_euler("z", compass_error), list(drive.fixes)
    with Bench() as bench:
        _start(bench, tuned)
        poses = bench.record("odometry/global", Odometry)
        wheels = bench.publisher("odom", Odometry)
        bench.until(lambda: wheels.get_subscription_count() == 2, "both EKFs")
        bench.until(lambda: bench.node.count_publishers("tf_static"), "the antenna's frame")
        for odometry in drive.odometry:
            now = seconds(odometry)
            x, y, z, w = (askew * attitude(np.clip(now, times[0], times[-1]))).as_quat()
            compass = Imu(header=header(now), orientation=Quaternion(x=x, y=y, z=z, w=w))
            compass.header.frame_id = "base_footprint"
            compass.orientation_covariance[[0, 4, 8]] = _COMPASS_VARIANCE
            bench.publish("imu", compass)
            bench.publish("odom", odometry)
            while fixes and seconds(fixes[0]) + Gps.latency <= now:
                bench.publish("gps/fix", fixes.pop(0))
            with bench.repeating("clock", Clock(clock=odometry.header.stamp)):
                _keep_up(bench, poses, now)
        # Its map is a piece of UTM, so its own service says where that is.
        origin, ahead = (_on_the_ground(bench, x) for x in (0.0, 100.0))
    rows = poses_of(poses)
    places = origin + (ahead - origin) / 100 * (rows[:, 1] + 1j * rows[:, 2])
    yaws = rows[:, 3] + cmath.phase(ahead - origin)
    return np.column_stack([rows[:, 0], places.real, places.imag, yaws])


def _keep_up(bench, poses, now):
    bench.let_pass(0.005)
    if poses:
        bench.until(lambda: seconds(poses[-1]) > now - _MOST_AHEAD, "the EKF")


def _on_the_ground(bench, x):
    point = bench.call("toLL", ToLL, map_point=Point(x=x)).ll_point
    return complex(*WORLDS_ORIGIN.to_local(point.latitude, point.longitude))


def our_poses(drive):
    """The same rows, of what our node published during the drive."""
    rows = poses_of(drive.located)
    rows[:, 1], rows[:, 2] = WORLDS_ORIGIN.to_local(*drive.datum.to_degrees(rows[:, 1], rows[:, 2]))
    return rows


def errors_of(poses, drive):
    """Of the position and of the heading, at each pose's own stamp."""
    truth = poses_of(drive.truth)
    from_start = np.hypot(*(truth[:, 1:3] - truth[0, 1:3]).T)
    under_way = truth[from_start > _SETTLING][0, 0]
    poses = poses[(under_way < poses[:, 0]) & (poses[:, 0] < truth[-1, 0])]
    x, y, yaw = (poses[:, n] - np.interp(poses[:, 0], truth[:, 0], truth[:, n]) for n in (1, 2, 3))
    return np.hypot(x, y), np.abs(np.angle(np.exp(1j * yaw)))
