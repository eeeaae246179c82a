"""The shipped launch file in Gazebo, judged by the true pose and the measured joints."""

import math
import time

import numpy as np
import pytest
from car_harness import set_parameters, simulated_car
from ros_harness import (
    NO_RENDERING,
    PLATFORM,
    Bench,
    after,
    drive,
    header,
    long_cases,
    pose_of,
    seconds,
    twist,
    twist_stamped,
)

# isort: split
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from scipy.spatial import cKDTree
from sensor_msgs.msg import Imu, JointState
from support import fit_circle

from ackermann_kinematics.pose import Pose

TICK = 0.02


@pytest.fixture(scope="module")
def running():
    with Bench() as bench:
        yield simulated_car(bench, NO_RENDERING)


@pytest.fixture
def car(running):
    """At rest with straight wheels at 100%, whichever test came before."""
    assert set_parameters(running, steering__ackermann_percent=100).successful
    with running.commanded(drive(0, 0)):
        running.bench.until(lambda: running.sent[-1].drive == drive(0, 0).drive, "straight wheels")
    running.let_pass(0.6)
    return running


def circle(car, speed, yaw_rate):
    """The centre and radius of half a lap, once the car has settled on it."""
    with car.commanded(twist(speed, yaw_rate)):
        car.let_pass(0.2)
        car.bench.until(
            lambda: car.sent[-1].drive == car.sent[-2].drive and car.speed, "a steady turn"
        )
        car.let_pass(0.3)
        start = car.now
        car.let_pass(min(3.0, math.pi / abs(yaw_rate)))
    x, y, yaw = np.array([pose_of(each) for each in after(car.truth, start)]).T
    assert np.sign(np.unwrap(yaw)[-1] - yaw[0]) == np.sign(yaw_rate)
    return fit_circle(x, y)


def wheel_degrees(car):
    return [
        math.degrees(car.joint(f"front_{side}_steering") + car.joint(f"front_{side}_trim"))
        for side in ("left", "right")
    ]


def stands_still(car):
    car.rests()
    car.let_pass(0.3)
    start = car.now
    car.let_pass(1.0)
    poses = [pose_of(each) for each in after(car.truth, start)]
    return math.dist(poses[0][:2], poses[-1][:2]) < 0.001


def test_from_rest_the_circle_is_where_it_was_asked_for(car):
    x, y, yaw = pose_of(car.truth[-1])
    error = math.dist(circle(car, 0.5, 0.5)[:2], (x - math.sin(yaw), y + math.cos(yaw)))
    print(f"centre off by {error:.4f} m")
    assert error < 0.03


@pytest.mark.parametrize(("speed", "yaw_rate"), [(1, 1), (-0.5, 0.5)])
@pytest.mark.long
def test_circles_have_a_radius_of_one_metre(car, speed, yaw_rate):
    radius = circle(car, speed, yaw_rate)[2]
    print(f"radius {radius:.5f} m")
    assert radius == pytest.approx(1, rel=0.005)


def test_the_imu_feels_the_circle_and_odometry_follows_it(car):
    imu, odom = car.record("imu", Imu), car.record("odom", Odometry)
    radius = circle(car, 1, -1)[2]
    steady, steady_odometry = after(imu, car.now - 2), odom[-1]
    speed = np.mean([each.twist.twist.linear.x for each in after(car.truth, car.now - 2)])
    lateral_accel = np.mean([each.linear_acceleration.y for each in steady])
    print(f"radius {radius:.4f} m at {speed:.4f} m/s, where the IMU reads {lateral_accel:.4f} m/s²")
    assert speed == pytest.approx(1, rel=0.02)
    assert lateral_accel == pytest.approx(-(speed**2) / radius, rel=0.01)
    yaw_rate = np.mean([each.angular_velocity.z for each in steady])
    assert yaw_rate == pytest.approx(-speed / radius, rel=0.005)
    assert np.std([each.angular_velocity.z for each in steady]) == pytest.approx(0.002, rel=0.5)
    assert steady[0].header.frame_id == "imu_link"
    assert steady_odometry.twist.twist.angular.z == pytest.approx(yaw_rate, rel=0.02)
    assert odom[-1].pose.covariance[35] > 1e-6


