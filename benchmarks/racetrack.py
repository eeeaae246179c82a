"""The embedded simulator beside f1tenth_gym on the Spielberg map, and its lidar's accuracy.

F1TENTH_RACETRACKS is a checkout of f1tenth/f1tenth_racetracks. F1TENTH_PYTHON is the Python of a
virtual environment that has f1tenth/f1tenth_gym installed.
"""

import math
import os
import statistics
import subprocess
import time
from pathlib import Path

import gymnasium
import numpy as np
import timed_lap
from publishing import FIRST_SEED, table

from ackermann_description.vehicle_file import load_vehicle
from ackermann_description.world.map_file import read_map
from ackermann_tools.simulation import OtherCar, Simulation, TrueCar

GYMS_LIDAR = {"lidar.samples": 1080, "lidar.field_of_view": 4.7, "lidar.range": 30}
ROUNDS = 3
CHECKED_SCANS, RESETS = 12, 200
NOISY = TrueCar(noise=True)
CASES = [(40, 40, 1, True), (40, 40, 2, False), (100, 100, 1, False), (40, 50, 1, False)]
"""Scans and ticks a second, cars, and whether to time MuJoCo too."""

METHOD = f"""\
One lap of Spielberg's 2000 × 2000 map at {timed_lap.SPEED:g} m/s. Each car has 1080 noisy rays over 270° and 30 m. Only the calls of
`step` are timed, so loading and compiling are not. Each figure is the median of {ROUNDS} laps, in simulated seconds for each CPU
second. The two simulators take turns. f1tenth_gym makes one scan in each step, so its step is set to the same scan rate. It comes
with 100 Hz. It does not render, and its other settings are its defaults.

`Race-v0` has its defaults: the fast plant, a random true car, and the supervisor's limits. `Simulation` adds MuJoCo at 250 Hz,
the obstacle stop, the feedback monitor, odometry and the log. f1tenth_gym has none of those."""  # noqa: E501
COLUMNS = "Ours|Cars|Scans a second|Our ticks a second|f1tenth_gym|Ours|Ratio"


def racer(scans, ticks):
    rates = {"lidar.rate": scans, "commands.rate": ticks, "tyres.friction": 1.2}
    return load_vehicle("racer", GYMS_LIDAR | rates)


def rivals(track, vehicle, cars):
    """The other cars. Their controllers run within our step, and so count against us."""
    drivers = [timed_lap.Pursuit(track, number) for number in range(1, cars)]
    return [
        OtherCar(vehicle, lambda seen, it=it: it.command(*seen.pose), it.start, truth=NOISY)
        for it in drivers
    ]


def race(track, vehicle, cars):
    line, start = timed_lap.centre_line(track)
    unguarded = vehicle.changed({"obstacles.stop": False, "feedback.monitor": False})
    return gymnasium.make(
        "ackermann_tools.learning:Race-v0",
        vehicle=vehicle,
        map=f"{track}_map.yaml",
        start=start,
        random_start=False,
        track=[(each.real, each.imag) for each in line],
        others=rivals(track, unguarded, cars),
    )


def environment(track, vehicle, cars):
    made = race(track, vehicle, cars)
    simulation, top, lock = made.unwrapped.simulation, vehicle.limits.max_speed, vehicle.path_lock
    made.reset(seed=FIRST_SEED)

    def step(action):
        assert not made.step(action)[2]
        return simulation.observation[:2]

    def prepare(speed, steering):
        return np.array([2 * speed / top - 1, steering / lock], np.float32)

    return timed_lap.simulated_per_cpu_second(track, prepare, step)


def whole(track, vehicle, cars):
    start, others = timed_lap.centre_line(track)[1], rivals(track, vehicle, cars)
    simulation = Simulation(vehicle, f"{track}_map.yaml", start=start, truth=NOISY, others=others)
    return timed_lap.simulated_per_cpu_second(
        track, lambda *command: command, lambda command: simulation.step(*command)[:2]
    )


def peer(track, scans, cars):
    command = [os.environ["F1TENTH_PYTHON"], timed_lap.__file__, track, str(1 / scans), str(cars)]
    return float(subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).split()[-1])


def steps_in_a_reset(reset, step):
    def cost(call):
        began = time.process_time()
        for seed in range(RESETS):
            call(seed)
        return time.process_time() - began

    return cost(lambda seed: reset(seed=seed)) / cost(lambda _: step())


def speed_rows(track, scans, ticks, cars, with_mujoco):
    vehicle = racer(scans, ticks)
    runs = {"`Race-v0`": environment} | ({"`Simulation` as it comes": whole} if with_mujoco else {})
    rounds = [
        [peer(track, scans, cars), *(run(track, vehicle, cars) for run in runs.values())]
        for _ in range(ROUNDS)
    ]
    theirs, *ours = map(statistics.median, zip(*rounds, strict=True))
    for name, speed in zip(runs, ours, strict=True):
        yield name, cars, scans, ticks, f"{theirs:.0f}", f"{speed:.0f}", f"**{speed / theirs:.2f}**"


def worst_range_error(track):
    """The error against the slab method on every occupied cell, from points of the centre line."""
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
    rows = [row for case in CASES for row in speed_rows(track, *case)]
    made, stop = race(track, racer(40, 40), 1), np.array([-1, 0], np.float32)
    simulation = Simulation(
        racer(40, 50), f"{track}_map.yaml", start=made.unwrapped.simulation.observation.pose
    )
    of_race = steps_in_a_reset(made.reset, lambda: made.step(stop))
    of_mujoco = steps_in_a_reset(simulation.reset, lambda: simulation.step(0.0))
    error, cell = worst_range_error(track)
    return "\n\n".join(
        [
            METHOD,
            table(COLUMNS, rows),
            f"A reset costs as much as {of_race:.1f} steps in `Race-v0`, with a new true car."
            f" In `Simulation` on MuJoCo, with the same true car, it costs {of_mujoco:.1f} steps."
            f" Without noise, no range is more than {error:.0e} m from the exact distance to the"
            f" occupied cells, which are {cell:.3f} m wide.",
        ]
    )
