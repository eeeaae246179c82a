"""Teach and repeat, and Nav2, by one RTK antenna on Gazebo's hillside. The true pose judges."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from car_harness import simulated_car
from ros_harness import NO_RENDERING, Bench, after, drive, seconds

# isort: split
from nav_msgs.msg import Odometry
from scipy.spatial import cKDTree
from sensor_msgs.msg import NavSatFix

from ackermann_bringup.ros.datum import DatumListener
from ackermann_bringup.ros.messages import pose_of
from ackermann_description.world.hillside import SLOPE, TREES, TRUNK_RADIUS, write_hillside
from ackermann_kinematics.geodesy import Datum
from ackermann_kinematics.pose import wrapped

WORLDS_ORIGIN = Datum(45.0, 9.0)
ANTENNA = 0.25, 0.0, 0.5  # m; on a mast, which leans 9 cm downhill
SETTINGS = "terrain.max_slope=0.18 gps.x={} gps.y={} gps.z={}".format(*ANTENNA)
SPEED = 1.5  # m/s
_DROP = 0.1  # m
_TIMEOUT = 900.0  # s

# A person's drive, as signed lengths and steering angles: up, across, round, and down again.
_THREE_POINT_TURN = [(1.1, 0.45), (-1.1, -0.45), (1.1, 0.45)]
_ROUTE = [(25, 0), (8, -0.1), (14, 0), *_THREE_POINT_TURN, (10, 0), (8, 0.08), (32, -0.01)]
_ROUTES_START = -10, -30, 0.6
# Each straight line to the first, third and fifth of these goals leads through a trunk.
_GOALS_START = 8, 3.5, 2.2
GOALS = [(8, 12, 1.57), (4, 14, 3.1), (-4, 14, 3.1), (-8, 12, -1.57), (-8, 4, -1.57)]


class Drive(NamedTuple):
    """The messages of one drive."""

    truth: list
    odometry: list
    fixes: list
    located: list
    datum: Datum


def poses_of(messages):
    """Rows of time, x, y and yaw, with a yaw that does not wrap."""
    rows = np.array([(seconds(each), *pose_of(each.pose.pose)) for each in messages])
    rows[:, 3] = np.unwrap(rows[:, 3])
    return rows


def teach(file, seed):
    """A scripted person drives the route, and `teach` writes it to the file."""
    with Bench() as bench:
        car = _on_the_route(bench, seed)
        topics = ("odom", Odometry), ("gps/fix", NavSatFix), ("gps/pose", Odometry)
        heard, gps = [car.record(*each) for each in topics], DatumListener(bench.node)
        teacher = bench.run("teach", f"path:={file}")
        bench.until(lambda: "Recording" in teacher.output, "teach to begin")
        car.let_pass(3)
        for length, steering in _ROUTE:
            _drive_arc(car, length, steering)
        car.rests()
        car.let_pass(0.5)
        teacher.ctrl_c()
        bench.until(lambda: "Wrote" in teacher.output, "the route's file")
    return Drive(car.truth, *heard, gps.datum)


def repeat(file, seed):
    """In a new simulation, with other noise and no heading. Returns the true poses."""
    with Bench() as bench:
        car = _on_the_route(bench, seed)
        follower = bench.run("follower", f"path:={file}", f"speed:={SPEED}")
        bench.until(lambda: follower.popen.poll() is not None, "the route's end", _TIMEOUT)
        assert follower.wait() == 0, "the follower has not arrived"
        car.let_pass(0.3)
    return car.truth


def _outdoors(bench, x, y, yaw):
    """The car is dropped level, since early Fortress takes an IMU's first pose for level."""
    world = write_hillside(Path(bench.environment["TMPDIR"], "hillside.sdf"))
    start = f"x:={x}", f"y:={y}", f"z:={x * math.tan(SLOPE) + _DROP}", f"yaw:={yaw}"
    return f"world:={world}", "localization:=gps", *start


def _on_the_route(bench, seed):
    settings = f"{NO_RENDERING} {SETTINGS}", f"reception:=seed={seed}"
    return simulated_car(bench, *_outdoors(bench, *_ROUTES_START), *settings)


def _drive_arc(car, length, steering):
    speed = math.copysign(SPEED if abs(length) > 5 else 0.4, length)
    if abs(steering - car.steering) > 0.3:
        with car.commanded(drive(0, steering), "teleop/drive"):
            car.bench.until(lambda: not car.speed and abs(car.steering - steering) < 0.01, "a stop")
    deadline = car.now + 2 * length / speed + 5
    driven, last = 0.0, pose_of(car.truth[-1].pose.pose)
    with car.commanded(drive(speed, steering), "teleop/drive"):
        while driven < abs(length):
            car.let_pass(0.05)
            before, last = last, pose_of(car.truth[-1].pose.pose)
            driven += math.dist(before[:2], last[:2])
            assert car.now < deadline, "the car does not get on"


def legs_of(truth):
    """The true points between reversals, about a millimetre apart."""
    moving = [each for each in truth if abs(each.twist.twist.linear.x) > 0.05]
    ways = np.sign([each.twist.twist.linear.x for each in moving])
    cusps = [seconds(moving[index]) for index in np.flatnonzero(np.diff(ways))]
    rows, legs = poses_of(truth), []
    for points in np.split(rows[:, 1:3], np.searchsorted(rows[:, 0], cusps)):
        along = np.append(0, np.cumsum(np.hypot(*np.diff(points, axis=0).T)))
        stations = np.arange(0, along[-1], 0.001)
        legs.append(np.column_stack([np.interp(stations, along, each) for each in points.T]))
    return legs


def repeating_errors(taught, repeated):
    """For each millimetre of either drive, how far it is from the same leg of the other."""
    pairs = list(zip(legs_of(taught), legs_of(repeated), strict=True))
    both_ways = pairs + [pair[::-1] for pair in pairs]
    return np.concatenate([cKDTree(one).query(other)[0] for one, other in both_ways])


class Arrival(NamedTuple):
    reached: bool
    distance_off: float
    angle_off: float
    clearance: float
    """From the car's outline to the nearest trunk, on the way."""
    duration: float


def visit_goals(seed, goals=GOALS):
    """Each goal is sent in degrees, by `go_to`. The car has no map, and no heading at first."""
    from nav2_harness import NavigatingCar, clearance

    trunks, arrivals = [(x, x, y, y) for x, y in TREES], []
    with Bench() as bench:
        bench.give_display()
        settings = f"set:={SETTINGS}", f"reception:=seed={seed}"
        car = NavigatingCar(bench, *_outdoors(bench, *_GOALS_START), *settings)
        for x, y, yaw in goals:
            start, typed = car.now, ",".join(map(str, (*WORLDS_ORIGIN.to_degrees(x, y), yaw)))
            sender = bench.start("ros2", "run", "ackermann_bringup", "go_to", typed)
            bench.until(lambda it=sender: it.popen.poll() is not None, "the goal", _TIMEOUT)
            times, *way = poses_of(after(car.truth, start)).T
            poses = np.transpose(way)
            arrivals.append(
                Arrival(
                    sender.wait() == 0,
                    math.dist(poses[-1, :2], (x, y)),
                    abs(wrapped(poses[-1, 2] - yaw)),
                    clearance(car.vehicle, poses, trunks) - TRUNK_RADIUS,
                    times[-1] - start,
                )
            )
            print(arrivals[-1])
    return arrivals