@pytest.mark.parametrize(
    ("percent", "degrees"),
    [(50, (21.11, 19.08)), *long_cases((0, (20, 20)), (100, (22.22, 18.17)))],
)
def test_ros2_param_moves_the_wheels_to_a_percentage(car, percent, degrees):
    with car.commanded(drive(0, math.radians(20))):
        car.bench.until(lambda: abs(car.steering - math.radians(20)) < 1e-5, "20°")
        before = pose_of(car.truth[-1])
        command = ["param", "set", "--no-daemon", "/supervisor", "steering.ackermann_percent"]
        setter = car.bench.start("ros2", *command, percent)
        car.bench.until(lambda: setter.popen.poll() is not None, "ros2 param")
        assert "successful" in setter.output
        car.let_pass(1.5)
    print(f"wheels at {wheel_degrees(car)}")
    assert wheel_degrees(car) == pytest.approx(degrees, abs=0.1)
    assert math.dist(before[:2], pose_of(car.truth[-1])[:2]) < 0.001


@pytest.mark.long
def test_steering_at_a_standstill_moves_the_car_under_a_millimetre(car):
    assert stands_still(car)
    before = pose_of(car.truth[-1])
    with car.commanded(drive(0, -0.3)):
        car.bench.until(lambda: wheel_degrees(car)[0] < -15.5, "the wheels to turn")
    assert math.dist(before[:2], pose_of(car.truth[-1])[:2]) < 0.001


def test_after_the_last_command_it_brakes_in_time_and_holds_the_arc(car):
    with car.commanded(twist(1, 1)):
        car.reaches(1)
        car.let_pass(0.5)
    angles = wheel_degrees(car)
    car.let_pass(TICK)
    car.bench.publish("cmd_vel", twist(1, 1))
    last = car.now
    assert stands_still(car)
    braking = next(each for each in after(car.sent, last) if each.drive.speed < 0.999)
    print(f"braking after {seconds(braking) - last:.3f} s")
    # One more tick, since the command may pass the stamp that it was timed by on its way.
    assert 0.4 < seconds(braking) - last < 0.5 + 2 * TICK + 1e-6
    assert wheel_degrees(car) == pytest.approx(angles, abs=0.1)


@pytest.mark.parametrize(
    ("topic", "message"),
    [
        ("cmd_vel", twist(math.nan, 0)),
        *long_cases(
            ("cmd_vel", twist(1, math.inf)), ("cmd_vel_stamped", twist_stamped(1, 0, at=1.7e9))
        ),
    ],
    ids=["nan", "infinity", "future"],
)
def test_one_bad_command_ends_with_the_car_at_rest(car, topic, message):
    references = car.record("ackermann_steering_controller/reference", TwistStamped)
    car.bench.publisher(topic, type(message))
    with car.commanded(twist(0.5, 0)):
        car.reaches(0.5)
    car.bench.publish(topic, message)
    car.let_pass(0.6)
    assert stands_still(car)
    assert all(math.isfinite(each.twist.linear.x + each.twist.angular.z) for each in references)
    assert max(map(seconds, references)) <= car.now + 1


def test_the_follower_stays_within_half_a_centimetre_of_an_s_curve(car, tmp_path):
    path = [Pose(*pose_of(car.truth[-1]))]
    for along in np.arange(0, 4, 0.001):
        path.append(path[-1].advanced(0.001, 0, 0.0005 * math.sin(along * math.tau / 4)))
    points, start = np.array(path)[:, :2], car.now
    np.savetxt(tmp_path / "path.csv", points[::40], delimiter=",")
    follower = car.bench.run("follower", f"path:={tmp_path}/path.csv", "pose:=ground_truth")
    car.bench.until(lambda: follower.popen.poll() is not None, "the path's end")
    assert follower.wait() == 0
    assert "Worst error from the path: 0." in follower.output
    driven = [pose_of(each)[:2] for each in after(car.truth, start)]
    assert cKDTree(points).query(driven)[0].max() <= 0.005
    assert math.dist(driven[-1], points[-1]) < 0.02


