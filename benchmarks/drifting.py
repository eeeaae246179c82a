"""Do both followers arrive where they say, on a car whose odometry drifts and under AMCL?"""

import math
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from drifting_car import BASES_WHEELBASE, GYRO_BIAS, SPEED_SCALE, STEERING_OFFSET, WHEELBASE
from drifting_harness import ODOMETRIES, drifting_car
from nav2_harness import NavigatingCar, clearance, own_map
from publishing import FIRST_SEED, table
from ros_harness import Bench, after, pose_of

# isort: split
from rclpy.time import Time
from tf2_ros import Buffer, TransformListener

from ackermann_bringup.ros.messages import BASE_FRAME, pose_of_transform
from ackermann_description.world.room import Room
from ackermann_kinematics.navigation.settings import Navigation
from ackermann_kinematics.pose import Pose, wrapped

GOALS = 6
ROOM_ROUND_THE_CAR = 0.4  # m
TOLERANCE = Navigation()
NAMES = {"wheels": "Ours", "ekf": "`ekf:=true`", "base": "A `base:` driver's"}


class Arrival(NamedTuple):
    succeeded: bool
    length: float
    off: float
    turned: float
    localiser_off: float
    localiser_turned: float

    @property
    def beyond_tolerance(self):
        return (
            self.off > TOLERANCE.xy_goal_tolerance + self.localiser_off
            or self.turned > TOLERANCE.yaw_goal_tolerance + self.localiser_turned
        )


def by_nav2(car, dice, _):
    """Drive to a goal anywhere in the room. Return it, and whether Nav2 reports success."""
    west, east, south, north = Room.around(car.vehicle).bounds
    while True:
        goal = Pose(dice.uniform(west, east), dice.uniform(south, north), dice.uniform(-3.1, 3.1))
        if clearance(car.vehicle, [goal], car.walls) > ROOM_ROUND_THE_CAR:
            return goal, car.go(goal).succeeded


def by_follower(car, dice, folder):
    """The same for a path of three arcs from where the car is, all forward or all in reverse."""
    while True:
        path, step = [Pose(*car.pose)], dice.choice([-0.1, 0.1, 0.1])
        for curvature in [dice.uniform(-0.7, 0.7) for _ in range(3)]:
            for _ in range(13):
                path.append(path[-1].advanced(step, 0, step * curvature))
        room = min(ROOM_ROUND_THE_CAR, clearance(car.vehicle, path[:1], car.walls))
        if clearance(car.vehicle, path, car.walls) >= room:
            break
    np.savetxt(folder / "path.csv", path, delimiter=",", header="x,y,yaw", comments="")
    follower = car.bench.run("follower", f"path:={folder}/path.csv", "frame:=map")
    car.bench.until(lambda: follower.popen.poll() is not None, "the path's end")
    return path[-1], follower.wait() == 0


def arrivals(odometry, seed):
    """The arrivals of each follower. The second one begins with the drift of the first."""
    dice, found = random.Random(seed), {}
    with tempfile.TemporaryDirectory() as folder, Bench() as bench:
        drifting_car(bench, odometry, lidar=True)
        car, tf = NavigatingCar(bench, "join:=real", own_map(Path(folder, "map"))), Buffer()
        TransformListener(tf, bench.node)
        for name, drive in {"Nav2 with our controller": by_nav2, "`follower`": by_follower}.items():
            for _ in range(GOALS):
                start = car.now
                goal, succeeded = drive(car, dice, Path(folder))
                car.let_pass(0.3)
                believed = pose_of_transform(latest(tf))
                track = np.array([pose_of(each)[:2] for each in after(car.truth, start)])
                length = np.hypot(*np.diff(track, axis=0).T).sum()
                arrival = Arrival(succeeded, length, *apart(car, goal), *apart(car, believed))
                found.setdefault(name, []).append(arrival)
                print(odometry, name, arrival, flush=True)
    return found


def latest(tf):
    return tf.lookup_transform("map", BASE_FRAME, Time()).transform


def apart(car, pose):
    return math.dist(car.pose[:2], pose[:2]), abs(wrapped(car.pose[2] - pose[2]))


def row(follower, odometry, trips):
    good = [each for each in trips if each.succeeded]
    *_, off, turned, localiser_off, localiser_turned = np.max(good or [[np.nan] * 4], axis=0)
    return [
        follower,
        NAMES[odometry],
        f"{sum(each.length for each in trips):.0f} m",
        f"{len(good)} of {len(trips)}",
        sum(each.beyond_tolerance for each in good),
        f"{100 * off:.1f} cm, {turned:.3f} rad",
        f"{100 * localiser_off:.1f} cm, {localiser_turned:.3f} rad",
    ]


def measure():
    runs = {name: arrivals(name, seed) for seed, name in enumerate(ODOMETRIES, FIRST_SEED)}
    rows = [row(name, odometry, it) for odometry, run in runs.items() for name, it in run.items()]
    return "\n".join(
        [
            "An uncalibrated model of the default car replaces the real hardware behind"
            f" `robot.launch.py`. It travels {SPEED_SCALE - 1:.1%} farther than its wheels count,"
            f" its steering is {STEERING_OFFSET:g} rad off, and its gyro has a bias of"
            f" {GYRO_BIAS:g} rad/s. The `base:` driver also assumes a wheelbase that is"
            f" {BASES_WHEELBASE / WHEELBASE - 1:.0%} too long. AMCL localises it in the room, by a"
            " lidar with 1 cm of noise. The map is exact, the tyres do not slip, and the motor and"
            " the servo have no delay, so a real car has larger errors.\n",
            "Nav2 gets random goals. The `follower` node then gets random paths of 3.9 m, a third"
            " of them in reverse. Each end is judged by the true pose, against our default"
            f" tolerances of {100 * TOLERANCE.xy_goal_tolerance:g} cm and"
            f" {TOLERANCE.yaw_goal_tolerance:g} rad plus AMCL's error at that moment.\n",
            table(
                "Follower|Odometry|Driven|Succeeded|Of those, beyond the tolerance|Worst error"
                "|AMCL's worst error",
                sorted(rows),
            ),
        ]
    )
