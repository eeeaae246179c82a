"""The embedded simulator beside f1tenth_gym on the Spielberg map, and its lidar's accuracy.

F1TENTH_RACETRACKS is a checkout of f1tenth/f1tenth_racetracks. F1TENTH_PYTHON is the Python of a
virtual environment that has f1tenth/f1tenth_gym installed.
"""

import math
import os
import statistics
import subprocess
from pathlib import Path

import numpy as np
import timed_lap

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_tools.simulation import Simulation, TrueCar

GYMS_LIDAR = {"lidar.samples": 1080, "lidar.field_of_view": 4.7, "lidar.range": 30}
ROUNDS = 3
CHECKED_SCANS = 12


def embedded(track, stop):
    settings = {"lidar.rate": 40, "obstacles.stop": stop, "tyres.friction": 1.2}
    vehicle = load_vehicle("racer", GYMS_LIDAR | settings)
    _, start = timed_lap.centre_line(track)
    simulation = Simulation(vehicle, f"{track}_map.yaml", start=start, truth=TrueCar(noise=True))
    return timed_lap.simulated_per_cpu_second(
        track, lambda *command: simulation.step(*command).pose, vehicle.tick
    )


def peer(track, period):
    command = [os.environ["F1TENTH_PYTHON"], timed_lap.__file__, track, str(period)]
    return float(subprocess.check_output(command, text=True).split()[-1])


def worst_range_error(track):
    """Against the slab method on every occupied cell, from points of the centre line."""
    vehicle, grid = load_vehicle("racer", GYMS_LIDAR), read_map(f"{track}_map.yaml")
    rows, columns = np.nonzero(grid.occupied)
    corners = grid.to_world(columns, rows)
    line, _ = timed_lap.centre_line(track)
    worst = 0.0
    for yaw, point in enumerate(line[:: len(line) // CHECKED_SCANS]):
        seen = Simulation(vehicle, grid, start=(point.real, point.imag, yaw)).observation
        offsets = corners - complex(*seen.pose.advanced(vehicle.lidar.x, 0, 0)[:2])
        near = offsets[abs(offsets) < vehicle.lidar.range + 1]
        for angle, measured in zip(seen.pose.yaw + seen.scan.angles, seen.scan.ranges, strict=True):
            sides = np.array([near, near + grid.resolution * (1 + 1j)])
            faces = np.array([sides.real / math.cos(angle), sides.imag / math.sin(angle)])
            enters, leaves = faces.min(axis=1).max(axis=0), faces.max(axis=1).min(axis=0)
            exact = enters[(enters > 0) & (enters < leaves)].min(initial=vehicle.lidar.range)
            worst = max(worst, abs(min(measured, vehicle.lidar.range) - exact))
    return worst, grid.resolution


def measure():
    track = str(Path(os.environ["F1TENTH_RACETRACKS"], "Spielberg", "Spielberg"))
    runs = {
        "f1tenth_gym as it comes: a step and a scan at 100 Hz": lambda: peer(track, 0.01),
        "f1tenth_gym with its step lengthened to 40 Hz": lambda: peer(track, 0.025),
        "Ours: physics at 250 Hz, scans at 40 Hz": lambda: embedded(track, stop=True),
        "Ours, with `obstacles.stop=false`": lambda: embedded(track, stop=False),
    }
    rounds = [[run() for run in runs.values()] for _ in range(ROUNDS)]
    speeds = [statistics.median(each) for each in zip(*rounds, strict=True)]
    error, cell = worst_range_error(track)
    return "\n".join(
        [
            f"One lap of Spielberg's 2000 × 2000 map at {timed_lap.SPEED:g} m/s, with 1080 noisy"
            " rays over 270° and 30 m. Only the calls of `step` are timed, so loading and compiling"
            f" are not. Each figure is the median of {ROUNDS} laps. Ours is the `racer`, with its"
            " supervisor, odometry and log. f1tenth_gym has a single-track model, and no more.\n",
            "| | Simulated seconds for each CPU second | Ratio |\n|---|---|---|",
            *(
                f"| {name} | {speed:.0f} | {speed / speeds[0]:.2f} |"
                for name, speed in zip(runs, speeds, strict=True)
            ),
            f"\nWithout noise, no range is more than {error:.0e} m from the exact distance to the"
            f" occupied cells, which are {cell:.3f} m wide.",
        ]
    )