def test_a_late_clock_bridge_is_not_taken_for_a_reset(car):
    [gazebo] = (it for it in car.launch.living() if " -s -r " in " ".join(it.cmdline()))
    car.bench.publisher("clock", Clock, heard=False)
    gazebo.suspend()
    car.says("time stands still")
    with car.bench.repeating("clock", Clock(clock=header(car.now - 1).stamp)):
        car.bench.let_pass(0.2)
    gazebo.resume()
    car.let_pass(1)
    assert "was reset" not in car.launch.output


def assert_ignores_other_joint_states_and_ends_at_a_reset(car, pause):
    bench, others = car.bench, car.bench.publisher("joint_states", JointState)

    def echo(message):
        if message.velocity and message.header.frame_id != "echo":
            lagging = header(seconds(message) - 0.008)
            lagging.frame_id, message.header = "echo", lagging
            others.publish(message)
            others.publish(JointState(header=header(time.time()), name=["mast"], position=[0.0]))

    bench.node.create_subscription(JointState, "joint_states", echo, 1)
    with car.commanded(twist(1)):
        bench.until(lambda: car.truth[-1].twist.twist.linear.x > 0.98, "the true speed")
        reset = f"pause: {pause}, reset: {{all: true}}"
        bench.ask_gazebo("/world/empty/control", "WorldControl", reset)
        assert bench.until(car.launch.popen.poll, "the launch to end") == 1
    assert "Gazebo's world was reset" in car.launch.output


@pytest.mark.platform
def test_a_reset_from_the_window_ends_the_launch(car):
    """It must be the last test that uses the shared launch."""
    assert "deprecat" not in car.launch.output.lower()
    assert_ignores_other_joint_states_and_ends_at_a_reset(car, pause="true")


@pytest.mark.long
def test_so_does_a_reset_without_a_pause(bench):
    car = simulated_car(bench, NO_RENDERING)
    assert_ignores_other_joint_states_and_ends_at_a_reset(car, pause="false")


@pytest.mark.parametrize(
    ("wheelbase", "track", "wheel", "speed", "radius"),
    [(0.15, 0.1, 0.02, 0.5, 0.35), (3, 1.6, 0.33, 2.0, 6.0)],
    ids=["tiny", "huge"],
)
@pytest.mark.long
def test_other_cars_drive_their_own_circles(bench, wheelbase, track, wheel, speed, radius):
    size = f"geometry.wheelbase={wheelbase} geometry.rear_track={track}"
    car = simulated_car(bench, f"{NO_RENDERING} {size} geometry.wheel_radius={wheel}")
    assert circle(car, speed, speed / radius)[2] == pytest.approx(radius, rel=0.01)


@pytest.mark.long
def test_a_front_track_unlike_the_rear_and_no_joint_sticks_at_its_stop():
    geometry = "geometry.wheelbase=0.33 geometry.front_track=0.2 geometry.wheel_radius=0.05"
    with Bench() as bench:
        car = simulated_car(bench, f"{NO_RENDERING} {geometry} steering.max_rate=8")
        # By the rear track, the controller turns the joint to 0.66 rad and the trim turns it back.
        lock = 0.6 if PLATFORM.steers_by_front_track else 0.65
        for side in [1, -1] * 20:
            inner = "front_left" if side > 0 else "front_right"
            with car.commanded(drive(0, side)):
                bench.until(lambda: side * car.joint(f"{inner}_steering") > lock, "full lock")  # noqa: B023
        assert circle(car, 1, 1)[2] == pytest.approx(1, rel=0.005)
        assert wheel_degrees(car) == pytest.approx(np.degrees([0.3514, 0.2915]), abs=0.1)
