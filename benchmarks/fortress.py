"""How accurately the car drives in Gazebo, by its true pose and its measured joints."""

import math
import tempfile
from pathlib import Path

import numpy as np
from car_harness import simulated_car
from publishing import table
from ros_harness import NO_RENDERING, Bench, drive, pose_of
from scipy.interpolate import CubicSpline
from scipy.spatial import cKDTree
from shapes import eight
from test_sim_driving import circle, wheel_degrees

CIRCLES = [(0.5, 0.5), (1, 1), (-0.5, 0.5), (0.5, -0.5), (1, -1), (-0.5, -0.5)]


def follow_the_eight(folder):
    """The worst distance from the true curve in m, and the mean speed in m/s."""
    np.savetxt(folder / "eight.csv", eight(), delimiter=",")
    with Bench() as bench:
        car = simulated_car(bench, NO_RENDERING, f"yaw:={math.pi / 4}")
        follower = bench.run(
            "follower", f"path:={folder}/eight.csv", "pose:=ground_truth", "laps:=1"
        )
        bench.until(lambda: follower.popen.poll() is not None, "the lap", timeout=240)
        assert follower.wait() == 0
    driven = np.array([pose_of(each)[:2] for each in car.truth])
    length = np.linalg.norm(np.diff(driven, axis=0), axis=1).sum()
    moving = 0.02 * sum(each.twist.twist.linear.x > 0.001 for each in car.truth)
    return cKDTree(eight(100_000)).query(driven)[0].max(), length / moving


def race(file):
    """The racer's RMS and worst error on a race line, and its maximum sideslip, in m and rad."""
    line = np.loadtxt(file, delimiter=";")
    (x, y, yaw), points = line[0, 1:4], line[:, 1:3]
    with Bench() as bench:
        start = f"x:={x}", f"y:={y}", f"yaw:={yaw}"
        car = simulated_car(bench, NO_RENDERING, "vehicle:=racer", *start)
        options = f"path:={file}", "pose:=ground_truth", "laps:=1", "path_speeds:=true"
        follower = bench.run("follower", *options)
        bench.until(lambda: follower.popen.poll() is not None, "the lap", timeout=900)
        assert follower.wait() == 0
    fast = [each for each in car.truth if each.twist.twist.linear.x > 0.5]
    curve = CubicSpline(line[:, 0], points)(np.arange(0, line[-1, 0], 0.002))
    errors = cKDTree(curve).query([pose_of(each)[:2] for each in fast])[0]
    slips = [each.twist.twist.linear.y / each.twist.twist.linear.x for each in fast]
    return math.sqrt(np.mean(errors**2)), errors.max(), np.abs(slips).max()


def measure():
    rows = {}
    with Bench() as bench:
        car = simulated_car(bench, NO_RENDERING)
        radii = [circle(car, *twist)[2] for twist in CIRCLES]
        rows["Radius of six 1 m circles, both ways, forward and back"] = (
            f"{min(radii):.4f} to {max(radii):.4f} m"
        )
        rows["True speed on the last circle, for a command of 0.5 m/s"] = (
            f"{-car.truth[-1].twist.twist.linear.x:.3f} m/s"
        )
    for preset, speed, radius in [("racer", 1.5, 1.0), ("cart", 2.0, 3.5)]:
        with Bench() as bench:
            car = simulated_car(bench, NO_RENDERING, f"vehicle:={preset}")
            measured = circle(car, speed, speed / radius)[2]
            rows[f"Radius of the {preset}'s {radius:g} m circle"] = f"{measured:.4f} m"
    for percent in (100, 50, 0):
        with Bench() as bench:
            car = simulated_car(bench, f"{NO_RENDERING} steering.ackermann_percent={percent}")
            with car.commanded(drive(0, math.radians(20))):
                car.let_pass(2)
            left, right = wheel_degrees(car)
            rows[f"At {percent}% Ackermann: the wheels at 20°, and the 1 m circle"] = (
                f"{left:.2f}° and {right:.2f}°; {circle(car, 0.5, 0.5)[2]:.4f} m"
            )
    with tempfile.TemporaryDirectory() as folder:
        error, speed = follow_the_eight(Path(folder))
    rows["Worst error of the `follower` node on the figure of eight, driving by the true pose"] = (
        f"{100 * error:.2f} cm at {speed:.2f} m/s"
    )
    return table("Measured by the true pose and the joints|Result", rows.items())
