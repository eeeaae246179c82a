"""How truly the car drives on Fortress, by the same procedures as the tests."""

import math
import tempfile
from pathlib import Path

from car_harness import simulated_car
from ros_harness import NO_RENDERING, Bench, drive
from test_sim_driving import circle, wheel_degrees
from test_sim_following import follow_the_eight

CIRCLES = [(0.5, 0.5), (1, 1), (-0.5, 0.5), (0.5, -0.5), (1, -1), (-0.5, -0.5)]


def measure():
    rows = {}
    with Bench() as bench:
        car = simulated_car(bench, NO_RENDERING)
        radii = [circle(car, *twist)[2] for twist in CIRCLES]
        rows["Radius of six 1 m circles, both ways, forward and back"] = (
            f"{min(radii):.4f} to {max(radii):.4f} m"
        )
        rows["True speed on the last, of 0.5 m/s"] = (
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
    lines = ["| By true pose and measured joints | |", "|---|---|"]
    return "\n".join(lines + [f"| {name} | {figure} |" for name, figure in rows.items()])
