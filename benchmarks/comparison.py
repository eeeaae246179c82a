"""This project beside the stock controller alone and Fortress's AckermannSteering plugin."""

import math
from pathlib import Path

import numpy as np
from car_harness import Car
from ros_harness import Bench, after, pose_of, seconds, twist, twist_stamped

# isort: split
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from publishing import table
from support import fit_circle

from ackermann_kinematics.pose import Pose

REFERENCE = "stock/ackermann_steering_controller/reference"
ODOMETRY = {"ours": "odom", "stock": "ackermann_steering_controller/odometry", "plugin": "odom"}

RAMP, SLALOM = 1.0, 29.3  # m/s², which is our default limit, and s
METHOD = f"""\
Three copies of the default car drive in one Fortress world. All get the same twists at 20 Hz, and
are judged by their true poses. The peers are set up as follows:

- The stock `ackermann_steering_controller` has no limits of its own. Its timeout is set to ours, 0.5 s.
- The `AckermannSteering` plugin has its acceleration limits set to our braking limit, 2 m/s². It has
  no timeout. The Fortress that was measured has no `steer_p_gain`, which makes later releases steer sooner.
- Where a row says "ramp", the commanded speed changes by {RAMP:g} m/s² along the arc, so the peers start and
  stop as gently as our car. Where it says "step", the peers answer as fast as they can, and our car keeps its limits.
- Our odometry does not use its gyro here, because the peers have none.
"""  # noqa: E501


class Race:
    def __init__(self, bench):
        self.bench = bench
        bench.start("ros2", "launch", Path(__file__).with_name("peers.launch.py"))
        self.clock = Car(bench, "ours").ready()
        self.truth = {car: bench.record(f"{car}/ground_truth", Odometry) for car in ODOMETRY}
        self.odom = {car: bench.record(f"{car}/{name}", Odometry) for car, name in ODOMETRY.items()}
        bench.until(lambda: all(self.truth.values()) and all(self.odom.values()), "three cars")
        bench.publisher(REFERENCE, TwistStamped)
        for car in ("ours", "plugin"):
            bench.publisher(f"{car}/cmd_vel", Twist)

    def send(self, speed, yaw_rate):
        self.bench.publish("ours/cmd_vel", twist(speed, yaw_rate))
        self.bench.publish("plugin/cmd_vel", twist(speed, yaw_rate))
        self.bench.publish(REFERENCE, twist_stamped(speed, yaw_rate, self.clock.now))

    def drive(self, duration, command=None):
        """Each car's true time, x, y and yaw, under `command(time)` or without commands."""
        start = self.clock.now
        while (time := self.clock.now - start) < duration:
            if command:
                self.send(*command(time))
            self.clock.let_pass(0.039)
        tracks = {}
        for car, truth in self.truth.items():
            time, x, y, yaw = np.array(
                [(seconds(each), *pose_of(each)) for each in after(truth, start)]
            ).T
            tracks[car] = np.array([time - start, x, y, np.unwrap(yaw)])
        return tracks

    def poses(self):
        return {
            car: (Pose(*pose_of(self.truth[car][-1])), Pose(*pose_of(self.odom[car][-1])))
            for car in ODOMETRY
        }


def ramped(time, speed, curvature, end=math.inf):
    """The speed and yaw rate of a drive that starts from rest, and is at rest again at `end`."""
    speed = max(0.0, min(speed, RAMP * time, RAMP * (end - time)))
    return speed, speed * curvature


def speeds(track):
    return np.hypot(*np.diff(track[1:3])) / np.diff(track[0])


def circle(track):
    return fit_circle(*track[1:3, track[0] > 7])


def misplacement(track):
    x, y, _ = circle(track)
    return f"{math.hypot(x - track[1, 0], y - track[2, 0] - 1):.3f} m"


def rise_time(track, yaw_rate):
    reached = np.diff(track[3]) / np.diff(track[0]) >= 0.9 * yaw_rate
    return f"{track[0, 1:][reached][0]:.2f} s" if reached.any() else "never"


def stop(track):
    if speeds(track)[-5:].max() > 0.01:
        return "drives on"
    return f"stops in {math.dist(track[1:3, 0], track[1:3, -1]):.2f} m"


def hardest_braking(track):
    return f"{np.max(-np.diff(speeds(track)) / np.diff(track[0])[1:]):.1f} m/s²"


def drift(before, now):
    (truth_was, odom_was), (truth, odom) = before, now
    return f"{math.dist(truth.seen_from(truth_was)[:2], odom.seen_from(odom_was)[:2]):.3f} m"


def measure():
    rows = []

    def row(name, tracks, score):
        rows.append([name, *map(score, tracks.values())])

    with Bench() as bench:
        race = Race(bench)
        tracks = race.drive(14, lambda time: ramped(time, 0.5, 1))
        row("Radius of a 1 m circle", tracks, lambda track: f"{circle(track)[2]:.4f} m")
        row("Error of its centre, after a ramp from rest", tracks, misplacement)

        race.drive(6, lambda _: (1, 0))
        tracks = race.drive(5, lambda _: (1, 0.4))
        row("Time to 90% of a step to 0.4 rad/s, at 1 m/s", tracks, lambda it: rise_time(it, 0.4))

        race.drive(5, lambda _: (1, 0))
        row("The commands stop, at 1 m/s", race.drive(4), stop)
        race.drive(2, lambda _: (1, 0))
        row("Hardest braking at a step to zero", race.drive(2, lambda _: (0, 0)), hardest_braking)

        before = race.poses()
        race.drive(SLALOM + 3, lambda time: ramped(time, 1, 0.73 * math.cos(time), SLALOM))
        drifts = map(drift, before.values(), race.poses().values())
        rows.append([f"Odometry's error after a {SLALOM:.0f} s slalom, with ramps", *drifts])

        race.drive(2, lambda _: (1, 0))
        for topic in (REFERENCE, "ours/cmd_vel_stamped"):
            bench.publish(topic, twist_stamped(1, 0, 1.7e9))
        ours, stock, _ = map(stop, race.drive(4).values())
        rows.append(["The last command has a stamp in the future", ours, stock, "has no stamps"])

        race.drive(2, lambda _: (1, 0))
        race.send(math.nan, 0)
        row("The last command is NaN", race.drive(4), stop)
    heading = "Test|This project|Stock controller alone|AckermannSteering plugin"
    return f"{METHOD}\n{table(heading, rows)}"
